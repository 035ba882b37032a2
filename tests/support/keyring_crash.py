"""Repeats a test whose GNOME Keyring daemon aborted. Any other failure stands.

Version 42 now and then fails an assertion of its own when a new client reads a property.
"""

import pytest
from _pytest.runner import runtestprotocol

_ABORT = "invoke_get_property_in_idle_cb: assertion failed"
_TRIES = 3


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item, nextitem):
    if "bus" not in item.fixturenames:
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for _ in range(_TRIES):
        item._report_sections.clear()
        reports = runtestprotocol(item, log=False, nextitem=nextitem)
        if not (any(report.failed for report in reports) and _ABORT in reports[-1].capstderr):
            break
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)
    return True
