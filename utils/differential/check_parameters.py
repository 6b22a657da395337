#!/usr/bin/env python3
"""Compare each kernel's parameter bytes, and the copies that are reported, with `ptxas -v`.

    check_parameters.py measure src -- -Isrc > ptxas.json        the slow half, once
    check_parameters.py compare --ptxas ptxas.json --tool cmem-tidy src -- -Isrc

The target is sm_80, for which ptxas prints the size of the parameters. Files that nvcc refuses are
left out. `compare` fails on a wrong size, and on a reported copy that has no stack frame. It lists
each kernel with a frame whose PTX stores half of a parameter there, and that is not reported.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from units import NVCC

TARGET = "-arch=sm_80"
MIN_BYTES = 64
USAGE = re.compile(
    r"Function properties for (\S+)\n\s*(\d+) bytes stack frame.*\n.*Used.* (\d+) bytes cmem\[0\]"
)
ENTRY = re.compile(r"\.entry (\S+?)\(([^)]*)\)(.*?)\n}\n", re.DOTALL)
LOAD = re.compile(r"ld\.param\S*\s+([^\[]*)\[(%?\w+)")
STORE = re.compile(r"st(?:\.local\S*|\.(?:v\d\.)?\w+(?=\s+\[%SP))\s+\[[^]]*]([^;]*)")
COPY = re.compile(r"every thread of '(.*)' copies the ([\d,]+) bytes")
LIBRARIES = ("cub::", "thrust::", "cuda::")


class Kernel(TypedDict):
    name: str
    bytes: int
    frame: int
    stored: int
    """The bytes of its largest parameter that the PTX stores to the stack."""


def identifier(name: str) -> str:
    """Without scopes, template arguments and parameters, which compilers spell differently."""
    name = name.replace("(anonymous namespace)", "")
    while (shorter := re.sub(r"<[^<>]*>", "", name)) != name:
        name = shorter
    return re.split(r"[\s:]", name.split("(")[0])[-1]


def parameter_bytes(bank: int) -> int:
    """The driver's own data comes first, and takes more room before large parameters."""
    small, large = 352, 6784
    return bank - (large if bank > large else small)


def stored_bytes(parameters: str, body: str) -> int:
    stored = {register for line in STORE.findall(body) for register in re.findall(r"%\w+", line)}
    moved: Counter[str] = Counter()
    for registers, name in LOAD.findall(body):
        for register in stored.intersection(re.findall(r"%\w+", registers)):
            moved[name] += {"%rd": 8, "%fd": 8, "%rs": 1}.get(register[:3], 4)
    sizes = {name: int(size) for name, size in re.findall(r"(\w+)\[(\d+)]", parameters)}
    # A large parameter is copied in a loop, through its address.
    has_loop = any(name.startswith("%") for name in moved)
    copied = [
        size
        for name, size in sizes.items()
        if 2 * moved[name] >= size or (has_loop and f", {name};" in body)
    ]
    return max(copied, default=0)


def measure(flags: list[str], file: Path) -> list[Kernel] | None:
    with tempfile.TemporaryDirectory() as scratch:
        command = [NVCC, *flags, "-w", "-cubin", "-Xptxas=-v", "--keep", f"--keep-dir={scratch}"]
        command += [str(file), "-o", f"{scratch}/out"]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
        if done.returncode:
            return None
        ptx = next(Path(scratch).glob("*.ptx")).read_text(errors="replace")
    stored = {symbol: stored_bytes(*rest) for symbol, *rest in ENTRY.findall(ptx)}
    rows = USAGE.findall(done.stderr)
    assert len(rows) == len(stored), f"{file}: a kernel's report was not understood"
    symbols = "\n".join(row[0] for row in rows)
    names = subprocess.check_output("c++filt", input=symbols, text=True).splitlines()
    return [
        Kernel(name=name, bytes=parameter_bytes(int(bank)), frame=int(frame), stored=stored[own])
        for name, (own, frame, bank) in zip(names, rows, strict=True)
    ]


def compare_sizes(file: str, kernels: list[Kernel], report: Any, counts: Counter[str]) -> None:
    said = Counter(
        (identifier(row["name"]), row["parameterBytes"])
        for row in report["kernels"]
        if Path(row["unit"]).samefile(file) and "parameterBytes" in row
    )
    for kernel in kernels:
        key = identifier(kernel["name"]), kernel["bytes"]
        if said[key]:
            said[key] -= 1
            counts["sizes exact"] += 1
        elif kernel["name"].removeprefix("void ").startswith(LIBRARIES):
            counts["library kernels not listed"] += 1
        else:
            counts["wrong sizes"] += 1
            print(f"{file}: ptxas has {key[1]} bytes for {kernel['name']}")
    for name, size in +said:
        # One that ptxas lacks is a static kernel that nothing launches.
        if any(identifier(kernel["name"]) == name for kernel in kernels):
            counts["wrong sizes"] += 1
            print(f"{file}: cmem-tidy has {size} bytes for {name}")


def compare_copies(kernels: list[Kernel], report: Any, counts: Counter[str]) -> None:
    reported = set()
    for finding in report["findings"]:
        if copy := COPY.match(finding["message"]):
            name, size = identifier(copy[1]), int(copy[2].replace(",", ""))
            reported.add(name)
            if any(identifier(k["name"]) == name and k["frame"] >= size for k in kernels):
                counts["copies with a frame"] += 1
            else:
                counts["wrong copies"] += 1
                print(f"{finding['file']}:{finding['line']}: no frame, but {finding['message']}")
    for kernel in kernels:
        is_copied = kernel["frame"] >= kernel["stored"] >= MIN_BYTES
        if is_copied and identifier(kernel["name"]) not in reported:
            counts["copies missed"] += 1
            print(f"not reported: {kernel}")


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["measure", "compare"])
    parser.add_argument("--ptxas", type=Path, help="the output of measure")
    parser.add_argument("--tool", default=Path(__file__).parents[2] / "build/bin/cmem-tidy")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("paths", type=Path, nargs="+", help="files and directories")
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    args = parser.parse_intermixed_args(sys.argv[1:own])
    flags = [TARGET, *sys.argv[own + 1 :]]

    if args.ptxas:
        measured = json.loads(args.ptxas.read_text())
    else:
        files = [file for path in args.paths for file in sorted(path.rglob("*.cu")) or [path]]
        with ThreadPoolExecutor(args.jobs) as pool:
            kernels = pool.map(partial(measure, flags), files)
            measured = dict(zip(map(str, files), kernels, strict=True))
    if args.action == "measure":
        print(json.dumps(measured))
        return 0

    built = {file: kernels for file, kernels in measured.items() if kernels is not None}
    command = [args.tool, "--format=json", "--checks=-*,cmem-parameter-*", *built, "--", *flags]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    counts = Counter({"files": len(built), "files that nvcc refuses": len(measured) - len(built)})
    for file, own_kernels in built.items():
        compare_sizes(file, own_kernels, report, counts)
    compare_copies([kernel for each in built.values() for kernel in each], report, counts)
    print(*(f"{count} {what}" for what, count in sorted(counts.items()) if count), sep="\n")
    return int(bool(counts["wrong sizes"] or counts["wrong copies"]))


if __name__ == "__main__":
    sys.exit(main())
