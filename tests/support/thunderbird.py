"""A real Thunderbird, driven through Marionette."""

import os
import re
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
from marionette_driver.marionette import Marionette

from imapksvm.demo.server import free_port
from tests.support.app import wait_for
from tests.support.programs import require
from tests.support.thunderbird_profile import AS_FOR_A_USER, QUIET, prefs_text

_PRELUDE = Path(__file__).with_name("thunderbird.js").read_text(encoding="utf-8")
_SECONDS = 90


class Thunderbird:
    """`tb.name(...)` calls the action of that name in thunderbird.js. Mail is given as bytes."""

    def __init__(self, marionette):
        self._marionette = marionette

    def __getattr__(self, action):
        return lambda *args: self.run(f"return actions.{action}(...args);", *args)

    def run(self, body, *args):
        script = f"""{_PRELUDE}
            const args = [...arguments], done = args.pop();
            (async () => {{ {body} }})().then(
                value => done({{ value }}), error => done({{ error: `${{error}}` }}));"""
        values = [message_id(arg) if isinstance(arg, bytes) else arg for arg in args]
        reply = self._marionette.execute_async_script(script, values, sandbox="system")
        assert reply is not None, "Thunderbird opened a dialog"
        assert "error" not in reply, reply["error"]
        return reply.get("value")


def message_id(raw):
    return re.search(rb"(?im)^Message-ID: <(.*)>", raw)[1].decode()


@contextmanager
def run_thunderbird(profile, user, home, display=None):
    """Signed in as `user`. It is headless unless it is given an X display."""
    port = free_port()
    (profile / "user.js").write_text(prefs_text(QUIET | AS_FOR_A_USER | {"marionette.port": port}))
    command = [require("thunderbird"), "--marionette", "--remote-allow-system-access"]
    command += ["--no-remote", "--profile", profile, *([] if display else ["--headless"])]
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    env |= {"HOME": str(home), "DISPLAY": display or "", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with (profile.parent / "thunderbird.log").open("ab") as log:
        process = psutil.Popen(command, env=env, stdout=log, stderr=subprocess.STDOUT)
    try:
        marionette = Marionette("127.0.0.1", port=port, socket_timeout=2 * _SECONDS)
        marionette.start_session(timeout=_SECONDS)
        marionette.set_context("chrome")
        marionette.timeout.script = _SECONDS
        thunderbird = Thunderbird(marionette)
        authority = "".join(user.ca_file.read_text().splitlines()[1:-1])
        thunderbird.signIn(authority, user.name, user.password)
        if display:
            thunderbird.parkPointer()
        yield thunderbird
        thunderbird.quit()
        marionette.client.close()
        wait_for(lambda: process.poll() is not None, _SECONDS)
    finally:
        _end(process)


def _end(process):
    with suppress(psutil.NoSuchProcess):
        for member in [process, *process.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@contextmanager
def run_display(size="1280x800"):
    """A virtual screen, for what needs focus, keys or a picture. Yields its name."""
    command = [require("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{size}x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as screen:
        try:
            yield f":{int(screen.stdout.readline())}"
        finally:
            screen.terminate()
