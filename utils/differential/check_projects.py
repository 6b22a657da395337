#!/usr/bin/env python3
"""Compare cmem-tidy's verdicts on random projects with nvcc's, and build what --fix leaves.

    check_projects.py --count 30 compare -- cmem-tidy
    check_projects.py --count 300 measure > nvcc.json        the slow half, once
    check_projects.py --count 300 compare --nvcc nvcc.json -- cmem-tidy
    check_projects.py --count 300 fix -- cmem-tidy
    check_projects.py --first 17 --count 1 write DIR         configured; --fix for fix's project

`compare` fails on status 0 where nvcc refuses, on an error where it builds, and on status 2 where
nothing was hidden. `fix` has projects of its own, which all build, and fails if one no longer does
or has changed its meaning.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from nvcc_projects import BuildError, RefusalError, Workshop, links_with_lto
from project_plan import SYSTEM_HEADERS
from random_projects import BUILD, Project, generate
from seeds import seed_parser, seeds

# By project, the line with which nvcc refuses it, or None if it builds.
Measurements = dict[str, str | None]
COMPLAINT = re.compile(r"\berror\b|undefined reference|\bfatal\b")


@dataclass
class Result:
    counted: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def key(project: Project) -> str:
    """Ties a measurement to the text that was measured."""
    built = [project.files, project.prebuilt, project.builder, project.configurations]
    return f"{project.seed}-{zlib.crc32(repr([*built, project.commands]).encode()):08x}"


def refusal(workshop: Workshop, project: Project, root: Path) -> str | None:
    try:
        workshop.build(project, root)
    except RefusalError as error:
        return str(error)
    return None


def measure(workshop: Workshop, project: Project) -> str | None:
    with tempfile.TemporaryDirectory() as scratch:
        return refusal(workshop, project, workshop.write(project, Path(scratch)))


def analyse(tool: list[str], arguments: list[str], root: Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        [*tool, *arguments], cwd=root, capture_output=True, text=True, check=False
    )


def grade(project: Project, refused: str | None, status: int, report: Any) -> Result:
    outcome = f"{'refused' if refused else 'built'} & status {status}"
    result, gaps = Result([outcome]), report.get("gaps", [])
    if status == 2:
        result.counted += {f"{outcome}, with a gap of kind {gap['kind']}" for gap in gaps}
    errors = [finding for finding in report["findings"] if finding["severity"] == "error"]
    overflows = [error["message"] for error in errors if error["check"] == "cmem-budget"]
    # An error of another check must not stand in for the overflow.
    if refused and status != 2 and not (status == 1 and overflows):
        result.faults.append(f"status {status} and {len(overflows)} overflows, but {refused}")
    if not refused and (overflows or status == 1):
        said = overflows or [error["message"] for error in errors]
        result.faults.append(f"it builds, but status is {status}: {'; '.join(said)}")
    if status == 2 and not project.unknowns:
        said = [f"{gap['kind']}: {gap['message']}" for gap in gaps]
        result.faults.append(f"status 2, but nothing was hidden: {'; '.join(said)}")
    return result


def compare(
    workshop: Workshop, tool: list[str], measured: Measurements | None, project: Project
) -> Result:
    with tempfile.TemporaryDirectory() as scratch:
        root = workshop.write(project, Path(scratch))
        done = analyse(tool, ["--strict", "--format=json", "-p", BUILD], root)
        refused = refusal(workshop, project, root) if measured is None else measured[key(project)]
    if done.returncode not in (0, 1, 2) or not done.stdout:
        return Result(faults=[f"status {done.returncode} and no report\n{done.stderr}"])
    return grade(project, refused, done.returncode, json.loads(done.stdout))


def build_with_assertions(workshop: Workshop, project: Project, root: Path) -> None:
    for path, text in project.assertions.items():
        with (root / path).open("a") as file:
            file.write(text)
    workshop.build(project, root)


def fix(workshop: Workshop, tool: list[str], project: Project) -> Result:
    result = Result()
    with tempfile.TemporaryDirectory() as scratch:
        root = workshop.write(project, Path(scratch, "fixed"))
        done = analyse(tool, ["--fix", *project.fix_input], root)
        if done.returncode not in (0, 1, 2):
            result.faults.append(f"status {done.returncode}\n{done.stderr}")
        after = {path: (root / path).read_bytes().decode() for path in project.files}
        edited = {path: text for path, text in after.items() if text != project.files[path]}
        result.counted.append("edited" if edited else f"left alone, with status {done.returncode}")
        for path, text in edited.items():
            if path.startswith(f"{SYSTEM_HEADERS}/"):
                result.faults.append(f"{path} is a library's, and was edited")
            if text.count("\r\n") != text.count("\n") * ("\r\n" in project.files[path]):
                result.faults.append(f"{path} changed its line endings")
        try:
            build_with_assertions(workshop, project, root)
        except (BuildError, RefusalError) as error:
            # Only now is it worth building the original. If that fails, the generator is at fault.
            original = workshop.write(project, Path(scratch, "original"))
            build_with_assertions(workshop, project, original)
            said = [line for line in str(error).splitlines() if COMPLAINT.search(line)]
            command = shlex.join(["--fix", *project.fix_input])
            result.faults.append(
                "\n  ".join([f"no build after {command}", *(said or [str(error)])])
            )
    return result


def summarise(projects: list[Project], results: list[Result]) -> bool:
    failed = [(p, r.faults) for p, r in zip(projects, results, strict=True) if r.faults]
    for project, faults in failed:
        print(*(f"seed {project.seed}: {fault}" for fault in faults), sep="\n")
        print(f"  it has {'; '.join(project.traits)}")
    counts = Counter(what for result in results for what in result.counted)
    for what, count in sorted(counts.items()):
        print(count, what)
    print(f"{len(projects)} projects: {len(failed)} mismatches")
    return not failed


def judged(projects: list[Project], measured: Measurements | None) -> list[Project]:
    """Without those that the toolkit cannot link."""
    lto = [project for project in projects if "-dlto" in project.unknowns]
    if measured is not None:
        left_out = [project for project in lto if key(project) not in measured]
    else:
        left_out = lto if lto and not links_with_lto() else []
    if left_out:
        print(f"{len(left_out)} -dlto projects left out: nvlink finds no libnvvm", file=sys.stderr)
    return [project for project in projects if project not in left_out]


def parse_arguments() -> argparse.Namespace:
    parser = seed_parser(__doc__, "projects")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="projects at a time")
    actions = parser.add_subparsers(dest="action", required=True)
    writing = actions.add_parser("write", help="write and configure the projects")
    writing.add_argument("--fix", action="store_true", help="those that `fix` takes")
    writing.add_argument("directory", type=Path)
    actions.add_parser("measure", help="build them with nvcc")
    comparison = actions.add_parser("compare", help="run cmem-tidy --strict")
    comparison.add_argument("--nvcc", type=Path, help="the output of measure")
    fixing = actions.add_parser("fix", help="run cmem-tidy --fix, and build")
    fixing.set_defaults(fix=True)
    for action in (comparison, fixing):
        action.add_argument("tool", nargs="+", help="cmem-tidy on PATH or absolute, and flags")
    parser.set_defaults(fix=False, nvcc=None)
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    projects = [generate(seed, args.fix) for seed in seeds(args)]
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(args.jobs) as pool:
        workshop = Workshop(Path(scratch))
        if args.action == "write":
            write = partial(workshop.write, parent=args.directory.resolve())
            print(*pool.map(write, projects), sep="\n")
            return 0
        measured = json.loads(args.nvcc.read_text()) if args.nvcc else None
        projects = judged(projects, measured)
        if args.action == "measure":
            refusals = pool.map(partial(measure, workshop), projects)
            print(json.dumps(dict(zip(map(key, projects), refusals, strict=True)), indent=1))
            return 0
        check: Callable[[Project], Result] = partial(fix, workshop, args.tool)
        if args.action == "compare":
            check = partial(compare, workshop, args.tool, measured)
        return 0 if summarise(projects, list(pool.map(check, projects))) else 1


if __name__ == "__main__":
    sys.exit(main())
