"""The format of prefs.js and user.js. Pure."""

import json
import re
from contextlib import suppress

Value = bool | int | str
Prefs = dict[str, Value]

_LINE = re.compile(
    r'^[ \t]*user_pref\(\s*"([^"\n]+)"\s*,\s*("(?:[^"\\\n]|\\.)*"|[-\w]+)\s*\);.*\n?', re.MULTILINE
)


def parse(text: str) -> Prefs:
    """Thunderbird writes one pref a line, and its values are JSON."""
    prefs: Prefs = {}
    for name, literal in _LINE.findall(text):
        with suppress(ValueError):
            prefs[name] = json.loads(literal, strict=False)
    return prefs
