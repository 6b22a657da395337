#!/usr/bin/env python3
"""Compare cmem-tidy's bank sizes for random programs with nvcc's.

    check_banks.py --count 30 compare -- cmem-tidy
    check_banks.py --count 1000 measure > nvcc.json          the slow half, once
    check_banks.py --count 1000 compare --nvcc nvcc.json -- cmem-tidy
    check_banks.py --first 17 --count 1 write DIR            DIR/17, and a database

`compare` fails on a wrong size, verdict, finding or exit status.
"""

import json
import os
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import nvcc_banks
from nvcc_banks import LINK, Bank
from random_units import Program, generate
from seeds import seed_parser, seeds

Measurements = dict[str, dict[str, Bank]]


def key(program: Program) -> str:
    """Ties a measurement to the text that was measured."""
    return f"{program.seed}-{zlib.crc32(json.dumps([program.flags, program.files]).encode()):08x}"


def measure_one(program: Program) -> dict[str, Bank]:
    try:
        return nvcc_banks.measure(program)
    except nvcc_banks.CompilerFaultError:
        return {}


def measure(programs: list[Program]) -> Measurements:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(map(key, programs), pool.map(measure_one, programs), strict=True))


def write(programs: list[Program], root: Path) -> None:
    commands = []
    for program in programs:
        nvcc_banks.write(program, root / str(program.seed))
        for file in (f"{program.seed}/{unit}" for unit in program.units):
            arguments = ["nvcc", *program.flags, "-c", file]
            commands.append({"directory": str(root), "file": file, "arguments": arguments})
    (root / "compile_commands.json").write_text(json.dumps(commands, indent=1))


def analyse(programs: list[Program], tool: list[str]) -> tuple[int, Any]:
    """One run for all, so that units with equal flags share their precompiled header."""
    links = [
        f"--link={p.seed}/{LINK}={','.join(f'{p.seed}/{unit}' for unit in p.units)}"
        for p in programs
        if p.rdc
    ]
    command = [*tool, "-p", ".", "--format=json", "--checks=-*,cmem-budget", *links]
    with tempfile.TemporaryDirectory() as scratch:
        write(programs, Path(scratch))
        done = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, check=False)
    return done.returncode, json.loads(done.stdout)


def grade(reported: dict[str, Any], actual: Bank) -> str:
    size, outcome = actual["bytes"], reported.get("outcome")
    if reported.get("status", "analyzed") != "analyzed":
        return "wrong"
    if outcome != "unsettled" and reported["fits"] != actual["fits"]:
        return "wrong"
    # A crash names no size. On a dead pointer, nvlink may name one first or not.
    if size is None or (outcome == "crashes" and not actual["fits"]):
        return "unsettled" if outcome == "unsettled" else "failure foreseen"
    least, most = (reported.get(bound, reported["bytes"]) for bound in ("minBytes", "maxBytes"))
    if not least <= size <= most:
        return "wrong"
    return "unsettled" if outcome == "unsettled" else "exact" if least == most else "within bounds"


def compare(programs: list[Program], measured: Measurements, tool: list[str]) -> bool:
    status, report = analyse(programs, tool)
    banks = {unit["file"]: unit for unit in report["units"]}
    banks |= {link["name"]: link for link in report["links"]}
    errors = {Path(f["file"]).parent.name for f in report["findings"] if f["severity"] == "error"}
    grades: Counter[str] = Counter()
    faults = []
    for program in programs:
        if not measured[key(program)]:
            grades["programs on which nvcc itself fails"] += 1
            continue
        results = []
        for name, actual in measured[key(program)].items():
            reported = banks[f"{program.seed}/{name}"]
            results.append(grade(reported, actual))
            grades[f"{'links' if name == LINK else 'units'} {results[-1]}"] += 1
            if results[-1] == "wrong":
                shown = {k: v for k, v in reported.items() if not isinstance(v, list)}
                faults.append(f"{' '.join(program.flags)}: nvcc {actual}, cmem-tidy {shown}")
        builds = all(bank["fits"] for bank in measured[key(program)].values())
        grades["programs that nvcc refuses"] += not builds
        if builds == (str(program.seed) in errors) and not {"wrong", "unsettled"} & {*results}:
            faults.append(f"seed {program.seed}: {'an' if builds else 'no'} error is reported")
    if status != bool(errors):
        faults.append(f"exit status {status} with errors in {len(errors)} programs")
    print(*faults, *(f"{n} {what}" for what, n in sorted(grades.items())), sep="\n")
    print(f"{len(programs)} programs: {len(faults)} mismatches")
    return not faults


def main() -> int:
    parser = seed_parser(__doc__, "programs")
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("write", help="write the programs").add_argument("directory", type=Path)
    actions.add_parser("measure", help="build them with nvcc")
    comparison = actions.add_parser("compare", help="run cmem-tidy")
    comparison.add_argument("--nvcc", type=Path, help="the output of measure")
    comparison.add_argument("tool", nargs="+", help="cmem-tidy on PATH or absolute, and flags")
    args = parser.parse_args()

    programs = [generate(seed) for seed in seeds(args)]
    if args.action == "write":
        write(programs, args.directory.resolve())
    elif args.action == "measure":
        print(json.dumps(measure(programs)))
    else:
        measured = json.loads(args.nvcc.read_text()) if args.nvcc else measure(programs)
        return 0 if compare(programs, measured, args.tool) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
