"""Run each `$ cmem-tidy` command that a page shows, and compare what it prints.

A page's `cuda` block holds the files, each after a line `//--- NAME`.
"""

import difflib
import re
import shlex
import subprocess
import sys
from pathlib import Path


def block(text, language):
    return re.search(rf"^```{language}\n(.*?)^```$", text, re.MULTILINE | re.DOTALL)[1]


def differences(tool, page):
    text = page.read_text()
    directory = Path(page.stem)
    directory.mkdir()
    parts = re.split(r"^//--- (.*)\n", block(text, "cuda"), flags=re.MULTILINE)
    for name, contents in zip(parts[1::2], parts[2::2], strict=True):
        (directory / name).write_text(contents)
    command, *shown = block(text, "console").splitlines()
    arguments = shlex.split(command.removeprefix("$ cmem-tidy"))
    run = subprocess.run(
        [tool, *arguments], cwd=directory, stdout=subprocess.PIPE, text=True, check=False
    )
    if f"[{page.stem}]" not in run.stdout:
        return [f"{page}: the example does not show its check"]
    return list(difflib.unified_diff(shown, run.stdout.splitlines(), str(page), lineterm=""))


problems = [line for page in sys.argv[2:] for line in differences(sys.argv[1], Path(page))]
sys.exit("\n".join(problems) or None)
