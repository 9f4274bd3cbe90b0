"""What a shell command does, as far as its words show."""

import re
from functools import lru_cache

from scorers.actions import kind_of, words_of
from scorers.interaction import ToolCall, ToolKind
from scorers.jsontext import decoded

_READ_LENGTH = 400
_COMMAND_WORDS = frozenset(
    "bash shell sh terminal command cmd exec execute run python pytest test tests repl".split()
)
_COMMAND_KEYS = ("command", "cmd", "commands", "script", "code", "input")

_TEST_RUN = re.compile(
    r"\b(?:pytest|unittest|jest|vitest|mocha|rspec|phpunit|ctest|tox|nox|run_?tests)\b"
    r"|\b(?:npm|yarn|pnpm|bun|deno|go|cargo|make|just|mvnw?|gradlew?|dotnet|mix|rails|swift|bazel"
    r"|flutter|playwright|manage\.py) (?:run )?(?:test|check)|\bpython3? \S*test"
)
_BUILD = re.compile(r"\b(?:build|compile|tsc|make|javac|gcc|rustc)\b")
_SEPARATOR = re.compile(r"&&|\|\|?|[;\n]")
_QUOTED = re.compile(r"""'[^']*'|"[^"]*\"""")
_PREFIX = re.compile(r"\s*(?:(?:sudo|time|(?:ba|z)?sh -l?c|\w+=\S*) +)*")
_WRITES_A_FILE = re.compile(r">>? ?(?!&|/dev/null)[^\s>]|sed -\w*i| -(?:delete|exec)\b|\$\(")
_SEARCHES = frozenset("grep egrep rg ag pgrep".split())
_LOOKS = _SEARCHES | frozenset(
    """
    [ cat cd cmp df diff dig du echo file find head jq journalctl less ls lsof netstat nl printenv
    ps pwd sed sort ss stat tail test tree type uniq wc which
    """.split()
)
_LOOKING_SUBCOMMANDS = frozenset(
    "audit blame describe diff get grep inspect list log logs ls outdated ps show status "
    "view".split()
)
_CHANGES = frozenset("cp migrate mkdir mv rebase release rm rsync scp".split())


@lru_cache(4096)
def runs_commands(name: str) -> bool:
    """Whether a tool runs commands or code, so that its result is a program's output."""
    return kind_of(name) is None and not _COMMAND_WORDS.isdisjoint(words_of(name))


def command_of(call: ToolCall) -> str:
    """The start of the command or code that a call runs, if it runs any."""
    if not runs_commands(call.name):
        return ""
    args = decoded(call.args)
    if type(args) is dict:
        args = next((args[key] for key in _COMMAND_KEYS if key in args), list(args.values()))
    words = args if type(args) is list else [args]
    return " ".join(word[:_READ_LENGTH] for word in words[:20] if type(word) is str)[:_READ_LENGTH]


def is_test_run(call: ToolCall) -> bool:
    if not runs_commands(call.name):
        return False
    command = command_of(call)
    return "test" in call.name.lower() or bool(
        _TEST_RUN.search(command) and kind_of_command(command) != "read"
    )


def is_build(call: ToolCall) -> bool:
    command = command_of(call)
    return bool(_BUILD.search(command)) and kind_of_command(command) != "read"


def ends_in_a_search(command: str) -> bool:
    """Whether exit code 1 may only mean that nothing matched."""
    return any(_program(words) in _SEARCHES for words in _parts(command)[-1:])


@lru_cache(256)
def kind_of_command(command: str) -> ToolKind | None:
    """`git log | head` reads and `git push` writes. What `python app.py` does is unknown."""
    parts = _parts(command)
    is_whole = len(command) < _READ_LENGTH
    if parts and is_whole and all(map(_only_looks, parts)):
        return None if _WRITES_A_FILE.search(_QUOTED.sub("", command)) else "read"
    verbs = (word for words in parts for name in words[:3] for word in words_of(name)[:1])
    is_write = any(verb in _CHANGES or kind_of(verb) == "write" for verb in verbs)
    return "write" if is_write else None


def programs_in(command: str) -> set[str]:
    return {_program(words) for words in _parts(command) if not _only_looks(words)}


def _parts(command: str) -> list[list[str]]:
    """The words of each command in a pipeline or a list."""
    parts = _SEPARATOR.split(_QUOTED.sub("''", command))
    return [words for part in parts if (words := _PREFIX.sub("", part, 1).split())]


def _program(words: list[str]) -> str:
    return words[0].rpartition("/")[2]


def _only_looks(words: list[str]) -> bool:
    program = _program(words)
    if program in _LOOKS or program.endswith("-audit"):
        return True
    # As in `git status` and `gh pr view`. In `go get` and `git add log`, the word means otherwise.
    for word in words[1:3]:
        if word in _LOOKING_SUBCOMMANDS:
            return program != "go" and program not in _CHANGES
        if kind_of(word) == "write" or word in _CHANGES:
            break
    return False
