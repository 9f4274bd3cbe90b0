"""Whether there are enough labels to learn a scorer from."""

MIN_LABELS = 40
MIN_OF_EACH = 10
ADVISED_LABELS = 200


def lack_of_labels(good: int, bad: int) -> str | None:
    """What is missing and what to do about it, or None if `learn` can start."""
    if good + bad >= MIN_LABELS and min(good, bad) >= MIN_OF_EACH:
        return None
    if good + bad and not (good and bad):
        has, lacks = ("good", "bad") if good else ("bad", "good")
        return f"all {good + bad:,} labels are {has}; add at least {MIN_OF_EACH} {lacks} examples"
    return (
        f"too few labels ({good:,} good, {bad:,} bad); collect at least {MIN_LABELS}, with "
        f"{MIN_OF_EACH} of each kind, and better {ADVISED_LABELS}"
    )
