"""Finds email addresses."""

import re
from collections.abc import Iterator

from scorers.pii.finding import EMAIL, Finding

# Not \w: in a script without spaces, the words around an address would become part of it.
_LETTERS = "A-Za-zÀ-ÖØ-öø-ɏͰ-ӿ"
_DOMAIN = rf"((?:[{_LETTERS}0-9-]{{1,63}}\.){{1,8}}[{_LETTERS}]{{2,24}})(?![{_LETTERS}])"
_SIGNS = {sign: re.compile(re.escape(sign) + _DOMAIN) for sign in ("@", "%40")}
_MAILBOX_BACKWARDS = re.compile(rf"(?:[{_LETTERS}0-9_+%-]|[.'](?=[{_LETTERS}0-9_]))+")
_URL_LOGIN = re.compile(r"://[^\s/@:]*:\Z")
_DOT = r"(?: dot | ?[\[(]dot[\])] ?)"
_SPELLED_SIGN = re.compile(rf"at(?:[\])]|(?<= at) [\w-]{{1,63}}{_DOT})")
_SPELLED_OUT = re.compile(
    rf"\b([\w.+-]{{1,64}}(?:{_DOT}\w{{1,30}}){{0,2}})"
    rf"(?: at (?=[\w-]{{1,63}}{_DOT})| ?[\[(]at[\])] ?)"
    rf"((?:[\w-]{{1,63}}(?:{_DOT}|\.)){{1,3}}(?:com|org|net|edu|gov|[a-z]{{2}}))\b"
)
_LONGEST_MAILBOX = 128
_FILE_TYPES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".js", ".css", ".service")

EMAIL_CLUE = r"(?:@|%40)[^\s.(]+\."
SPELLED_OUT_CLUE = r"at[\])]| at \S+ ?[\[(]?dot[\]) ]"


def find_emails(text: str) -> Iterator[Finding]:
    for pattern in _SIGNS.values():
        for domain in pattern.finditer(text):
            sign = domain.start()
            before = _MAILBOX_BACKWARDS.match(text[max(0, sign - _LONGEST_MAILBOX) : sign][::-1])
            mailbox = before[0][::-1].lstrip("_+%-") if before else ""  # Markdown, or a bullet
            address = f"{mailbox}@{domain[1]}".lower()
            start = sign - len(mailbox)
            is_login = mailbox == "git" or _URL_LOGIN.search(text, max(0, start - 64), start)
            if mailbox and not is_login and not address.endswith(_FILE_TYPES):
                yield Finding(start, domain.end(), EMAIL, address)


def find_spelled_out_emails(text: str) -> Iterator[Finding]:
    """Such as "ana at example dot com" and "ana[at]example.com"."""
    for sign in _SPELLED_SIGN.finditer(text):
        match = _SPELLED_OUT.search(text, max(0, sign.start() - 64), sign.end() + _LONGEST_MAILBOX)
        if match:
            address = re.sub(_DOT, ".", f"{match[1]}@{match[2]}").lower()
            yield Finding(*match.span(), EMAIL, address)
