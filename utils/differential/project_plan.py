"""A random project while it is being made: its targets, units and headers."""

import random
from dataclasses import dataclass, field
from typing import Literal

# Stands for the project's directory in a flag, since each build spells that its own way.
ROOT = "@ROOT@"
USER_HEADERS, SYSTEM_HEADERS = "include", "vendor"
MAIN = "host/main.cpp"

# A "resolved" archive has its own device link, and a "named" one is linked with -l.
Kind = Literal[
    "program", "static", "resolved", "named", "object", "shared", "prebuilt.a", "prebuilt.o"
]
Builder = Literal["Unix Makefiles", "Ninja", "Ninja Multi-Config", "plain"]


@dataclass(eq=False)
class Target:
    name: str
    kind: Kind
    rdc: bool
    # The target that links this one.
    user: "Target | None" = None
    defines: list[str] = field(default_factory=list)
    options: list[str] = field(default_factory=list)

    @property
    def prebuilt(self) -> bool:
        return self.kind.startswith("prebuilt")

    @property
    def link(self) -> "Target":
        """Whose device link takes this target's objects."""
        return self.user.link if self.user and self.kind not in ("shared", "resolved") else self


@dataclass
class Source:
    """Lines at file scope, and in the file's host function."""

    top: list[str] = field(default_factory=list)
    host: list[str] = field(default_factory=list)


@dataclass(eq=False)
class Unit:
    name: str
    directory: str
    target: Target
    source: Source = field(default_factory=Source)
    kernel: list[str] = field(default_factory=list)
    # What must still compile at the unit's end after a fix.
    assertions: list[str] = field(default_factory=list)

    @property
    def path(self) -> str:
        return f"{self.directory}/{self.name}.cu"


class Plan:
    def __init__(self, seed: int) -> None:
        self.random, self.serial = random.Random(seed), 0
        self.builder: Builder = "plain"
        self.configurations: list[str] = []
        # As CMAKE_CUDA_ARCHITECTURES spells them.
        self.architectures: list[str] = []
        self.mode = ""
        self.standard = 14
        self.targets: list[Target] = []
        self.units: list[Unit] = []
        self.main = Source()
        self.files: dict[str, str] = {}
        # Everything that was chosen, and the part of it that may rightly be a gap.
        self.traits: set[str] = set()
        self.unknowns: set[str] = set()

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def has(self, trait: str, probability: float) -> bool:
        if chosen := self.chance(probability):
            self.traits.add(trait)
        return chosen

    def pick(self, topic: str, weights: dict[str, float]) -> str:
        (chosen,) = self.random.choices(list(weights), list(weights.values()))
        self.traits.add(f"{topic}: {chosen}")
        return chosen

    def name(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def header(self, text: str, directory: str = USER_HEADERS) -> str:
        """Adds a header, and returns the line that includes it."""
        name = f"{self.name('h')}.h"
        self.files[f"{directory}/{name}"] = f"#pragma once\n{text}\n"
        return f"#include <{name}>" if directory == SYSTEM_HEADERS else f'#include "{name}"'

    def sources(self) -> list[Unit]:
        """The units whose source the project has."""
        return [unit for unit in self.units if not unit.target.prebuilt]

    def members(self, target: Target) -> list[Unit]:
        return [unit for unit in self.units if unit.target is target]

    def links(self) -> dict[Target, list[Unit]]:
        """Each device link's units, with objects before archives."""
        links: dict[Target, list[Unit]] = {}
        for unit in sorted(self.units, key=lambda u: u.target.kind not in ("program", "object")):
            if unit.target.rdc:
                links.setdefault(unit.target.link, []).append(unit)
        return links
