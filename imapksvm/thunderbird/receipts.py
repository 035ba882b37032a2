"""What `install` did to each profile, kept in the state folder so that it can be undone."""

from pathlib import Path

import msgspec
from msgspec import Struct

from imapksvm.errors import ImapksvmError


class Receipt(Struct, frozen=True):
    profile: str


def receipts_path(state_dir: Path) -> Path:
    return state_dir / "thunderbird" / "installed.json"


def read_receipts(state_dir: Path) -> dict[Path, Receipt]:
    path = receipts_path(state_dir)
    try:
        receipts = msgspec.json.decode(path.read_bytes(), type=list[Receipt])
    except FileNotFoundError:
        return {}
    except (OSError, msgspec.DecodeError) as error:
        remedy = "Restore it from a backup, or remove it and run `imapksvm thunderbird install`."
        raise ImapksvmError(f"Cannot read {path}: {error}.", remedy) from None
    return {Path(receipt.profile): receipt for receipt in receipts}
