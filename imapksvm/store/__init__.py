"""Everything that imapksvm remembers, in one SQLite file."""
