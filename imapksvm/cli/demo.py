"""`imapksvm demo`"""

import argparse
import signal
from importlib.util import find_spec

from imapksvm.errors import ImapksvmError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The demo takes none."""


def run(args: argparse.Namespace) -> int:
    if not (find_spec("pymap") and find_spec("trustme")):
        remedy = 'In the project\'s folder, run: pip install ".[demo]"'
        raise ImapksvmError("The demo's IMAP server is not installed.", remedy)
    from imapksvm.demo.story import tell

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    tell(lambda line: print(line, flush=True))
    return 0
