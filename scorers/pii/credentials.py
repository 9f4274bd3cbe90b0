"""Finds credentials: by their issuer's prefix, or by what they are called."""

import re
from collections.abc import Iterator

from scorers.pii.finding import SECRET, Finding
from scorers.prefilter import NOT_A_LETTER, Prefilter, clue_of

_ISSUED_FORMS = (
    r"(?:sk-|xai-|pplx-|glpat-|pypi-Ag|xox[a-z]-|xapp-|GOCSPX-|nvapi-|tvly-|ya29\.)[\w-]{16,}"
    r"|(?:[sr]k_(?:live|test)|gh[pousr]|github_pat|whsec|shp(?:at|ss)|do[por]_v1|lsv2)_\w{16,}"
    r"|(?:hf|npm|gsk|r8)_[A-Za-z0-9]{30,}"
    r"|AIza[\w-]{30,}"
    r"|SG\.[\w-]{16,64}\.[\w-]{16,}"
)
_ISSUED = re.compile(
    rf"(?<![A-Za-z0-9])(?:{_ISSUED_FORMS}|A[KS]IA[A-Z0-9]{{16}}(?![A-Za-z0-9])"
    r"|(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*)",
    re.ASCII,
)
_LONG_TOKEN = re.compile(r"[\w.-]{19,}", re.ASCII)

_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:\s*+(?:[A-Z][\w-]{1,20}: [^\n]{1,80}\n|[A-Za-z0-9+/=]{16,}+))+"
    r"(?:[\sA-Za-z0-9+/=]{0,40}-----END [A-Z ]{1,40}-----)?"
)
_URL_PASSWORD = re.compile(r"://[^\s:/@]{0,128}:([^\s/]{1,256})@[\w\[]")
_WEBHOOK = re.compile(r"://(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/([\w/-]{20,})")

# Searched in lower case. `re` is ten times faster on a pattern that starts with one fixed letter.
_NAMES = [
    re.compile(names)
    for names in (
        r"p(?:ass(?:w(?:or)?d|wort|code|phrase|e?(?![a-z]))|wd|in(?:.?code|(?![a-z])))",
        r"k(?:ey|en(?<=token)|ennwort|ie(?<=cookie))",
        r"s(?:ecret|enha|ecurity.?code)",
        r"c(?:v[vc]2?|ontrase.a|lave|redentials?)",
        r"b(?:earer|asic) ",
        r"z(?<=authoriz)ation",
    )
]
_names_that_may_match = Prefilter((names, clue_of(names.pattern)) for names in _NAMES)
# Each choice starts with a letter, not a lookbehind, so that `re` rules it out at once.
_PASSWORD_NAME = (
    r"pass(?:w(?:or)?d|wort|code|phrase)|pass(?<![a-z]pass)(?=[\"']?=)|pwd|mot.de.passe|kennwort"
    r"|senha|contrase.a"
)
_KEY_OF = (
    r"(?:api|access|secret|private|auth|account|signing|encryption|licen[cs]e|subscription"
    r"|master).?key"
)
_TOKEN = r"token(?<!(?:page|next|tion).token)(?<!(?:page|next)token)"
_KEY_NAME = rf"{_KEY_OF}|secret|credentials?|{_TOKEN}"
_PIN_NAME = r"pin(?<![a-z]pin)(?:.?code)?|cv[vc]2?|security.?code"
_NAME = re.compile(
    rf"(?:(?P<password>{_PASSWORD_NAME})|(?P<key>{_KEY_NAME}|clave|cookie|key(?<=[?&]key))|(?P<pin>{_PIN_NAME})"
    r"|(?P<scheme>bearer |basic ))\Z"
)
_FIELD_NAME = re.compile(
    rf"(?:{_PASSWORD_NAME}|{_KEY_NAME}|{_PIN_NAME}|^pass|(?:db|smtp|user)_pass|authorization|cookie)"
    r"(?:s|[_-]?(?:hash|value|confirm(?:ation)?))?(?<!tokens)(?<!pins)\Z"
)
_IS = (
    r" (?:(?:temporal )?es|is|was|est|ist|lautet|é|è)(?: now| still| ahora)?"
    r"| (?:has been |was |is )?(?:(?:re)?set|changed|updated) to"
)
_VALUE = re.compile(
    r"""(?:\\?["'`]|\*\*)?"""
    rf"(?P<link>(?:(?: (?:for|to|of|de|para) [\w@. -]{{1,40}}?)?(?:{_IS})| to)\b:?\s{{1,3}}"
    r"|(?: for [\w@. -]{1,40}?(?=:))? {0,3}(?:=>|:=|[:=：])(?:\*\*)?\s{0,3}| ?)(?:\*\*)?"
    r"""(?:\\?(?P<quote>["'`])(?P<quoted>[^\n]{1,200}?)\\?(?P=quote)"""
    r"""|["'`]?(?P<bare>[!#-&(-_a-~¡-ɏ]+))""",
    re.IGNORECASE,
)
_NEXT_PARAMETER = re.compile(r"[&;,]\w+=")
_STAND_IN_WORD = re.compile(
    r"(?:my|the|new|user|db)?.?(?:pass|password|secret|token|api.?key)"
    r"|str|string|none|null|true|false|required|optional|hidden|unchanged|invalid|expired"
    r"|user|assistant|system|tool",
    re.IGNORECASE,
)
_STAND_IN = re.compile(
    r"your|example\b|placeholder|redacted|change.?me|_here|x{4}|\*{3}|•|\.\.\.|…|\x00"
    r"|^(?:[<\[{%(+]|\$[({]|(?-i:\$[A-Z_]+$)|https?://|/)|^[a-z_][\w.]*[(\[]"
    rf"|^(?:[\w.+-]+@[\w.-]+\.[a-z]+|{_STAND_IN_WORD.pattern})$",
    re.IGNORECASE,
)
"""What documentation and code put where a credential would go, and where one is sent to."""
_WORD_LIKE = re.compile(
    r"[^\W\d_][a-zß-ÿ]*(?:[-/'][a-zß-ÿ]+)?|[A-Z_]+|[0-9]+(?:-[a-z]+|[-–+][0-9]*)"
)
_RANDOM = re.compile(r"[0-9][A-Za-z]|[A-Za-z][_-]?[0-9]|[a-z][A-Z]+[a-z]{1,2}[A-Z]|[0-9]{10}")
_UNBROKEN = re.compile(r"[A-Za-z]{15}")
_LEFT_BLANK = re.compile(r"x{6}|[_-](?:your|here)(?![a-z0-9])", re.IGNORECASE)
_VARIABLE = re.compile(
    r"[a-z_]+(?:\.[a-z_]+)+|(?=.*(?:pass|pw|key|token|secret|cred))[a-z]*(?:_[a-z]+)+",
    re.IGNORECASE,
)
_ABOUT_A_PASSWORD = re.compile(
    r".*(?:ed|ing|ly|ble|ive|ous|ure|ent|ect|lid|ary|ta|da)|wrong|strong|short|secret|private"
    r"|simple|complex|unique|empty|blank|ready|right|unknown|stolen|forgotten|broken|weaker|longer"
    r"|stronger|shorter|better|below|above|there|yours|again|other|fine|easy|.*-.*",
    re.IGNORECASE,
)
_LONGEST_VALUE = 8192

ISSUED_KEY_CLUE = rf"(?-i:[^A-Za-z0-9](?:{_ISSUED_FORMS}|A[KS]IA|eyJ))"
PRIVATE_KEY_CLUE = "-----BEGIN "
URL_CLUE = rf"://[^\s:/@]*:[^\s/]+@|{_WEBHOOK.pattern}"
NAME_CLUE = (
    rf"pass(?:w|code|phrase|[\"']?=)|pwd|mot.de.passe|kennwort|senha|contrase|{_KEY_OF}"
    r"|[?&'\x80-\xff]key"
    rf"|secret|credential|token|clave|cookie|{NOT_A_LETTER}pin(?:code|[^a-z])|cv[vc]|security.?code"
    "|bearer |basic "
).replace(".", "(?:.|[^ -~]{2,4})")
"""The search reads a character beyond ASCII as one `?`, where a clue has up to four bytes."""


def find_issued_keys(text: str) -> Iterator[Finding]:
    for token in _LONG_TOKEN.finditer(text):
        for match in _ISSUED.finditer(text, *token.span()):
            is_opaque = _RANDOM.search(match[0], 3) or _UNBROKEN.search(match[0])
            if is_opaque and not _LEFT_BLANK.search(match[0]):
                yield Finding(*match.span(), SECRET, match[0])


def find_private_keys(text: str) -> Iterator[Finding]:
    return (Finding(*match.span(), SECRET, match[0]) for match in _PRIVATE_KEY.finditer(text))


def find_credentials_in_urls(text: str) -> Iterator[Finding]:
    for match in (*_URL_PASSWORD.finditer(text), *_WEBHOOK.finditer(text)):
        if not _STAND_IN.search(match[1]):
            yield Finding(*match.span(1), SECRET, match[1])


def find_named_credentials(text: str, cautious: bool) -> Iterator[Finding]:
    encoded = text.encode("ascii", "replace").lower()
    lower, patterns = encoded.decode(), _names_that_may_match(encoded)
    searched = 0
    for end in sorted([found.end() for names in patterns for found in names.finditer(lower)]):
        name = _NAME.search(lower, max(0, end - 18), end) if end > searched else None
        if name and (value := _VALUE.match(text, end, end + _LONGEST_VALUE)):
            if finding := _named_credential(str(name.lastgroup), value, cautious):
                yield finding
            if finding or len(value[0]) > 300:  # a long value is read once
                searched = value.end() if finding is None else finding.end


def names_a_credential(field: str) -> bool:
    """Whether anything under this JSON key is a credential."""
    return _FIELD_NAME.search(field[-40:].replace("Pin", "_pin").lower()) is not None


def is_stand_in(value: str) -> bool:
    """Whether this is a word such as "password" or "none", and not a credential."""
    return _STAND_IN_WORD.fullmatch(value) is not None


def _named_credential(name: str, match: re.Match[str], cautious: bool) -> Finding | None:
    quoted, link = match["quoted"], match["link"]
    value = quoted or _NEXT_PARAMETER.split(match["bare"], 1)[0].rstrip(".,;:)]}*\\")
    if not (link or name == "scheme") or _STAND_IN.search(value):
        return None
    if not quoted and _VARIABLE.fullmatch(value):
        return None
    assigned = bool(link.strip() and quoted) or link == "="
    is_random = _RANDOM.search(value) is not None
    if name == "pin":
        is_credential = re.fullmatch(r"[0-9]{3,8}", value) is not None
    elif name != "password":
        is_opaque = is_random or (assigned and _UNBROKEN.search(value) is not None)
        is_credential = is_opaque and " " not in value and len(value) >= (8 if link.strip() else 16)
    elif link.strip():
        # "password: swordfish" ends its line, and "password: choose a long one" does not.
        ends_line = match.string[match.end() : match.end() + 1] in ("", "\n")
        listed = link.strip(" *") == ":" and ends_line and len(value) >= 6
        listed = listed or (cautious and _is_plain_password(value, match))
        is_credential = len(value) >= 4 and (assigned or listed or not _WORD_LIKE.fullmatch(value))
    else:
        is_credential = len(value) >= 6 and is_random
    start = match.start("quoted" if quoted else "bare")
    return Finding(start, start + len(value), SECRET, value) if is_credential else None


def _is_plain_password(value: str, match: re.Match[str]) -> bool:
    """Whether this is "the password is swordfish", and not "the password is incorrect"."""
    end = match.start("bare") + len(value)
    ends_clause = match.string[end : end + 1] in ("", *".,;!\n") or match.string.startswith(
        " and ", end
    )
    return ends_clause and len(value) >= 5 and not _ABOUT_A_PASSWORD.fullmatch(value)
