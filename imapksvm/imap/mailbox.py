"""The IMAP commands that imapksvm sends.

Every command on messages names its folder with the UIDVALIDITY, so a stale UID cannot reach other
mail. Nothing here sets \\Seen, or sends CLOSE or a bare EXPUNGE, which would purge mail that
another client flagged \\Deleted.
"""

import functools
import imaplib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any, ParamSpec, Self, TypeVar

from imapclient import IMAPClient
from imapclient.exceptions import ProtocolError

from imapksvm.batches import batched
from imapksvm.errors import TemporaryError
from imapksvm.imap.idle import Idler
from imapksvm.imap.replies import Reply, read_replies
from imapksvm.imap.values import (
    Fetched,
    Flags,
    FolderRef,
    FolderResetError,
    FolderState,
    Listed,
    RefusedError,
)

# Yahoo handles 1,000 messages a command, and RFC 7162 advises lines of at most 8,192 bytes.
_WINDOW = 1000
_UIDS_PER_COMMAND = 700

_P = ParamSpec("_P")
_R = TypeVar("_R")


def _checked(command: Callable[_P, _R]) -> Callable[_P, _R]:
    """Tells a refusal, after which the connection still works, from a broken connection."""

    @functools.wraps(command)
    def checked(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        try:
            return command(*args, **kwargs)
        except imaplib.IMAP4.readonly as error:
            raise RefusedError(f"The server refused a change: {error}.") from None
        except (imaplib.IMAP4.abort, ProtocolError, OSError, ValueError) as error:
            raise TemporaryError(f"The connection to the server broke: {error}.") from None
        except imaplib.IMAP4.error as error:
            raise RefusedError(f"The server refused a command: {error}") from None

    return checked


class Mailbox:
    def __init__(self, client: IMAPClient) -> None:
        self._client = client
        self._idler = Idler(client._imap)
        self._current: FolderRef | None = None
        self._permanent_flags: Flags | None = None  # Known only while the folder is writable.
        self.capabilities = frozenset(name.decode() for name in client.capabilities())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with suppress(imaplib.IMAP4.error, OSError):
            if failure is None:
                self._client.logout()
        self._idler.close()
        self._client.socket().close()

    @_checked
    def list_folders(self) -> list[Listed]:
        """The user's own folders, without shared ones."""
        return [
            Listed(name, (delimiter or b"").decode(), _flags(attributes))
            for attributes, delimiter, name in self._client.list_folders()
            if not name.startswith(self._foreign_prefixes)
        ]

    @functools.cached_property
    def _foreign_prefixes(self) -> tuple[str, ...]:
        if "NAMESPACE" not in self.capabilities:
            return ()
        _, others, shared = self._client.namespace()
        return tuple(prefix for prefix, _ in (*(others or ()), *(shared or ())) if prefix)

    @_checked
    def create_folder(self, name: str) -> None:
        self._client.create_folder(name)
        self.subscribe(name)

    @_checked
    def subscribed(self) -> set[str]:
        return {name for _, _, name in self._client.list_sub_folders()}

    @_checked
    def subscribe(self, name: str) -> None:
        self._client.subscribe_folder(name)

    @_checked
    def append(self, name: str, raw: bytes, flags: Sequence[str]) -> None:
        """For the demo's stand-in user. The filter never uploads mail."""
        self._client.append(name, raw, flags)

    @_checked
    def status(self, name: str) -> FolderState:
        """Cheaper than `open`, but not for the open folder (RFC 3501 6.3.10)."""
        if self._current and self._current.name == name:
            return self.open(name)
        reply = self._client.folder_status(name, ["MESSAGES", "UIDNEXT", "UIDVALIDITY"])
        if b"UIDVALIDITY" not in reply or b"UIDNEXT" not in reply:
            return self.open(name)
        ref = FolderRef(name, reply[b"UIDVALIDITY"])
        return FolderState(ref, reply[b"MESSAGES"], reply[b"UIDNEXT"])

    @_checked
    def open(self, name: str, *, writable: bool = False) -> FolderState:
        """Always selects anew: a folder that stays selected shows changes one command late."""
        self._current = self._permanent_flags = None
        reply = self._client.select_folder(name, readonly=not writable)
        self._client._imap.untagged_responses.clear()
        self._current = FolderRef(name, reply.get(b"UIDVALIDITY", 0))
        if writable:
            self._permanent_flags = _flags(reply.get(b"PERMANENTFLAGS", ()))
        return FolderState(self._current, reply.get(b"EXISTS", 0), reply.get(b"UIDNEXT"))

    def reopen(self, folder: FolderRef, *, writable: bool = False) -> FolderState:
        state = self.open(folder.name, writable=writable)
        if state.ref != folder:
            raise FolderResetError(f"The server renumbered the folder {folder.name}.")
        return state

    def _use(self, folder: FolderRef, *, writable: bool = False) -> None:
        if self._current != folder or (writable and self._permanent_flags is None):
            self.reopen(folder, writable=writable)

    def permanent_flags(self, folder: FolderRef) -> Flags:
        self._use(folder, writable=True)
        return self._permanent_flags or frozenset()

    @_checked
    def uids(self, state: FolderState, above: int = 0, newest: int | None = None) -> list[int]:
        """Ascending UIDs over `above`, in time that does not grow with the older mail."""
        if state.size == 0 or (state.uidnext and state.uidnext <= above + 1):
            return []
        if self._current != state.ref:
            state = self.reopen(state.ref)
        if state.uidnext and state.uidnext - above <= _WINDOW:
            found = set(self._client.search(f"UID {above + 1}:*"))
        else:
            found = self._search_backwards(state.size, above, newest or state.size)
        # "n:*" matches the last message even when its UID is below n.
        return sorted(uid for uid in found if uid > above)[-(newest or 0) :]

    def _search_backwards(self, size: int, above: int, enough: int) -> set[int]:
        """An expunge only lowers sequence numbers, so going backwards skips nothing."""
        found: set[int] = set()
        for last in range(size, 0, -_WINDOW):
            window = f"{max(1, last - _WINDOW + 1)}:{'*' if last == size else last}"
            found.update(self._client.search(window))
            if len(found) >= enough or min(found, default=above + 1) <= above:
                break
        return found

    def last_uid(self, state: FolderState) -> int:
        return state.uidnext - 1 if state.uidnext else max(self.uids(state, newest=1), default=0)

    @_checked
    def uids_since(self, folder: FolderRef, moment: float) -> list[int]:
        """SINCE counts whole days in the server's zone, so this reaches a day further back."""
        self._use(folder)
        day = datetime.fromtimestamp(max(0, moment - 86400), UTC).date()
        return sorted(self._client.search(["SINCE", day]))

    @_checked
    def flags(self, folder: FolderRef, uids: Iterable[int]) -> dict[int, Flags]:
        """A UID that is missing from the result is gone."""
        replies = self._fetch(folder, uids, "FLAGS")
        return {uid: reply.flags or frozenset() for uid, reply in replies.items()}

    @_checked
    def sizes(self, folder: FolderRef, uids: Iterable[int]) -> dict[int, int]:
        replies = self._fetch(folder, uids, "RFC822.SIZE")
        return {uid: reply.size for uid, reply in replies.items()}

    def fetch(self, folder: FolderRef, uids: Sequence[int], cap: int) -> list[Fetched]:
        """The first `cap` bytes of each message. One that the server withholds is left out."""
        self._use(folder)
        try:
            return self._fetch_mail(folder, uids, cap)
        except RefusedError:
            if len(uids) == 1:
                return []
        half = len(uids) // 2
        return self.fetch(folder, uids[:half], cap) + self.fetch(folder, uids[half:], cap)

    @_checked
    def _fetch_mail(self, folder: FolderRef, uids: Sequence[int], cap: int) -> list[Fetched]:
        replies = self._fetch(folder, uids, f"FLAGS INTERNALDATE BODY.PEEK[]<0.{cap}>")
        return [
            Fetched(uid, reply.flags, reply.arrived_at, reply.raw[:cap], len(reply.raw) >= cap)
            for uid, reply in sorted(replies.items())
            if reply.raw is not None and reply.flags is not None
        ]

    def _fetch(self, folder: FolderRef, uids: Iterable[int], names: str) -> dict[int, Reply]:
        wanted, lines = set(uids), []
        for uid_set in _uid_sets(wanted):
            self._use(folder)
            lines += self._command("FETCH", uid_set, f"(UID {names})")
        return {uid: reply for uid, reply in read_replies(lines).items() if uid in wanted}

    def add_flags(self, folder: FolderRef, uids: Iterable[int], flags: Sequence[str]) -> None:
        if flags:
            self._change(folder, uids, "STORE", "+FLAGS.SILENT", f"({' '.join(flags)})")

    def remove_flags(self, folder: FolderRef, uids: Iterable[int], flags: Sequence[str]) -> None:
        if flags:
            self._change(folder, uids, "STORE", "-FLAGS.SILENT", f"({' '.join(flags)})")

    def move(self, folder: FolderRef, uids: Iterable[int], target: str) -> None:
        self._change(folder, uids, "MOVE", self._client._normalise_folder(target))

    def copy(self, folder: FolderRef, uids: Iterable[int], target: str) -> None:
        self._change(folder, uids, "COPY", self._client._normalise_folder(target))

    def remove_duplicated(self, folder: FolderRef, uids: Sequence[int]) -> None:
        """Only for mail whose other copy was read back. Without UIDPLUS it stays, flagged."""
        self.add_flags(folder, uids, ["\\Deleted"])
        if "UIDPLUS" in self.capabilities:
            self._change(folder, uids, "EXPUNGE")

    @_checked
    def _change(self, folder: FolderRef, uids: Iterable[int], verb: str, *rest: object) -> None:
        for uid_set in _uid_sets(uids):
            self._use(folder, writable=True)
            self._command(verb, uid_set, *rest)

    def _command(self, verb: str, *arguments: object) -> list[Any]:
        outcome, lines = self._client._imap.uid(verb, *arguments)
        if outcome != "OK":
            raise imaplib.IMAP4.error(f"{verb}: {lines[-1].decode(errors='replace')}")
        return list(lines)

    @_checked
    def idle(self, seconds: float) -> None:
        """Returns when the open folder changes, or after `seconds`. Needs IDLE."""
        self._idler.wait(seconds)


def _uid_sets(uids: Iterable[int]) -> Iterator[str]:
    return (",".join(map(str, batch)) for batch in batched(sorted(uids), _UIDS_PER_COMMAND))


def _flags(names: Iterable[bytes | int]) -> Flags:
    # imapclient reads a keyword made of digits as a number.
    return frozenset(n.decode("latin-1").lower() for n in names if isinstance(n, bytes))
