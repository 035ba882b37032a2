"""Runs every check that the earlier ones leave possible."""

from functools import partial
from pathlib import Path

from imapksvm import config
from imapksvm.config import Account, Config
from imapksvm.doctor.findings import Chart
from imapksvm.doctor.local import check_model, check_notify_command, check_service, check_store
from imapksvm.doctor.server import check_server
from imapksvm.errors import ImapksvmError, UsageError


def examine(chart: Chart, path: Path, account_name: str | None) -> int:
    """Returns the exit code."""
    loaded = chart.attempt("config", partial(_load, path, account_name))
    if loaded is None:
        return UsageError.exit_code
    settings, accounts = loaded
    chart.add("config", "ok", str(path))
    check_notify_command(chart, settings)
    has_store = chart.attempt("store", partial(check_store, chart, settings))
    for account in accounts:
        chart.account = account.name
        check_server(chart, account)
        if has_store:
            chart.attempt("model", partial(check_model, chart, settings, account))
    chart.account = None
    chart.attempt("service", partial(check_service, chart, settings, path))
    has_failed = any(finding.status == "failed" for finding in chart.findings)
    return ImapksvmError.exit_code if has_failed else 0


def _load(path: Path, account_name: str | None) -> tuple[Config, list[Account]]:
    settings = config.load(path)
    return settings, settings.select_accounts(account_name)
