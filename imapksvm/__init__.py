"""A personal spam filter for any IMAP mailbox."""

__version__ = "0.1.0"
