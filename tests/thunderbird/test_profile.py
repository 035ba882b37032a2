"""Reading a profile. Platforms other than plain Linux are simulated by their folders."""

import sys

import pytest

from imapksvm.imap.values import Listed
from imapksvm.thunderbird.naming import folder_path
from imapksvm.thunderbird.profile import find_profiles, imap_accounts
from tests.support.thunderbird_profile import SERVER, write_profile
from tests.support.user import User


@pytest.mark.parametrize(
    ("platform", "place"),
    [
        ("linux", ".thunderbird"),
        ("linux", ".config/thunderbird"),
        ("linux", "snap/thunderbird/common/.thunderbird"),
        ("linux", ".var/app/org.mozilla.Thunderbird/.thunderbird"),
        ("darwin", "Library/Thunderbird"),
        ("win32", "AppData/Roaming/Thunderbird"),
    ],
)
def test_the_profile_in_use_comes_first(private_home, monkeypatch, platform, place):
    root = private_home / place
    for name in ("old", "Profiles/100% used"):
        (root / name).mkdir(parents=True)
        (root / name / "prefs.js").touch()
    (root / "profiles.ini").write_text(
        "[Profile0]\nPath=old\nDefault=1\n[Profile1]\nPath=Profiles/100% used\n"
        "[Profile2]\nPath=gone\n[Install1A2B]\nDefault=Profiles/100% used\n"
    )
    monkeypatch.setattr(sys, "platform", platform)
    assert find_profiles() == [root / "Profiles/100% used", root / "old"]


def test_a_damaged_list_of_profiles_counts_as_empty(private_home):
    (private_home / ".thunderbird").mkdir()
    (private_home / ".thunderbird/profiles.ini").write_bytes(b"\xff\x00 nonsense")
    assert find_profiles() == []


@pytest.mark.parametrize(
    ("prefs", "expected"),
    [
        ({}, (993, "tls", False)),
        ({"socketType": 2, "authMethod": 10}, (143, "starttls", True)),
        ({"socketType": None, "port": 1143}, (1143, "none", False)),
    ],
)
def test_left_out_prefs_have_thunderbirds_defaults(tmp_path, prefs, expected):
    own = {SERVER + name: value for name, value in prefs.items()}
    (account,) = imap_accounts(write_profile(tmp_path, User('do\\"main', "", None, None), own))
    assert (account.port, account.security, account.uses_oauth) == expected
    assert (account.user, account.addresses) == ('do\\"main', ("me@example.org",))


@pytest.mark.parametrize(
    ("name", "delimiter", "directory", "is_utf8", "path"),
    [
        ("INBOX.R&D.a^b/c", ".", "", False, "/INBOX/R&-D/a^^b^c"),
        ("INBOX.Spam", ".", "INBOX/", False, "/Spam"),
        ("[Gmail]/垃圾邮件", "/", "", False, "/[Gmail]/&V4NXPpCuTvY-"),
        ("[Gmail]/垃圾邮件", "/", "[Gmail]", True, "/垃圾邮件"),
    ],
)
def test_folders_get_thunderbirds_names(name, delimiter, directory, is_utf8, path):
    assert folder_path(Listed(name, delimiter, frozenset()), directory, is_utf8=is_utf8) == path
