"""A mailbox, imapksvm and Thunderbird, set up together as a user would have them."""

import os
import time
from contextlib import contextmanager
from unittest import mock

from tests.support.app import App, wait_for
from tests.support.thunderbird import run_thunderbird
from tests.support.thunderbird_profile import write_profile


class Desk:
    def __init__(self, folder, user, prefs=None, **account):
        self.user, self.home = user, folder / "home"
        self.home.mkdir()
        self.app = App(folder / "app").add_account(user, poll_seconds=1, **account)
        self.profile = write_profile(folder / "profile", user, prefs)

    def learn_history(self):
        self.user.fill_history()
        self.app.cycle()

    def companion(self, action, *options, code=0):
        with mock.patch.dict(os.environ, HOME=str(self.home)):
            words = ("thunderbird", action, "--profile", self.profile, "--yes", *options)
            return self.app.run(*words, code=code)

    @contextmanager
    def thunderbird(self, display=None):
        with run_thunderbird(self.profile, self.user, self.home, display) as self.tb:
            yield self.tb

    def wait_until_in(self, folder, raw):
        wait_for(lambda: self.user.where(raw) == [folder])

    def wait_for_watcher(self):
        """Until it has been through a whole cycle that began after this call."""
        now = time.time()
        wait_for(lambda: self.app.query("SELECT 1 FROM accounts WHERE synced_at > ?", now))

    def files(self):
        paths = (path for root in (self.profile, self.home) for path in root.rglob("*"))
        return {path: path.is_file() and path.read_bytes() for path in paths}
