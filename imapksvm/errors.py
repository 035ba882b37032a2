"""Failures that the user is told about: each has a cause and, where one exists, a remedy."""


class ImapksvmError(Exception):
    """Trying again will not help until the user acts."""

    exit_code = 1

    def __init__(self, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.cause = cause
        self.remedy = remedy

    def __str__(self) -> str:
        return f"{self.cause} {self.remedy}".strip()


class UsageError(ImapksvmError):
    """The command line or the config is wrong."""

    exit_code = 2


class TemporaryError(ImapksvmError):
    """The watcher waits and tries again."""
