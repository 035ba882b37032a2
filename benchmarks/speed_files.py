"""The speed of `learn` and `classify`, beside bogofilter."""

import itertools
import shutil
from collections.abc import Iterable
from pathlib import Path

from benchmarks.peers import bogofilter
from benchmarks.stage import Mail
from benchmarks.timing import Cost, cost, faster, medians, slower
from tests.support.app import App

HISTORY = 3500


def copies(folder: Path, mail: Iterable[Mail]) -> Path:
    folder.mkdir(parents=True)
    for number, message in enumerate(mail):
        shutil.copyfile(message.path, folder / f"{number:06}.eml")
    return folder


def by_class(folder: Path, mail: list[Mail]) -> tuple[Path, Path]:
    ham = copies(folder / "ham", (message for message in mail if not message.is_spam))
    return ham, copies(folder / "spam", (message for message in mail if message.is_spam))


def teach(app: App, ham: Path, spam: Path) -> Cost:
    shutil.rmtree(app.state, ignore_errors=True)
    return cost(app.command("learn", "--ham", ham)) + cost(app.command("learn", "--spam", spam))


def teach_bogofilter(words: Path, ham: Path, spam: Path) -> Cost:
    shutil.rmtree(words, ignore_errors=True)
    return bogofilter(words, ham, "-n") + bogofilter(words, spam, "-s")


def run(scratch: Path, mail: list[Mail], modern: list[Mail], today: list[Mail]) -> None:
    app, words = App(scratch / "files"), scratch / "words"
    classes = by_class(scratch / "all", mail[:6000])
    times = medians(
        lambda: teach(app, *classes), lambda: teach_bogofilter(words, *classes), repeats=3
    )
    slower("`learn` 6,000 from nothing, against bogofilter", *times)

    history = by_class(scratch / "history", mail[:HISTORY])
    teach(app, *history), teach_bogofilter(words, *history)
    for name, source, number in (
        ("30,000", mail, 30_000),
        ("6,000", mail, 6000),
        ("6,000 of modern HTML spam", modern, 6000),
        ("6,000 of today-dev", today, 6000),
    ):
        folder = copies(scratch / name, itertools.islice(itertools.cycle(source), number))
        times = medians(
            lambda folder=folder: cost(app.command("classify", folder)),
            lambda folder=folder: bogofilter(words, folder, "-T"),
            repeats=3,
        )
        faster(f"`classify` {name}, against `bogofilter -b`", *times)
    one = copies(scratch / "one", mail[-1:])
    ours, peer = medians(
        lambda: cost(app.command("classify", one)), lambda: bogofilter(words, one, "-T"), repeats=21
    )
    slower("`classify` of one message, against bogofilter", ours, peer)
