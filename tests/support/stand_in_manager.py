"""Plays systemctl, launchctl or schtasks: it reads the definition, and really runs its command.

As under a real manager, the command gets none of the caller's environment.
"""

import codecs
import json
import os
import plistlib
import shlex
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

folder, program, words = Path(sys.argv[1]), sys.argv[2], sys.argv[3:]
enabled, pid_file = folder / "enabled", folder / "pid"
SESSION = {k: v for k, v in os.environ.items() if k in ("HOME", "DBUS_SESSION_BUS_ADDRESS")}


def start(command, environment):
    with (folder / "started").open("a") as log:
        print(json.dumps(command), file=log)
    if pid_file.exists() or (folder / "stalled").exists():
        return
    with (folder / "output").open("ab") as output:
        process = subprocess.Popen(
            command,
            env=SESSION | environment,
            cwd="/",
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
    pid_file.write_text(str(process.pid))


def stop():
    with suppress(FileNotFoundError, ProcessLookupError):
        pid = int(pid_file.read_text())
        pid_file.unlink()
        os.kill(pid, signal.SIGTERM)


def start_unit(name):
    lines = (Path.home() / ".config/systemd/user" / name).read_text().splitlines()
    unit = dict(line.split("=", 1) for line in lines if "=" in line)

    def split(text):
        quoted = text.replace("%%", "%").split('"')[1::2]
        return [os.fsdecode(codecs.escape_decode(word)[0]) for word in quoted]

    start(split(unit["ExecStart"]), dict(s.split("=", 1) for s in split(unit["Environment"])))


def start_agent(path):
    agent = plistlib.loads(Path(path).read_bytes())
    enabled.touch()
    start(agent["ProgramArguments"], agent["EnvironmentVariables"])


def start_task():
    action = ElementTree.parse(enabled).find("{*}Actions/{*}Exec")
    command = [action.findtext("{*}Command"), *shlex.split(action.findtext("{*}Arguments"))]
    start(command, {"PATH": os.environ["PATH"]})


def run_transient(words):
    options = [word.removeprefix("--setenv=") for word in words if word.startswith("--setenv=")]
    command = [word for word in words if not word.startswith("--")]
    environment = SESSION | dict(option.split("=", 1) for option in options)
    sys.exit(subprocess.run(command, env=environment).returncode)


if (folder / "broken").exists():
    sys.exit("Failed to connect to bus: No medium found")
match [program, *words]:
    case ["systemctl", "--user", "daemon-reload"] | ["launchctl", "enable", _]:
        pass
    case ["systemctl", "--user", "enable", _]:
        enabled.touch()
    case ["schtasks", "/Create", "/TN", _, "/XML", path, "/F"]:
        enabled.write_bytes(Path(path).read_bytes())
    case ["systemctl", "--user", "disable", _] | ["schtasks", "/Delete", "/TN", _, "/F"]:
        enabled.unlink()
    case ["systemctl", _, "is-enabled", _] | ["launchctl", "print", _] | [_, "/Query", "/TN", _]:
        sys.exit(not enabled.exists())
    case ["systemctl", "--user", "start", name]:
        start_unit(name)
    case ["launchctl", "bootstrap", _, path]:
        start_agent(path)
    case ["schtasks", "/Run", "/TN", _]:
        start_task()
    case ["systemctl", "--user", "stop", _] | ["schtasks", "/End", "/TN", _]:
        stop()
    case ["launchctl", "bootout", _]:
        stop()
        enabled.unlink()
    case ["loginctl", "show-user", _, "--property=Linger"]:
        print("Linger=yes" if (folder / "lingering").exists() else "Linger=no")
    case ["systemd-run", "--user", *rest]:
        run_transient(rest)
    case unknown:
        sys.exit(f"unknown command: {unknown}")
