"""Run the commands that a page shows, and compare what they print.

examples.py TOOL PAGE...
    A page's `cuda` block holds the files, each after a line `//--- NAME`, and its `console`
    block holds one `$ cmem-tidy` command.

examples.py --session PAGE
    One shell runs the commands of all `console` blocks. A line `...` stands for any lines. A
    command may fail only if the next is `echo $?`.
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


def shows(shown, printed):
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line + "\n") for line in shown)
    return re.fullmatch(pattern, printed)


def session_differences(page):
    blocks = re.findall(r"^```console\n(.*?)^```$", page.read_text(), re.MULTILINE | re.DOTALL)
    steps = [
        step.splitlines() for step in re.split(r"^\$ ", "".join(blocks), flags=re.MULTILINE)[1:]
    ]
    # Each command's output is followed by its status, which the next command still sees.
    script = "".join(f"{step[0]}\ns=$?; printf '\\0%d\\0' $s; (exit $s)\n" for step in steps)
    run = subprocess.run(["bash", "-c", script], stdout=subprocess.PIPE, text=True, check=False)
    parts = run.stdout.split("\0")[:-1]
    following = [step[0] for step in steps[1:]] + [""]
    found = []
    for (command, *shown), printed, status, after in zip(
        steps, parts[::2], parts[1::2], following, strict=True
    ):
        if status != "0" and after != "echo $?":
            found.append(f"{page}: `{command}` ends with status {status}")
        if not shows(shown, printed):
            found += difflib.unified_diff(shown, printed.splitlines(), command, lineterm="")
    return found


if sys.argv[1] == "--session":
    problems = session_differences(Path(sys.argv[2]))
else:
    problems = [line for page in sys.argv[2:] for line in differences(sys.argv[1], Path(page))]
sys.exit("\n".join(problems) or None)
