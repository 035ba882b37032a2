"""The speed of `learn` and `classify`, beside bogofilter."""

import itertools
import shutil
from collections.abc import Iterable
from pathlib import Path

from benchmarks.peers import bogofilter
from benchmarks.stage import Mail
from benchmarks.timing import faster, medians, seconds, within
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


def teach(app: App, ham: Path, spam: Path) -> float:
    shutil.rmtree(app.state, ignore_errors=True)
    return seconds(app.command("learn", "--ham", ham)) + seconds(
        app.command("learn", "--spam", spam)
    )


def teach_bogofilter(words: Path, ham: Path, spam: Path) -> float:
    shutil.rmtree(words, ignore_errors=True)
    return bogofilter(words, ham, "-n") + bogofilter(words, spam, "-s")


def run(scratch: Path, mail: list[Mail], modern: list[Mail]) -> None:
    app, words = App(scratch / "files"), scratch / "words"
    classes = by_class(scratch / "all", mail[:6000])
    times = medians(
        lambda: teach(app, *classes), lambda: teach_bogofilter(words, *classes), repeats=3
    )
    within("`learn` 6,000 from nothing, against bogofilter", *times, 5)

    history = by_class(scratch / "history", mail[:HISTORY])
    teach(app, *history), teach_bogofilter(words, *history)
    for name, source, number, factor in (
        ("30,000", mail, 30_000, 2),
        ("6,000", mail, 6000, 1),
        ("6,000 of modern HTML", modern, 6000, 3),
    ):
        folder = copies(scratch / name, itertools.islice(itertools.cycle(source), number))
        times = medians(
            lambda folder=folder: seconds(app.command("classify", folder)),
            lambda folder=folder: bogofilter(words, folder, "-T"),
        )
        faster(f"`classify` {name}, against `bogofilter -b`", *times, factor)
