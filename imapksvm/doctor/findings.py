"""What a check found."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar

from imapksvm.errors import ImapksvmError

# A note is something optional or limited, which is no failure.
Status = Literal["ok", "note", "failed"]
_Result = TypeVar("_Result")


class Finding(NamedTuple):
    account: str | None
    check: str
    status: Status
    detail: str
    remedy: str


class Findings:
    """Collects findings, and shows each at once: a check on a dead server takes a while."""

    def __init__(self, show: Callable[[Finding], None]) -> None:
        self.all: list[Finding] = []
        self.account: str | None = None
        self._show = show

    def add(self, check: str, status: Status, detail: str, remedy: str = "") -> None:
        self.all.append(Finding(self.account, check, status, detail, remedy))
        self._show(self.all[-1])

    def attempt(self, check: str, step: Callable[[], _Result]) -> _Result | None:
        """The step's result, or None once its failure is recorded."""
        try:
            return step()
        except ImapksvmError as error:
            remedy = error.remedy or "Put that right, or wait a while, and run doctor again."
            self.add(check, "failed", error.cause, remedy)
        except OSError as error:
            self.add(check, "failed", f"{error}.", "Check the file's permissions and the disk.")
        return None
