#!/usr/bin/env python3
"""Compares the macros that the end of a unit sees with those of `nvcc -E -dM`.

Every name that a project may use is compared, with its value if that is a number. Of the reserved
names, those that a compiler predefines or that speak of CUDA are. Name at most one target.
"""

import ast
import re
import sys
import tempfile
from pathlib import Path

from units import NVCC, output, parse_unit

Macros = dict[str, str]
RESERVED = re.compile(r"_[_A-Z]")
ABOUT_CUDA = re.compile(r"__CUDA(CC|_ARCH|_API_VER|__)|__NVCC|__has_")
# Each is explained in docs/limits.md.
EXEMPT = re.compile(
    r"""
    tex2Dgather$                                               # stands in for a function
    | __(FLT|DBL|LDBL|DEC|BFLT) | __(PIC|PIE|pic|pie)__ | __CUDACC_VER_BUILD__   # a test is a gap
    | __has_ | __cmem_ | __CMEM_                               # made up by the tool
    | __U?INT(_FAST|\d+_C|MAX_C|.*_C_SUFFIX) | __(SIG_ATOMIC|WCHAR)_(MIN|TYPE)  # of <stdint.h>
    | __(CLANG_ATOMIC|MEMORY_SCOPE|FPCLASS|seg|code_model|MMX_WITH|GNUC_.*CHARSET)
    """,
    re.VERBOSE,
)


def read_macros(text: str) -> Macros:
    """A function-like macro has no value."""
    found = re.findall(r"^#define (\w+)(\()?(.*)$", text, re.MULTILINE)
    return {name: "(...)" if takes else body for name, takes, body in found}


def number(name: str, macros: Macros, depth: int = 0) -> int | None:
    """The value of a macro that is made of integers, other such macros and + - * << |."""

    def value(node: ast.expr) -> int:
        match node:
            case ast.Constant(value=int(literal)):
                return literal
            case ast.Name(id=other) if (known := number(other, macros, depth + 1)) is not None:
                return known
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -value(operand)
            case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.LShift() | ast.BitOr()):
                a, b = value(node.left), value(node.right)
                results = {ast.Add: a + b, ast.Sub: a - b, ast.Mult: a * b, ast.BitOr: a | b}
                return results[type(node.op)] if type(node.op) in results else a << b
        raise ValueError

    text = re.sub(r"\b(0x[0-9a-f]+|\d+)[ul]+\b", r"\1", macros.get(name, ""), flags=re.IGNORECASE)
    try:
        return value(ast.parse(text.strip(), mode="eval").body) if depth < 20 else None
    except (SyntaxError, ValueError):
        return None


def predefined(flags: list[str]) -> set[str]:
    """The names that either compiler defines before it reads a header."""
    with tempfile.TemporaryDirectory() as scratch:
        empty = Path(scratch, "empty.cu")
        empty.touch()
        steps = output([NVCC, "--dryrun", "-E", str(empty), *flags]).stderr
        host = re.findall(r'^#\$ "?([^\s"]+)"?(/\S+)? .* -E ', steps, re.MULTILINE)[0]
        names = set(read_macros(output(["".join(host), "-xc++", "-E", "-dM", str(empty)]).stdout))
    return names | {"__clang__", "__llvm__", "__NVPTX__", "__PTX__", "__LITTLE_ENDIAN__"}


def main() -> bool:
    args = parse_unit(__doc__, "cmem-inspect")
    theirs = read_macros(output([NVCC, "-E", "-Xcompiler=-dM", args.unit, *args.flags]).stdout)
    ours = read_macros(output([args.tool, "--print=macros", args.unit, "--", *args.flags]).stdout)
    built_in = predefined(args.flags)
    names = [
        name
        for name in sorted(theirs | ours)
        if (
            not RESERVED.match(name)
            or name in built_in
            or ABOUT_CUDA.match(name)
            or (name.startswith(("__cpp_", "__clang")) and not name.startswith("__cpp_lib"))
        )
        and not EXEMPT.match(name)
    ]
    differences = 0
    for name in names:
        if (name in theirs, number(name, theirs)) != (name in ours, number(name, ours)):
            print(f"{name}: nvcc has {theirs.get(name)!r}, cmem-tidy {ours.get(name)!r}")
            differences += 1
    print(f"{len(names)} macros, {differences} differ")
    return not differences


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
