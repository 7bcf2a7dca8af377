"""What a source's address says, and how much of it may be shown."""

import re

_SCHEME = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://")
_HARMLESS = ("sim", "uvc", "gige")  # schemes that have no place for a password


def scheme_of(source: str) -> str | None:
    """None for a path."""
    found = _SCHEME.match(source)
    return found[1].lower() if found else None


def is_live(source: str) -> bool:
    return scheme_of(source) not in (None, "sim")


def shown(source: str) -> str:
    """Cameras also take passwords in a path or a query, so no part of such an address is safe."""
    scheme = scheme_of(source)
    if scheme in _HARMLESS and "@" not in source:
        return source
    if "://" in source or re.search(r":.*@|pass(word|wd)?=|pwd=", source, re.IGNORECASE):
        return f"{scheme}://..." if scheme else "(an address)"
    return source
