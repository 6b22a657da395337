#!/usr/bin/env python3
"""Compare cmem-tidy's bank sizes for random OpenCL programs with those of NVIDIA's driver.

    check_opencl.py --count 300 measure > driver.json        needs a GPU
    check_opencl.py --count 300 compare --driver driver.json -- cmem-tidy
    check_opencl.py --first 17 --count 1 write

The driver names a bank's size only when it overflows, so `measure` puts 65,536 bytes in front.
"""

import ctypes
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from nvcc_banks import REFUSAL
from seeds import seed_parser, seeds

FILLER_BYTES = 65536
TYPES = ["char", "short", "int", "long", "float", "double", "uchar2", "float3", "int4", "float16"]
MATH = ["sin", "cos", "tan", "exp", "log", "sqrt", "erf", "tgamma", "atan", "sinh", "cospi"]


def table(rng: random.Random, qualifiers: str, name: str) -> tuple[str, str]:
    """A declaration, and the suffix that makes a number of its element."""
    element, count = rng.choice(TYPES), rng.randint(3, 40)
    values = ", ".join(f"({element})({rng.randint(1, 99)})" for _ in range(count))
    return f"{qualifiers} {element} {name}[] = {{{values}}};", ".x" * element[-1].isdigit()


def kernel(rng: random.Random, name: str, tables: dict[str, str]) -> list[str]:
    lines = [f"__kernel void {name}(__global double *out, int n) {{"]
    readable = dict(tables)
    for number in range(rng.randint(0, 2)):
        own = f"own{number}"
        declaration, readable[own] = table(rng, rng.choice(["__constant", "const", ""]), own)
        lines.append(declaration)
    for own, part in rng.sample(sorted(readable.items()), len(readable)):
        if index := rng.choice(["n", "n", "get_local_id(0)", "1", ""]):
            lines.append(f"out[n] += {own}[{index}]{part};")
    extras = [
        f'out[n] += "{"x" * rng.randint(1, 30)}{name}"[n];',
        'if (n > 9) printf("%d %s", n, "large");',
        f"out[n] += {rng.choice(MATH)}(({rng.choice(['float', 'double'])})out[0]);",
    ]
    return [*lines, *(line for line in extras if rng.random() < 0.3), "}"]


def generate(seed: int) -> str:
    rng = random.Random(seed)
    lines = ["#pragma OPENCL EXTENSION cl_khr_fp64 : enable"]
    tables: dict[str, str] = {}
    for number in range(rng.randint(1, 3)):
        for _ in range(rng.randint(0, 3)):
            name = f"t{len(tables)}"
            qualifiers = rng.choice(["__constant", "constant", "static __constant"])
            declaration, tables[name] = table(rng, qualifiers, name)
            lines.append(declaration)
        lines += kernel(rng, f"k{number}", tables)
    return "\n".join(lines) + "\n"


class Driver:
    def __init__(self) -> None:
        self.api = ctypes.CDLL("libOpenCL.so.1")
        self.api.clCreateContext.restype = ctypes.c_void_p
        self.api.clCreateProgramWithSource.restype = ctypes.c_void_p
        platforms, count = (ctypes.c_void_p * 16)(), ctypes.c_uint()
        self.api.clGetPlatformIDs(len(platforms), platforms, ctypes.byref(count))
        self.device, gpu = ctypes.c_void_p(), ctypes.c_ulong(4)
        self.devices = ctypes.byref(self.device)
        for platform in platforms[: count.value]:
            if not self.api.clGetDeviceIDs(ctypes.c_void_p(platform), gpu, 1, self.devices, None):
                break
        else:
            sys.exit("no OpenCL platform has a GPU")
        self.context = self.api.clCreateContext(None, 1, self.devices, None, None, None)

    def build_log(self, source: str) -> str:
        text, context = ctypes.c_char_p(source.encode()), ctypes.c_void_p(self.context)
        program = ctypes.c_void_p(
            self.api.clCreateProgramWithSource(context, 1, ctypes.byref(text), None, None)
        )
        self.api.clBuildProgram(program, 1, self.devices, b"", None, None)
        log, build_log = ctypes.create_string_buffer(1 << 20), 0x1183
        size = ctypes.c_size_t(len(log))
        self.api.clGetProgramBuildInfo(program, self.device, build_log, size, log, None)
        self.api.clReleaseProgram(program)
        return log.value.decode(errors="replace")

    def bank(self, source: str) -> int:
        log = self.build_log(f"__constant char filler[{FILLER_BYTES}] = {{1}};\n{source}")
        refusal = re.search(REFUSAL, log)
        if not refusal:
            sys.exit(f"the bank did not overflow: {log}\n{source}")
        size = int(refusal[1], 16) - FILLER_BYTES
        # Only the filler is there, after the byte that the driver keeps.
        return 0 if size == 1 else size


def compare(programs: dict[str, str], measured: dict[str, int], tool: list[str]) -> bool:
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in programs.items():
            Path(scratch, name).write_text(source)
        command = [*tool, "--separate", "--format=json", "--checks=-*,cmem-budget", *programs]
        done = subprocess.run(command, cwd=scratch, stdout=subprocess.PIPE, check=False)
    grades: Counter[str] = Counter()
    for unit in json.loads(done.stdout)["units"]:
        size = measured[unit["file"]]
        least, most = (unit.get(bound, unit["bytes"]) for bound in ("minBytes", "maxBytes"))
        if unit["status"] == "analyzed" and least <= size <= most:
            grades["exact" if least == most else "within bounds"] += 1
        else:
            grades["wrong"] += 1
            print(f"{unit['file']}: driver {size}, cmem-tidy {least} to {most}, {unit['status']}")
    print(*(f"{count} {what}" for what, count in sorted(grades.items())), sep="\n")
    return grades.total() == len(programs) and not grades["wrong"]


def main() -> int:
    parser = seed_parser(__doc__, "programs")
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("write", help="print the programs")
    actions.add_parser("measure", help="build them with the driver")
    comparison = actions.add_parser("compare", help="run cmem-tidy")
    comparison.add_argument("--driver", type=Path, required=True, help="the output of measure")
    comparison.add_argument("tool", nargs="+", help="cmem-tidy on PATH or absolute, and flags")
    args = parser.parse_args()

    programs = {f"{seed}.cl": generate(seed) for seed in seeds(args)}
    if args.action == "write":
        print(*programs.values(), sep="\n")
    elif args.action == "measure":
        driver = Driver()
        print(json.dumps({name: driver.bank(source) for name, source in programs.items()}))
    else:
        return 0 if compare(programs, json.loads(args.driver.read_text()), args.tool) else 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
