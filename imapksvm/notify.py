"""Tells the user something while no terminal is open."""

import logging
import subprocess

from imapksvm.config import Config

log = logging.getLogger(__name__)


def notify(config: Config, title: str, body: str) -> None:
    """Never raises: a failed notification must not stop the filter."""
    if config.notify_command is None:
        log.warning("%s", title)
        return
    try:
        subprocess.run(
            config.notify_command, input=f"{title}\n{body}\n".encode(), timeout=30, check=True
        )
    except (OSError, subprocess.SubprocessError) as error:
        log.warning("notify_command failed: %s", error)
