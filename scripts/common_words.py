"""Writes scorers/grounding/common_words.txt: the English words that are no names.

    SHARED_DIR=... python -m scripts.common_words

A word is listed if the development half of the labelled texts has it in lower case in several
documents, and no more than twice as often with a capital in mid-sentence.
"""

import re
from collections import Counter, defaultdict
from pathlib import Path

from benchmarks.labelled import rows

TARGET = Path(__file__).parents[1] / "scorers/grounding/common_words.txt"
FEWEST_DOCUMENTS = 2
MID_SENTENCE = re.compile(r"(?<=[a-z,] )[A-Za-z][a-z]{2,}(?=[ ,]|\. )")


def main() -> None:
    documents: dict[object, set[str]] = defaultdict(set)
    for name in ("grounding", "refusal"):
        for row in rows(name, "development"):
            # Passages and dialogue are often all in lower case, names included.
            for text in (row.output or "", *row.context):
                if sum(map(str.isupper, text)) > len(text) / 200:
                    documents[row.metadata["group"]].update(MID_SENTENCE.findall(text))
    counts = Counter(word for words in documents.values() for word in words)
    common = [
        word
        for word, count in counts.items()
        if word.islower() and count >= FEWEST_DOCUMENTS and counts[word.title()] <= 2 * count
    ]
    TARGET.write_text("\n".join(sorted(common)) + "\n")


if __name__ == "__main__":
    main()
