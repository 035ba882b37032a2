"""The headers that count: only what the sender and the route determine.

They are chosen by name, because providers keep inventing headers for their own verdicts.
"""

import re

from imapksvm.mail.limits import MAX_HEADER_CHARS, MAX_RECEIVED_LINES
from imapksvm.mail.mime import Headers

_WITH_VALUE = (
    "from", "reply-to", "sender", "return-path", "to", "cc", "organization", "message-id",
    "x-mailer", "user-agent", "x-mimeole", "mime-version", "x-priority", "x-msmail-priority",
    "importance", "precedence", "list-id",
)  # fmt: skip
_BY_PRESENCE = (
    "in-reply-to", "references", "thread-index", "errors-to", "list-post", "list-unsubscribe",
    "list-unsubscribe-post", "auto-submitted", "feedback-id", "content-language",
)  # fmt: skip
_AUTHENTICATION = re.compile(r"\b(?:spf|dkim|dmarc)=[a-z]{1,10}")
_SIGNING_DOMAIN = re.compile(r"(?:^|;)\s{0,9}d=([\w.-]{1,80})")
_NAMED_DOMAIN = re.compile(r"\b[a-z0-9-]{2,63}\.(?:com|net|org|edu|gov)\b")
_DATE = re.compile(r"(?:\w{3}, +)?\d{1,2} [A-Z][a-z]{2} \d{2}")
_MAX_SIGNATURES = 3
_MAX_LONG_HEADER_CHARS = 2000

# Providers put their verdict in front of the subject, or after it, in any words and language.
_TAG = (
    r"(?:\[[^\]]{0,60}\]+|\{[^}]{0,60}\}|\([^)]{0,30}\)|<[^>]{0,30}>"
    r"|[*+#!=-]{2,9}[^*+#!=]{1,40}[*+#!=-]{2,9})"
)
_VERDICT = r"(?:(?:possible|probable|suspected|likely) )?(?:spam|junk|bulk|phish(?:ing)?)"
_LEADING_TAGS = re.compile(rf"(?:{_TAG}|【垃圾邮件】|{_VERDICT} ?[:?-]|[:\s])*+", re.IGNORECASE)
_TRAILING_TAG = re.compile(rf"[\[{{(*]{{1,9}} ?{_VERDICT}[^a-z]{{0,20}}$", re.IGNORECASE)


def subject(headers: Headers) -> str:
    """The subject without tags."""
    line = _first(headers, "subject", _MAX_LONG_HEADER_CHARS).strip()
    tags = _LEADING_TAGS.match(line)
    line = line[tags.end() if tags else 0 :]
    return _TRAILING_TAG.sub("", line)


def route(headers: Headers) -> str:
    """The Received lines nearest to the user, which the sender cannot forge, without dates."""
    lines = headers.get("received", ())[:MAX_RECEIVED_LINES]
    return " ".join([_undated(line)[:MAX_HEADER_CHARS] for line in lines])


def sender(headers: Headers) -> str:
    """Who wrote to whom, with which program, and whether the receiving server believed it."""
    fields = [
        f"{name}:{headers[name][0][:MAX_HEADER_CHARS]}" for name in _WITH_VALUE if name in headers
    ]
    fields += [name for name in _BY_PRESENCE if name in headers]
    return " ".join(fields + _authentication(headers) + _disagreements(headers))


def _first(headers: Headers, name: str, limit: int = MAX_HEADER_CHARS) -> str:
    return headers[name][0][:limit] if name in headers else ""


def _undated(received: str) -> str:
    hops, semicolon, _ = received.partition(";")
    return hops if semicolon else _DATE.split(hops[:MAX_HEADER_CHARS], maxsplit=1)[0]


def _authentication(headers: Headers) -> list[str]:
    # Only the top line is the receiving server's own.
    results = _first(headers, "authentication-results", _MAX_LONG_HEADER_CHARS)
    facts = [found.replace("=", "") for found in _AUTHENTICATION.findall(results.lower())]
    for signature in headers.get("dkim-signature", ())[:_MAX_SIGNATURES]:
        if signed := _SIGNING_DOMAIN.search(signature):
            facts.append(f"signed:{signed[1]}")
    return facts


def _disagreements(headers: Headers) -> list[str]:
    name, _, address = _first(headers, "from").lower().rpartition("<")
    domain = address.rpartition("@")[2].rstrip("> ")
    facts = []
    if "." in name and any(named not in domain for named in _NAMED_DOMAIN.findall(name)):
        facts.append("nameshowsotherdomain")
    if "reply-to" in headers and domain not in _first(headers, "reply-to").lower():
        facts.append("replygoeselsewhere")
    return facts
