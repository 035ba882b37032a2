"""A throw-away Dovecot 2.3 on loopback."""

import getpass
import itertools
import os
import subprocess
import tempfile
from pathlib import Path

from imapksvm.demo.server import free_port, wait_until_listening, write_certificates
from tests.support.user import User

PASSWORD = "correct horse"
SPECIAL_FOLDERS = {"Junk": "\\Junk", "Trash": "\\Trash", "Sent": "\\Sent"}


class Dovecot:
    """`settings` is appended to the config; {dir} in it stands for the server's folder."""

    def __init__(self, program="dovecot", *, folders=SPECIAL_FOLDERS, namespace="", settings=""):
        self._program = program
        self._scratch = tempfile.TemporaryDirectory(prefix="dovecot-", ignore_cleanup_errors=True)
        self.folder = Path(self._scratch.name)
        self.folder.chmod(0o755)
        self.port, self.starttls_port = free_port(), free_port()
        self.ca_file, _ = write_certificates(self.folder)
        self._numbers = itertools.count()
        for name in ("home", "users"):
            (self.folder / name).mkdir()
        (self.folder / "home").chmod(0o777)
        config = self._config(folders, namespace) + settings.replace("{dir}", str(self.folder))
        (self.folder / "dovecot.conf").write_text(config, encoding="utf-8")

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._scratch.cleanup()

    def start(self):
        self._process = subprocess.Popen([self._program, "-F", "-c", self.folder / "dovecot.conf"])
        wait_until_listening(self.port, self._process)

    def stop(self):
        self._process.terminate()
        self._process.wait()

    def admin(self, *words):
        subprocess.run(["doveadm", "-c", self.folder / "dovecot.conf", *words], check=True)

    def new_user(self, password=PASSWORD, name=None):
        name = name or f"user{next(self._numbers)}@example.org"
        # A file for each user: Dovecot rereads a shared one at most once a second.
        (self.folder / "users" / name).write_text(f"{name}:{{PLAIN}}{password}\n", encoding="utf-8")
        return User(name, password, self.port, self.ca_file)

    def _config(self, folders, namespace):
        import grp
        import pwd

        is_root = os.geteuid() == 0
        owner = pwd.getpwnam("nobody" if is_root else getpass.getuser())
        own_group = grp.getgrgid(owner.pw_gid).gr_name
        mailboxes = "".join(
            f'mailbox "{name}" {{\n auto = subscribe\n special_use = {use}\n}}\n'
            for name, use in folders.items()
        )
        return f"""
base_dir = {self.folder}/run
state_dir = {self.folder}/state
log_path = {self.folder}/log
protocols = imap
listen = 127.0.0.1
ssl_cert = <{self.folder}/server.pem
ssl_key = <{self.folder}/server.pem
default_internal_user = {"dovecot" if is_root else owner.pw_name}
default_internal_group = {"dovecot" if is_root else own_group}
default_login_user = {"dovenull" if is_root else owner.pw_name}
first_valid_uid = 1
auth_failure_delay = 0
auth_username_chars =
mail_fsync = never
mail_max_userip_connections = 100
mail_location = sdbox:~/mail
passdb {{
  driver = passwd-file
  mechanisms = plain login
  args = {self.folder}/users/%u
}}
userdb {{
  driver = static
  args = uid={owner.pw_uid} gid={owner.pw_gid} home={self.folder}/home/%u allow_all_users=yes
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {self.starttls_port}
  }}
  inet_listener imaps {{
    port = {self.port}
  }}
}}
namespace inbox {{
  inbox = yes
  {namespace}
  {mailboxes}
}}
"""
