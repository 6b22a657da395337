"""The loads in PTX that was made with -lineinfo: where each is written, and what it reads."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Place = tuple[str, int]
Position = tuple[str, ...]


@dataclass(frozen=True)
class Load:
    # The innermost place in the project's own files.
    place: Place
    # "const", "global" and so on; "" for a generic load.
    space: str
    # The symbols that its address may be computed from.
    symbols: frozenset[str]
    is_indexed: bool
    # It is one step of a loop that copies an object to the stack.
    is_copy: bool


def read_loads(ptx: str, is_own: Callable[[str], bool]) -> Iterator[Load]:
    files = {n: os.path.realpath(p) for n, p in re.findall(r'\.file\s+(\d+) "([^"]*)"', ptx)}
    variables = set(re.findall(r"\.(?:const|global) \.align \d+ \.\w+ ([\w$]+)", ptx))
    for body in re.split(r"^}", ptx, flags=re.MULTILINE):
        # A register may be set further down, in a loop.
        definitions: dict[str, list[list[str]]] = {}
        copies = r"^\s+(?:mov|add|sub|mad|selp|cvta|cvt|or)\.\S+\s+(%\w+), (.*);"
        for register, operands in re.findall(copies, body, re.MULTILINE):
            definitions.setdefault(register, []).append(operands.split(", "))

        def symbols(name: str, definitions: dict[str, list[list[str]]] = definitions) -> set[str]:
            seen, pending = {name}, [name]
            while pending:
                fresh = {o for each in definitions.get(pending.pop(), []) for o in each} - seen
                seen |= fresh
                pending += fresh
            return seen & variables

        # Registers stand in the order of their first definitions, so one pass settles them.
        fixed: set[str] = set()
        for register, (first, *others) in definitions.items():
            if not others and all(o in fixed or not o.startswith("%") for o in first):
                fixed.add(register)

        callers: dict[Position, Position] = {}
        place: Place = ("", 0)
        lines = body.splitlines()
        for number, line in enumerate(lines):
            if at := re.match(
                r"\s+\.loc\s+(\d+) (\d+) (\d+)(?:.*inlined_at (\d+) (\d+) (\d+))?", line
            ):
                here: Position = at.groups()[:3]
                callers.pop(here, None)
                if at[4] and at.groups()[3:] != here:
                    callers[here] = at.groups()[3:]
                for _ in callers:
                    here = here if is_own(files[here[0]]) else callers.get(here, here)
                place = (files[here[0]], int(here[1]))
            elif load := re.match(r"\s+(?:@\S+ )?ld\.(\S+)\s.*\[([%\w$]+)", line):
                spaces = {"const", "global", "shared", "local", "param"} & set(load[1].split("."))
                is_indexed = load[2].startswith("%") and load[2] not in fixed
                is_copy = not place[1] and "st.local" in "".join(lines[number : number + 3])
                yield Load(place, "".join(spaces), frozenset(symbols(load[2])), is_indexed, is_copy)
