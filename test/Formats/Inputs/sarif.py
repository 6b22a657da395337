"""Print the SARIF log on standard input, with the source text that each region selects."""

import json
import sys
from pathlib import Path
from urllib.parse import unquote


def select(artifact, region):
    path = Path(unquote(artifact["uri"]))
    line = path.read_text(encoding="utf-8").splitlines()[region["startLine"] - 1]
    return f"{path} {line[region['startColumn'] - 1 : region['endColumn'] - 1]}"


def place(location):
    physical = location["physicalLocation"]
    return select(physical["artifactLocation"], physical["region"])


log = json.load(sys.stdin)
(run,) = log["runs"]
(invocation,) = run["invocations"]
rules = run["tool"]["driver"]["rules"]
print(f"version {log['version']}, {len(rules)} rules, complete {invocation['executionSuccessful']}")
for notification in invocation["toolExecutionNotifications"]:
    print("notification", notification["level"], notification["message"]["text"])
for result in run["results"]:
    assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
    print("result", result["ruleId"], result["level"], place(result["locations"][0]))
    for flow in result.get("codeFlows", []):
        for step in flow["threadFlows"][0]["locations"]:
            print("step", place(step["location"]))
    for fix in result.get("fixes", []):
        for change in fix["artifactChanges"]:
            for edit in change["replacements"]:
                old = select(change["artifactLocation"], edit["deletedRegion"])
                print("fix", old, "->", edit["insertedContent"]["text"])
