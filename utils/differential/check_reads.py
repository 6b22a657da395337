#!/usr/bin/env python3
"""Compares the lines that cmem-tidy says have indexed reads with those of nvcc's `ld.const`.

Prints each line that only one of them has, with its cause, and fails if one has none. Name at most
one target.
"""

import json
import linecache
import os
import re
import sys
from collections import Counter
from typing import Any

from ptx_loads import Load, Place, read_loads
from units import NVCC, output, parse_unit

UNKNOWN = "no known cause"
MOVED = "nvcc hoists or sinks the load to other code"


def name_of(read: dict[str, Any]) -> str:
    return re.sub(r"<.*", "", read["symbol"]).split("::")[-1]


def reads_table(load: Load, read: dict[str, Any]) -> bool:
    return not load.symbols or any(name_of(read) in symbol for symbol in load.symbols)


def is_near(a: Place, b: Place) -> bool:
    """Whether the two lines hold parts of one statement."""
    first, last = sorted((a[1], b[1]))
    between = (linecache.getline(a[0], line).split("//")[0] for line in range(first, last))
    return a[0] == b[0] and not any(re.search(r"[;{}]\s*$", line) for line in between)


def why_only_reported(place: Place, reported: dict[Place, list[Any]], loads: list[Load]) -> str:
    reads = reported[place]
    own = [load for load in loads if any(reads_table(load, read) for read in reads)]
    banked = [load for load in own if load.space == "const"]
    if any(load.place == place and not load.space and load.symbols for load in own):
        return UNKNOWN
    if any(load.is_indexed and is_near(load.place, place) for load in banked):
        return "nvcc puts the load on another line of the statement"
    if all(read["verdict"] == "uniform" for read in reads):
        return "it is uniform, and nvcc unrolled, folded or merged it"
    if any(load.is_indexed and load.symbols and load.place not in reported for load in banked):
        return MOVED
    if any(load.place == place and not load.space for load in own):
        return UNKNOWN
    if any(load.is_indexed and load.symbols for load in banked):
        return "nvcc merged it with another load of the table, or dropped it"
    return UNKNOWN


def why_only_compiled(place: Place, loads: list[Load], reads: dict[Place, list[Any]]) -> str:
    same = [at for at, each in reads.items() if any(reads_table(a, b) for a in loads for b in each)]
    if same and not place[1]:
        return "nvcc merged loads, and gives no line"
    if all(load.is_copy for load in loads):
        return "nvcc copies a whole object with a loop"
    if any(is_near(place, at) for at in same):
        return "nvcc puts the load on another line of the statement"
    names = {name_of(read) for at in same for read in reads[at]}
    if names and not names & set(re.findall(r"\w+", linecache.getline(*place))):
        return MOVED
    return UNKNOWN


def main() -> bool:
    args = parse_unit(__doc__, "cmem-tidy")
    toolkit = os.path.dirname(os.path.dirname(os.path.realpath(NVCC)))

    def is_own(path: str) -> bool:
        return not path.startswith((toolkit, "/usr/include", "/usr/lib"))

    ptx = output([NVCC, "-w", "-ptx", "-lineinfo", "-o", "-", args.unit, *args.flags]).stdout
    loads = list(read_loads(ptx, is_own))
    compiled: dict[Place, list[Load]] = {}
    for load in loads:
        # The toolkit's own tables are not reported.
        if load.space == "const" and load.is_indexed and "__cr_" not in "".join(load.symbols):
            compiled.setdefault(load.place, []).append(load)

    command = [args.tool, "--format=json", args.unit, "--", *args.flags]
    report = json.loads(output(command, passing=(0, 1, 2)).stdout)
    reported: dict[Place, list[dict[str, Any]]] = {}
    for read in report["reads"]:
        if not read["symbol"].startswith("__cr_"):
            reported.setdefault((os.path.realpath(read["file"]), read["line"]), []).append(read)

    causes: Counter[str] = Counter()
    for place in sorted(compiled.keys() ^ reported.keys()):
        if place in reported:
            side, cause = "cmem-tidy", why_only_reported(place, reported, loads)
        else:
            side, cause = "nvcc", why_only_compiled(place, compiled[place], reported)
        causes[cause] += 1
        print(f"{os.path.relpath(place[0])}:{place[1]}: only {side}: {cause}")
    print(
        f"{report['units'][0]['status']}: {len(compiled.keys() & reported.keys())} lines agree, "
        f"{causes.total() - causes[UNKNOWN]} differ for a known cause, {causes[UNKNOWN]} for none"
    )
    return not causes[UNKNOWN]


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
