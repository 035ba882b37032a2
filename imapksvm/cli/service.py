"""`imapksvm service`"""

import argparse
from typing import TYPE_CHECKING

from imapksvm import config
from imapksvm.cli.common import add_json_option, print_json
from imapksvm.text import printable

if TYPE_CHECKING:
    from imapksvm.service.control import ServiceStatus


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall", "status"))
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from imapksvm.service import control

    path = config.locate(args.config)
    manager = control.manager_for(path)
    if args.action == "uninstall":  # It must work when the config is gone or broken.
        was_installed = manager.is_installed
        if was_installed:
            manager.uninstall()
        if args.json:
            print_json({"was_installed": was_installed})
        else:
            print("The service is removed." if was_installed else "No service is installed.")
        return 0
    settings = config.load(path)
    if args.action == "install":
        control.install(manager, settings)
    status = control.inspect(manager, settings)
    if args.json:
        print_json(status.as_json())
    else:
        _show(status, manager.log_hint)
    return 0 if status.is_installed and not status.concerns else 1


def _show(status: "ServiceStatus", log_hint: str) -> None:
    if not status.is_installed:
        print("No service is installed. `imapksvm service install` adds one.")
    elif status.is_running:
        print(f"The service is running, and starts when you log in. {log_hint}")
    for concern in status.concerns:
        print(printable(f"{concern.cause} {concern.remedy}"))
