import os
import subprocess

import psutil
import pytest

from imapksvm.demo.synthetic import ham
from tests.support.app import wait_for


@pytest.mark.skipif(os.cpu_count() < 2, reason="one core starts no workers")
def test_workers_end_with_a_killed_command(app):
    with app.start("classify", "-", stdin=subprocess.PIPE) as command:
        # The input stays open, so the command waits with its workers.
        command.stdin.write((b"From a Sat Jan  2 10:00:00 2027\n" + ham(1) + b"\n") * 5000)
        command.stdin.flush()
        workers = wait_for(psutil.Process(command.pid).children)

    def has_ended(worker):
        try:
            return worker.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_for(lambda: all(map(has_ended, workers)))
