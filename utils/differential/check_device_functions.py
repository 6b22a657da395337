#!/usr/bin/env python3
"""Calls every device function that nvcc declares or builds in, and checks that cmem-tidy reads it.

Each call stands in a kernel of its own that reads a constant. nvcc says which calls are valid.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

HEADERS = "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n#include <cuda_pipeline.h>\n"
PROLOGUE = f"""{HEADERS}
__constant__ float table[32] = {{1}};
template <class T> struct Plain {{ using Type = T; }};
template <class T> struct Plain<T &> {{ using Type = T; }};
template <class T> __device__ typename Plain<T>::Type &any(void *p) {{
  return *(typename Plain<T>::Type *)p;
}}
"""

ORDER, SCOPE = "__NV_ATOMIC_RELAXED", "__NV_THREAD_SCOPE_DEVICE"
# No header declares these, or their arguments must be literals.
BUILT_IN = [
    *(
        f"__nv_atomic_{fetch}{operation}((int *)p, 1, {ORDER}{scope})"
        for fetch in ("fetch_", "")
        for operation in ("add", "sub", "and", "or", "xor", "min", "max")
        for scope in ("", f", {SCOPE}")
    ),
    f"__nv_atomic_fetch_add((float *)p, 1, {ORDER}, {SCOPE})",
    f"__nv_atomic_fetch_max((double *)p, 1, {ORDER}, {SCOPE})",
    f"__nv_atomic_load((int *)p, (int *)p + 1, {ORDER}, {SCOPE})",
    f"__nv_atomic_load_n((int *)p, {ORDER}, {SCOPE})",
    f"__nv_atomic_store((int *)p, (int *)p + 1, {ORDER}, {SCOPE})",
    f"__nv_atomic_store_n((int *)p, 1, {ORDER}, {SCOPE})",
    f"__nv_atomic_exchange((int *)p, (int *)p + 1, (int *)p + 2, {ORDER}, {SCOPE})",
    f"__nv_atomic_exchange_n((int *)p, 1, {ORDER}, {SCOPE})",
    f"__nv_atomic_compare_exchange((int *)p, (int *)p + 1, (int *)p + 2, 0, {ORDER}, {ORDER})",
    f"__nv_atomic_compare_exchange_n((int *)p, (int *)p + 1, 2, 0, {ORDER}, {ORDER}, {SCOPE})",
    f"__nv_atomic_thread_fence({ORDER}, {SCOPE})",
    "__assume(p != 0)",
    "__builtin_assume(p != 0)",
    "__builtin_assume_aligned(p, 16)",
    "__builtin_expect(p != 0, 1)",
    "alloca(16)",
    "__nv_is_extended_device_lambda_closure_type(int)",
    "__nv_is_extended_host_device_lambda_closure_type(int)",
    "__nv_is_extended_device_lambda_with_preserved_return_type(int)",
]

ATTRIBUTE = re.compile(r"__attribute__\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")
FUNCTION = re.compile(r"\b(\w+)\s*\(([^()]*)\)[^()]*(?:\(\w*\))?\s*$")
# What nvcc's own headers are made of. The functions that wrap them are checked.
INTERNAL = re.compile(r"\w+_impl|__(f2|f4|u128)Atomic\w+|__cudaPushCallConfiguration")
TYPE_WORDS = {"int", "long", "short", "char", "unsigned", "float", "double", "const"}


def statements(text: str) -> Iterator[str]:
    """Each declaration of the global namespace, without its body."""
    opened: list[bool] = []
    start = 0
    for mark in re.finditer(r'"(?:\\.|[^"\\\n])*"|[{};]', text):
        if mark[0][0] == '"':
            continue
        head, start = text[start : mark.start()], mark.end()
        if not any(opened):
            yield head
        if mark[0] == "{":
            opened.append(not re.search(r'extern\s*"C(\+\+)?"\s*$', head))
        elif mark[0] == "}":
            opened.pop()


def argument(parameter: str) -> str:
    words = re.findall(r"[\w:]+|\S", parameter.split("=", maxsplit=1)[0])
    words = [word for word in words if not word.startswith("__restrict")]
    has_type = any(word != "const" for word in words[:-1])
    if has_type and words[-1].isidentifier() and words[-1] not in TYPE_WORDS:
        words.pop()
    return f"any<{' '.join(words)}>(p)"


def calls(preprocessed: str) -> Iterator[str]:
    for head in statements(re.sub(r"(?m)^#.*", "", preprocessed)):
        found = FUNCTION.search(ATTRIBUTE.sub("", head))
        if "((device))" not in head or not found or "operator" in head:
            continue
        if INTERNAL.fullmatch(found[1]):
            continue
        parameters = [p for p in found[2].split(",") if p.strip() not in ("", "void", "...")]
        call = f"{found[1]}({', '.join(map(argument, parameters))})"
        template = re.search(r"template\s*<\s*(?:class|typename)\s+(\w+)\s*>", head)
        if not template:
            yield call
            continue
        for given in ("int", "float4"):
            own = re.sub(rf"\b{template[1]}\b", given, call)
            yield own if own != call else call.replace("(", f"<{given}>(", 1)


def source(all_calls: list[str]) -> str:
    return PROLOGUE + "".join(
        f"__global__ void k{n}(void *p) {{ *(float *)p = table[threadIdx.x]; {call}; }}\n"
        for n, call in enumerate(all_calls)
    )


def accepted_calls(nvcc: list[str], unit: Path) -> list[str]:
    """Leaves their kernels in `unit`."""
    unit.write_text(HEADERS)
    text = subprocess.run([*nvcc, "-E", unit], check=True, capture_output=True, text=True).stdout
    kept = list(dict.fromkeys([*calls(text), *BUILT_IN]))
    while True:
        unit.write_text(source(kept))
        command = [*nvcc, "-w", "-Xcudafe", "--error_limit=100000", "-ptx", "-o", "/dev/null"]
        run = subprocess.run([*command, unit], check=False, capture_output=True, text=True)
        if run.returncode == 0:
            return kept
        lines = re.findall(rf"{unit.name}\((\d+)\): [Ee]rror|at line (\d+)", run.stderr)
        refused = {int(a or b) - PROLOGUE.count("\n") - 1 for a, b in lines}
        if not refused & set(range(len(kept))):
            sys.exit(run.stderr)
        kept = [call for n, call in enumerate(kept) if n not in refused]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nvcc", default="nvcc", help="and the tool reads its toolkit")
    parser.add_argument("--arch", default="sm_90")
    parser.add_argument("tool", nargs="+")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        unit = Path(folder, "calls.cu")
        flags = [f"-arch={options.arch}", "-std=c++17"]
        kept = accepted_calls([options.nvcc, "-ccbin=g++", *flags], unit)
        entry = {"directory": folder, "file": unit.name}
        Path(folder, "compile_commands.json").write_text(
            json.dumps([{**entry, "arguments": [options.nvcc, *flags, "-c", unit.name]}])
        )
        command = [*options.tool, "--no-cache", "--format=json", "-p", folder]
        report = json.loads(subprocess.run(command, check=False, stdout=subprocess.PIPE).stdout)
    first = PROLOGUE.count("\n") + 1
    read = {each["line"] - first for each in report["reads"] if each["ways"] == 32}
    missed = [call for n, call in enumerate(kept) if n not in read]
    for line in (*missed, *(gap["message"] for gap in report["gaps"])):
        print(line)
    print(f"{len(kept)} calls, {len(missed)} not read, {len(report['gaps'])} gaps")
    return bool(missed or report["gaps"])


if __name__ == "__main__":
    sys.exit(main())
