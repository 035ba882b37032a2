"""The servers that issue OAuth2 tokens for mail."""

from typing import NamedTuple
from urllib.parse import quote

from imapksvm.config import OAuth
from imapksvm.errors import UsageError

# The place for clients registered in imapksvm's own name, by provider. Another application's ID
# must never go here: it would misstate who is asking, and sidestep an organisation's policy.
PROJECT_CLIENT_IDS: dict[str, str] = {}

_GOOGLE = {
    "authorize_url": "https://accounts.google.com/o/oauth2/v2/auth",
    "token_url": "https://oauth2.googleapis.com/token",
    "scope": "https://mail.google.com/",
}
_MICROSOFT = {
    "authorize_url": "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/authorize",
    "token_url": "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/token",
    "device_url": "https://login.microsoftonline.com/{tenant}/oauth2/v2.0/devicecode",
    "scope": "https://outlook.office.com/IMAP.AccessAsUser.All offline_access",
}


class Issuer(NamedTuple):
    client_id: str
    token_url: str
    authorize_url: str | None
    device_url: str | None  # Google refuses the device flow for mail.
    scope: str | None
    redirect_host: str
    authorize_options: dict[str, str]


def client_id_of(oauth: OAuth) -> str | None:
    return oauth.client_id or PROJECT_CLIENT_IDS.get(oauth.provider)


def issuer_of(oauth: OAuth) -> Issuer:
    """The provider's settings, overridden by those in the config."""
    from authlib.common.security import is_secure_transport

    usual = {"google": _GOOGLE, "microsoft": _MICROSOFT}.get(oauth.provider, {})

    def setting(key: str) -> str | None:
        default = usual.get(key, "").format(tenant=quote(oauth.tenant, safe=""))
        return getattr(oauth, key) or default or None

    client_id, token_url = client_id_of(oauth), setting("token_url")
    if client_id is None or token_url is None:
        missing = "token_url" if client_id else "client_id"
        raise UsageError(f"The account's oauth table has no {missing}.", "See docs/setup.md.")
    urls = token_url, setting("authorize_url"), setting("device_url")
    for url in urls:
        if url and not is_secure_transport(url):
            raise UsageError(f"{url} is not an https address, so no token may go there.")
    return Issuer(
        client_id,
        *urls,
        setting("scope"),
        # Microsoft's portal registers only this name; RFC 8252 8.3 prefers the number.
        "localhost" if oauth.provider == "microsoft" else "127.0.0.1",
        # Without these, Google can leave out the refresh token.
        {"access_type": "offline", "prompt": "consent"} if oauth.provider == "google" else {},
    )
