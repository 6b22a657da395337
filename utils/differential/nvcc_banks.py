"""What nvcc makes of a program's constant banks."""

import re
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import TypedDict

from random_units import Program
from units import NVCC

LINK = "link"
REFUSAL = re.compile(r"too much global constant data \(0x([0-9a-f]+) bytes")
CRASH = re.compile(r"Floating point exception|Segmentation fault|Internal error")


class CompilerFaultError(Exception):
    """nvcc's front end fails on valid code, as on some initialised unions."""


class Bank(TypedDict):
    # None if nvlink crashed.
    bytes: int | None
    fits: bool


def write(program: Program, directory: Path) -> None:
    directory.mkdir(parents=True, exist_ok=True)
    for name, text in program.files.items():
        (directory / name).write_text(text)


def bank_size(cubin: Path) -> int:
    data = cubin.read_bytes()
    (table,) = struct.unpack_from("<Q", data, 0x28)
    stride, count, names = struct.unpack_from("<HHH", data, 0x3A)
    sections = [struct.unpack_from("<I20xQQ", data, table + i * stride) for i in range(count)]
    strings = data[sections[names][1] :]
    return sum(size for at, _, size in sections if strings.startswith(b".nv.constant3\0", at))


def build(program: Program, arguments: list[str], directory: Path, cubins: str) -> Bank:
    """The bank of the fullest target."""
    command = [NVCC, *program.flags, "-w", *arguments]
    done = subprocess.run(command, cwd=directory, capture_output=True, text=True, check=False)
    if done.returncode == 0:
        return {"bytes": max(map(bank_size, directory.glob(cubins))), "fits": True}
    if refusal := REFUSAL.search(done.stderr):
        return {"bytes": int(refusal[1], 16), "fits": False}
    if "-dlink" in arguments and CRASH.search(done.stderr):
        return {"bytes": None, "fits": False}
    if "Broken module found" in done.stderr:
        raise CompilerFaultError
    raise RuntimeError(f"seed {program.seed}: {' '.join(command)}\n{done.stderr}")


def measure(program: Program) -> dict[str, Bank]:
    """The bank of each unit by its name, and of the device link if one is reached."""
    # Host objects, because nvlink reads in them what the host refers to.
    mode = "-c" if program.rdc else "-fatbin"
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        write(program, scratch)
        banks = {
            unit: build(program, [mode, "--keep", unit], scratch, f"{Path(unit).stem}*.cubin")
            for unit in program.units
        }
        if program.rdc and all(bank["fits"] for bank in banks.values()):
            objects = [f"{Path(unit).stem}.o" for unit in program.units]
            arguments = ["-dlink", "-cubin", *objects, "-o", "linked.cubin"]
            banks[LINK] = build(program, arguments, scratch, "linked.cubin")
        return banks
