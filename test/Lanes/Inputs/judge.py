"""judge.py TOOL FILE: compare the tool's count for each kernel with the one that the file gives."""

import json
import re
import subprocess
import sys
from pathlib import Path

tool, file = sys.argv[1:]
cases = re.findall(
    r"^(?:(CASE|KERNEL|FIXED|GENERIC)\((\w+)|LOOSE\((\w+), \d+), (\d+)",
    Path(file).read_text(),
    re.M,
)
command = [tool, "--format=json", file, "--", "-arch=sm_90", "-rdc=false"]
reads = json.loads(subprocess.check_output(command))["reads"]
wrong = 0
for kind, exact, loose, ways in cases:
    own = [read for read in reads if read["kernel"] == (exact or loose)]
    found = max(((read["ways"], read["verdict"]) for read in own), default="no read")
    verdict = "uniform" if ways == "1" else "divergent"
    if found != ("no read" if kind in ("FIXED", "GENERIC") else (int(ways), verdict)):
        wrong += 1
        print(f"{exact or loose}: expected {ways}, got {found}")
print(len(cases), "cases,", wrong, "wrong")
sys.exit(wrong or not cases)
