"""How Thunderbird names an IMAP account's folders. Pure."""

from urllib.parse import quote

from imapclient import imap_utf7

from imapksvm.errors import ImapksvmError
from imapksvm.imap.values import Listed
from imapksvm.thunderbird.profile import ProfileAccount


def root_uri(account: ProfileAccount) -> str:
    user = quote(account.user, safe="*", errors="surrogateescape").replace("~", "%7E")
    return f"imap://{user}@{f'[{account.host}]' if ':' in account.host else account.host}"


def folder_path(folder: Listed, server_directory: str, *, is_utf8: bool) -> str:
    """What follows the root in the folder's URI, and what the add-on API calls its path.

    `server_directory` is the account's "IMAP server directory", which Thunderbird leaves out.
    """
    name = folder.name if is_utf8 else imap_utf7.encode(folder.name).decode()
    delimiter = folder.delimiter or "/"
    if prefix := server_directory.replace("/", delimiter).removesuffix(delimiter):
        if not name.startswith(prefix + delimiter):
            raise ImapksvmError(
                f"Thunderbird cannot see {folder.name}: it shows only folders under {prefix}.",
                "Clear the IMAP server directory in Account Settings > Server Settings > Advanced.",
            )
        name = name.removeprefix(prefix + delimiter)
    if delimiter != "/":
        name = name.replace("^", "^^").replace("/", "^").replace(delimiter, "/")
    return f"/{name}"
