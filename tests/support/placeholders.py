"""The service numbers its placeholders by a keyed digest, which a test cannot foresee."""

import re


def unnumbered(text):
    """With `<CARD>` for `<CARD_481516>`."""
    return re.sub(r"<([A-Z_]+)_[0-9]+>", r"<\1>", text)
