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
_LOOK_ALIKE = re.compile(f"[{''.join(_LOOK_ALIKES)}]")
_GREEK_OR_CYRILLIC_ONLY = re.compile("[бгджзийлпфцчшщыьэюяβγδζηθλμξπσφψω]")
_WORD = re.compile(r"[^\W_]+")
_SAMPLE_CHARS = 2000
# In short runs, because normalising a long run of accents is quadratic.
_NOT_ASCII = re.compile(r"([^\x00-\x7f][^\x00-\x7f]{0,200})")
_OTHER_SPACES = "\x85\u1680\u2028\u2029"  # Those that normalising leaves.
_AS_SPACE = bytes.maketrans(b"\t\n\v\f\r\x1c\x1d\x1e\x1f", b" " * 9)
_SPACES = re.compile(rb"   *")  # A fixed start is quicker to find.


def fold(text: str) -> str:
    """`plain`, with single spaces. Splitting it into words would take twice as long."""
    return _SPACES.sub(b" ", plain(text).encode().translate(_AS_SPACE)).strip().decode()


def words_of(name: str) -> list[str]:
    return _WORD.findall(plain(name))


def plain(text: str) -> str:
    """Lower case, without accents, invisible marks or disguised letters."""
    if text.isascii() or (text := text.replace("\xa0", " ")).isascii():
        return text.lower()
    pieces = _NOT_ASCII.split(text)
    runs = _INVISIBLE.sub("", unicodedata.normalize("NFKD", "\n".join(pieces[1::2])))
    for space in _OTHER_SPACES:
        runs = runs.replace(space, " ")
    pieces[1::2] = runs.split("\n")
    text = "".join(pieces)
    if _LOOK_ALIKE.search(runs) and not _is_greek_or_cyrillic(text[:_SAMPLE_CHARS]):
        for letter, latin in _LOOK_ALIKES.items():
            text = text.replace(letter, latin)
    return text.lower()


def _is_greek_or_cyrillic(text: str) -> bool:
    return len(_GREEK_OR_CYRILLIC_ONLY.findall(text)) > len(text) / 12
