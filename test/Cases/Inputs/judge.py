"""judge.py TOOL FOLDER: compare the tool with one folder of recorded cases."""

import csv
import json
import re
import subprocess
import sys
from pathlib import Path

tool, kind = sys.argv[1:]
root = Path(__file__).parent / kind


def analyse(folder, checks, flags, whole=False):
    files = ["."] if whole else sorted(path.name for path in folder.glob("*.cu"))
    target = [] if any("gencode" in flag for flag in flags) else ["-arch=sm_90"]
    command = [tool, "--format=json", f"--checks={checks}", *files, "--", *target, *flags]
    done = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=False)
    assert done.returncode in (0, 1), f"{folder.name}: exit status {done.returncode}"
    return json.loads(done.stdout), done.returncode


# These read only at literal addresses, which the report does not list.
FIXED = {"literal.cu", "pointer-in-constant.cu"}


def reads():
    report, _ = analyse(root, "-*,cmem-divergent-read", ["-std=c++17", "-rdc=false"])
    for row in csv.DictReader((root / "ways.tsv").read_text().splitlines(), delimiter="\t"):
        file, line, measured = row["file"], int(row["line"]), max(int(row["ways"]), 1)
        ways = [r["ways"] for r in report["reads"] if (r["file"], r["line"]) == (file, line)]
        found = {(f["line"], f["severity"]) for f in report["findings"] if f["file"] == file}
        is_flagged = (line, "warning") in found if measured > 1 else bool(found)
        # A read that was lost has no count, and is not a uniform one.
        expected = None if file in FIXED else measured
        yield file, (expected, measured > 1), (max(ways, default=None), is_flagged)


def modules():
    for row in csv.DictReader((root / "ways.tsv").read_text().splitlines(), delimiter="\t"):
        source, line, measured = Path(row["file"]), int(row["line"]), int(row["ways"])
        files = [source, *sorted(path.name for path in root.glob(f"{source.stem}.*.ll"))]
        command = [tool, "--strict", "--format=json", *files, "--", "-arch=sm_80"]
        report = json.loads(subprocess.check_output(command, cwd=root))
        ways = [read["ways"] for read in report["reads"] if read["line"] == line]
        found = [finding["line"] for finding in report["findings"]]
        yield source, ([measured], [line] * (measured > 1)), (ways, found)


def cases():
    for description in sorted(root.glob("*/case.json")):
        yield description.parent, json.loads(description.read_text())


def bank():
    for folder, case in cases():
        flags = [*case["flags"], f"-rdc={str(case['rdc']).lower()}"]
        report, status = analyse(folder, "-*,cmem-budget", flags)
        units = {unit["file"]: unit["bytes"] for unit in report["units"]}
        # No size is recorded where nvlink crashes.
        link = None if case["link"] is None else report["links"][0]["bytes"]
        yield folder.name, (case["units"], case["link"], case["fits"]), (units, link, status == 0)


def findings():
    for folder, case in cases():
        expected = {
            (source.name, number, *marker.groups())
            for source in folder.glob("*.[ch]*")
            for number, line in enumerate(source.read_text().splitlines(), 1)
            if (marker := re.search(r"// expect: (\w+) (\S+)", line))
        }
        report, _ = analyse(folder, case["checks"], case["flags"], case.get("anywhere"))
        found = {(f["file"], f["line"], f["severity"], f["check"]) for f in report["findings"]}
        yield folder.name, expected, {f for f in found if f[2] != "remark" or f in expected}


right = 0
judges = {"reads": reads, "bank": bank, "opencl": modules, "ir": modules}
for name, expected, actual in judges.get(kind, findings)():
    if expected == actual:
        right += 1
    else:
        print(f"wrong: {name}: expected {expected}, got {actual}")
print(right, "right")
