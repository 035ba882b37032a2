"""A Task Scheduler task that starts at logon, for Windows."""

import getpass
import os
import subprocess
import sys
from pathlib import Path
from xml.sax.saxutils import escape

import platformdirs

from imapksvm.service.manager import Manager, attempt, insist

# By default a task stops on battery power and after three days. A logon trigger that names its
# user needs no administrator.
_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo><Description>imapksvm spam filter</Description></RegistrationInfo>
  <Triggers><LogonTrigger><UserId>{user}</UserId></LogonTrigger></Triggers>
  <Principals>
    <Principal id="User"><UserId>{user}</UserId><LogonType>InteractiveToken</LogonType></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <RestartOnFailure><Interval>PT1M</Interval><Count>255</Count></RestartOnFailure>
  </Settings>
  <Actions Context="User">
    <Exec><Command>{program}</Command><Arguments>{arguments}</Arguments></Exec>
  </Actions>
</Task>
"""


class LogonTask(Manager):
    @property
    def path(self) -> Path:
        return platformdirs.user_config_path("imapksvm", appauthor=False) / f"{self.name}.xml"

    @property
    def log_hint(self) -> str:
        return "`imapksvm status` shows its last failure."

    def definition(self) -> bytes:
        user = "\\".join(filter(None, (os.environ.get("USERDOMAIN"), getpass.getuser())))
        windowless = Path(sys.executable).with_name("pythonw.exe")
        return _TASK.format(
            user=escape(user),
            program=escape(str(windowless) if windowless.exists() else sys.executable),
            arguments=escape(subprocess.list2cmdline(self.arguments)),
        ).encode("utf-16")

    def is_enabled(self) -> bool:
        return attempt("schtasks", "/Query", "/TN", self.name).returncode == 0

    def start(self) -> None:
        insist("schtasks", "/Run", "/TN", self.name)

    def stop(self) -> None:
        attempt("schtasks", "/End", "/TN", self.name)

    def _register(self) -> None:
        insist("schtasks", "/Create", "/TN", self.name, "/XML", str(self.path), "/F")

    def _unregister(self) -> None:
        attempt("schtasks", "/Delete", "/TN", self.name, "/F")
