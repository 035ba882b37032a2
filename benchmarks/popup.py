"""Times the add-on's popup in a real Thunderbird, from the click until it is filled and shown.

python -m benchmarks.popup CORPUS

CORPUS is an unpacked corpus with an `index`, such as the SpamAssassin public corpus.
"""

import argparse
import statistics
from pathlib import Path

from benchmarks.stage import load_history, read_mail, stage, verdict
from tests.support.desk import Desk
from tests.support.thunderbird import run_display

HISTORY = 3000
OPENED = 60
TARGET_MS = 300


def time_popups(desk: Desk, mail: list[bytes]) -> list[int]:
    """The click follows the opening of the message at once, while the button is being labelled."""
    times = []
    for raw in mail:
        desk.tb.select("Inbox", raw)
        times.append(desk.tb.openPopup())
        if not desk.tb.inPopup('document.querySelector("#reasons li") !== null'):
            raise SystemExit("No reasons: " + desk.tb.inPopup("document.body.innerText"))
        desk.tb.closePopup()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    mail = read_mail(parser.parse_args().corpus)
    with stage() as (scratch, server):
        desk = Desk(scratch, server.new_user())
        load_history(desk.user, mail[:HISTORY])
        desk.app.cycle()
        # A flag keeps each in the inbox. The watcher stores its reasons for some, but not for all.
        opened = [m.raw for m in mail[HISTORY :: (len(mail) - HISTORY) // OPENED]][: OPENED + 1]
        desk.user.deliver(*opened, flags=["\\Flagged"])
        desk.app.cycle()
        desk.companion("install")
        with run_display() as display, desk.thunderbird(display) as thunderbird:
            thunderbird.enableAddon()
            first, *times = time_popups(desk, opened)
    print(f"First, with the host's start: {first} ms")
    print(
        f"Then {len(times)} messages: median {statistics.median(times):.0f} ms, "
        f"slowest {max(times)} ms; within {TARGET_MS} ms: {verdict(max(times) <= TARGET_MS)}"
    )


if __name__ == "__main__":
    main()
