"""What the sender adds: the shipped prior, the user's history, imitations and streams."""

from dataclasses import replace

import pytest

from imapksvm.classifier.classifier import Classifier, Example
from imapksvm.classifier.verdict import Ground
from imapksvm.demo.synthetic import compose, ham, spam
from imapksvm.mail.identity import identity
from imapksvm.model.settings import DEFAULT
from tests.support.senders import code, newsletter, phish, post, receipt, results, sent

KEPT = [*map(ham, range(40)), *map(newsletter, range(60)), *map(post, range(10)), receipt(0)]
JUNKED = list(map(spam, range(30)))
OTHERS = [*map(ham, range(100, 130)), *map(spam, range(100, 130)), receipt(1), post(100), code(1)]


def example(raw, is_spam=False, is_correction=False):
    return Example(identity(raw), raw, is_spam, is_correction)


def fit(kept=KEPT, junked=JUNKED, corrections=(), **settings):
    examples = [*map(example, kept), *(example(raw, True) for raw in junked), *corrections]
    return Classifier.fit(examples, replace(DEFAULT, **settings))


def verdicts(classifier, *raws):
    return [judgement.verdict for judgement in classifier.judge(raws)]


@pytest.fixture(scope="module")
def classifier():
    return fit()


@pytest.fixture(params=["lessons", "a batch fit"])
def corrected(request):
    def correct(*corrections):
        if request.param == "a batch fit":
            return fit(corrections=corrections)
        classifier = fit()
        for correction in corrections:
            classifier.learn(correction)
        return classifier

    return correct


def test_plain_phishing_is_moved_before_any_spam_is_known():
    classifier = fit(junked=())
    assert verdicts(classifier, phish(1), code(1)) == ["spam", "ham"]
    facts = [each.text for each in classifier.explain(phish(1)).evidence if each.where == "sender"]
    assert "a link to a bare IP address" in facts


def test_kept_mail_with_the_same_bad_signs_raises_the_threshold():
    odd = [phish(n).replace(b"sign in", b"water plant %d" % n) for n in range(100, 130)]
    assert verdicts(fit(kept=KEPT + odd, junked=()), phish(1)) != ["spam"]


def test_real_codes_stay_however_much_phishing_has_their_words():
    classifier = fit(corrections=[example(phish(n), True, True) for n in range(40)])
    assert verdicts(classifier, phish(100), code(1)) == ["spam", "unsure"]


def test_a_narrow_history_does_not_condemn_all_that_is_unlike_it():
    text = "Limited offer from Fernery: save 20 percent on ferns now! Click here to order."
    letter = compose("new", "Fernery <info@fernery.com>", "Act now, lowest prices", text)
    narrow = {"kept": list(map(post, range(60)))}
    limited, unlimited = (
        fit(**narrow, **how).explain(letter) for how in ({}, {"limit_offset": 99})
    )
    assert limited.parts["content"] < unlimited.parts["content"] - 1


def test_a_senders_record_counts_only_while_it_is_of_one_kind(classifier):
    def history(judge, raw):
        return judge.explain(raw).parts["history"]

    again = spam(3).replace(b"Subject: ", b"Subject: Again ")
    assert history(classifier, receipt(5)) < -3 and history(classifier, again) > 1
    assert history(fit(junked=[receipt(9)]), receipt(5)) == 0


@pytest.mark.parametrize(
    "raw",
    [
        newsletter(99, "Garden friends", "info@tessel.app"),
        sent("name", "Bulbworks Billing", "info@tessel.app", "Notes", "Shall we talk tomorrow?"),
        newsletter(99, outcome="fail", carrier="tessel.app"),
        newsletter(99, outcome="none", carrier="tessel.app"),
    ],
    ids=["its words", "its name", "its address, failing", "its address, unproven"],
)
def test_an_imitation_is_never_ham_and_says_of_whom(classifier, raw):
    said = classifier.explain(raw)
    assert (said.verdict, said.imitates) == ("unsure", "bulbworks.com")
    assert "imitates bulbworks.com" in said.note


def test_mail_that_comes_the_usual_way_is_no_imitation():
    relayed = {"outcome": "fail", "carrier": "forwarder.org"}
    classifier = fit(kept=[*KEPT, newsletter(70, **relayed)])
    assert verdicts(classifier, newsletter(99), newsletter(99, **relayed)) == ["ham", "ham"]


def test_a_common_name_and_common_words_belong_to_no_one():
    kept = [code(n, brand) for n, brand in enumerate(("Alder", "Birch", "Cedar"))]
    kept.append(sent("help", "Support", "help@alder.com", "Ticket", "We have closed your ticket."))
    other = sent("other", "Support", "support@elmtree.com", "Hello", "Elmtree has your question.")
    assert [j.imitates for j in fit(kept=KEPT + kept).judge([code(9), other])] == ["", ""]


def test_one_drag_stops_a_stream_and_changes_nothing_else(corrected, classifier):
    after = corrected(example(newsletter(70), True, True))
    assert [(j.verdict, j.ground) for j in after.judge([newsletter(71)])] == [
        ("spam", Ground.STOPPED)
    ]
    assert verdicts(after, *OTHERS) == verdicts(classifier, *OTHERS)
    assert identity(newsletter(70)) not in after.model.ensemble.learned.keys


def test_one_rescue_lets_it_in_again(corrected):
    drags = [example(newsletter(n), True, True) for n in (70, 71, 72)]
    after = corrected(*drags, example(newsletter(73), False, True))
    assert after.explain(newsletter(74)).ground is Ground.ADMITTED


def test_a_stream_is_its_list_where_it_names_one(corrected):
    def issue(number, local, name):
        return newsletter(number, "Bulbworks", f"{local}@bulbworks.com", f"List-Id: <{name}>")

    after = corrected(example(issue(70, "ann", "offers"), True, True))
    assert verdicts(after, issue(71, "bob", "offers"), issue(71, "ann", "care")) == ["spam", "ham"]


def test_junking_a_forgery_or_a_post_stops_nothing(corrected):
    junked = (newsletter(70, outcome="fail", carrier="tessel.app"), post(70))
    after = corrected(*(example(raw, True, True) for raw in junked))
    assert verdicts(after, newsletter(71)) == ["ham"]
    assert verdicts(after, post(71)) != ["spam"]


def test_results_that_the_sender_wrote_earn_nothing():
    classifier = fit(kept=list(map(ham, range(60))))
    plain = compose("a", "Bank <info@bank.com>", "Notice", "Please call us about your card.")
    claimed = plain.replace(b"From:", results("bank.com").encode() + b"\r\nFrom:")
    on_top = results("bank.com").encode() + b"\r\n" + plain
    unproven, pretended, proven = classifier.judge([plain, claimed, on_top])
    assert unproven.score == pretended.score != proven.score


def test_results_below_a_received_line_count_from_the_usual_receiver():
    def deeper(raw):
        return b"Received: by store.example.org with LMTP\r\n" + raw

    kept = [deeper(code(n, f"Brand{n}")) for n in range(30)]
    forged = deeper(code(99, "Brand1", outcome="fail", carrier="tessel.app"))
    elsewhere = forged.replace(b"Results: mx.example.org", b"Results: mx.tessel.app")
    said = [fit(kept=kept).explain(raw) for raw in (forged, elsewhere)]
    assert ["fails DMARC" in [each.text for each in one.evidence] for one in said] == [True, False]
