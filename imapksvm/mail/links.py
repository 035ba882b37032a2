"""Links in plain text, and where a link leads behind the wrappers that gateways put around it."""

import re
from collections.abc import Callable
from functools import lru_cache, partial
from urllib.parse import unquote

from imapksvm.mail.transfer import from_base64

# Both start with a fixed string, which is many times quicker to search for than a choice.
_AFTER_SCHEME = re.compile(r"""://(?:(?<=(?i:https)://)()|(?<=(?i:http)://))[^\s<>"]++""")
_WITHOUT_SCHEME = re.compile(r"""www\.(?<![\w/.@=%-]www\.)[^\s<>"]++""")
_PUNCTUATION = ".,;:!?'*。，、）"
_BRACKETS = {")": "(", "]": "["}
_WEB_LINK = re.compile(r"(?i:https?)://([\w.-]{1,253}+)(?::\d++)?(?![^/?#])")
_MAX_WRAPPERS = 5


def in_text(text: str) -> list[str]:
    """The links that a client would make, in order."""
    found = [
        (link.start(), ("http" if link[1] is None else "https") + link[0])
        for link in _AFTER_SCHEME.finditer(text)
    ]
    found += [(link.start(), f"http://{link[0]}") for link in _WITHOUT_SCHEME.finditer(text)]
    return [_without_punctuation(link) for _, link in sorted(found)]


def _without_punctuation(link: str) -> str:
    link = link.rstrip(_PUNCTUATION)
    if (opening := _BRACKETS.get(link[-1])) and opening not in link:
        return link[:-1].rstrip(_PUNCTUATION)
    return link


def unwrap(link: str) -> str:
    """Only known hosts are believed: anyone can put a bank's address into a link's query."""
    for _ in range(_MAX_WRAPPERS):
        web = _WEB_LINK.match(link)
        target_in = web and _wrapper_at(web[1])
        if not (web and target_in and (target := target_in(link[web.end() :]))):
            break
        link = target if "://" in target[:12] else f"http://{target}"
    return link


@lru_cache(maxsize=256)  # A message repeats its hosts.
def _wrapper_at(host: str) -> Callable[[str], str] | None:
    found = _WRAPPER_HOST.fullmatch(host.lower())
    return _TARGETS[found.lastindex - 1] if found and found.lastindex else None


def _between(pattern: str, rest: str) -> str:
    return found[1] if (found := re.match(pattern, rest)) else ""


def _query(name: str, rest: str, path: str = "[^?#]*+") -> str:
    return unquote(_between(rf"{path}\?(?:[^&#]*+&)*?(?:amp;)?(?:{name})=([^&#]*+)", rest))


def _proofpoint(rest: str) -> str:
    if rest.startswith("/v3/"):
        return _proofpoint_v3(rest)
    target = _query("u", rest)
    is_v2 = rest.startswith("/v2/")
    return unquote(target.replace("-", "%").replace("_", "/")) if is_v2 else target


def _proofpoint_v3(rest: str) -> str:
    """A star stands for one character of the trailer; two stars and a letter for a run of them."""
    target, _, trailer = rest.removeprefix("/v3/__").partition("__;")
    removed = iter(_from_base64url(trailer.partition("!")[0]))

    def restored(stars: re.Match[str]) -> str:
        length = 2 + from_base64(b"AAA" + _standard(stars[1]))[-1] if stars[1] else 1
        return "".join(char for _, char in zip(range(length), removed, strict=False))

    target = re.sub(r"\*(?:\*([A-Za-z0-9_-]))?", restored, target)
    return re.sub(r"^(\w++):/(?!/)", r"\1://", target)


def _standard(base64url: str) -> bytes:
    return base64url.replace("-", "+").replace("_", "/").encode()


def _from_base64url(text: str) -> str:
    return from_base64(_standard(text)).decode(errors="replace")


def _google(rest: str) -> str:
    return _query("q|url", rest, "/url") or _between(r"/amp/(?:s/)?(.+)", rest)


_WRAPPERS: dict[str, Callable[[str], str]] = {
    r"(?:[\w-]++\.)*safelinks\.protection\.(?:outlook\.com|office365\.us)": partial(_query, "url"),
    r"urldefense(?:\.proofpoint)?\.(?:com|us)": _proofpoint,
    r"linkprotect\.cudasvc\.com": partial(_query, "a"),
    r"secure-web\.cisco\.com": lambda rest: unquote(_between(r"/[^/]++/(.+)", rest)),
    r"[\w.-]+\.trendmicro\.com": partial(_query, "url", path="/wis/clicktime/v1/query"),
    r"[\w-]++\.protection\.sophos\.com": lambda rest: _from_base64url(_query("u", rest)),
    r"clicktime\.symantec\.com|protect2?\.fireeye\.com": partial(_query, "u"),
    r"protect\.checkpoint\.com": partial(_between, r"/v2/(?:r\d++/)?___(.+?)___\."),
    # Mimecast keeps the address to itself, and names only the host.
    r"[\w.-]+\.mimecast(?:protect)?\.com": partial(_query, "domain", path="/s/[^?#]*+"),
    r"(?:www\.)?google\.(?:com|de|fr|es|it|nl|ca|co\.uk|co\.jp|com\.au|com\.br)": _google,
    r"lm?\.facebook\.com": partial(_query, "u"),
}
_WRAPPER_HOST = re.compile("|".join(f"({host})" for host in _WRAPPERS))
_TARGETS = list(_WRAPPERS.values())
