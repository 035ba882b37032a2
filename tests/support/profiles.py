"""Imitations of mail providers, made of a real server behind the proxy."""

from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from imapksvm.demo import server as pymap
from tests.support.proxy import Proxy, Quirks
from tests.support.user import User

ALL_MAIL = "[Gmail]/All Mail"
_STANDARD_FLAGS = rb"\\Answered \\Flagged \\Deleted \\Seen \\Draft"


def declares(name, use):
    return rb'^(\* LIST \()(?=.*[ "]%s"?\r)' % name, rb"\1\\%s " % use


def permanent_flags(*keywords):
    return rb"(?<=PERMANENTFLAGS \()[^)]+", b" ".join([_STANDARD_FLAGS, *keywords])


def self_signed(folder):
    """Like Proton Bridge's: its own authority, and valid only for 127.0.0.1."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "127.0.0.1")])
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(9)
        )
        .add_extension(x509.BasicConstraints(ca=True, path_length=None), critical=True)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
        .public_bytes(serialization.Encoding.PEM)
    )
    private = key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    (folder / "ca.pem").write_bytes(certificate)
    (folder / "server.pem").write_bytes(private + certificate)
    return folder / "ca.pem", folder / "server.pem"


class GmailUser(User):
    """All Mail shows whatever is in the inbox."""

    def deliver(self, *raws, folder="INBOX", **options):
        super().deliver(*raws, folder=folder, **options)
        if folder == "INBOX":
            super().deliver(*raws, folder=ALL_MAIL, **options)

    def where(self, raw):
        return [folder for folder in super().where(raw) if folder != ALL_MAIL]


@dataclass
class Profile:
    junk: str = "Junk"
    trash: str = "Trash"
    archive: str = "Archive"
    others: tuple = ()
    quirks: Quirks = field(default_factory=Quirks)
    server: str = "bare"
    has_keywords: bool = True
    proxy: dict = field(default_factory=dict)
    user: type = User


PROFILES = {
    "dovecot": Profile(
        junk="Quarantine", quirks=Quirks(rewrites=(declares(b"Quarantine", b"Junk"),))
    ),
    "pymap": Profile(server="pymap", has_keywords=False),
    "icloud": Profile(
        trash="Deleted Messages",
        others=("Notes",),
        quirks=Quirks(hidden=("MOVE",), refused='^(STATUS|EXAMINE) "Notes"'),
    ),
    "no-uidplus": Profile(quirks=Quirks(hidden=("MOVE", "UIDPLUS"))),
    "163": Profile(
        junk="垃圾邮件",
        trash="已删除",
        quirks=Quirks(
            hidden=("MOVE", "IDLE"),
            rewrites=((rb" ?UIDNEXT \d+(?=[ )])", b""), (rb"\[UIDNEXT \d+\] ", b"")),
            needs_id=True,
        ),
    ),
    "no-move-or-keywords": Profile(
        quirks=Quirks(hidden=("MOVE",), rewrites=(permanent_flags(),), refused=r"STORE.*\([^\\]"),
        has_keywords=False,
    ),
    "exchange": Profile(
        junk="Junk Email",
        trash="Deleted Items",
        quirks=Quirks(
            hidden=("SPECIAL-USE",), rewrites=(permanent_flags(),), refused=r"STORE.*\([^\\]"
        ),
        has_keywords=False,
    ),
    "inbox-prefix": Profile("INBOX.Junk", "INBOX.Trash", "INBOX.Archive", server="prefixed"),
    "localised": Profile("Courrier indésirable", "Corbeille", "Reçus"),
    "two-junk-folders": Profile(others=("Spam",)),
    "proton-bridge": Profile(
        junk="Spam",
        quirks=Quirks(rewrites=(permanent_flags(),)),
        has_keywords=False,
        proxy={"security": "starttls", "certificates": self_signed},
    ),
    "yahoo": Profile(
        junk="Bulk",
        quirks=Quirks(
            rewrites=(
                permanent_flags(b"$Junk", b"$NotJunk"),
                (rb"COPYUID (\d+) \S+ [^\]]+", rb"COPYUID \1 1 1"),
            ),
            refused=r"STORE.*ksvm",
        ),
        has_keywords=False,
    ),
    "gmail": Profile(
        junk="[Gmail]/Spam",
        trash="[Gmail]/Bin",
        others=(ALL_MAIL,),
        quirks=Quirks(
            added=("X-GM-EXT-1",),
            rewrites=(
                declares(rb"\[Gmail\]/All Mail", b"All"),
                declares(rb"\[Gmail\]/Spam", b"Junk"),
            ),
        ),
        user=GmailUser,
    ),
}


@dataclass
class Provider:
    profile: Profile
    user: User
    proxy: Proxy


@contextmanager
def provider(name, folder, find_server):
    """`find_server` gives the Dovecot of a kind: "bare" or "prefixed"."""
    profile = PROFILES[name]
    with ExitStack() as stack:
        if profile.server == "pymap":
            running = stack.enter_context(pymap.run_pymap(folder))
            login = (pymap.USER, pymap.PASSWORD, running.port, running.ca_file, "starttls")
        else:
            person = find_server(profile.server).new_user()
            login = (person.name, person.password, person.port, person.ca_file)
        user = profile.user(*login, junk=profile.junk)
        stack.callback(user.close)
        for mailbox in (profile.junk, profile.trash, profile.archive, *profile.others):
            user.client.create_folder(mailbox)
        quirks = Quirks(**vars(profile.quirks))
        proxy = stack.enter_context(Proxy(user, folder / "proxy", quirks, **profile.proxy))
        yield Provider(profile, user, proxy)
        assert proxy.forbidden() == []
