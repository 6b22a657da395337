#!/usr/bin/env python3
"""Compares what cmem-tidy takes a command to mean with the steps of `nvcc --dryrun`.

For each target: whether it is assembled, the macros that flags define, the order of the include
directories, the forced includes and the standard. For the unit: -rdc, -dlto and -G.
"""

import json
import os
import re
import shlex
import sys
from typing import Any

from units import NVCC, output, parse_unit

Meaning = dict[str, Any]
TAKE_VALUES = ("-D", "-U", "-isystem", "-iquote", "-include", "-I")
# Clang defines the first two by itself, and the last is not known without nvcc.
NOT_BY_FLAG = re.compile(r"__CUDACC__$|__CUDA_ARCH__$|__CUDACC_VER_BUILD__$")


def options(words: list[str]) -> list[tuple[str, str]]:
    found, rest = [], iter(words)
    for word in rest:
        if word.startswith("-Wp,"):
            words += word.split(",")[1:]
        elif word.startswith("-std="):
            found.append(("-std", word[-2:]))
        elif name := next((name for name in TAKE_VALUES if word.startswith(name)), None):
            found.append((name, word.removeprefix(name) or next(rest)))
    return found


def preprocessing(words: list[str]) -> Meaning:
    given = options(words)
    macros: dict[str, str] = {}
    for option, text in given:
        name, equals, value = text.removeprefix("__cmem_show").partition("=")
        if option == "-U" or name.startswith("__cmem_hide"):
            macros.pop(name.removeprefix("__cmem_hide"), None)
        elif option == "-D" and not NOT_BY_FLAG.match(name):
            macros[name] = value if equals else "1"

    def paths(wanted: str) -> list[str]:
        return [os.path.realpath(v) for o, v in given if o == wanted and "/cmem-tidy/" not in v]

    # A directory that is named both ways is searched as a system one.
    system = paths("-isystem")
    search = paths("-iquote") + [path for path in paths("-I") if path not in system] + system
    return {
        "macros": macros,
        "search": [path for path in dict.fromkeys(search) if os.path.isdir(path)],
        "includes": [
            value
            for option, value in given
            if option == "-include" and not value.endswith(("cuda_runtime.h", "nvcc_prelude.h"))
        ],
        "standard": [value for option, value in given if option == "-std"][-1:],
    }


def meaning_to_nvcc(unit: str, flags: list[str]) -> Meaning:
    meaning: Meaning = {}
    for line in output([NVCC, "--dryrun", "-c", unit, *flags]).stderr.splitlines():
        words = shlex.split(line)[1:]
        if "-E" in words and any(word.startswith("-D__CUDA_ARCH__=") for word in words):
            target = preprocessing(words) | {"assembled": False}
        elif words and words[0].endswith("cicc"):
            meaning[words[words.index("-arch") + 1].replace("compute", "sm")] = target
            lto = "-olto" in words or "-lto" in words
            target["assembled"] = lto
            meaning["mode"] = {"rdc": "--device-c" in words, "lto": lto, "debug": "-O0" in words}
        elif words[:1] == ["ptxas"] and any(word.startswith("-arch=sm_") for word in words):
            target["assembled"] = True
    return meaning


def meaning_to_tool(tool: str, unit: str, flags: list[str]) -> Meaning:
    printed = json.loads(output([tool, "--print=command", unit, "--", *flags]).stdout)
    mode = printed["command"].get("mode", {})
    keys = {"rdc": "relocatable", "lto": "linkTimeOptimized", "debug": "unoptimized"}
    meaning: Meaning = {"mode": {name: mode.get(key, False) for name, key in keys.items()}}
    for target in printed["command"]["targets"]:
        name = f"sm_{target['arch']}{target.get('suffix', '')}"
        meaning[name] = preprocessing(printed["clang"][name])
        meaning[name]["assembled"] = target.get("isAssembled", True)
    return meaning


def main() -> bool:
    args = parse_unit(__doc__, "cmem-inspect")
    theirs = meaning_to_nvcc(args.unit, args.flags)
    ours = meaning_to_tool(args.tool, args.unit, args.flags)
    differences = [f"{name}: only one has it" for name in theirs.keys() ^ ours.keys()]
    for name in theirs.keys() & ours.keys():
        for part, value in theirs[name].items():
            own = ours[name][part]
            if part == "macros":
                # The host compiler's own reach Clang as flags; check_macros.py compares them.
                own = {k: v for k, v in own.items() if k in value or "CUDA" in k or k[0] != "_"}
                value, own = dict(value.items() - own.items()), dict(own.items() - value.items())
            if value != own:
                differences.append(f"{name}, {part}: nvcc has {value}, cmem-tidy {own}")
    print(*sorted(differences), f"{len(theirs) - 1} targets, {len(differences)} differ", sep="\n")
    return not differences


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
