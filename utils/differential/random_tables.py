"""The large tables of a random project: how each is spelled and sized, and where it lives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from project_plan import ROOT, SYSTEM_HEADERS, USER_HEADERS, Plan, Unit
from random_units import TYPES

LIMIT = 65536
# The others need a prelude.
BUILT_IN_TYPES = [kind for kind in TYPES if kind.name.islower()]
CELL = 64
# How much smaller a table is where its condition holds.
SHRINK = 3


class Variant(NamedTuple):
    """One of the compilations of a unit."""

    arch: int
    ndebug: bool
    rdc: bool


@dataclass(frozen=True)
class Condition:
    text: str
    holds: Callable[[Variant], bool]
    prelude: str = ""


class Table:
    """Chosen first and written later, because its size depends on the other tables."""

    def __init__(self, plan: Plan, unit: Unit) -> None:
        self.plan, self.name = plan, plan.name("t")
        self.weight = plan.random.uniform(1, 2)
        self.home = plan.pick("home", {"unit": 2, USER_HEADERS: 1, SYSTEM_HEADERS: 1})
        self.form = plan.pick("form", {"variable": 7, "template": 1.3, "function static": 1})
        self.units = [unit]
        if self.home != "unit":
            self.units += (u for u in plan.sources() if u is not unit and plan.chance(0.3))
        self.condition = self.choose_condition()

    def choose_condition(self) -> Condition | None:
        plan = self.plan
        several = len(plan.architectures) > 1
        weights = {
            "none": 5,
            "__CUDA_ARCH__": 8 if several else 1,
            "_CCCL_PTX_ARCH": 1.5 if several else 0.1,
            # Rare, since its header triples the unit's time.
            "CUB_PTX_ARCH": 0.8 if several else 0.05,
            "NDEBUG": 8 if len(plan.configurations) > 1 else 1,
            "__CUDACC_RDC__": 0.4,
        }
        macro, wanted = plan.pick("condition", weights), plan.chance(0.5)
        if macro == "none":
            return None
        if "ARCH" not in macro:
            text = f"{'' if wanted else '!'}defined({macro})"
            return Condition(text, lambda v: (v.ndebug if macro == "NDEBUG" else v.rdc) == wanted)
        prelude = ""
        if macro == "CUB_PTX_ARCH":
            prelude, plan.standard = "#include <cub/util_arch.cuh>\n", 17
        elif macro == "_CCCL_PTX_ARCH":
            # CUDA 12 lacks it.
            prelude = f"#include <cuda/std/version>\n#ifndef {macro}\n"
            prelude += f"#define {macro}() __CUDA_ARCH__\n#endif\n"
            macro, plan.standard = f"{macro}()", 17
        bound = int(plan.architectures[-1][:2]) if several else plan.random.choice([80, 90])
        text = f"{macro} {'>=' if wanted else '<'} {bound}0"
        if plan.has("continued #if", 0.2):
            text = f"defined(__CUDACC__) && \\\n{text}"
        return Condition(text, lambda v: (v.arch >= bound) == wanted, prelude)

    def share(self, variant: Variant) -> float:
        shrunk = self.condition and self.condition.holds(variant)
        return self.weight / SHRINK if shrunk else self.weight

    def define(self, definition: str) -> None:
        for target in dict.fromkeys(unit.target for unit in self.units):
            target.defines.append(definition)

    def option(self, option: str) -> None:
        for target in dict.fromkeys(unit.target for unit in self.units):
            target.options.append(option)

    def placed(self, topic: str, text: str) -> str:
        """The text itself, or the line that includes it."""
        if not text:
            return ""
        where = self.plan.pick(topic, {"beside": 2, USER_HEADERS: 1, SYSTEM_HEADERS: 1})
        return f"{text if where == 'beside' else self.plan.header(text, where)}\n"

    def spelling(self) -> tuple[str, str]:
        """What must come first, and the qualifier."""
        macro = f"{self.name.upper()}_SPACE"
        # Unless `constant` is first, nvcc garbles the host's copy. A function static has none.
        local = self.form == "function static"
        attributes = "aligned(16), constant" if local else "constant, aligned(16)"
        spellings = {
            "plain": ("", "__constant__"),
            "with __device__": ("", "__device__ __constant__"),
            "macro": (f"#define {macro} __constant__", macro),
            "continued macro": (f"#define {macro}() \\\n__constant__", f"{macro}()"),
            "continued word": ("", "__con\\\nstant__"),
            "pasted": (f"#define {macro}(x) __##x##__", f"{macro}(constant)"),
            "pasted halves": (f"#define {macro}(x, y) x##y", f"{macro}(__con, stant__)"),
            "attribute": ("", "__attribute__((constant))"),
            "attribute list": ("", f"__attribute__(({attributes}))"),
            "__location__": ("", "__location__(constant)"),
            "-D": ("", macro),
        }
        chosen = self.plan.pick("spelling", dict.fromkeys(spellings, 1.0) | {"plain": 3, "-D": 2})
        if chosen == "-D":
            value = self.plan.random.choice(["__constant__", "__location__(constant)"])
            self.define(f"{macro}={value}")
        return spellings[chosen]

    def number(self, value: int) -> tuple[str, str]:
        """What must come first, and a token with that value."""
        plan, macro = self.plan, self.plan.name("N")
        flags = {"-D": 2, "options file": 1.5, "-Xcompiler": 0.5, "--pre-include": 0.5}
        source = plan.pick("number", {"literal": 4, **flags})
        if source == "literal":
            return "", str(value)
        if source == "-D":
            self.define(f"{macro}={value}")
        elif source == "-Xcompiler":
            self.option(f"-Xcompiler=-D{macro}={value}")
        elif source == "options file":
            plan.files[f"flags/{macro}.rsp"] = f"-D{macro}={value}\n"
            self.option(f"--options-file={ROOT}/flags/{macro}.rsp")
        else:
            plan.files[f"flags/{macro}.h"] = f"#define {macro} {value}\n"
            self.option(f"--pre-include={ROOT}/flags/{macro}.h")
        # With a default, a lost flag gives a wrong size and no error.
        return f"#ifndef {macro}\n#define {macro} 4\n#endif\n" * plan.chance(0.5), macro

    def bound(self, count: int) -> tuple[str, str]:
        """What must come first, and the number of elements."""
        text, value = self.number(count)
        if self.condition:
            macro = self.plan.name("N")
            text += f"{self.condition.prelude}#if {self.condition.text}\n"
            text += f"#define {macro} ({value} / {SHRINK})\n"
            text += f"#else\n#define {macro} {value}\n#endif\n"
            value = macro
        name, both = self.plan.name("n"), "__host__ __device__ constexpr"
        ways = {
            "direct": ("", value),
            "enumerator": (f"enum {{ {name}_last = {value} - 1, {name} }};\n", name),
            "constexpr": (f"constexpr int {name} = {value};\n", name),
            "function": (f"{both} int {name}(int n) {{ return n; }}\n", f"{name}({value})"),
            "sizeof": (f"typedef char {name}[{value}];\n", f"sizeof({name})"),
        }
        more, value = ways[self.plan.pick("bound", dict.fromkeys(ways, 1.0) | {"direct": 3})]
        return text + more, value

    def shape(self, size: int) -> tuple[str, str, str]:
        """What must come first, the type and declarator, and the path to an element `{}`."""
        plan, name, own = self.plan, self.name, self.name.upper()
        kind = plan.random.choice(BUILT_IN_TYPES)
        others = dict.fromkeys(["typedef", "member", "base", "aligned elements"], 1.0)
        shape = plan.pick("shape", {"array": 3, **others})
        text, count = self.bound(size // (CELL if shape == "aligned elements" else kind.size))
        if shape == "array":
            return text, f"{kind.name} {name}[{count}]", kind.value.format("[{}]")
        if shape == "typedef":
            text += f"typedef {kind.name} {own}[{count}];\n"
            return text, f"{own} {name}", kind.value.format("[{}]")
        if shape == "aligned elements":
            text += f"struct alignas({CELL}) {own} {{ {kind.name} v; }};\n"
            return text, f"{own} {name}[{count}]", kind.value.format("[{}].v")
        members = f"{{ {kind.name} v[{count}]; }}"
        if shape == "base":
            # Only since C++17 is it an aggregate.
            text += f"struct {own}Base {members};\n"
            members, plan.standard = f": {own}Base {{ char tag; }}", 17
        return f"{text}struct {own} {members};\n", f"{own} {name}", kind.value.format(".v[{}]")

    def linkage(self) -> str:
        if self.form != "variable":
            return "" if self.form == "template" and self.plan.chance(0.7) else "static "
        weights = {"static": 2.0, "const": 1.0}
        if len(self.units) == 1:
            weights["strong"] = 8
        if all(unit.target.rdc for unit in self.units):
            weights["inline"] = 1
        chosen = self.plan.pick("linkage", weights)
        if chosen == "inline":
            self.plan.standard = 17
        return "" if chosen == "strong" else f"{chosen} "

    def write(self, scale: float) -> None:
        plan, name = self.plan, self.name
        macros, qualifier = self.spelling()
        types, declarator, element = self.shape(int(self.weight * scale))
        linkage = self.linkage()
        aligned = "alignas(256) " * plan.has("aligned variable", 0.1)
        local = self.form == "function static"
        uploaded = not local and linkage != "const " and plan.has("uploaded", 0.3)
        text = f"{aligned}{linkage}{qualifier} {declarator}{'' if uploaded else ' = {1}'};"
        if self.form == "template":
            text, name = f"template <class> {text}", f"{name}<int>"
        read = name + element
        if local:
            plan.unknowns.add("function static")
            head = f"{plan.random.choice(['inline', 'static'])} __device__ float get_{name}(int i)"
            text = f"{head} {{\n  {text}\n  return {read.format('i')};\n}}"
            read = f"get_{name}({{}})"
        text = self.placed("macro in", macros) + self.placed("size in", types.strip()) + text
        if self.home != "unit":
            text = plan.header(text, self.home)
        # nvlink may drop an unread one. The other forms take no room without a use.
        unread = self.form == "variable" and plan.has("unread", 0.12)
        for unit in self.units:
            unit.source.top.append(text)
            if not unread:
                index = plan.random.choice(["n", "n", "threadIdx.x"])
                unit.kernel.append(f"out[threadIdx.x] += {read.format(index)};")
            if uploaded:
                unit.source.host.append(f"cudaMemcpyToSymbol({name}, data, sizeof({name}));")


def add_tables(plan: Plan, goal: int) -> None:
    """Brings the fullest bank, of any target and configuration, to about `goal` bytes."""
    tables = [
        Table(plan, unit) for unit in plan.sources() for _ in range(plan.random.choice([1, 1, 2]))
    ]
    prebuilt = {u: plan.random.uniform(1, 2) for u in plan.units if u.target.prebuilt}
    banks = [*plan.links().values(), *([unit] for unit in plan.units if not unit.target.rdc)]

    def total(bank: list[Unit], arch: str, configuration: str) -> float:
        variant = Variant(int(arch[:2]), configuration == "Release", bank[0].target.rdc)
        shares = (table.share(variant) for table in tables for u in table.units if u in bank)
        return sum(shares) + sum(prebuilt.get(unit, 0) for unit in bank)

    scale = goal / max(
        total(bank, arch, configuration)
        for bank in banks
        for arch in plan.architectures
        for configuration in plan.configurations
    )
    for table in tables:
        table.write(scale)
    for unit, weight in prebuilt.items():
        # It could not be prebuilt if it overflowed alone.
        name, size = plan.name("t"), min(int(weight * scale), LIMIT)
        unit.source.top.append(f"__constant__ float {name}[{size // 4}] = {{1}};")
        unit.kernel.append(f"out[threadIdx.x] += {name}[n];")
