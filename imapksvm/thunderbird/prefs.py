"""The format of prefs.js and user.js. Pure."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress

from imapksvm.thunderbird.files import with_lines

Value = bool | int | str
Prefs = dict[str, Value]

_LINE = re.compile(
    r'^[ \t]*user_pref\(\s*"([^"\n]+)"\s*,\s*("(?:[^"\\\n]|\\.)*"|[-\w]+)\s*\);.*\n?', re.MULTILINE
)
_ANY_SERVER = "mail.server.default."
# Thunderbird leaves a pref out of prefs.js while it has its default value.
_DEFAULTS: Prefs = {
    "mail.spam.manualMark": False,
    "mail.spam.manualMarkMode": 0,
    f"{_ANY_SERVER}allow_utf8_accept": True,
    f"{_ANY_SERVER}moveTargetMode": 0,
    f"{_ANY_SERVER}periodicFilterRateMinutes": 10,
    f"{_ANY_SERVER}purgeSpam": False,
    f"{_ANY_SERVER}spamLevel": 100,
}


def parse(text: str) -> Prefs:
    """Thunderbird writes one pref a line, and its values are JSON."""
    prefs: Prefs = {}
    for name, literal in _LINE.findall(text):
        with suppress(ValueError):
            prefs[name] = json.loads(literal, strict=False)
    return prefs


def effective(values: Prefs, name: str) -> Value | None:
    fallback = re.sub(r"^mail\.server\.[^.]+\.", _ANY_SERVER, name)
    return values.get(name, values.get(fallback, _DEFAULTS.get(fallback)))


def edit(text: str, changes: Mapping[str, Value | None]) -> str:
    """None removes a pref. Every other line stays as it is."""

    def edited(line: re.Match[str]) -> str:
        if line[1] not in changes:
            return line[0]
        if (value := changes[line[1]]) is None:
            return ""
        return text[line.start() : line.start(2)] + _literal(value) + text[line.end(2) : line.end()]

    present = {name for name, _ in _LINE.findall(text)}
    added = "".join(
        f'user_pref("{name}", {_literal(value)});\n'
        for name, value in changes.items()
        if value is not None and name not in present
    )
    return with_lines(_LINE.sub(edited, text), added)


def _literal(value: Value) -> str:
    return json.dumps(value, ensure_ascii=False)
