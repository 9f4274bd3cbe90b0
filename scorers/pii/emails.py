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
_LONGEST_MAILBOX = 128
_FILE_TYPES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".js", ".css", ".service")


def may_hold_email(text: str) -> bool:
    return "@" in text or ("%" in text and "%40" in text)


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
