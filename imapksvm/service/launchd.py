"""A launchd agent, for macOS."""

import os
import plistlib
import sys
from pathlib import Path

from imapksvm.service.manager import Manager, attempt, inherited_environment, insist


class Launchd(Manager):
    @property
    def path(self) -> Path:
        return Path.home() / "Library" / "LaunchAgents" / f"{self.name}.plist"

    @property
    def log_hint(self) -> str:
        return f"Its log: {self._log}"

    def definition(self) -> bytes:
        return plistlib.dumps(
            {
                "Label": self.name,
                "ProgramArguments": [sys.executable, *self.arguments],
                "EnvironmentVariables": inherited_environment(),
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": 30,
                "StandardOutPath": str(self._log),
                "StandardErrorPath": str(self._log),
            }
        )

    def is_enabled(self) -> bool:
        return attempt("launchctl", "print", self._target).returncode == 0

    def start(self) -> None:
        insist("launchctl", "bootstrap", self._domain, str(self.path))

    def stop(self) -> None:
        attempt("launchctl", "bootout", self._target)

    @property
    def _log(self) -> Path:
        return Path.home() / "Library" / "Logs" / f"{self.name}.log"

    @property
    def _domain(self) -> str:
        """The graphical session, in which the keychain is unlocked."""
        return f"gui/{os.getuid()}"

    @property
    def _target(self) -> str:
        return f"{self._domain}/{self.name}"

    def _register(self) -> None:
        insist("launchctl", "enable", self._target)

    def _unregister(self) -> None:
        """launchd finds agents by their files, so there is nothing more to undo."""
