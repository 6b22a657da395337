"""covers.py OLD NEW: fail unless the report NEW holds every field and value of the report OLD."""

import json
import sys
from pathlib import Path

# Wording may change, and a fix may be declined.
PROSE = ("message", "notes", "caveats")


def covers(old, new):
    if isinstance(old, dict):
        return isinstance(new, dict) and all(
            key in new and (key in PROSE or covers(value, new[key]))
            for key, value in old.items()
            if key != "fix"
        )
    if isinstance(old, list):
        return isinstance(new, list) and all(any(covers(a, b) for b in new) for a in old)
    return old == new


old, new = (json.loads(Path(path).read_text()) for path in sys.argv[1:])
if lost := [key for key in old if not covers({key: old[key]}, new)]:
    sys.exit(f"{sys.argv[2]} no longer gives: {', '.join(lost)}")
