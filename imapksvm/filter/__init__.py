"""The rules: what a change in a folder means, and what to do about it."""
