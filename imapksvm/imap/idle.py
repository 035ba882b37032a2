"""IDLE (RFC 2177), as a wake-up only.

imapclient's version misses lines that are already buffered, fails on a line that comes before the
"+" or in two pieces, and takes a dropped connection for silence.
"""

import imaplib
import select
import ssl
import time
from typing import Any

_MAX_LINE = 8 * 1024 * 1024
_NEWS = frozenset({"EXISTS", "EXPUNGE", "FETCH", "BYE"})


class Idler:
    def __init__(self, imap: Any) -> None:
        self._imap = imap
        self._socket: ssl.SSLSocket = imap.sock
        # imaplib's own buffer differs between Python versions; this one can be peeked at.
        self._stream = self._socket.makefile("rb", 64 * 1024)
        imap.read = self._stream.read
        imap.readline = lambda: self._stream.readline(_MAX_LINE)

    def close(self) -> None:
        self._stream.close()

    def wait(self, seconds: float) -> None:
        imap = self._imap
        deadline = time.monotonic() + seconds
        tag = imap._command("IDLE")
        while imap._get_response() is not None:
            if imap.tagged_commands[tag]:
                raise imaplib.IMAP4.error(f"IDLE: {imap.tagged_commands.pop(tag)[1]}")
        while not _NEWS & imap.untagged_responses.keys() and self._has_input(deadline):
            imap._get_response()
            if imap.tagged_commands[tag]:  # The server ended the IDLE itself.
                del imap.tagged_commands[tag]
                return
        imap.send(b"DONE\r\n")
        imap._command_complete("IDLE", tag)

    def _has_input(self, deadline: float) -> bool:
        while (remaining := deadline - time.monotonic()) > 0:
            if self._is_readable():
                return True
            select.select([self._socket], [], [], remaining)
        return False

    def _is_readable(self) -> bool:
        """The end of the stream counts: reading then raises."""
        timeout = self._socket.gettimeout()
        self._socket.setblocking(False)
        try:
            self._stream.peek(1)
        except (ssl.SSLWantReadError, ssl.SSLWantWriteError):
            return False
        finally:
            self._socket.settimeout(timeout)
        return True
