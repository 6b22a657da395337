"""Writes, configures and builds a random project, and says what nvcc made of it."""

import json
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from build_files import Command
from nvcc_banks import CRASH, REFUSAL
from project_plan import SYSTEM_HEADERS, USER_HEADERS
from random_projects import BUILD, Project
from units import NVCC

CMAKE = ["cmake", f"-DCMAKE_CUDA_COMPILER={NVCC}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]


class BuildError(Exception):
    """A command failed, and not for a full bank."""


class RefusalError(Exception):
    """ptxas or nvlink found a bank too full. The message is the line that says so."""


def run(command: Command, directory: Path) -> None:
    done = subprocess.run(
        command,
        cwd=directory,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    if done.returncode == 0:
        return
    for line in done.stdout.splitlines():
        if REFUSAL.search(line) or CRASH.search(line):
            raise RefusalError(line)
    raise BuildError(f"in {directory}: {shlex.join(command)}\n{done.stdout}")


def write_files(files: dict[str, str], root: Path) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(text.encode())
        if text.startswith("#!"):
            (root / name).chmod(0o755)


def links_with_lto() -> bool:
    """nvlink needs nvvm/lib64/libnvvm.so for it, which pip's toolkit keeps elsewhere."""
    with tempfile.TemporaryDirectory() as name:
        write_files({"a.cu": "__global__ void k() {}\n"}, Path(name))
        try:
            run(
                [NVCC, "-std=c++14", "-arch=sm_90", "-dlto", "-rdc=true", "-dlink", "a.cu"],
                Path(name),
            )
        except BuildError as error:
            if "linker library load error" not in str(error):
                raise
            return False
    return True


class Workshop:
    """Examines the compilers once, which takes CMake longer than a project's build."""

    def __init__(self, scratch: Path) -> None:
        text = "cmake_minimum_required(VERSION 3.20)\nproject(probe CXX CUDA)\n"
        text += 'file(WRITE "${CMAKE_BINARY_DIR}/version" "${CMAKE_VERSION}")\n'
        text += 'file(WRITE "${CMAKE_BINARY_DIR}/includes"'
        text += ' "${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}")\n'
        write_files({"CMakeLists.txt": text}, scratch)
        run([*CMAKE, "-B", BUILD, "-G", "Ninja", "-DCMAKE_CUDA_ARCHITECTURES=90"], scratch)
        probe = scratch / BUILD
        self.compilers = probe / "CMakeFiles" / (probe / "version").read_text()
        self.includes = [f"-I{path}" for path in (probe / "includes").read_text().split(";")]

    def resolved(self, command: Command) -> Command:
        programs = {"nvcc": [NVCC], "c++": ["c++", *self.includes]}
        return programs.get(command[0], command[:1]) + command[1:]

    def write(self, project: Project, parent: Path) -> Path:
        """Leaves the project configured, with nothing built but its prebuilt inputs."""
        root = parent / project.directory
        # .git keeps cmem-tidy from taking the neighbours for part of the checkout.
        for name in (".git", BUILD, USER_HEADERS, SYSTEM_HEADERS):
            (root / name).mkdir(parents=True)
        write_files(project.files, root)
        for prebuilt in project.prebuilt:
            with tempfile.TemporaryDirectory() as name:
                write_files(prebuilt.sources, Path(name))
                for command in prebuilt.commands:
                    run(self.resolved(command), Path(name))
                made = root / prebuilt.path
                made.parent.mkdir(exist_ok=True)
                shutil.copy(Path(name, made.name), made)
        if project.builder == "plain":
            self.write_database(project, root / BUILD)
        else:
            self.configure(project, root)
        return root

    def write_database(self, project: Project, build: Path) -> None:
        entries = []
        for command in map(self.resolved, project.commands):
            if "-c" in command:
                form = (
                    {"arguments": command} if project.seed % 2 else {"command": shlex.join(command)}
                )
                entries.append({"directory": str(build), "file": command[-3], **form})
        (build / "compile_commands.json").write_text(json.dumps(entries, indent=1))

    def configure(self, project: Project, root: Path) -> None:
        known = root / BUILD / "CMakeFiles" / self.compilers.name
        known.mkdir(parents=True)
        for file in self.compilers.glob("*.cmake"):
            shutil.copy(file, known)
        variable = "CONFIGURATION_TYPES" if len(project.configurations) > 1 else "BUILD_TYPE"
        settings = [f"-DCMAKE_{variable}={';'.join(project.configurations)}"]
        settings.append("-DCMAKE_PLATFORM_INFO_INITIALIZED=1")
        run([*CMAKE, "-B", BUILD, "-G", project.builder, *settings], root)

    def build(self, project: Project, root: Path) -> None:
        """Every configuration, up to the first failure."""
        commands = project.commands or [
            ["cmake", "--build", ".", "-j1", "--config", configuration or "None"]
            for configuration in project.configurations
        ]
        for command in commands:
            run(self.resolved(command), root / BUILD)
