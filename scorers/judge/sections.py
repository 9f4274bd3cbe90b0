"""An interaction as the judge reads it: named sections, cut to a stated size."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scorers.interaction import Interaction, Message, ToolCall
from scorers.jsontext import as_text
from scorers.session import Session
from scorers.text import folded_words

CUT = " [… cut …] "
ANSWER = "ANSWER"

_WHOLE_SESSION = (
    "Rate the whole conversation. HISTORY holds its earlier turns, and QUESTION, TOOL CALLS and "
    "ANSWER only its last one."
)
_EXCHANGE = ("QUESTION", ANSWER, "EXPECTED ANSWER")
_EXCHANGE_SHARE = 0.75
"""Of the room, when the other sections need the rest."""
_PASSAGE = re.compile(r".{150,400}(?:\n|[.!?。,]\s)|.{150,400}\s|.{1,400}", re.DOTALL)


class PromptSections(NamedTuple):
    sections: dict[str, str]
    sources_cut: bool
    """Something that could support the answer was left out."""


def sections_of(interaction: Interaction, max_chars: int) -> PromptSections:
    """The question and the answer get their room first; the other sections share what is left."""
    documents = enumerate(filter(str.strip, interaction.context), 1)
    is_session = isinstance(interaction, Session)
    whole = {
        "SCOPE": _WHOLE_SESSION if is_session else None,
        "INSTRUCTIONS": interaction.instructions,
        "HISTORY": "\n".join(_history_lines(interaction.history)),
        "QUESTION": interaction.input or "(none)",
        "ATTACHMENTS NOT SHOWN": as_text(interaction.metadata.get("attachments")),
        "CONTEXT": "\n".join([f"[{number}] {text}" for number, text in documents]),
        "TOOL CALLS": "\n".join(call.describe() for call in interaction.tool_calls),
        "RUN ERROR": interaction.error,
        ANSWER: interaction.output or "(none)",
        "EXPECTED ANSWER": interaction.expected_output,
    }
    sections = {name: text for name, text in whole.items() if text}
    if sum(map(len, sections.values())) <= max_chars:
        return PromptSections(sections, sources_cut=False)

    exchange = {name: len(text) for name, text in sections.items() if name in _EXCHANGE}
    others = {name: len(text) for name, text in sections.items() if name not in _EXCHANGE}
    first = max(int(max_chars * _EXCHANGE_SHARE), max_chars - sum(others.values()))
    room = _shared(exchange, first)
    room |= _shared(others, max_chars - sum(room.values()))
    topic = " ".join([_ends(sections[name], room[name]) for name in exchange])
    shown = dict(sections)
    for name, text in sections.items():
        if len(text) <= room[name]:
            continue
        if name == "CONTEXT":
            shown[name] = _most_relevant(text, room[name], topic)
        elif name == "HISTORY" and is_session:
            shown[name] = _every_line(list(_history_lines(interaction.history)), room[name])
        elif name == "TOOL CALLS":
            shown[name] = _every_call(interaction.tool_calls, room[name], topic)
        else:
            shown[name] = _ends(text, room[name], head_share=0.2 if name == "HISTORY" else 0.5)
    cut = [name for name in shown if shown[name] != sections[name]]
    return PromptSections(shown, sources_cut=any(name not in _EXCHANGE[1:] for name in cut))


def _history_lines(history: Sequence[Message]) -> Iterator[str]:
    for message in history:
        yield from (f"tool call: {call.describe()}" for call in message.tool_calls)
        if message.content:
            yield f"{message.role}: {message.content}"


def _shared(sizes: dict[str, int], room: int) -> dict[str, int]:
    """Equal shares, with what the short ones leave passed on to the long ones."""
    shares = {}
    for index, name in enumerate(sorted(sizes, key=sizes.__getitem__)):
        shares[name] = min(sizes[name], room // (len(sizes) - index))
        room -= shares[name]
    return shares


def _ends(text: str, room: int, head_share: float = 0.5) -> str:
    if len(text) <= room:
        return text
    kept = max(room - len(CUT), 0)
    head = int(kept * head_share)
    return text[:head] + CUT + text[len(text) - (kept - head) :]


def _every_line(lines: list[str], room: int) -> str:
    """Each message and call keeps its start, so that no turn is left out."""
    sizes = {str(index): len(line) + 1 for index, line in enumerate(lines)}
    shares = _shared(sizes, room)
    cut = [_ends(line, shares[str(index)] - 1, head_share=1) for index, line in enumerate(lines)]
    return _ends("\n".join(cut), room)


def _every_call(calls: Sequence[ToolCall], room: int, topic: str) -> str:
    """One long result must not hide that the other calls were made."""
    lines = {str(index): call.describe() + "\n" for index, call in enumerate(calls)}
    shares = _shared({index: len(line) for index, line in lines.items()}, room // 2)
    heads = [line[: shares[index]].rstrip("\n") for index, line in lines.items()]
    rests = "".join([line[shares[index] :] for index, line in lines.items()])
    listing = _ends("\n".join(filter(None, heads)), room // 2)
    return listing + CUT + _most_relevant(rests, room - len(listing) - len(CUT), topic)


def _most_relevant(text: str, room: int, topic: str) -> str:
    """The passages that best cover the topic's words, rare words first, in their own order."""
    passages = _PASSAGE.findall(text)
    wanted = set(folded_words(topic))
    found = [wanted.intersection(folded_words(passage)) for passage in passages]
    spread = Counter(word for some in found for word in some)
    worth = [sum([1 / spread[word] for word in some]) for some in found]
    chosen, left = [], room - len(CUT)
    for index in sorted(range(len(passages)), key=lambda index: -worth[index]):
        if (size := len(passages[index]) + len(CUT)) <= left:
            chosen.append(index)
            left -= size
    pieces, expected = [], 0
    for index in sorted(chosen):
        pieces.append(passages[index] if index == expected else CUT + passages[index])
        expected = index + 1
    return "".join(pieces) + (CUT if expected < len(passages) else "")
