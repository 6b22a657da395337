"""How a random project is built: by CMake, or by a list of commands."""

from pathlib import PurePath

from project_plan import ROOT, SYSTEM_HEADERS, USER_HEADERS, Plan, Target, Unit

# It runs in the build directory, unless it makes a prebuilt file.
Command = list[str]
ARCHIVER = "tools/x86_64-pack-22"


def host_files(plan: Plan) -> list[str]:
    return [path for path in plan.files if path.endswith(".cpp")]


def prebuilt_file(target: Target) -> str:
    stem = f"lib{target.name}" if target.kind == "prebuilt.a" else target.name
    return f"prebuilt/{stem}{PurePath(target.kind).suffix}"


def device_flags(plan: Plan) -> list[str]:
    """For both compiling and linking."""
    if plan.mode == "-dlto":
        return [f"-arch=sm_{plan.architectures[0][:2]}", "-dlto"]
    flags = ["-G"] * (plan.mode == "-G")
    for arch in plan.architectures:
        real, virtual = f"sm_{arch[:2]}", f"compute_{arch[:2]}"
        code = {"-real": real, "-virtual": virtual, "": f"[{virtual},{real}]"}[arch[2:]]
        flags.append(f"-gencode=arch={virtual},code={code}")
    return flags


def unit_flags(plan: Plan, unit: Unit, root: str) -> list[str]:
    target = unit.target
    flags = [*device_flags(plan), f"-std=c++{plan.standard}", f"-rdc={str(target.rdc).lower()}"]
    flags += [f"-I{ROOT}/{USER_HEADERS}", "-isystem", f"{ROOT}/{SYSTEM_HEADERS}"]
    flags += ["-DNDEBUG"] * (plan.configurations[0] == "Release")
    flags += [*(f"-D{definition}" for definition in target.defines), *target.options]
    return [flag.replace(ROOT, root) for flag in flags]


def prebuild_commands(plan: Plan, target: Target) -> list[Command]:
    """They leave the target's file in the working directory."""
    (unit,), made = plan.members(target), PurePath(prebuilt_file(target)).name
    compiling = ["nvcc", *device_flags(plan), "-std=c++14", "-dc", f"{unit.name}.cu", "-o"]
    if target.kind == "prebuilt.o":
        return [[*compiling, made]]
    return [[*compiling, f"{unit.name}.o"], ["ar", "rc", made, f"{unit.name}.o"]]


def plain_commands(plan: Plan) -> list[Command]:
    commands = []
    for unit in plan.sources():
        flags = [*unit_flags(plan, unit, ".."), "-Xcompiler", "-fPIC"]
        commands.append(["nvcc", *flags, "-c", f"../{unit.path}", "-o", f"{unit.name}.o"])
    hosts, objects, libraries = [], [], []
    for path in host_files(plan):
        hosts.append(f"{PurePath(path).stem}.o")
        commands.append(["c++", f"-I../{USER_HEADERS}", "-c", f"../{path}", "-o", hosts[-1]])
    linker = ["nvcc", *device_flags(plan)]
    for target in plan.targets:
        own = [f"{unit.name}.o" for unit in plan.members(target)]
        if target.prebuilt:
            libraries.append(f"../{prebuilt_file(target)}")
        elif target.kind in ("program", "object"):
            objects += own
        elif target.kind == "shared":
            commands.append([*linker, "-shared", *own, "-o", f"lib{target.name}.so"])
            libraries.append(f"-l{target.name}")
        else:
            commands.append(["ar", "rc", f"lib{target.name}.a", *own])
            named = target.kind == "named"
            libraries.append(f"-l{target.name}" if named else f"lib{target.name}.a")
    inputs = [*objects, "-L.", *libraries]
    # nvlink drops unused variables only if no host object is among its inputs.
    if plan.targets[0].rdc and plan.has("separate device link", 0.5):
        commands.append([*linker, "-dlink", *inputs, "-o", "linked.o"])
        linker = ["nvcc", "--no-device-link", "linked.o"]
    return [*commands, [*linker, *hosts, *inputs, "-o", "app"]]


def links_setting(plan: Plan) -> str:
    """A .clang-tidy that names the links, which a plain database lacks."""
    links = (f"{t.name}={','.join(u.path for u in units)}" for t, units in plan.links().items())
    return f"CheckOptions:\n  Links: '{'; '.join(links)}'\n"


def quoted(words: list[str]) -> str:
    return " ".join(f'"{word}"' for word in words).replace(ROOT, "${CMAKE_SOURCE_DIR}")


def cmake_settings(plan: Plan) -> list[str]:
    lines = [
        f"set(CMAKE_CUDA_STANDARD {plan.standard})",
        "set(CMAKE_POSITION_INDEPENDENT_CODE ON)",
        f"include_directories({USER_HEADERS})",
        f"include_directories(SYSTEM {SYSTEM_HEADERS} ${{CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}})",
    ]
    architectures = " ".join(plan.architectures)
    if plan.mode == "-dlto" and plan.has("INTERPROCEDURAL_OPTIMIZATION", 0.5):
        lines += ["if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)"]
        lines += ["  set(CMAKE_INTERPROCEDURAL_OPTIMIZATION ON)", "endif()"]
    elif plan.mode == "-dlto" or plan.has("targets in CMAKE_CUDA_FLAGS", 0.15):
        architectures = "OFF"
        lines.append(f'set(CMAKE_CUDA_FLAGS "{" ".join(device_flags(plan))}")')
    elif plan.mode == "-G":
        lines.append("add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:-G>)")
    lines.append(f"set(CMAKE_CUDA_ARCHITECTURES {architectures})")
    if plan.has("link launcher", 0.2):
        lines.append("set_property(GLOBAL PROPERTY RULE_LAUNCH_LINK env)")
    if plan.has("compiler launcher", 0.1):
        lines.append("set(CMAKE_CUDA_COMPILER_LAUNCHER env)")
    if plan.has("renamed archiver", 0.25):
        plan.files[ARCHIVER] = '#!/bin/sh\nexec ar "$@"\n'
        lines.append(f"set(CMAKE_AR {quoted([f'{ROOT}/{ARCHIVER}'])})")
    return lines


def cmake_target(plan: Plan, target: Target) -> list[str]:
    name, paths = target.name, [unit.path for unit in plan.members(target)]
    if target.prebuilt:
        archive = target.kind == "prebuilt.a"
        kind, where = ("STATIC", "LOCATION") if archive else ("OBJECT", "OBJECTS")
        file = quoted([f"{ROOT}/{prebuilt_file(target)}"])
        return [
            f"add_library({name} {kind} IMPORTED)",
            f"set_property(TARGET {name} PROPERTY IMPORTED_{where} {file})",
        ]
    if target.kind == "program":
        lines = [f"add_executable({name} {quoted(paths + host_files(plan))})"]
    else:
        kind = target.kind.upper() if target.kind in ("object", "shared") else "STATIC"
        lines = [f"add_library({name} {kind} {quoted(paths)})"]
    if target.rdc:
        lines.append(f"set_property(TARGET {name} PROPERTY CUDA_SEPARABLE_COMPILATION ON)")
    if target.kind == "resolved":
        lines.append(f"set_property(TARGET {name} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)")
    if target.defines:
        lines.append(f"target_compile_definitions({name} PRIVATE {quoted(target.defines)})")
    if target.options:
        options = [f"$<$<COMPILE_LANGUAGE:CUDA>:{option}>" for option in target.options]
        lines.append(f"target_compile_options({name} PRIVATE {quoted(options)})")
    return lines


def cmake_use(user: str, target: Target) -> list[str]:
    if target.kind != "named":
        return [f"target_link_libraries({user} PRIVATE {target.name})"]
    return [
        f"target_link_directories({user} PRIVATE $<TARGET_FILE_DIR:{target.name}>)",
        f"target_link_libraries({user} PRIVATE -l{target.name})",
        f"add_dependencies({user} {target.name})",
    ]


def cmake_lists(plan: Plan) -> str:
    lines = ["cmake_minimum_required(VERSION 3.20)", "project(random CXX CUDA)"]
    lines += cmake_settings(plan)
    for target in plan.targets:
        lines += cmake_target(plan, target)
        if target.user:
            lines += cmake_use(target.user.name, target)
    return "".join(f"{line}\n" for line in lines)
