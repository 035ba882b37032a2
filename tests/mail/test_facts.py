"""Each message is paired with a fact that it must have, and that a plain one lacks."""

import pytest
from msgspec.structs import asdict

from imapksvm.classifier.fitting import fact_prior
from imapksvm.classifier.vectors import describe
from imapksvm.classifier.wording import FACTS
from imapksvm.mail.facts import FACT_NAMES

HTML = "Content-Type: text/html"
PLAIN = {"sender": "x@shop.co.uk", "subject": "Hello", "body": "Good morning", "header": "X: y"}


def facts(**changes):
    form = "{header}\nFrom: {sender}\nTo: me@example.org\nSubject: {subject}\n\n{body}"
    return asdict(describe(form.format_map(PLAIN | changes).encode()).facts)


def checked(said):
    return {"header": f"Authentication-Results: mx.example.org; {said}"}


def page(*links, header=HTML):
    return {"header": header, "body": "".join(f'<a href="{link}">Go</a>' for link in links)}


CASES = [
    ("checked", checked("none")),
    ("proven", checked("spf=pass smtp.mailfrom=b.shop.co.uk")),
    ("signed_by_own_domain", checked("dkim=pass header.i=@shop.co.uk")),
    ("dmarc_fails", checked("dmarc=fail")),
    ("spf_fails", checked("spf=softfail")),
    ("broken_signature", checked("dkim=fail")),
    ("nothing_passes", checked("spf=none")),
    ("malformed_sender", {"sender": "x@shop.nosuchsuffix"}),
    ("malformed_sender", {"sender": "x@shop.com, y@other.com"}),
    ("mail_provider", {"sender": "x@gmail.com"}),
    ("tenant", {"sender": "x@shop.onmicrosoft.com"}),
    ("random_domain", {"sender": "x@qxzrtvk.com"}),
    ("random_address", {"sender": "offer_83156@shop.com"}),
    ("name_in_domain", {"sender": "The Mill Shop <x@millshop.com>"}),
    ("name_in_domain", {"sender": "Society for Garden History <x@sgh.org>"}),
    ("name_in_address", {"sender": "Jana Böhm <jbohm@shop.com>"}),
    ("name_unrelated", {"sender": "Your Bank <x@shop.com>"}),
    ("decorated_name", {"sender": "Shop!!! <x@shop.com>"}),
    ("domain_in_text", {"body": "Greetings from the Shop"}),
    ("reply_elsewhere", {"header": "Reply-To: y@other.co.uk"}),
    ("reply_to_provider", {"header": "Reply-To: y@gmail.com"}),
    ("all_agree", {"sender": "Shop <x@shop.com>"}),
    ("most_links_own", page("https://www.shop.de/a")),
    ("no_links_own", page("https://shop.co.uk@other.com/")),
    ("one_foreign_site", page("https://a.other.com/", "https://b.other.com/")),
    ("link_to_number", page("http://203.0.113.9/a")),
    ("link_to_tenant", page("https://login.pages.dev/")),
    ("link_shortened", page("https://t.co/a1b2c3d4")),
    ("html_only", page("/a")),
    ("hardly_any_text", {"header": HTML, "body": '<img src="https://shop.com/a.png">'}),
    ("recipient_in_subject", {"subject": "For me@example.org"}),
    ("fancy_letters", {"subject": "Pаypal"}),
    ("hides_text", {"header": HTML, "body": 'Hello<p style="display:none">some other words</p>'}),
    ("discussion", {"header": "List-Post: <mailto:l@shop.com>"}),
]


@pytest.mark.parametrize(("fact", "changes"), CASES)
def test_a_fact_holds(fact, changes):
    assert (facts()[fact], facts(**changes)[fact]) == (False, True)


def test_a_mailing_services_own_links_do_not_lead_away():
    header = f"Return-Path: <b@mailer.com>\n{HTML}"
    assert not facts(**page("https://click.mailer.com/1", header=header))["no_links_own"]


def test_every_fact_has_a_case_a_weight_and_words():
    assert {fact for fact, _ in CASES} == set(FACT_NAMES) - {"any_sender"} == {*FACTS, "checked"}
    assert len(fact_prior()) == len(FACT_NAMES)
