"""The headers that count: only what the sender and the route determine.

They are chosen by name, because providers keep inventing headers for their own verdicts.
"""

import re

from imapksvm.mail.heading import Heading

_WITH_VALUE = (
    "reply-to", "sender", "return-path", "to", "cc", "organization", "message-id",
    "x-mailer", "user-agent", "x-mimeole", "mime-version", "x-priority", "x-msmail-priority",
    "importance", "precedence", "list-id",
)  # fmt: skip
_BY_PRESENCE = (
    "in-reply-to", "references", "thread-index", "errors-to", "list-post", "list-unsubscribe",
    "list-unsubscribe-post", "auto-submitted", "feedback-id", "content-language",
)  # fmt: skip
_SIGNING_DOMAIN = re.compile(r"(?:^|;)\s{0,9}d=([\w.-]{1,80})")
_DATE = re.compile(r"(?:\w{3}, +)?\d{1,2} [A-Z][a-z]{2} \d{2}")
_MAX_SIGNATURES = 3
_MAX_HEADER_CHARS = 240
_MAX_RECEIVED_LINES = 8
_MAX_SUBJECT_CHARS = 2000

# Providers put their verdict in front of the subject, or after it, in any words and language.
_TAG = (
    r"(?:\[[^\]]{0,60}\]+|\{[^}]{0,60}\}|\([^)]{0,30}\)|<[^>]{0,30}>"
    r"|[*+#!=-]{2,9}[^*+#!=]{1,40}[*+#!=-]{2,9})"
)
_VERDICT = r"(?:(?:possible|probable|suspected|likely) )?(?:spam|junk|bulk|phish(?:ing)?)"
_LEADING_TAGS = re.compile(
    rf"(?:{_TAG}|【垃圾邮件】|{_VERDICT} ?[:?-]|[:\s]|(?!))*+", re.IGNORECASE
)
_TRAILING_TAG = re.compile(rf"[\[{{(*]{{1,9}} ?{_VERDICT}[^a-z]{{0,20}}$", re.IGNORECASE)


def subject(mail: Heading) -> str:
    """The subject without tags."""
    line = mail.subject[:_MAX_SUBJECT_CHARS].strip()
    tags = _LEADING_TAGS.match(line)
    line = line[tags.end() if tags else 0 :]
    return _TRAILING_TAG.sub("", line)


def route(mail: Heading) -> str:
    """The Received lines nearest to the user, which the sender cannot forge, without dates."""
    lines = mail.headers.get("received", ())[:_MAX_RECEIVED_LINES]
    return " ".join([_undated(line)[:_MAX_HEADER_CHARS] for line in lines])


def sender(mail: Heading) -> str:
    """Who wrote to whom, with which program."""
    headers, (name, address) = mail.headers, mail.sender
    fields = [f"from:{name[:_MAX_HEADER_CHARS]} <{address[:_MAX_HEADER_CHARS]}>"]
    fields += [
        f"{key}:{headers[key][0][:_MAX_HEADER_CHARS]}" for key in _WITH_VALUE if key in headers
    ]
    fields += [key for key in _BY_PRESENCE if key in headers]
    return " ".join(fields + [f"signed:{domain}" for domain in signers(mail)])


def signers(mail: Heading) -> list[str]:
    """The domains that the signatures claim. Only the receiver's results say if they hold."""
    signatures = mail.headers.get("dkim-signature", ())[:_MAX_SIGNATURES]
    return [found[1].lower() for each in signatures if (found := _SIGNING_DOMAIN.search(each))]


def bounce_domain(mail: Heading) -> str:
    return first(mail, "return-path").rpartition("@")[2].rstrip("> ")


def is_discussion(mail: Heading) -> bool:
    """From a list to which its readers can write (RFC 2369)."""
    return "mailto:" in first(mail, "list-post")


def first(mail: Heading, name: str) -> str:
    return mail.headers[name][0][:_MAX_HEADER_CHARS].lower() if name in mail.headers else ""


def _undated(received: str) -> str:
    hops, semicolon, _ = received.partition(";")
    return hops if semicolon else _DATE.split(hops[:_MAX_HEADER_CHARS], maxsplit=1)[0]
