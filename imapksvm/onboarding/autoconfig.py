"""Mozilla-style autoconfig. The answer decides who gets the password, so it needs HTTPS."""

from collections.abc import Sequence
from urllib.parse import urlsplit
from xml.etree import ElementTree

import requests

from imapksvm.errors import UsageError
from imapksvm.onboarding.dialogue import Security
from imapksvm.onboarding.server import Server, is_ip_address, parse_server

_TIMEOUT_SECONDS = 5
_MAX_BYTES = 256 * 1024
_SECURITY: dict[str, Security] = {"SSL": "tls", "STARTTLS": "starttls"}
# Names that no public server can stand behind (RFC 6761, 6762 and 8375).
_PRIVATE = (
    "localhost", "test", "invalid", "example", "local", "internal", "home.arpa",
    "example.com", "example.net", "example.org",
)  # fmt: skip


def urls_for(domain: str) -> list[str]:
    """They carry the domain, never the address."""
    is_private = any(f".{domain}".endswith(f".{name}") for name in _PRIVATE)
    if is_private or "." not in domain or is_ip_address(domain):
        return []
    return [
        f"https://autoconfig.{domain}/mail/config-v1.1.xml",
        f"https://{domain}/.well-known/autoconfig/mail/config-v1.1.xml",
        f"https://autoconfig.thunderbird.net/v1.1/{domain}",
    ]


def look_up(address: str, urls: Sequence[str]) -> Server | None:
    for url in urls:
        if server := read_autoconfig(_download(url), address):
            return server._replace(source=str(urlsplit(url).hostname))
    return None


def read_autoconfig(document: bytes, address: str) -> Server | None:
    """The best encrypted IMAP server in the document: TLS before STARTTLS (RFC 8314)."""
    try:
        root = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    entries = root.iterfind("emailProvider/incomingServer[@type='imap']")
    servers = [server for entry in entries if (server := _server(entry, address))]
    return min(servers, key=lambda server: server.security != "tls", default=None)


def _server(entry: ElementTree.Element, address: str) -> Server | None:
    local_part, _, domain = address.rpartition("@")

    def field(name: str) -> str:
        text = entry.findtext(name, "").strip().replace("%EMAILADDRESS%", address)
        return text.replace("%EMAILLOCALPART%", local_part).replace("%EMAILDOMAIN%", domain)

    security, user = _SECURITY.get(field("socketType").upper()), field("username")
    try:
        server = parse_server(f"{field('hostname')}:{field('port')}")
    except UsageError:
        return None
    if security is None or not user.isprintable():
        return None
    return server._replace(security=security, user=user or None)


def _download(url: str) -> bytes:
    """Empty on any failure."""
    try:
        with requests.Session() as session:
            del session.adapters["http://"]  # So that a redirect cannot leave HTTPS.
            with session.get(url, timeout=_TIMEOUT_SECONDS, stream=True) as reply:
                reply.raise_for_status()
                document = b""
                for chunk in reply.iter_content(8192):
                    document += chunk
                    if len(document) > _MAX_BYTES:
                        return b""
                return document
    except (OSError, ValueError):
        return b""
