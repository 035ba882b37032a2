"""Adds an account, from an address to a running filter, and removes one."""
