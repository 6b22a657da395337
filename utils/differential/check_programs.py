#!/usr/bin/env python3
"""Check that a program's findings do not depend on the rest of its tree.

    check_programs.py --count 50 -- cmem-tidy

Each seed gives two random programs with the same names. The first must have the same findings
alone, beside the second, and with a second target.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

from seeds import seed_parser, seeds

Findings = list[tuple[str, int, str, str, str]]


def program(dice: Random, relocatable: bool) -> dict[str, str]:
    """A kernel in one unit and a main in another, with any of the faults that span units."""
    initial = dice.choice(["", " = {0}", " = {1, 2}"])
    shared = relocatable and dice.random() < 0.7
    declaration = "extern __constant__ float row[32];"
    header = declaration if shared else f"static __constant__ float row[32]{initial};"
    index = dice.choice(["threadIdx.x", "threadIdx.y", "3", "at(threadIdx.x)", None])
    if index == "at(threadIdx.x)" and not relocatable:
        index = "threadIdx.x / 4"
    stream = dice.choice(["0", "s"])
    count = dice.choice([128, 128, 256])
    upload = dice.choice([f"cudaMemcpyToSymbol(row, h, {count});", "fill(h);", ""])
    block = dice.choice(["dim3(32, 8)", "dim3(8, 8)", "1"])
    return {
        "row.h": f"{header}\n__global__ void blur(float *o);\n__device__ int at(int i);\n"
        "void fill(float *h);\n",
        "kernel.cu": '#include "row.h"\n'
        + (f"__constant__ float row[32]{initial};\n" if shared else "")
        + "__global__ void blur(float *o) { o[threadIdx.x] += "
        + (f"row[{index}]; }}\n" if index else "1; }\n")
        + dice.choice(["void fill(float *h) { cudaMemcpyToSymbol(row, h, 128); }\n", ""]),
        "main.cu": '#include "row.h"\n'
        + (f"__device__ int at(int i) {{ return {dice.choice('i0')}; }}\n" if relocatable else "")
        + "int main() {\n  float h[64] = {}, *o;\n  cudaMalloc(&o, 4096);\n  cudaStream_t s;\n"
        "  cudaStreamCreateWithFlags(&s, cudaStreamNonBlocking);\n"
        f"  for (int i = 0; i < 3; ++i) {{\n    h[0] = i;\n    {upload}\n"
        f"    blur<<<1, {block}, 0, {stream}>>>(o);\n  }}\n}}\n",
    }


def write(directory: Path, files: dict[str, str]) -> None:
    directory.mkdir()
    for name, text in files.items():
        (directory / name).write_text(text)


def findings(tool: list[str], root: Path, names: str, flags: str, links: str) -> Findings:
    """Those of the program `a`. `links` says how the build tells the programs apart."""
    entries, options = [], []
    for name in names:
        commands = {
            f"{name}/{unit}.cu": f"nvcc {flags} -c {name}/{unit}.cu -o {name}/{unit}.o"
            for unit in ("kernel", "main")
        }
        if links == "database":
            commands[f"{name}/main.o"] = f"nvcc {name}/kernel.o {name}/main.o -o {name}/app"
        if links == "named":
            options.append(f"--link={name}={name}/*.cu")
        entries += [{"directory": str(root), "file": f, "command": c} for f, c in commands.items()]
    (root / "compile_commands.json").write_text(json.dumps(entries))
    command = [*tool, "--format=json", "-p", ".", *options]
    report = json.loads(subprocess.run(command, cwd=root, stdout=subprocess.PIPE).stdout)
    return [
        (each["file"], each["line"], each["check"], each["severity"], each["message"])
        for each in report["findings"]
        if each["file"].startswith("a/")
    ]


def main() -> bool:
    parser = seed_parser(__doc__, "pairs of programs")
    parser.add_argument("tool", nargs="+")
    args = parser.parse_args()
    total = wrong = 0
    for seed in seeds(args):
        dice = Random(seed)
        relocatable = dice.random() < 0.6
        links = dice.choice(["none", "database", "named"][: 2 + relocatable])
        flags = f"-rdc={str(relocatable).lower()} -gencode=arch=compute_90,code=sm_90"
        older = f"{flags} -gencode=arch=compute_75,code=sm_75"
        with tempfile.TemporaryDirectory() as directory:
            root = Path(directory)
            write(root / "a", program(dice, relocatable))
            alone = findings(args.tool, root, "a", flags, links)
            total += len(alone)
            for change, names, own in (("a target", "a", older), ("a program", "ab", flags)):
                if "b" in names:
                    write(root / "b", program(dice, relocatable))
                if (now := findings(args.tool, root, names, own, links)) != alone:
                    wrong += 1
                    print(f"seed {seed}, links {links}: {change} changes {set(now) ^ set(alone)}")
    print(f"{args.count} pairs, {total} findings, {wrong} changed")
    return not wrong


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
