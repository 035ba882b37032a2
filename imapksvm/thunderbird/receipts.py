"""What `install` did to a profile, so that it can be undone.

The receipt lies in the profile, which it describes. The state folder only points at the profile.
"""

import hashlib
import os
from pathlib import Path

import msgspec
from msgspec import Struct

from imapksvm.errors import ImapksvmError
from imapksvm.thunderbird.files import read_bytes, read_text
from imapksvm.thunderbird.prefs import Value


class Replaced(Struct, frozen=True):
    before: Value | None  # None: the pref was not set.
    after: Value


class Receipt(Struct, frozen=True):
    prefs: dict[str, Replaced] = {}
    created: list[str] = []  # Files and folders; relative, where they lie in the profile.

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self, order="sorted"))


def own_folder(profile: Path) -> Path:
    return profile / "imapksvm"


def receipt_path(profile: Path) -> Path:
    return own_folder(profile) / "receipt.json"


def read_receipt(profile: Path) -> Receipt:
    path = receipt_path(profile)
    try:
        return msgspec.json.decode(read_bytes(path) or b"{}", type=Receipt)
    except (msgspec.DecodeError, UnicodeError) as error:
        remedy = "Delete it and try again. The settings that it recorded then stay as they are."
        raise ImapksvmError(f"{path} is damaged: {error}.", remedy) from None


def profile_id(profile: Path) -> str:
    return hashlib.sha256(os.fsencode(profile)).hexdigest()[:12]


def state_folder(state_dir: Path) -> Path:
    return state_dir / "thunderbird"


def pointer_path(state_dir: Path, profile: Path) -> Path:
    return state_folder(state_dir) / f"{profile_id(profile)}.profile"


def installed_profiles(state_dir: Path) -> list[Path]:
    pointed = (Path(read_text(file)) for file in sorted(state_folder(state_dir).glob("*.profile")))
    return [profile for profile in pointed if receipt_path(profile).exists()]
