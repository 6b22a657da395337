"""Print a compilation database for this directory from lines of the form `FILE: COMMAND`."""

import json
import os
import sys

lines = [line.strip().split(": ", 1) for line in sys.stdin if line.strip()]
entries = [{"directory": os.getcwd(), "file": file, "command": command} for file, command in lines]
json.dump(entries, sys.stdout, indent=1)
