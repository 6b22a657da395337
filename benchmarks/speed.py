#!/usr/bin/env python3
"""Time cmem-tidy beside Clang's own tools, on any source tree.

    speed.py project --edit src/a.cu -- -p build     cold, warm and after an edit
    speed.py units -- src/a.cu src/b.cu -- -Iinc     each unit beside a bare parse
    speed.py scaling                                 generated code, and ten times more

What follows the first `--` is cmem-tidy's input. Times are medians, in seconds.
"""

import argparse
import codecs
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

Command = Sequence[str | Path]

# One statement that nests deeply: what joins its parts, a part, and the smaller count.
DEEP = {
    "arms that read": (";\nelse ", "if (i == {0}) r = table[{0}]", 300),
    "arms that index": (";\nelse ", "if (m == {0}) r = i * {0}", 300),
    "terms": (" +\n", "table[{0}]", 1000),
}


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the largest process."""
    status: int


def measure(command: Command, directory: str | None = None) -> Cost:
    start = time.perf_counter()
    child = subprocess.Popen(
        command, cwd=directory, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    return Cost(time.perf_counter() - start, usage.ru_maxrss / 1024, child.returncode)


class Benchmark:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options = options
        self.scratch = scratch

    def median(self, run: Callable[[int], Cost]) -> Cost:
        costs = sorted(map(run, range(self.options.runs)))
        return costs[len(costs) // 2]

    def analyse(self, *arguments: str | Path) -> Cost:
        command = [self.options.tool, f"-j{self.options.jobs}", *arguments]
        cost = measure(command)
        if cost.status not in (0, 1):
            subprocess.run(command, stdout=subprocess.DEVNULL, check=False)
            sys.exit("cmem-tidy did not analyse all of it, so its time would mean nothing")
        return cost

    def translate(self) -> list[dict[str, Any]]:
        """The CUDA units, with the commands that Clang needs for them."""
        self.analyse("--write-clang-database", self.scratch, *self.options.input)
        entries = json.loads((self.scratch / "compile_commands.json").read_text())
        return [entry for entry in entries if "-xcuda" in entry["arguments"]]

    def clang_tidy(self) -> float:
        files = sorted({entry["file"] for entry in self.translate()})
        config = "{Checks: '-*,misc-unused-alias-decls'}"
        command = ["clang-tidy-22", "-p", str(self.scratch), "--config", config]
        times = []
        for _ in range(self.options.runs):
            start = time.perf_counter()
            with ThreadPoolExecutor(self.options.jobs) as pool:
                costs = list(pool.map(lambda file: measure([*command, file]), files))
            times.append(time.perf_counter() - start)
        print(f"{len(files)} files; clang-tidy had errors in {sum(c.status != 0 for c in costs)}")
        return statistics.median(times)

    def project(self) -> None:
        stock = self.clang_tidy()
        print(f"{'clang-tidy':12}{stock:8.2f}")

        def cached(run: int) -> Cost:
            return self.analyse("--cache-dir", self.scratch / f"cache{run}", *self.options.input)

        def show(name: str, run: Callable[[int], Cost] = cached) -> None:
            seconds, megabytes, _ = self.median(run)
            print(f"{name:12}{seconds:8.2f}{stock / seconds:8.1f} times faster{megabytes:6.0f} MB")

        every = ["--no-cache", "--checks=cmem-*", *self.options.input]
        show("all checks", lambda _: self.analyse(*every))
        show("cold")
        show("warm")
        if self.options.edit:
            original = self.options.edit.read_bytes()
            try:
                # Every line moves, so no result for this file can be used again.
                self.options.edit.write_bytes(b"\n" + original.removeprefix(codecs.BOM_UTF8))
                show("edited")
            finally:
                self.options.edit.write_bytes(original)

    def unit(self, entry: dict[str, Any]) -> None:
        parse = ["clang++-22", *entry["arguments"][1:], "--cuda-device-only", "-fsyntax-only"]
        clang = self.median(lambda _: measure([*parse, "-ferror-limit=0"], entry["directory"]))
        flags = self.options.input[self.options.input.index("--") :]
        own = self.median(lambda _: self.analyse("--no-cache", entry["file"], *flags))
        print(
            f"{os.path.relpath(entry['file'])}: {compare(own, clang)}"
            + (" (Clang had errors)" if clang.status else "")
        )

    def units(self) -> None:
        for entry in self.translate():
            self.unit(entry)

    def generated(self, units: int, kernels: int, depth: int) -> Cost:
        directory = Path(tempfile.mkdtemp(dir=self.scratch))
        for unit in range(units):
            (directory / f"{unit}.cu").write_text(source(unit, kernels, depth))
        return self.median(lambda _: self.analyse("--no-cache", directory, "--", "-rdc=false"))

    def deep(self, separator: str, part: str, count: int) -> Cost:
        file = self.scratch / "deep.cu"
        file.write_text(
            "__constant__ float table[16384] = {1};\n"
            "__global__ void k(float *o, int m) { int i = threadIdx.x; float r = 0;\n"
            + ("" if part.startswith("if") else "r = ")
            + separator.join(part.format(n) for n in range(count))
            + ";\n o[i] = r + table[int(r) & 255]; }\n"
        )
        return self.median(lambda _: self.analyse("--no-cache", file, "--", "-rdc=false"))

    def scaling(self) -> None:
        for name, size in {"units": 20, "kernels": 200, "depth": 50}.items():
            small, large = (
                self.generated(**{"units": 1, "kernels": 4, "depth": 2, name: count})
                for count in (size, 10 * size)
            )
            print(f"{name} {10 * size} beside {size}: {compare(large, small)}")
        for name, (separator, part, size) in DEEP.items():
            small, large = (self.deep(separator, part, count) for count in (size, 10 * size))
            print(f"{name} {10 * size} beside {size}: {compare(large, small)}")


def compare(cost: Cost, beside: Cost) -> str:
    return (
        f"{cost.seconds:.2f} / {beside.seconds:.2f} s = {cost.seconds / beside.seconds:.2f}; "
        f"{cost.megabytes:.0f} / {beside.megabytes:.0f} MB = "
        f"{cost.megabytes / beside.megabytes:.2f}"
    )


def source(unit: int, kernels: int, depth: int) -> str:
    """Kernels that all differ, and reach a table through a chain of calls."""
    lines = [
        f"static __constant__ float table[256] = {{{unit}}};",
        "static __device__ float f0(unsigned i) { return table[i & 255]; }",
    ]
    lines += [
        f"static __device__ float f{n}(unsigned i) {{ return f{n - 1}(i * 3 + {n}); }}"
        for n in range(1, depth + 1)
    ]
    for n in range(kernels):
        lines += [
            f"__global__ void k{unit}_{n}(float *o) {{ *o = f{depth}(threadIdx.x + {n}); }}",
            f"void run{unit}_{n}(float *o) {{ k{unit}_{n}<<<1, 128>>>(o); }}",
        ]
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("what", choices=["project", "units", "scaling"])
    parser.add_argument("--tool", default=Path(__file__).parents[1] / "build/bin/cmem-tidy")
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--edit", type=Path, help="a file to change, and then restore")
    own = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:own])
    options.input = sys.argv[own + 1 :]
    if options.what == "units" and "--" not in options.input:
        parser.error("units takes files or directories, then -- and their flags")
    with tempfile.TemporaryDirectory() as scratch:
        getattr(Benchmark(options, Path(scratch)), options.what)()


if __name__ == "__main__":
    main()
