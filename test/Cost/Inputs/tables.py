"""Print the variables of the JSON report on standard input, worst first, and then its gaps."""

import json
import sys

report = json.load(sys.stdin)
for table in report["divergent"]:
    source = "measured" if table.get("measured") else "estimated"
    sizes = "reads={reads} ways={ways}".format(**table)
    print(table["symbol"], table["impact"], source, table["cost"], sizes)
for gap in report["gaps"]:
    print("gap", gap["kind"], gap["message"])
print("end")
