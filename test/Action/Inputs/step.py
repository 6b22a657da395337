"""step.py ACTION NAME: print the script of the action's step that has this name."""

import itertools
import sys
import textwrap
from pathlib import Path

lines = Path(sys.argv[1]).read_text().splitlines()
step = lines[lines.index(f"    - name: {sys.argv[2]}") :]
rest = step[step.index("      run: |") + 1 :]
script = itertools.takewhile(lambda line: not line or line.startswith(" " * 8), rest)
print(textwrap.dedent("\n".join(script)))
