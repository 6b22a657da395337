"""Random whole CUDA projects, whose fullest bank is near the limit."""

from dataclasses import dataclass
from typing import cast

import build_files
from build_files import Command
from project_plan import MAIN, Builder, Kind, Plan, Target, Unit
from random_hazards import add_hazards
from random_tables import LIMIT, add_tables

BUILD = "build"
KERNEL = "void {}_kernel(float *out, int n)"
LAUNCHER = "void {}_run(float *data, int n)"


@dataclass(frozen=True)
class Prebuilt:
    """Made outside the project, which gets only the file."""

    path: str
    sources: dict[str, str]
    commands: list[Command]


@dataclass(frozen=True)
class Project:
    seed: int
    directory: str
    files: dict[str, str]
    prebuilt: list[Prebuilt]
    builder: Builder
    configurations: list[str]
    # Empty with CMake.
    commands: list[Command]
    # What to give cmem-tidy with --fix, in the project's directory.
    fix_input: list[str]
    # By unit, text that must compile at its end after a fix. It shows changes of meaning that
    # would still build, and is held back so that it cannot warn cmem-tidy off.
    assertions: dict[str, str]
    traits: list[str]
    # If empty, cmem-tidy has all that it needs, and status 2 is wrong.
    unknowns: list[str]


def choose_build(plan: Plan, rdc: bool) -> None:
    builders = {"Unix Makefiles": 3, "Ninja": 3, "Ninja Multi-Config": 1.5, "plain": 2.5}
    plan.builder = cast(Builder, plan.pick("builder", builders))
    if plan.builder == "Ninja Multi-Config":
        plan.configurations = ["Debug", "Release"]
    else:
        plan.configurations = [plan.random.choice(["", "Debug", "Release"])]
    plan.mode = plan.pick("mode", {"default": 8, "-G": 1.2, "-dlto": 1.2 * rdc})
    if plan.mode == "-dlto":
        plan.unknowns.add("-dlto")
    count = 2 if plan.mode != "-dlto" and plan.has("two targets", 0.3) else 1
    numbers = sorted(plan.random.sample([75, 80, 86, 90], count))
    plan.architectures = [f"{n}{plan.random.choice(['', '-real'])}" for n in numbers]
    if count == 2 and not rdc and plan.has("PTX-only target", 0.15):
        plan.architectures[1] = f"{numbers[1]}-virtual"


def add_library(plan: Plan, rdc: bool, first: bool) -> Target:
    app, last, cmake = plan.targets[0], plan.targets[-1], plan.builder != "plain"
    weights = {"static": 3.0, "object": 1.5}
    # These give CMake no reason for the program's device link, or to link the runtime.
    if not first:
        weights |= {"shared": 1.5, "named": 1.5, "resolved": 0.7 * (rdc and cmake)}
        weights |= {"prebuilt.a": 0.8 * rdc, "prebuilt.o": 0.6 * rdc}
    target = Target(plan.name("part"), cast(Kind, plan.pick("library", weights)), rdc, app)
    if target.prebuilt:
        plan.unknowns.add("prebuilt input")
    elif target.kind == "static" and not first:
        if cmake and last.kind in ("static", "shared") and plan.has("nested library", 0.6):
            target.user, target.rdc = last, last.rdc
        elif rdc and plan.mode != "-dlto" and plan.has("library without -rdc", 0.2):
            target.rdc = False
    plan.targets.append(target)
    return target


def add_units(plan: Plan, rdc: bool) -> None:
    plan.targets.append(Target("app", "program", rdc))
    suffix = " files" * plan.has("space in a directory", 0.2)
    for name in "abc"[: plan.random.choice([2, 2, 2, 3] if rdc else [1, 1, 2])]:
        target = plan.targets[-1]
        if target.prebuilt or plan.chance(0.8 if plan.units else 0.2):
            target = add_library(plan, rdc, first=not plan.units)
        plan.units.append(Unit(name, f"src/{name}{suffix}", target))


def add_launch(plan: Plan, unit: Unit) -> None:
    kernel, user = f"{unit.name}_kernel", unit.target.user
    nested = user is not None and user.kind != "program"
    # A shared library hides its kernels.
    visible = not nested and unit.target.kind != "shared"
    weights = {"<<<>>>": 6, "cudaLaunchKernel": 1, "from a host file": 2 * visible, "none": 0.7}
    way = plan.pick("launch", weights)
    by_address = (
        "{ void *arguments[] = {&data, &n}; "
        f"cudaLaunchKernel((void *){kernel}, dim3(1), dim3(32), arguments, 0, 0); }}"
    )
    if way == "<<<>>>":
        unit.source.host.append(f"{kernel}<<<1, {plan.random.choice(['32', 'n'])}>>>(data, n);")
    elif way == "cudaLaunchKernel":
        unit.source.host.append(by_address)
    elif way == "from a host file":
        plan.main.top += ["#include <cuda_runtime.h>", f"{KERNEL.format(unit.name)};"]
        plan.main.host.append(by_address)
    caller = plan.members(user)[0].source if user and nested else plan.main
    prototype = f"{LAUNCHER.format(unit.name)};"
    caller.top.append(plan.header(prototype) if plan.chance(0.5) else prototype)
    caller.host.append(f"{unit.name}_run(data, n);")


def lines(items: list[str], indent: str = "") -> str:
    return "".join(f"{indent}{item}\n" for item in items)


def function(head: str, body: list[str]) -> str:
    return f"{head} {{\n{lines(body, '  ')}}}\n"


def unit_text(unit: Unit) -> str:
    kernel = function(f"__global__ {KERNEL.format(unit.name)}", unit.kernel)
    return lines(unit.source.top) + kernel + function(LAUNCHER.format(unit.name), unit.source.host)


def write_sources(plan: Plan) -> None:
    plan.files |= {unit.path: unit_text(unit) for unit in plan.sources()}
    body = [f"static float storage[{LIMIT}];", "float *data = storage;", "int n = 32 * count;"]
    main = function("int main(int count, char **)", body + plan.main.host)
    plan.files[MAIN] = lines(plan.main.top) + main
    if plan.has("CRLF", 0.2):
        for path, text in plan.files.items():
            if not path.endswith(".rsp"):
                plan.files[path] = text.replace("\n", "\r\n")


def write_build(plan: Plan) -> list[Command]:
    if plan.builder != "plain":
        plan.files["CMakeLists.txt"] = build_files.cmake_lists(plan)
        return []
    if plan.links():
        if plan.units == plan.sources() and plan.has("Links setting", 0.5):
            plan.files[".clang-tidy"] = build_files.links_setting(plan)
        else:
            plan.unknowns.add("unknown links")
    return build_files.plain_commands(plan)


def choose_fix_input(plan: Plan) -> list[str]:
    unit = plan.random.choice(plan.sources())
    inputs = {
        "database": ["-p", BUILD],
        "one directory": ["-p", BUILD, unit.directory],
        "one directory and flags": [unit.directory, "--", *build_files.unit_flags(plan, unit, ".")],
    }
    return inputs[plan.pick("fix input", dict.fromkeys(inputs, 1.0) | {"database": 2})]


def choose_goal(plan: Plan) -> int:
    margin = plan.random.randint(0, plan.random.choice([40, 600, 6000, 6000]))
    # More than are to be refused: rounding, or nvlink's second layout, saves some.
    return LIMIT + margin if plan.has("meant to overflow", 0.5) else LIMIT - margin


def generate(seed: int, for_fix: bool = False) -> Project:
    """A project for --fix always builds, and has more hazards."""
    plan = Plan(seed)
    rdc = plan.has("-rdc", 0.65)
    choose_build(plan, rdc)
    add_units(plan, rdc)
    add_tables(plan, LIMIT - 4000 if for_fix else choose_goal(plan))
    # A hazard's plain __constant__ keeps its unit from being skipped, which hides other faults.
    add_hazards(plan, plan.random.choice([2, 3, 4] if for_fix else [0, 0, 0, 1, 2]))
    for unit in plan.units:
        add_launch(plan, unit)
    write_sources(plan)
    commands = write_build(plan)
    prebuilt = [
        Prebuilt(
            build_files.prebuilt_file(unit.target),
            {f"{unit.name}.cu": unit_text(unit)},
            build_files.prebuild_commands(plan, unit.target),
        )
        for unit in plan.units
        if unit.target.prebuilt
    ]
    return Project(
        seed=seed,
        directory=f"{seed} x" if plan.has("space in the root", 0.2) else str(seed),
        files=plan.files,
        prebuilt=prebuilt,
        builder=plan.builder,
        configurations=plan.configurations,
        commands=commands,
        fix_input=choose_fix_input(plan) if for_fix else [],
        assertions={unit.path: lines(unit.assertions) for unit in plan.sources()},
        traits=sorted(plan.traits),
        unknowns=sorted(plan.unknowns),
    )
