"""The whole loop on an embedded server, with generated mail."""
