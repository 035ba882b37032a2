"""Generated mail, for the demo and the tests. The same number always gives the same message."""

import random
from email.utils import formatdate

OWNER = "me@example.org"

_TEAMS = ("design", "payroll", "garden", "choir", "library", "support", "research", "events")
_TOPICS = (
    "budget review", "release plan", "meeting notes", "travel dates", "draft report",
    "room booking", "test results", "weekend hike", "reading list", "project schedule",
)  # fmt: skip
_REMARKS = (
    "I have attached the {topic} that we discussed on Tuesday.",
    "Could you look over the {topic} before our next meeting?",
    "The {team} group agreed to postpone the {topic} by a week.",
    "Thanks for your comments; the second section reads much better now.",
    "Let me know whether Thursday afternoon suits you.",
    "We still need a volunteer to take the minutes.",
    "I moved the {topic} into the shared folder this morning.",
    "Nothing urgent, but the figures in table two look a little odd.",
    "Shall we talk it through over lunch tomorrow?",
    "The {team} team will send their part once it has been checked.",
)
_GOODS = ("pills", "watches", "loans", "casino chips", "diet drops", "lottery tickets", "diplomas")
_PITCHES = (
    "Buy cheap {goods} now and save {number} percent!",
    "You have been selected to WIN free {goods}, claim your prize today!",
    "Limited offer: guaranteed lowest prices on {goods}.",
    "Act now, this exclusive deal expires in {number} hours!",
    "No credit check, no prescription, 100% risk free.",
    "Click here to collect your cash bonus of ${number},000.",
    "Millions of satisfied customers order {goods} from us.",
    "To be removed from these amazing offers, click the link.",
)
_SYLLABLES = ("zap", "vex", "qua", "lux", "win", "max", "pro", "dex", "kix", "nox")


def ham(number: int) -> bytes:
    rng = random.Random(f"ham {number}")
    words = {"team": rng.choice(_TEAMS), "topic": rng.choice(_TOPICS)}
    body = "\n".join(line.format(**words) for line in rng.sample(_REMARKS, 4))
    subject = rng.choice(("", "Re: ")) + words["topic"].capitalize()
    sender = f"{words['team']}@office.example"
    return compose(f"ham-{number}", sender, subject, f"Hello,\n\n{body}\n\nBest wishes")


def spam(number: int) -> bytes:
    rng = random.Random(f"spam {number}")
    words = {"goods": rng.choice(_GOODS), "number": rng.randrange(10, 95)}
    domain = "".join(rng.sample(_SYLLABLES, 3)) + ".test"
    subject, *lines = (line.format(**words) for line in rng.sample(_PITCHES, 5))
    body = "\n".join([*lines, f"http://{domain}/order?id={rng.getrandbits(32):x}"])
    return compose(f"spam-{number}", f"deals{number}@{domain}", subject, body)


def sly_spam(number: int) -> bytes:
    """A campaign that borrows the tone of the good mail, so that only a correction exposes it."""
    rng = random.Random(f"sly {number}")
    body = (
        "Hello,\n\nThe mailbox migration starts on Thursday. Our helpdesk must revalidate\n"
        "every account beforehand, so please confirm your login at the staff portal:\n"
        f"http://portal.office-helpdesk.example/revalidate/{rng.randrange(1000)}\n\nBest wishes"
    )
    return compose(f"sly-{number}", "helpdesk@office-helpdesk.example", "Mailbox migration", body)


def compose(name: str, sender: str, subject: str, body: str, *headers: str) -> bytes:
    """A message as a server would deliver it. `name` makes it unique."""
    rng, domain = random.Random(name), sender.rpartition("@")[2]
    date = formatdate(1_700_000_000 + rng.randrange(10_000_000))
    lines = (
        *headers,
        f"Received: from mail.{domain} by mx.example.org with ESMTPS",
        f"\tid {rng.getrandbits(48):x}; {date}",
        f"From: {sender}",
        f"To: {OWNER}",
        f"Subject: {subject}",
        f"Date: {date}",
        f"Message-ID: <{rng.getrandbits(64):x}@{domain}>",
        "MIME-Version: 1.0",
        "Content-Type: text/plain; charset=utf-8",
        "",
        body,
        "",
    )
    return "\n".join(lines).replace("\n", "\r\n").encode()
