"""Each message is paired with the extract that it must give."""

import base64
from email.header import Header
from email.message import EmailMessage

import pytest

from imapksvm.demo.synthetic import compose, spam
from tests.support.reading import extract

CHINESE = "本公司代开发票，欢迎来电"
HTML = b"Content-Type: text/html\n\n"


def message(text, charset="utf-8", encoding="8bit"):
    mail = EmailMessage()
    mail["From"] = "ann@example.org"
    mail.set_content(text, charset=charset, cte=encoding)
    return mail


def with_subject(subject):
    return f"Subject: {Header(subject, 'utf-8').encode()}\n\nbody".encode()


@pytest.mark.parametrize("encoding", ["8bit", "base64", "quoted-printable"])
@pytest.mark.parametrize(
    ("text", "charset", "expected"),
    [
        ("Grüße aus  Köln", "latin-1", "gruße aus koln"),
        ("Привет, как жизнь", "koi8-r", "привет, как жизнь"),
        (CHINESE, "gbk", "本公司代开发票,欢迎来电"),
        ("歡迎來電", "big5", "歡迎來電"),
    ],
)
def test_charset_and_transfer_encoding_make_no_difference(text, charset, expected, encoding):
    raw = message(text, charset, encoding).as_bytes()
    assert extract(raw).text == expected
    assert extract(raw) == extract(message(text).as_bytes()) == extract(raw.replace(b"\n", b"\r\n"))


@pytest.mark.parametrize("charset", ["x-unknown", "us-ascii", "zlib", "punycode", "idna", '""'])
def test_a_false_charset_still_gives_text(charset):
    raw = f"Content-Type: text/plain; charset={charset}\n\nHello 世界".encode()
    assert extract(raw).text == "hello 世界"


@pytest.mark.parametrize(
    ("header", "body", "expected"),
    [
        (
            "Content-Transfer-Encoding: base64",
            b"aGVsbG8g\n\n--\nList footer",
            "hello -- list footer",
        ),
        ("Content-Transfer-Encoding: base64", b"aGVsbG8", "hello"),
        ("Content-Transfer-Encoding: base64", "你好".encode(), "你好"),
        ("Content-Transfer-Encoding: quoted-printable", "你好 =ZZ".encode(), "你好 =zz"),
        ("Content-Type: multipart/mixed; boundary=none", b"No parts", "no parts"),
        ("Content-Type: nonsense", b"Text", "text"),
        ("Subject: empty", b"", ""),
    ],
)
def test_broken_mime_is_read_as_a_mail_program_would(header, body, expected):
    assert extract(header.encode() + b"\n\n" + body).text == expected


def test_html_gives_its_visible_text_and_links():
    page = b"<title>No</title><p>V<b>ia</b><!-- x -->gra&amp;co<br><a href='http://A.test/x'>here"
    found = extract(HTML + page + b"</a><script>no()</script><img src=http://b.test/i.gif>")
    assert (found.text, found.links) == ("viagra&co here", "http://a.test/x http://b.test/i.gif")


def test_an_attachment_counts_by_type_and_name_only():
    mail = message("See attached")
    mail.add_attachment(b"secret", maintype="application", subtype="zip", filename="Invoice.zip")
    found = extract(mail.as_bytes())
    assert "application/zip invoice.zip" in found.headers
    assert found.text == "see attached"


@pytest.mark.parametrize(
    "disguised", ["ch\u200bea\u00adp", "сhеар", "ｃｈｅａｐ", "𝐜𝐡𝐞𝐚𝐩", "chéäp", "CHEAP"]
)
def test_disguised_letters_are_undone(disguised):
    found = extract(message(f"very {disguised} pills").as_bytes())
    assert found.text == "very cheap pills"


@pytest.mark.parametrize("padding", [" \n" * 30_000, "filler\n" * 9000], ids=["blank", "lines"])
def test_empty_padding_takes_no_room(padding):
    assert "cheap pills" in extract(f"\n{padding}cheap pills\n{padding}".encode()).text[:30]


def test_long_text_keeps_both_ends():
    text = extract(b"\nfirst " + b"word " * 30_000 + b"last").text
    assert text.startswith("first") and text.endswith("last") and len(text) <= 5001


@pytest.mark.parametrize(
    "header",
    [
        "X-Spam-Flag: YES",
        "X-Invented-Tomorrow: junk",
        "X-Mozilla-Status: 0001",
        "Date: Tue, 15 Dec 2026 09:30:00 +0000",
        "From someone Tue Dec 15 09:30:00 2026",
    ],
)
def test_verdicts_client_status_and_dates_do_not_count(header):
    assert extract(f"{header}\r\n".encode() + spam(1)) == extract(spam(1))


@pytest.mark.parametrize("separator", [";", ""])
def test_the_date_of_a_hop_does_not_count(separator):
    first, second = (
        extract(f"Received: from a by b{separator} {date} 10:00:00 +0000\n\nHi".encode())
        for date in ("Mon, 1 Jul 2002", "Tue, 15 Dec 2026")
    )
    assert first == second and "from a by b" in first.headers


@pytest.mark.parametrize(
    "tagged",
    ["[SPAM] {}", "***SPAM*** {}", "{{Spam?}} {}", "Junk: {}", "[垃圾邮件]{}", "{} [SPAM 7.1]"],
)
def test_subject_tags_do_not_count(tagged):
    assert extract(with_subject(tagged.format("你好 there"))).subject == "你好 there"


def test_signature_blobs_do_not_crowd_out_modern_headers():
    blob = base64.b64encode(bytes(range(256)) * 30).decode()
    raw = compose(
        "modern",
        '"paypal.com" <help@lookalike.test>',
        "Your account",
        "Hello",
        *(f"{name}: i=1; b={blob}" for name in ("ARC-Seal", "X-Microsoft-Antispam", "X-Gm-Gg")),
        "Authentication-Results: mx.example.org; spf=pass; dkim=pass; dmarc=fail",
        "Authentication-Results: forged.test; dmarc=pass",
        f"DKIM-Signature: v=1; b={blob}; d=bulk.test",
        "List-Unsubscribe: <https://bulk.test/u>",
        "Reply-To: other@elsewhere.test",
    )
    words = extract(raw).headers.split()
    assert {"signed:bulk.test", "list-unsubscribe", "reply-to:other@elsewhere.test"} <= set(words)
    assert len(" ".join(words)) < 1000
