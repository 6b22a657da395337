# mypy: ignore-errors
"""The lit configuration. RUN lines are bash, with pipefail; lit itself defines `config`."""

import os
import shlex
import shutil
from pathlib import Path

import lit.formats

config.name = "cmem-tidy"
config.test_format = lit.formats.ShTest(execute_external=True)
config.test_source_root = os.path.dirname(__file__)
config.suffixes = [".test", ".cu"]
config.excludes = ["Inputs"]

tests = Path(config.test_source_root)
scratch = Path(config.test_exec_root)
build = Path(config.build_dir)

# Neither an earlier run's cache nor the project's own .clang-tidy may reach a test.
shutil.rmtree(scratch / "cache", ignore_errors=True)
shutil.copy(tests / ".clang-tidy", scratch)
config.environment["XDG_CACHE_HOME"] = str(scratch / "cache")

path = [config.llvm_tools_dir, os.path.dirname(config.filecheck), config.environment["PATH"]]
path.append(os.path.join(config.cuda_path or "/usr/local/cuda", "bin"))
config.environment["PATH"] = os.pathsep.join(path)


def find(program):
    return shutil.which(program, path=config.environment["PATH"])


optional = ["nvcc", "bear", "make", "ninja", "chromium"]
config.available_features.update(filter(find, optional))

# .ci/run installs the oldest and the newest supported toolkit, and names their conda prefixes.
oldest, newest = (os.environ.get(f"CMEM_{age}_CUDA", "") for age in ("OLDEST", "NEWEST"))
if oldest and newest:
    config.available_features.add("toolkits")
if os.geteuid() == 0:
    config.available_features.add("root")

for name, value in {
    "%cmem-tidy": build / "bin/cmem-tidy",
    "%cmem-inspect": build / "bin/cmem-inspect",
    "%plugin": build / "lib/CMemTidyPlugin.so",
    "%clang-tidy": config.clang_tidy,
    "%python": config.python,
    "%nvcc": find("nvcc") or "nvcc",
    "%cmake": config.cmake,
    "%ninja": find("ninja") or "ninja",
    r"%\{build\}": build,
    r"%\{source\}": config.source_dir,
    r"%\{inputs\}": tests / "Inputs",
    r"%\{oldest\}": oldest,
    r"%\{newest\}": newest,
    # `%exits 2 command` passes if the command's status is exactly 2.
    "%exits": tests / "Inputs/exits.sh",
}.items():
    config.substitutions.append((name, shlex.quote(str(value))))

config.substitutions += [
    # Unpacks the test's files into a directory that is a checkout of its own, and goes there.
    # Lines keep their numbers, so a CHECK line beside the code can say [[@LINE]].
    ("%unpack", "rm -rf %t && split-file --leading-lines %s %t && cd %t && mkdir .git"),
    # FileCheck that also fails on any finding that the test does not name.
    ("%only", "FileCheck %s --implicit-check-not='{{(error|warning|remark): }}'"),
    # Turns a JSON report into one line for each unit, link, read and finding.
    ("%rows", shlex.join([config.python, str(tests / "Inputs/rows.py")])),
    # The same for each gap, after a line for each bank that says whether it fits.
    ("%gaps", shlex.join([config.python, str(tests / "Inputs/gaps.py")])),
    # `%full command` runs it as if the disk were full.
    ("%full", shlex.join([config.python, str(tests / "Inputs/full.py")])),
    ("%database", shlex.join([config.python, str(tests / "Inputs/database.py")])),
]

# lit leaves its own paths bare, and `rm -rf %t` must survive a space in the checkout's path.
config.substitutions += [(rf"{name}\b", f"'{name}'") for name in ("%s", "%S", "%t")]
