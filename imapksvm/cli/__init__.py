"""One module a command. They parse arguments and print; the logic lives elsewhere."""
