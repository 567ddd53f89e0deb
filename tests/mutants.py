"""Every small way to break a piece of code, whatever its language."""

import math
import re
from datetime import date, timedelta

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|`[^`\n]*`)"""
    r"|(?P<number>(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?)"
    r"|(?P<word>[!=]==|[<>!=]=|<>|&&|\|\||[<>=!]|\w+)"
)
_INTERCHANGEABLE = [
    ["<", "<=", ">", ">=", "==", "!="],
    ["<", "<=", ">", ">=", "=", "<>"],
    ["===", "!=="],
    *(["and", "or"], ["AND", "OR"], ["&&", "||"], ["in", "not in"], ["IN", "NOT IN"]),
    *(["True", "False"], ["TRUE", "FALSE", "NULL"], ["true", "false", "null"], ["None", "0"]),
    *(["IS", "IS NOT"], ["REAL", "TEXT", "INTEGER"], ["BINARY", "NOCASE", "RTRIM"]),
    *(["float", "int", ""], ["nan", "0.0"], ["if", "if not"], ["WHEN", "WHEN NOT"]),
    *(["not", ""], ["NOT", ""], ["!", ""]),
    ['"<"', '"<="', '">"', '">="', '"==="', '"!=="'],
    *(['"and"', '"or"'], ['"in"', '"not_in"'], ['"above"', '"at_most"']),
]


def mutants(text, within):
    """Copies of `text` with one change to the part that matches `within`."""
    start, end = re.search(within, text, re.DOTALL).span()
    part = text[start:end]
    changed = dict.fromkeys([*_token_changes(part), *_line_changes(part)])
    return [text[:start] + new + text[end:] for new in changed if new != part]


def _token_changes(code):
    tokens = list(_TOKEN.finditer(code))
    texts = list(dict.fromkeys(token[0] for token in tokens if token.lastgroup == "text"))
    for token in tokens:
        before, after = code[: token.start()], code[token.end() :]
        if '{"error: ' in after.partition("\n")[0]:
            continue  # A JsonLogic guard is the same in every tree, and has tests of its own.
        for new in _replacements(token, texts):
            yield before + new + after
        # Drop an item from a list, or add one.
        if after.startswith(", "):
            yield before + after[2:]
        if before.endswith(", ") and after[:1] in ")]}":
            yield before[:-2] + after
            yield from (f"{before}{token[0]}, {other}{after}" for other in _others(token[0], texts))


def _replacements(token, texts):
    old = token[0]
    for group in _INTERCHANGEABLE:
        if old in group:
            yield from group
    if token.lastgroup == "number":
        number = float(old)
        yield from (repr(math.nextafter(number, end)) for end in (-math.inf, math.inf))
        yield from (str(type(eval(old))(n)) for n in (number - 1, number + 1, -number) if n < 1e300)
    elif re.fullmatch(r".\d{4}-\d\d-\d\d.", old):
        day = date.fromisoformat(old[1:-1])
        yield from (f"{old[0]}{day + timedelta(step)}{old[0]}" for step in (-1, 1))
    elif token.lastgroup == "text":
        yield from (old.swapcase(), f"{old[:-1]} {old[-1]}", *_others(old, texts))


def _others(old, texts):
    """The texts, quoted alike, that first appear just before and after this one."""
    texts = [text for text in texts if text[0] == old[0]]
    place = texts.index(old) if old in texts else 0
    return texts[max(place - 1, 0) : place + 2]


def _line_changes(code):
    """Drop one line or two, and swap neighbouring lines or pairs."""
    lines = code.splitlines(keepends=True)
    for place in range(len(lines)):
        for size in (1, 2):
            middle, end = place + size, place + 2 * size
            yield "".join(lines[:place] + lines[middle:])
            yield "".join(lines[:place] + lines[middle:end] + lines[place:middle] + lines[end:])
