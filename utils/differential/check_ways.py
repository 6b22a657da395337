#!/usr/bin/env python3
"""Check the addresses per warp that cmem-tidy reports for random kernels.

    check_ways.py --count 200 compare -- cmem-tidy           with the interpreter
    check_ways.py --count 600 measure > gpu.json             needs nvcc and a GPU
    check_ways.py --count 600 compare --gpu gpu.json -- cmem-tidy
    check_ways.py --first 17 --count 1 show

`compare` fails if a count is too low, or if the interpreter and the GPU disagree.
"""

import json
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from random_kernels import Kernel, generate, trial
from seeds import seed_parser, seeds
from simt import INPUTS

# The tables of one file fit in a bank.
KERNELS_PER_FILE = 50
INTERPRETED_TRIALS = 4
MEASURED_TRIALS = 256
UNPROBED = "#define READ(element) element\n"


def sources(kernels: list[Kernel]) -> str:
    return "\n".join(kernel.source for kernel in kernels)


def files(kernels: list[Kernel]) -> list[list[Kernel]]:
    return [kernels[i : i + KERNELS_PER_FILE] for i in range(0, len(kernels), KERNELS_PER_FILE)]


def key(kernel: Kernel) -> str:
    """Ties a measurement to the text that was measured."""
    return f"{kernel.seed}-{zlib.crc32(kernel.source.encode()):08x}"


def measure_file(trials: str, kernels: list[Kernel]) -> dict[str, tuple[int, int]]:
    """The most addresses after the interpreter's trials, and after all."""
    launches = ", ".join(f"launch{kernel.seed}" for kernel in kernels)
    entry = f"int main() {{ measure({INPUTS}, {{{launches}}}); }}\n"
    with tempfile.TemporaryDirectory() as scratch:
        source, program = Path(scratch, "kernels.cu"), Path(scratch, "kernels")
        probe = Path(__file__).with_name("probe.cuh").read_text()
        source.write_text(probe + sources(kernels) + entry)
        subprocess.run(["nvcc", "-arch=native", "-w", source, "-o", program], check=True)
        output = subprocess.check_output([program], input=trials, text=True)
    rows = [line.split() for line in output.splitlines()]
    return {
        key(kernel): (int(row[INTERPRETED_TRIALS - 1]), int(row[-1]))
        for kernel, row in zip(kernels, rows, strict=True)
    }


def measure(kernels: list[Kernel]) -> None:
    words = (w for inputs, n in map(trial, range(MEASURED_TRIALS)) for w in (n, *inputs))
    with ThreadPoolExecutor() as pool:
        parts = pool.map(partial(measure_file, " ".join(map(str, words))), files(kernels))
        print(json.dumps({name: ways for part in parts for name, ways in part.items()}))


def analyse(kernels: list[Kernel], tool: list[str]) -> dict[str, int]:
    """The reported addresses, by table."""
    with tempfile.TemporaryDirectory() as scratch:
        for index, part in enumerate(files(kernels)):
            Path(scratch, f"kernels{index}.cu").write_text(UNPROBED + sources(part))
        command = [*tool, "--format=json", scratch, "--", "-arch=sm_90", "-rdc=false"]
        report = json.loads(subprocess.check_output(command))
    ways: dict[str, int] = {}
    for read in report["reads"]:
        ways[read["symbol"]] = max(ways.get(read["symbol"], 1), read["ways"])
    return ways


def grade(reported: int, seen: int) -> str:
    if reported <= seen:
        return "exact" if reported == seen else "too low"
    return "false alarm" if seen == 1 else "loose"


def compare(kernels: list[Kernel], tool: list[str], gpu: Path | None, verbose: bool) -> bool:
    ways = analyse(kernels, tool)
    measured = json.loads(gpu.read_text()) if gpu else {}
    trials = [trial(index) for index in range(INTERPRETED_TRIALS)]
    grades = Counter({"too low": 0})
    for kernel in kernels:
        # A read at a fixed address is not listed.
        reported = ways.get(f"table{kernel.seed}", 1)
        seen = max(kernel.ways(*each) for each in trials)
        if gpu:
            same_trials, all_trials = measured[key(kernel)]
            # A GPU may leave a warp split, which gives fewer addresses but never more.
            if same_trials != seen:
                grades["GPU above interpreter" if same_trials > seen else "warp split"] += 1
                print(f"seed {kernel.seed}: interpreter {seen}, GPU {same_trials}")
            seen = max(seen, all_trials)
        result = grade(reported, seen)
        grades[result] += 1
        if result == "too low" or (verbose and result in ("loose", "false alarm")):
            print(f"seed {kernel.seed}: {result}: reported {reported}, seen {seen}")
    print(f"{len(kernels)} kernels:", ", ".join(f"{n} {g}" for g, n in sorted(grades.items())))
    return not grades["too low"] and not grades["GPU above interpreter"]


def main() -> int:
    parser = seed_parser(__doc__, "kernels")
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("show", help="print the kernels")
    actions.add_parser("measure", help="count addresses on a GPU")
    comparison = actions.add_parser("compare", help="run cmem-tidy")
    comparison.add_argument("--gpu", type=Path, help="the output of measure")
    comparison.add_argument("--verbose", action="store_true", help="list loose counts too")
    comparison.add_argument("tool", nargs="+", help="cmem-tidy, and flags for it")
    args = parser.parse_args()

    kernels = [generate(seed) for seed in seeds(args)]
    if args.action == "show":
        print(UNPROBED + sources(kernels))
    elif args.action == "measure":
        measure(kernels)
    elif not compare(kernels, args.tool, args.gpu, args.verbose):
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
