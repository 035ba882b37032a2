"""Runs the watcher in the background, under the system's own service manager."""
