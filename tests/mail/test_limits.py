"""Huge, deep and mangled input raises nothing, gives a bounded extract, and keeps its text."""

import base64
import encodings.aliases
import quopri
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from benchmarks.hostile import HOSTILE
from imapksvm.mail.envelope import read_envelope, read_recipients
from imapksvm.mail.identity import identity
from imapksvm.mail.limits import MAX_BYTES
from imapksvm.mail.message import read
from imapksvm.mail.shortening import shortened
from imapksvm.mail.trim import trim
from tests.support.mime import HEADER, PADDED, SECRET, html, multipart, part, pdf, plain, words
from tests.support.reading import extract

FRAGMENTS = [
    *(b"\n", b"\r\n", b"\n\n", b" ", b"=", b"=?", b"\0", b"\xff", "好".encode(), b"aGVsbG8="),
    *(b"Subject: [", b"From: a <", b"Received: ", b"\n--b\n", b"\n--b--\n", b"=?gbk?B?xPo=?="),
    *(b"<style>", b".a{display:none}", b"<p class=a>", b"<a href>", b"<font color=white>"),
    *(b"\x1b$B", b"\x1b.J\x1bNA", b"+2AA-", b"\xff\xfe", b"&#xD800;", b"@media{", b"}", b"://"),
    *(b"<base href=//[>", b"<a href=x>", b'<p style="font:;color:#;opacity:.">', b"</style>"),
    b"Content-Type: multipart/mixed; boundary=b\n",
    b"Content-Type: message/rfc822\n",
    b"Content-Type: text/html; charset=utf-16\n",
    b"Content-Type: image/gif\n",
    b"Content-Disposition: attachment\n",
    b"Content-Transfer-Encoding: base64\n",
    b"Content-Transfer-Encoding: quoted-printable\n",
]
LABELS = [
    *sorted(encodings.aliases.aliases),
    *["utf-7", "utf-8", "utf-16le", "iso-2022-jp", "iso-2022-jp-2", "x-gbk"] * 10,
    "replacement",
    "x-user-defined",
    '">',
    "\0",
    "é",
]
TYPES = ["text/plain", "text/html", "text/calendar", "message/rfc822", "image/png", "text", ""]
ENCODINGS = {"base64": base64.encodebytes, "quoted-printable": quopri.encodestring}


def noise(rng):
    return b"".join(
        rng.choice(FRAGMENTS) if rng.random() < 0.8 else rng.randbytes(4)
        for _ in range(rng.randrange(12))
    )


def random_part(rng, depth=0):
    if depth < 3 and rng.random() < 0.4:
        inner = [random_part(rng, depth + 1) for _ in range(rng.randrange(4))]
        return multipart(rng.choice(["mixed", "alternative", "related", "digest"]), *inner)
    label, encoding = rng.choice(LABELS), rng.choice([*ENCODINGS, "8bit", "x-uuencode", "?"])
    encode = ENCODINGS.get(encoding, bytes) if rng.random() < 0.7 else bytes
    kind = rng.choice(TYPES)
    body = random_part(rng, depth + 1) if kind == "message/rfc822" else noise(rng)
    return part(
        f"{kind}; charset={label}; name*={label}''%ff%1b",
        encode(body),
        f"Content-Transfer-Encoding: {encoding}",
    )


def random_mail(rng):
    word = f"=?{rng.choice(LABELS)}?{rng.choice('bq')}?".encode() + noise(rng) + b"?="
    raw = rng.choice([b"Subject: ", b"From: ", b"To: "]) + word + b"\n" + random_part(rng)
    start = rng.randrange(len(raw))
    return (
        raw if rng.random() < 0.5 else raw[:start] + noise(rng) + raw[start + rng.randrange(40) :]
    )


@pytest.mark.parametrize("seed", range(4))
def test_no_label_encoding_or_structure_raises(seed):
    rng = random.Random(seed)
    for _ in range(1000):
        raw = random_mail(rng)
        mail = read(raw)
        # A lone surrogate would fail later, in SQLite or on a screen.
        " ".join(
            [mail.text, mail.subject, *mail.sender, *mail.links, *read_recipients(raw)]
        ).encode()
        assert astuple(read(trim(raw)))[1:] == astuple(mail)[1:], raw
        assert read_envelope(raw).subject == mail.subject[:200]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=8), max_size=40).map(b"".join))
def test_any_bytes_give_the_same_extract_when_trimmed(raw):
    assert extract(trim(raw)) == extract(raw)


@pytest.mark.parametrize("name", HOSTILE)
def test_hostile_mail_keeps_its_subject_and_gives_a_small_extract(name):
    found = extract(HEADER + HOSTILE[name]())
    assert found.subject == "note" and sum(map(len, astuple(found))) < 7000


@pytest.mark.parametrize("name", PADDED)
def test_padding_past_the_byte_limit_leaves_the_text(name):
    raw = HEADER + PADDED[name]
    short = shortened(raw)
    assert len(short) <= MAX_BYTES < len(raw) and identity(short) == identity(raw)
    assert SECRET in words(raw) and read(trim(raw)) == read(raw)


@pytest.mark.parametrize("name", PADDED)
def test_a_large_message_is_shortened_alike_with_lf_and_crlf(name):
    raw = HEADER + multipart("mixed", pdf(600_000), part("text/plain", ""), PADDED[name])
    assert shortened(raw.replace(b"\n", b"\r\n")) == shortened(raw)
    doubled = raw[:100_000] + raw[100_000:].replace(b"\n", b"\r\r\n")
    assert shortened(doubled) == shortened(raw)


@pytest.mark.parametrize(
    "raw",
    [
        html("<i></i>" * 15_000 + SECRET),
        multipart("mixed", *[plain(" ")] * 3000, html(SECRET), *[plain(".")] * 300),
        b"".join(part(f"multipart/mixed; boundary=b{n}", f"--b{n}\n") for n in range(3000))
        + plain(SECRET),
    ],
    ids=["tags", "parts", "depth"],
)
def test_padding_within_the_byte_limit_leaves_the_text(raw):
    assert len(raw) < MAX_BYTES and SECRET in words(raw)


def test_a_large_message_keeps_the_names_of_its_attachments():
    raw = HEADER + multipart("mixed", plain("Hi"), pdf(300_000), pdf(300_000, "b.exe"))
    assert [name for _, name in read(raw).attachments] == ["a.pdf", "b.exe"]


def test_trimming_drops_attachments_and_keeps_the_text():
    attached = part("message/rfc822", multipart("mixed", pdf(50_000), html("two")))
    raw = multipart("mixed", plain("one\n-- \nAnn"), pdf(50_000), attached)
    assert len(trim(raw)) < 1000 and words(trim(raw)) == "one -- Ann two"
