"""Print the JSON report on standard input as rows that FileCheck can match."""

import json
import sys

report = json.load(sys.stdin)
print("total", report["total"]["bytes"], "of", report["total"]["limit"])
for unit in report["units"]:
    symbols = [f"{each['name']}@{each['offset']}" for each in unit["symbols"]]
    print("unit", unit["file"], unit["status"], unit["bytes"], *symbols)
    if "reason" in unit:
        print("reason", unit["reason"])
for link in report["links"]:
    print("link", link["name"], link["bytes"], link["outcome"], *link["units"])
for library in report["libraries"]:
    print("library", library["name"], library["bytes"])
for read in report["reads"]:
    place = "{file}:{line}:{column}".format(**read)
    print("read", place, read["symbol"], read["kernel"], read["verdict"], read["ways"])
for finding in report["findings"]:
    place = "{file}:{line}:{column}".format(**finding)
    print("finding", place, finding["severity"], finding["check"], finding["symbol"])
for caveat in report["caveats"]:
    print("caveat", caveat)
print("end")
