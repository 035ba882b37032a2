"""Huge, deep and mangled input gives a bounded extract, and the same one by every route."""

from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from imapksvm.mail.extract import extract
from imapksvm.mail.limits import MAX_BYTES, capped
from imapksvm.mail.trim import trim

HTML = b"Content-Type: text/html\n\n"
HOSTILE = {
    "nested parts": b"".join(
        b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n" % (i, i) for i in range(10_000)
    ),
    "many parts": b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 50_000,
    "long header": b"Subject: " + b"a" * 5_000_000 + b"\n\nbody",
    "unclosed encoded words": b"Subject: " + b"=?" * 100_000,
    "deep markup": HTML + b"<div>" * 50_000,
    "reopened markup": HTML + b"<p>" + b"<b id=1 color=white>" * 400 + b"<p>x" * 5000,
    "accents": b"\n" + "\u0301\u0316".encode() * 60_000,
    "lone surrogate": b"Content-Type: text/plain; charset=utf-7\n\n+2AA-",
}
FRAGMENTS = [
    *(b"\n", b"\r\n", b"\n\n", b" ", b"=", b"=?", b"\0", b"\xff", "好".encode(), b"aGVsbG8="),
    *(b"Subject: [", b"From: a <", b"Received: ", b"\n--b\n", b"\n--b--\n", b"=?gbk?B?xPo=?="),
    *(b"<style>", b".a{display:none}", b"<p class=a>", b"<a href>", b"<font color=white>"),
    b"Content-Type: multipart/mixed; boundary=b\n",
    b"Content-Type: message/rfc822\n",
    b"Content-Type: text/html; charset=utf-16\n",
    b"Content-Type: image/gif\n",
    b"Content-Disposition: attachment\n",
    b"Content-Transfer-Encoding: base64\n",
    b"Content-Transfer-Encoding: quoted-printable\n",
]
mangled_mail = st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=8), max_size=40).map(
    b"".join
)


def size(raw):
    return sum(len(field.encode()) for field in extract(raw))


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_mail_gives_a_small_extract(name):
    assert size(HOSTILE[name]) < 6000


def test_the_headers_survive_a_structure_that_is_too_deep():
    assert extract(b"Subject: Deep\n" + HOSTILE["nested parts"]).subject == "deep"


@given(mangled_mail)
def test_any_bytes_give_the_same_extract_when_trimmed(raw):
    assert extract(trim(raw)) == extract(raw)


@given(st.integers(0, 2000), st.integers(0, 80))
def test_a_capped_fetch_is_cut_where_the_file_is(width, shift):
    whole = b"x" * shift + (b"y" * width + b"\n") * (MAX_BYTES // (width + 1) + 1)
    fetched = whole.replace(b"\n", b"\r\n")[:MAX_BYTES]
    assert capped(fetched) == capped(whole) == capped(capped(whole))
    assert len(capped(whole)) > MAX_BYTES // 3


def test_trimming_drops_attachments_and_keeps_the_text():
    mail = EmailMessage()
    mail.set_content("Text\n-- \nAnn")
    mail.add_attachment(bytes(50_000), maintype="image", subtype="png", filename="a.png")
    mail.add_attachment("a,b\n" * 5000, filename="table.txt")
    trimmed = trim(mail.as_bytes())
    assert len(trimmed) < 1000
    assert extract(trimmed) == extract(mail.as_bytes())
    assert extract(trimmed).text == "text -- ann"
