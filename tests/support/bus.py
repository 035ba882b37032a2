"""A private D-Bus session, with GNOME Keyring as its Secret Service."""

import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.app import wait_for
from tests.support.programs import require

# It lists no services, so the bus starts nothing by itself and no prompt can appear.
_CONFIG = """<busconfig>
  <type>session</type>
  <listen>unix:path={folder}/bus</listen>
  <policy context="default">
    <allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
  </policy>
</busconfig>"""


@pytest.fixture
def bus(monkeypatch):
    """Its folder, whose path is short enough for a socket."""
    program = require("dbus-daemon")
    with tempfile.TemporaryDirectory(prefix="bus-") as name:
        folder = Path(name)
        (folder / "bus.conf").write_text(_CONFIG.format(folder=folder))
        command = [program, f"--config-file={folder}/bus.conf", "--print-address"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as daemon:
            monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", daemon.stdout.readline().strip())
            yield folder
            daemon.kill()


@pytest.fixture
def keyring(bus):
    service = SecretService(bus)
    service.start()
    yield service
    service.stop()


def _connect():
    import secretstorage

    return closing(secretstorage.dbus_init())


def _is_unlocked():
    import secretstorage

    with _connect() as connection:
        try:
            return not secretstorage.Collection(connection).is_locked()
        except secretstorage.SecretStorageException:
            return False


class SecretService:
    def __init__(self, folder):
        self._program, self._folder = require("gnome-keyring-daemon"), folder

    def start(self):
        """Unlocked, as after a login."""
        self._daemon = subprocess.Popen(
            [
                *(self._program, "--foreground", "--unlock", "--components=secrets"),
                f"--control-directory={self._folder}",
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
        )
        with self._daemon.stdin as password:
            password.write(b"login password")
        wait_for(_is_unlocked)

    def stop(self):
        self._daemon.kill()
        self._daemon.wait()

    def lock(self):
        import secretstorage

        with _connect() as connection:
            secretstorage.Collection(connection).lock()

    def unlock(self):
        self.stop()
        self.start()

    def secrets(self):
        import secretstorage

        with _connect() as connection:
            items = secretstorage.Collection(connection).get_all_items()
            return sorted(item.get_secret().decode() for item in items)
