import pytest

from imapksvm.config import Account
from imapksvm.imap.folders import MissingJunkError, find_layout
from imapksvm.imap.values import Listed


def layout(*folders, is_gmail=False, **keys):
    """Each folder is a name, perhaps followed by a backslash and an attribute."""
    parts = [folder.partition("\\") for folder in ("INBOX", *folders)]
    listed = [
        Listed(name, "/", frozenset({mark + attribute} - {""})) for name, mark, attribute in parts
    ]
    return find_layout(listed, Account(name="a", host="h", user="u", **keys), is_gmail=is_gmail)


def test_the_declared_junk_folder_beats_a_usual_name():
    assert layout("Junk", "Spam\\junk").junk == "Spam"
    assert layout("Spam", "Junk").junk == "Junk"
    assert layout("Spam\\junk", "INBOX/Müll", junk_folder="müll").junk == "INBOX/Müll"


def test_a_folder_about_spam_is_not_the_junk_folder():
    with pytest.raises(MissingJunkError):
        layout("Lists/Spam", "Junk\\noselect")


def test_only_places_where_good_mail_is_kept_count_as_kept():
    names = (
        "Junk",
        "Junk/2020",
        "Spam 2019",
        "Not spam",
        "Spamalot",
        "Papierkorb",
        "Starred\\flagged",
    )
    roles = layout(*names, "Everything\\all").roles
    assert roles == {"INBOX": "watch", "Junk": "junk", "Not spam": "kept", "Spamalot": "kept"}
    assert layout("Junk", "Everything\\all", is_gmail=True).roles["Everything"] == "all"
