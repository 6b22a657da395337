#!/usr/bin/env python3
"""Run two builds of cmem-tidy over a folder of checkouts, and print what changed.

    ecosystem.py old/cmem-tidy build/bin/cmem-tidy ~/checkouts
    ecosystem.py build/bin/cmem-tidy 'build/bin/cmem-tidy --parse-all' ~/checkouts

Each runs as `cmem-tidy .`, with no cache. The status is 1 if any result differs.
"""

import argparse
import json
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Outcome:
    rows: set[str]
    seconds: float


def analyse(command: list[str], checkout: Path) -> Outcome:
    start = time.monotonic()
    done = subprocess.run(
        [*command, "--no-cache", "--format=json", "."], cwd=checkout, capture_output=True
    )
    rows = {f"exit status {done.returncode}"}
    report = json.loads(done.stdout or "{}")
    for unit in report.get("units", []):
        rows.add("unit {file}: {status}, {bytes} bytes".format(**unit))
    for link in report.get("links", []):
        rows.add("link {name}: {outcome}, {bytes} bytes".format(**link))
    for finding in report.get("findings", []):
        rows.add("{file}:{line}:{column}: {severity}: {message} [{check}]".format(**finding))
    for gap in report.get("gaps", []):
        rows.add("gap {kind}: {message}".format(**gap))
    return Outcome(rows, time.monotonic() - start)


def command_of(text: str) -> list[str]:
    program, *options = shlex.split(text)
    return [str(Path(program).resolve()) if "/" in program else program, *options]


def main() -> bool:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("old", type=command_of, help="a program, with any options")
    parser.add_argument("new", type=command_of)
    parser.add_argument("folder", type=Path, help="holds one directory for each checkout")
    args = parser.parse_args()
    checkouts = sorted(
        path for path in args.folder.iterdir() if path.is_dir() and path.name[0] != "."
    )
    if not checkouts:
        parser.error(f"{args.folder} holds no checkout")

    changed, old_time, new_time = 0, 0.0, 0.0
    for checkout in checkouts:
        old, new = analyse(args.old, checkout), analyse(args.new, checkout)
        print(f"{checkout.name}: {old.seconds:.1f} s, then {new.seconds:.1f} s", flush=True)
        for row in sorted(old.rows ^ new.rows):
            print("  +" if row in new.rows else "  -", row)
        changed += old.rows != new.rows
        old_time += old.seconds
        new_time += new.seconds
    print(f"{changed} of {len(checkouts)} changed; {old_time:.1f} s, then {new_time:.1f} s")
    return not changed


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
