"""Asks each kind of question until its answer can be used."""

import re
from collections.abc import Sequence

from laneway.cli.prompt import read_answer
from model.errors import Refused


class InputEnded(Refused):
    """No question can be asked again."""


def ask_line(prompt: str, *, hidden: bool = False) -> str:
    if (answer := read_answer(prompt, hidden=hidden)) is None:
        raise InputEnded("the input ended before the last question, so nothing was written")
    return answer


def ask_text(question: str, default: str = "") -> str:
    prompt = f"{question} [{default}]: " if default else f"{question}: "
    while not (answer := unquoted(ask_line(prompt)) or default):
        print("This needs an answer.")
    return answer


def confirm(question: str, *, default: bool) -> bool:
    meanings = {"": default, "y": True, "yes": True, "n": False, "no": False}
    prompt = f"{question} [{'Y/n' if default else 'y/N'}] "
    while (answer := ask_line(prompt).lower()) not in meanings:
        print("Answer y or n.")
    return meanings[answer]


def choose_one(question: str, options: Sequence[str], default: int) -> int:
    """Return the index of the option whose number is given."""
    indexes = _print_numbered(options)
    while (answer := ask_text(question, str(default + 1))) not in indexes:
        print(f"Give a number from 1 to {len(options)}.")
    return indexes[answer]


def choose_several(question: str, options: Sequence[str], default: Sequence[str]) -> list[str]:
    """Return the options whose names or numbers are given, in the list's order."""
    indexes = _print_numbered(options) | {name.lower(): at for at, name in enumerate(options)}
    while True:
        words = words_in(ask_text(question, ", ".join(default)).lower())
        if words and all(word in indexes for word in words):
            return [options[index] for index in sorted({indexes[word] for word in words})]
        print("Give names or numbers from the list, with commas or spaces between them.")


def words_in(answer: str) -> list[str]:
    return [unquoted(word) for word in re.findall(r"[^\s,;]+", answer)]


def unquoted(text: str) -> str:
    """People paste a value with the quotes that it had in a shell or a file."""
    is_quoted = len(text) > 1 and text[0] == text[-1] and text[0] in "'\""
    return text[1:-1].strip() if is_quoted else text


def _print_numbered(options: Sequence[str]) -> dict[str, int]:
    for number, option in enumerate(options, 1):
        print(f"  {number:4}  {option}")
    return {str(index + 1): index for index in range(len(options))}
