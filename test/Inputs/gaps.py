"""Print whether each bank of the JSON report on standard input fits, and then its gaps."""

import json
import sys

report = json.load(sys.stdin)


def size(bank):
    keys = ("configuration", "fits", "minBytes", "maxBytes")
    return [f"{key}={json.dumps(bank[key])}" for key in keys if key in bank]


for unit in report["units"]:
    print("unit", unit["file"], unit["status"], unit["bytes"], *size(unit))
for link in report["links"]:
    print("link", link["name"], link["bytes"], *size(link))
for gap in report["gaps"]:
    place = ":".join(str(gap[key]) for key in ("file", "line") if gap.get(key))
    print("gap", gap["kind"], place or "-", gap["message"])
print("end")
