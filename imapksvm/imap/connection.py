"""Opens a verified connection and signs in."""

import imaplib
import re
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from imapclient import IMAPClient

from imapksvm import __version__
from imapksvm.config import Account
from imapksvm.errors import ImapksvmError, TemporaryError, UsageError
from imapksvm.imap.mailbox import Mailbox
from imapksvm.imap.values import Credential, HandshakeError, RejectedLoginError, UnverifiedError

# With an IDLE of at most a minute, a dead connection is noticed within two.
TIMEOUT_SECONDS = 45
_CONNECT_SECONDS = 20

# RFC 5530's codes for a passing failure, and the words of servers that send no code.
_PASSING = re.compile(
    r"(?i)\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG|OVERQUOTA)\]|try again|temporar|too many"
    r"|not connected|maximum number|throttl|unavailable|busy"
)
_PLAIN_ATOM = re.compile(r"[\w@.+-]+", re.ASCII)


def connect(account: Account, credential: Credential) -> Mailbox:
    with _explaining_failures(account):
        client = _open(account)
        try:
            _sign_in(client, account, credential)
            return Mailbox(client)
        except BaseException:
            client.socket().close()
            raise


def probe(account: Account) -> None:
    """Checks the address and the certificate without sending a secret."""
    with _explaining_failures(account):
        _open(account).shutdown()


def _open(account: Account) -> IMAPClient:
    context = _tls_context(account)
    is_implicit = account.security == "tls"
    client = IMAPClient(
        account.host,
        account.server_port,
        ssl=is_implicit,
        ssl_context=context,
        timeout=_CONNECT_SECONDS,
    )
    # imapclient switches imaplib's trace on, which is slow and quotes mail.
    client._imap.debug = 0
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not is_implicit:
        if not client.has_capability("STARTTLS"):
            client.shutdown()
            cause = f"{account.host} does not offer STARTTLS, so no password was sent."
            raise ImapksvmError(cause, 'Use security = "tls", usually on port 993.')
        client.starttls(context)
    client.socket().settimeout(TIMEOUT_SECONDS)
    return client


def _tls_context(account: Account) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=account.ca_file)
    except OSError as error:
        cause = f"Cannot read ca_file {account.ca_file}: {error.strerror}."
        raise UsageError(cause, "Point it at a certificate in PEM form.") from None
    if account.ca_file:
        # Python 3.13's strict mode refuses self-signed certificates such as Proton Bridge's.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
    return context


def _sign_in(client: IMAPClient, account: Account, credential: Credential) -> None:
    try:
        _login_method(client, account.user, credential)(account.user, credential.secret)
    except imaplib.IMAP4.error as error:
        # imapclient reports a dropped connection as a LoginError too.
        is_dropped = isinstance(error.__context__, imaplib.IMAP4.abort)
        reply = re.sub(r"^b['\"]|['\"]$", "", str(error))
        reply = reply.replace(credential.secret, "...") if credential.secret else reply
        if is_dropped or (_PASSING.search(reply) and "AUTHENTICATIONFAILED" not in reply):
            raise TemporaryError(f"{account.host} cannot sign you in just now: {reply}") from None
        secret = "password" if credential.kind == "password" else "token"
        raise RejectedLoginError(
            f"{account.host} rejected the {secret} of {account.user}: {reply}",
            f"Check the {secret}, or store a new one with `imapksvm setup {account.user}`. "
            "Many providers want an app password.",
        ) from None
    if client.has_capability("ID"):
        # NetEase refuses SELECT until the client has named itself.
        client._imap.xatom("ID", f'("name" "imapksvm" "version" "{__version__}")')


def _login_method(client: IMAPClient, user: str, credential: Credential) -> Callable[..., object]:
    """LOGIN works everywhere, but imaplib sends the user unquoted and only ASCII."""
    password = credential.secret
    is_simple = _PLAIN_ATOM.fullmatch(user) and password.isascii() and password.isprintable()
    method: Callable[..., object] = client.plain_login
    if credential.kind == "oauth2":
        method = client.oauth2_login
    elif is_simple and "LOGINDISABLED" not in client._imap.capabilities:
        method = client.login
    return method


@contextmanager
def _explaining_failures(account: Account) -> Iterator[None]:
    place = f"{account.host}:{account.server_port}"
    try:
        yield
    except ssl.SSLCertVerificationError as error:
        raise UnverifiedError(
            f"The certificate of {place} cannot be verified: {error.verify_message}.",
            "Check the host. For a self-signed server, set ca_file to its certificate.",
        ) from None
    except ssl.SSLError as error:
        raise HandshakeError(
            f"TLS with {place} failed: {error.reason or error}.",
            'Port 993 usually wants security = "tls", and port 143 "starttls".',
        ) from None
    except (OSError, UnicodeError, imaplib.IMAP4.error) as error:
        raise TemporaryError(
            f"Cannot reach {place}: {getattr(error, 'strerror', None) or error}.",
            "Check the network, and the account's host, port and security.",
        ) from None
