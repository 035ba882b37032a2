"""Gets the user's consent: in a browser on this computer, or with a code on any device."""

import queue
import secrets
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

from imapksvm.credentials.oauth import Client, GrantError
from imapksvm.credentials.tokens import Tokens
from imapksvm.errors import ImapksvmError, UsageError

PATIENCE_SECONDS = 600
_DEVICE_GRANT = "urn:ietf:params:oauth:grant-type:device_code"
_SLOW_DOWN_SECONDS = 5

Say = Callable[[str], None]
_Replies = queue.SimpleQueue[dict[str, str]]


def consent_in_browser(client: Client, user: str, say: Say, *, opens_browser: bool) -> Tokens:
    """A loopback redirect (RFC 8252) with PKCE (RFC 7636)."""
    if client.issuer.authorize_url is None:
        raise UsageError("The account's oauth table has no authorize_url.", "See docs/setup.md.")
    state, verifier = secrets.token_urlsafe(24), secrets.token_urlsafe(64)
    with _listening(state) as (port, replies):
        redirect = f"http://{client.issuer.redirect_host}:{port}/"
        url = client.authorization_url(redirect, state, verifier, user)
        say("Allow access in your browser, at:")
        say(url)
        if opens_browser:
            # Some browsers return only when they are closed.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
        else:
            say(f"From another computer, first run: ssh -L {port}:127.0.0.1:{port} THIS-COMPUTER")
        reply = _await(replies)
    if "code" not in reply:
        raise GrantError(reply.get("error", ""), reply.get("error_description"), client.issuer)
    return client.redeem(
        "authorization_code", code=reply["code"], code_verifier=verifier, redirect_uri=redirect
    )


def consent_on_device(client: Client, say: Say) -> Tokens:
    """The device flow (RFC 8628)."""
    if client.issuer.device_url is None:
        raise UsageError("This provider offers no device flow for mail.", "Leave out --device.")
    code = client.request_device_code()
    say(f"On any device, open {code.verification_uri} and enter the code {code.user_code}")
    deadline, interval = time.monotonic() + code.expires_in, max(0, code.interval)
    while time.monotonic() + interval < deadline:
        time.sleep(interval)
        try:
            return client.redeem(_DEVICE_GRANT, device_code=code.device_code)
        except GrantError as error:
            if error.code == "slow_down":
                interval += _SLOW_DOWN_SECONDS
            elif error.code != "authorization_pending":
                raise
    raise _too_late()


def _await(replies: _Replies) -> dict[str, str]:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        try:
            return replies.get(timeout=1)  # Windows delivers Ctrl-C only between waits.
        except queue.Empty:
            continue
    raise _too_late()


def _too_late() -> ImapksvmError:
    return ImapksvmError(
        "Access was not granted in time.",
        "Run setup again. If the page asked for an administrator's approval, get that first.",
    )


@contextmanager
def _listening(state: str) -> Iterator[tuple[int, _Replies]]:
    replies = _Replies()

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            fields = dict(parse_qsl(self.path.partition("?")[2]))
            if not secrets.compare_digest(fields.get("state", "").encode(), state.encode()):
                self.send_error(HTTPStatus.NOT_FOUND)
                return
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/plain")
            self.end_headers()
            self.wfile.write(b"You can close this page and return to imapksvm.")
            replies.put(fields)

        def log_message(self, *_: object) -> None:
            """The request line holds the authorization code."""

    # Threads, because browsers open spare connections and leave them idle.
    with ThreadingHTTPServer(("127.0.0.1", 0), Redirect) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server.server_port, replies
        finally:
            server.shutdown()
