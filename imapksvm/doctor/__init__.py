"""Checks an installation from the config to the service, and names a remedy for each fault."""
