"""What the detectors find."""

from typing import NamedTuple

EMAIL = "EMAIL"
PHONE = "PHONE"
CARD = "CARD"
BANK_ACCOUNT = "BANK_ACCOUNT"
NATIONAL_ID = "NATIONAL_ID"
SECRET = "SECRET"
NAME = "NAME"
STREET = "STREET"
BIRTH_DATE = "BIRTH_DATE"
IP_ADDRESS = "IP_ADDRESS"

KINDS = {
    EMAIL: "an email address",
    PHONE: "a phone number",
    CARD: "a payment card number",
    BANK_ACCOUNT: "a bank account number",
    NATIONAL_ID: "a national id",
    SECRET: "a credential",
}
"""Those that can fail the `pii` scorer."""
PERSONAL_KINDS = (NAME, STREET, BIRTH_DATE, IP_ADDRESS)
"""Those that are only redacted."""
REDACTED_KINDS = (*KINDS, *PERSONAL_KINDS)


class Finding(NamedTuple):
    start: int
    end: int
    kind: str
    value: str
    """The same for every spelling of the private value."""


def without_overlaps(findings: list[Finding]) -> list[Finding]:
    """In order. Findings that overlap become one, so that no part of either is left out."""
    if len(findings) < 2:
        return findings
    kept: list[Finding] = []
    for finding in sorted(findings, key=lambda found: (found.start, -found.end)):
        if not kept or finding.start >= kept[-1].end:
            kept.append(finding)
        elif finding.end > kept[-1].end:
            kept[-1] = kept[-1]._replace(end=finding.end)
    return kept
