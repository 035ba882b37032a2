"""The people in an address header, found as a mail program finds them.

Real headers break RFC 5322 too often for a strict parser: `Muster, Anna <anna@example.org>` is one
person to every client, and two or none to `email.utils`.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from imapksvm.mail.charsets import decode_words
from imapksvm.mail.limits import MAX_FIELD_CHARS

_MAX_FIELDS = 8
_LONGEST_SENDER = MAX_FIELD_CHARS // 4  # A longer field may have been cut.
_PLAIN_ADDRESS = r"[\w.+=-]++@[\w.-]++"
_ORDINARY = re.compile(
    rf"""(?:"([^"\\]*+)" ?|([^"<>@,;:()\\]*+))<({_PLAIN_ADDRESS})>|({_PLAIN_ADDRESS})"""
)
_QUOTED = r'"(?:[^"\\]|\\.|(?!)){0,1000}+"'
_TOKEN = re.compile(
    rf"""<(?P<angle>(?:{_QUOTED}|[^<>"]++|"|(?!))*+)>
    |\((?P<comment>(?:[^()\\]++|\\.|\([^()]*+\)|(?!))*+)\)
    |(?P<separator>[,;:])
    |(?P<word>=\?[^?\s]++\?[bBqQ]\?[^?<>]*+\?=|(?:{_QUOTED}|[^\s"<>(),;:]++|(?!))++)""",
    re.VERBOSE,
)
_ADDRESS = re.compile(rf"""(?<![^\s,;:])(?:{_QUOTED}|[^\s"@<>,;:]++|(?!))++@[^\s"@<>,;:]++""")
_REMARK = re.compile(r"\([^()]*+\)")
_QUOTING = re.compile(r'\\(.)|"')


class Person(NamedTuple):
    name: str
    address: str  # In lower case.


NOBODY = Person("", "")


def read_sender(values: list[str]) -> tuple[Person, bool]:
    """The first person in the From lines, and whether a client might show another address."""
    if len(values) == 1 and (ordinary := _ORDINARY.fullmatch(values[0])):
        quoted, bare, in_angles, alone = ordinary.groups()
        return _person(quoted or bare or "", in_angles or alone), False
    people = [person for value in values[:_MAX_FIELDS] for person in _people(value)]
    addressed = [person for person in people if person.address]
    is_ambiguous = len(values) > 1 or len({person.address for person in addressed}) > 1
    is_ambiguous |= any(len(value) > _LONGEST_SENDER for value in values)
    return (addressed or people or [NOBODY])[0], is_ambiguous


def read_people(values: list[str]) -> list[Person]:
    """One entry that cannot be read costs no other."""
    return [person for value in values[:_MAX_FIELDS] for person in _people(value) if person.address]


def _people(value: str) -> Iterator[Person]:
    """Words with no address of their own belong to the name of the next address."""
    name = ""
    for words, in_angles, comment, separator in _entries(value[:MAX_FIELD_CHARS]):
        bare = [word for word in words if "=?" not in word and _ADDRESS.fullmatch(word)]
        if addresses := in_angles or bare:
            name += " ".join([word for word in words if in_angles or word not in bare])
            shown = _QUOTING.sub(r"\1", name).strip(" ,;") or comment
            yield from (_person(shown, address) for address in addresses)
            name = ""
        else:
            # A colon ends the name of a group.
            name = (
                "" if separator == ":" and ";" in value else f"{name}{' '.join(words)}{separator} "
            )
    if name.strip(" ,;"):
        yield _person(_QUOTING.sub(r"\1", name).strip(" ,;"), "")


def _entries(value: str) -> Iterator[tuple[list[str], list[str], str, str]]:
    """Each stretch up to a separator: its words, addresses in angles, comment and separator."""
    words: list[str] = []
    in_angles: list[str] = []
    comment = ""
    for token in _TOKEN.finditer(value):
        if token["separator"]:
            yield words, in_angles, comment, token["separator"]
            words, in_angles, comment = [], [], ""
        elif token["word"] and in_angles and _ADDRESS.fullmatch(token["word"]):
            in_angles.append(token["word"])  # Before the angles it is a name, and after them not.
        elif token["word"]:
            words.append(token["word"])
        elif token["comment"]:
            comment = token["comment"]
        elif token["angle"] and (found := _ADDRESS.findall(_REMARK.sub("", token["angle"]))):
            in_angles += found
    yield words, in_angles, comment, ""


def _person(name: str, address: str) -> Person:
    return Person(" ".join(decode_words(name).split()), address.lower().rstrip("."))
