import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from imapksvm.classifier.vectors import rows_of
from imapksvm.mail import features, hashing
from imapksvm.mail.extract import Extract

WORDS, HEADERS = 0, 1
text = st.text("ab1 .\0é好𠀀", max_size=30)
extracts = st.builds(Extract, text, text, text, text)


def word_hashes(text):
    hashes, _ = hashing.words(text.encode() + hashing.PADDING, bits=30, reach=0)
    return hashes.ravel().tolist()


def test_words_are_runs_of_letters_single_marks_and_chinese_characters():
    words = ["win", "$", "100", "!", "发", "票", "now", "привет"]
    assert word_hashes("win $100!发票now  привет") == [word_hashes(word)[0] for word in words]
    assert len(set(word_hashes(" ".join(words)))) == len(words)


@given(st.lists(extracts, min_size=1, max_size=5))
def test_each_view_has_its_own_distinct_columns_whatever_the_batch(mails):
    rows = rows_of(mails)
    for index, mail in enumerate(mails):
        for view in range(rows.views):
            expected = np.unique(features.located(mail, view)[0])
            assert sorted(rows.row(index, view).tolist()) == expected.tolist()
            assert features.EDGES[view] <= expected[0] <= expected[-1] < features.EDGES[view + 1]


def test_a_repeat_is_dropped_however_far_from_the_first():
    once, often = (Extract("", "", "a b " * times, "") for times in (2, 40_000))
    rows = rows_of([once, often])
    assert sorted(rows.row(0, WORDS)) == sorted(rows.row(1, WORDS))


def test_digits_count_in_words_but_not_in_headers():
    rows = rows_of([Extract(f"id {n}", "", f"call {n}", "") for n in (1234, 5678)])
    assert np.array_equal(rows.row(0, HEADERS), rows.row(1, HEADERS))
    assert not np.array_equal(rows.row(0, WORDS), rows.row(1, WORDS))
