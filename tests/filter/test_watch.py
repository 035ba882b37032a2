from imapksvm.demo.synthetic import ham, spam


def test_new_spam_is_moved_and_ham_stays(trained, user):
    user.deliver(ham(1000), spam(1000))
    print(trained.cycle())
    assert user.where(spam(1000)) == ["Junk"]
    assert user.where(ham(1000)) == ["INBOX"]
    user.drag(spam(1000), "Junk", "INBOX")
    print(trained.cycle())
    assert trained.labels(spam(1000)) == [("ham", True)]
