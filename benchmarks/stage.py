"""What the benchmarks on a real mailbox share."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from imapksvm.evaluation.corpus import read_corpus
from tests.support.dovecot import Dovecot
from tests.support.user import DAY, SEEN, User


class Mail(NamedTuple):
    raw: bytes
    is_spam: bool
    path: Path


def read_mail(corpus: Path) -> list[Mail]:
    """The messages of an unpacked corpus, in replay order, as a server would hold them."""
    mail = []
    for message in read_corpus(corpus / "index"):
        raw = re.sub(rb"\AFrom .*\n|\x00", b"", (corpus / message.name).read_bytes())
        raw = re.sub(rb"\r*\n", b"\r\n", raw)
        mail.append(Mail(raw, message.is_spam, corpus / message.name))
    return mail


def load_history(user: User, history: list[Mail]) -> None:
    user.deliver(*(m.raw for m in history if not m.is_spam), flags=[SEEN], age=3 * DAY)
    user.deliver(*(m.raw for m in history if m.is_spam), folder="Junk", age=3 * DAY)


@contextmanager
def stage() -> Iterator[tuple[Path, Dovecot]]:
    with tempfile.TemporaryDirectory() as scratch, Dovecot() as server:
        yield Path(scratch), server


def verdict(is_met: bool) -> str:
    return "met" if is_met else "SHORT"
