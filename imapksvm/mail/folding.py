"""One spelling for text that looks the same to a reader."""

import re
import unicodedata

# Accents (once split off), zero-width characters, fillers, direction marks and lone surrogates.
_INVISIBLE = re.compile(
    "[\u00ad\u0300-\u036f\u061c\u115f\u1160\u180e\u200b-\u200f\u202a-\u202e\u2060-\u206f\u2800"
    "\u3164\ud800-\udfff\ufe00-\ufe0f\ufeff\U000e0000-\U000e01ef]+"
)
_LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁһԛԝӏАВЕКМНОРСТУХІЈЅαεικνορτυχΑΒΕΖΗΙΚΜΝΟΡΤΥΧɑɡıօս",
        "aeopcyxijsdhqwlABEKMHOPCTYXIJSaeikvoptuxABEZHIKMNOPTYXagiou",
        strict=True,
    )
)
_GREEK_OR_CYRILLIC_ONLY = re.compile("[бгджзийлпфцчшщыьэюяβγδζηθλμξπσφψω]")
_SAMPLE_CHARS = 2000


def fold(text: str) -> str:
    """Lower case and single spaces, without accents, invisible marks or disguised letters."""
    if not text.isascii():
        text = _undisguised(_INVISIBLE.sub("", unicodedata.normalize("NFKD", text)))
    return " ".join(text.lower().split())


def _undisguised(text: str) -> str:
    present = [letter for letter in _LOOK_ALIKES if letter in text]
    if present and not _is_greek_or_cyrillic(text[:_SAMPLE_CHARS]):
        for letter in present:
            text = text.replace(letter, _LOOK_ALIKES[letter])
    return text


def _is_greek_or_cyrillic(text: str) -> bool:
    return len(_GREEK_OR_CYRILLIC_ONLY.findall(text)) > len(text) / 12
