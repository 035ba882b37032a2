"""The speed of the other commands, on a small and a large state."""

import base64
import io
import json
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.corpora import row, table
from benchmarks.stage import Mail
from benchmarks.timing import Cost, cost, medians
from imapksvm.classifier.models import Models
from imapksvm.store.database import Database
from imapksvm.sync.teaching import prepare, teach
from imapksvm.terms import Source
from imapksvm.thunderbird.host import frame, frames
from tests.support.app import App

_COMMANDS = (
    *("--help", "status", "log", "classify FILE", "filter", "explain FILE", "log WORD"),
    *("explain ID", "learn --spam FILE", "watch --once", "retrain", "review --json", "sweep"),
    *("report --json", "senders", "allow DOMAIN", "block DOMAIN", "doctor", "undo --since 1h"),
    *("completion bash", "backup BACKUP", "retrain --full", "restore --yes BACKUP"),
)


def variations(mail: list[Mail], number: int) -> Iterator[tuple[bytes, bool]]:
    """The mail, then copies of it that each lack a random third of the body's lines."""
    rng = random.Random(1)
    for position in range(number):
        raw, is_spam, _ = mail[position % len(mail)]
        if position >= len(mail):
            header, blank, body = raw.partition(b"\r\n\r\n")
            lines = [line for line in body.split(b"\r\n") if rng.random() > 1 / 3]
            raw = b"Received: by mx; %d\r\n" % position + header + blank + b"\r\n".join(lines)
        yield raw, is_spam


def fill(app: App, mail: list[Mail], labels: int) -> None:
    with Database(app.state) as db:
        models = Models(db, app.config.select_model(None))
        with db.transaction():
            for raw, is_spam in variations(mail, labels):
                teach(db, models.labels, [prepare(raw)], "spam" if is_spam else "ham", Source.BULK)
    cost(app.command("retrain", "--full"))


def commands(apps: dict[int, App], files: list[Path]) -> None:
    table("Commands", "Command", *(f"{labels:,} labels" for labels in apps))
    first, later = zip(*(_host(app, files) for app in apps.values()), strict=True)
    row("The add-on's host, from its start to its first answer", *(f"{s:.2f} s" for s in first))
    row("Its later answers", *(f"{1000 * seconds:.0f} ms" for seconds in later))
    for name in _COMMANDS:
        times = medians(*(_runner(app, name, files[0]) for app in apps.values()), repeats=3)
        row(f"`{name}`", *(f"{each.wall:.2f} s" for each in times))


def _host(app: App, files: list[Path]) -> tuple[float, float]:
    command = [sys.executable, "-m", "imapksvm.thunderbird.host", app.config_path]
    times, start = [], time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0
    ) as host:
        replies = frames(io.BufferedReader(host.stdout))
        for file in files:
            raw = base64.b64encode(file.read_bytes()).decode()
            host.stdin.write(frame({"id": 1, "type": "explain", "account": "home", "raw": raw}))
            if "result" not in (reply := json.loads(next(replies))):
                raise SystemExit(f"The host failed: {reply}")
            times.append(time.perf_counter() - start)
            start = time.perf_counter()
    return times[0], statistics.median(times[1:])


def _runner(app: App, name: str, file: Path):
    newest = app.run("log", "--json", "-n", 1).json()["id"]
    values = {"FILE": file, "WORD": "free", "ID": newest, "DOMAIN": "a.example"}
    values["BACKUP"] = app.folder / "backup"

    def run() -> Cost:
        command = app.command(*(values.get(word, word) for word in name.split()))
        stdin = file.read_bytes() if name == "filter" else b""
        return cost(command, stdin=stdin, codes=(0, 1) if name in ("status", "doctor") else (0,))

    return run
