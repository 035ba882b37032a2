"""Thunderbird's own lock on a profile. While it runs, it overwrites whatever we would change."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from imapksvm.errors import ImapksvmError


@contextmanager
def closed_profile(profile: Path) -> Iterator[None]:
    """Also keeps Thunderbird from starting meanwhile. The files outlast a crash; locks do not."""
    with ExitStack() as held:
        try:
            _lock(profile, held)
        except FileNotFoundError:
            pass  # Thunderbird has never opened this profile.
        except (BlockingIOError, PermissionError):
            cause = f"Thunderbird is running with {profile}, or the profile is not yours to change."
            raise ImapksvmError(cause, "Quit Thunderbird and try again.") from None
        yield


def _lock(profile: Path, held: ExitStack) -> None:
    if sys.platform == "win32":
        held.enter_context((profile / "parent.lock").open("r+b"))  # Thunderbird shares no access.
    else:
        import fcntl

        file = held.enter_context((profile / ".parentlock").open("r+b"))
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
