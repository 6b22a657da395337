"""Random CUDA programs that exercise the rules of docs/bank.md."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

Item = TypeVar("Item")

HEADER = "common.cuh"
PRELUDE = """#pragma once
struct Odd { char v[3]; };
struct Seven { char v[7]; };
struct Padded { char c; double v[1]; short s; };
struct alignas(32) Wide { float v[5]; };
struct __align__(16) Hollow {};
struct Empty {};
union Either { short v[4]; int i; };
#if __CUDA_ARCH__ >= 900
#define BY_TARGET 5
#else
#define BY_TARGET 19
#endif
"""
UNSORTED = ["", "", "", "", "", "-O0", "-lineinfo", "-G -dopt=on", "-Xptxas -O0"]
SORTED = ["-G", "-G", "-Xptxas -g", "-Ofc=min", "-Ofc=mid"]
TWO_TARGETS = [f"-gencode=arch=compute_{arch},code=sm_{arch}" for arch in (75, 90)]
PARAMETERS = "(int *out, int i)"


@dataclass(frozen=True)
class Type:
    name: str
    size: int
    # A number made from the element `{}`.
    value: str = "{}"
    initial: str = "3"


TYPES = [
    *[Type("char", 1), Type("char", 1), Type("bool", 1, initial="true"), Type("short", 2)],
    *[Type("int", 4), Type("float", 4), Type("double", 8), Type("long long", 8)],
    *[Type("char3", 3, "{}.x", "{1}"), Type("float3", 12, "{}.y", "{1, 2}")],
    *[Type("float4", 16, "{}.x", "{1}"), Type("double2", 16, "{}.x", "{1}")],
    *[Type("Odd", 3, "{}.v[0]", "{{1}}"), Type("Seven", 7, "{}.v[0]", "{{1}}")],
    *[Type("Padded", 24, "{}.c", "{1}"), Type("Wide", 32, "{}.v[0]", "{{1}}")],
    Type("Either", 8, "{}.v[0]", "{{1}}"),
]
# Device code reads none of these.
UNREAD_TYPES = [
    Type("Empty", 1, "", "{}"),
    Type("Hollow", 16, "", "{}"),
    Type("long double", 8, ""),
]


@dataclass(frozen=True)
class Variable:
    name: str
    type: Type
    # None for a scalar.
    count: int | str | None
    strong: bool = False
    const: bool = False

    def declarator(self) -> str:
        extent = f"[{self.count}]" if self.count else ""
        return f"{self.type.name} {self.name.split('::')[-1]}{extent}"

    def initializer(self) -> str:
        return f" = {{{self.type.initial}}}" if self.count else f" = {self.type.initial}"


@dataclass
class Names:
    """What later code can use."""

    variables: list[Variable] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    kernels: list[str] = field(default_factory=list)

    def __add__(self, other: "Names") -> "Names":
        return Names(
            self.variables + other.variables,
            self.functions + other.functions,
            self.kernels + other.kernels,
        )


@dataclass(frozen=True)
class Program:
    seed: int
    rdc: bool
    flags: list[str]
    files: dict[str, str]

    @property
    def units(self) -> list[str]:
        """In link order."""
        return [name for name in self.files if name != HEADER]


class Generator:
    def __init__(self, seed: int) -> None:
        self.seed, self.random = seed, random.Random(seed)
        self.rdc = self.chance(0.55)
        self.large = self.chance(0.55 if self.rdc else 0.1)
        # A live variable of any other kind crashes nvlink on overflow, which hides the sizes.
        self.uses_only_strong = self.large and self.chance(0.7)
        self.serial = 0
        self.known, self.in_header = Names(), False
        self.scopes: list[str] = []
        # Declarations of what earlier units define.
        self.exports: list[tuple[str, Names]] = []
        self.importable: list[tuple[str, Names]] = []

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, stem: str) -> str:
        self.serial += 1
        return f"{stem}{self.serial}"

    def qualified(self, name: str) -> str:
        return "".join(f"::{scope}" for scope in [*self.scopes, name] if scope)

    def is_external(self) -> bool:
        return "" not in self.scopes

    def export(self, declaration: str, names: Names) -> None:
        if self.rdc and self.is_external():
            opening = "".join(f"namespace {scope} {{ " for scope in self.scopes)
            self.exports.append((opening + declaration + " }" * len(self.scopes), names))

    def linkage(self) -> str:
        """For a function. A header's strong one would be defined twice."""
        return self.random.choice(["static ", "inline "] + [""] * (0 if self.in_header else 3))

    def draft(self, stem: str, types: list[Type], large: bool = False) -> Variable:
        kind = self.random.choice(types)
        counts: list[int | str | None] = [None, None, 1, 2, 3, 3, 5, 7, 11, 40, "BY_TARGET"]
        count = self.random.choice(counts)
        if large:
            count = self.random.randint(11000, 30000 if self.rdc else 50000) // kind.size
        return Variable(self.qualified(self.name(stem)), kind, count)

    def alignment(self, variable: Variable) -> str:
        choices = [1, 2, 4, 8, 16, 64, 256] if variable.count else [32, 64]
        return f"__align__({self.random.choice(choices)}) " if self.chance(0.15) else ""

    def variable(self, large: bool = False) -> str:
        made = self.draft("v", TYPES if large else TYPES + UNREAD_TYPES, large)
        kinds = ["static ", "static ", "const ", "constexpr ", "static const "]
        kinds += ["inline ", "inline const "] * self.rdc
        if not self.in_header or not self.rdc:
            kinds += [""] * (20 if large else 8) + ["extern const "]
            kinds += ['extern "C" '] * (not self.scopes)
        kind = self.random.choice(kinds)
        strong = (kind == "" or "extern" in kind) and self.is_external()
        made = replace(made, strong=strong, const="const" in kind)
        self.known.variables.append(made)
        aligned = self.alignment(made)
        if kind == "" and not aligned:
            self.export(f"extern __constant__ {made.declarator()};", Names([made]))
        value = made.initializer() if made.const or self.chance(0.3) else ""
        text = f"__constant__ {aligned}{made.declarator()}{value};"
        return f"{kind}{{ {text} }}" if '"C"' in kind else kind + text

    def declaration(self) -> str:
        """If never defined, it is a definition without -rdc, and takes nothing with it."""
        if not self.is_external():
            return self.variable()
        made = self.draft("e", TYPES)
        if self.chance(0.2):
            return f"extern __constant__ int {self.name('e')}[];"
        text, defines = f"extern __constant__ {made.declarator()};", self.chance(0.4)
        defines &= not self.in_header
        if defines or not self.rdc:
            self.known.variables.append(replace(made, strong=True))
        return text + (f"\n{self.items(2)}__constant__ {made.declarator()};" if defines else "")

    def imported(self) -> str:
        if self.scopes or not self.importable:
            return self.variable()
        declaration, names = self.importable.pop(self.random.randrange(len(self.importable)))
        self.known += names
        return declaration

    def template(self) -> str:
        name, count = self.name("t"), self.random.choice([1, 3, 5])
        head = f"template <class T> {self.random.choice(['', '', 'static '])}__constant__"
        aligned = "__align__(64) " if self.chance(0.1) else ""
        lines = [f"{head} {aligned}T {name}[{count}];"]
        for kind in self.random.sample(TYPES[1:], 2):
            own = f"{name}<{kind.name}>"
            self.known.variables.append(Variable(self.qualified(own), kind, count))
            if not self.in_header and self.chance(0.3):
                opening, value = self.random.choice([("template", ""), ("template <>", " = {}")])
                lines.append(f"{opening} __constant__ {kind.name} {own}[{count}]{value};")
        return "\n".join(lines)

    def usable(self) -> list[Variable]:
        return [v for v in self.known.variables if v.strong or not self.uses_only_strong]

    def pointer(self) -> str:
        if self.in_header or not self.usable():
            return self.variable()
        name, target = self.name("p"), self.random.choice(self.usable())
        space = self.random.choice(["__constant__", "__device__"])
        if space == "__constant__":
            address = Type("const void *", 8, "({} == out)")
            self.known.variables.append(
                Variable(self.qualified(name), address, None, self.is_external())
            )
        return f"{space} const void *{name} = &{target.name};"

    def read(self, variable: Variable) -> str:
        if variable.count == 3 and self.chance(0.1):
            # The optimiser decides whether this read stays, so only bounds can be given.
            element = variable.type.value.format(f"{variable.name}[j]")
            return f"for (int j = 0; j < 3; ++j) *out++ = {element};"
        index = self.random.choice(["[i]", "[i]", "[0]"]) if variable.count else ""
        return f"*out++ = {variable.type.value.format(variable.name + index)};"

    def device_body(self) -> str:
        lines = []
        if not self.uses_only_strong:
            for _ in range(self.random.choice([0, 0, 0, 1, 1, 2])):
                made = self.draft("s", TYPES)
                made, const = replace(made, name=made.name.split("::")[-1]), self.chance(0.3)
                value = made.initializer() if const or self.chance(0.7) else ""
                lines.append(f"static __constant__ {'const ' * const}{made.declarator()}{value};")
                lines += [self.read(made)] * self.chance(0.85)
        readable = [v for v in self.usable() if v.type.value]
        lines += map(self.read, self.some(readable, 3))
        lines += (f"{callee}(out + 9, i);" for callee in self.some(self.known.functions, 1))
        return " {\n" + "".join(f"  {line}\n" for line in lines) + "}"

    def some(self, items: list[Item], most: int) -> list[Item]:
        return self.random.sample(items, min(len(items), self.random.randint(0, most)))

    def code(self, space: str, linkage: str, known: list[str]) -> str:
        name, body = self.name("k" if space == "__global__" else "f"), self.device_body()
        head = f"{linkage}{space} void {name}{PARAMETERS}"
        if self.chance(0.2):
            known += (self.qualified(f"{name}<{n}>") for n in range(self.random.randint(1, 2)))
            return f"template <int N> {space} void {name}{PARAMETERS}{body}"
        known.append(self.qualified(name))
        if not linkage and space == "__device__":
            self.export(f"{head};", Names(functions=known[-1:]))
        return head + body

    def function(self) -> str:
        return self.code("__device__", self.linkage(), self.known.functions)

    def kernel(self) -> str:
        return self.code(
            "__global__", self.linkage().replace("inline", "static"), self.known.kernels
        )

    def host(self) -> str:
        forms = ["{}<<<1, 32>>>(out, i);"] * 4 + ["cudaFuncSetCacheConfig({}, cudaFuncCache());"]
        lines = [self.random.choice(forms).format(k) for k in self.some(self.known.kernels, 2)]
        for each in self.some(self.usable(), 2):
            upload = f"cudaMemcpyToSymbol({each.name}, out, 1);"
            lines.append(f"*out = sizeof({each.name});" if self.chance(0.25) else upload)
        body = "".join(f"  {line}\n" for line in lines)
        return f"{self.linkage()}void {self.name('h')}{PARAMETERS} {{\n{body}}}"

    def namespace(self) -> str:
        if len(self.scopes) == 2:
            return self.variable()
        # nvcc's host stubs do not compile with one anonymous namespace in another, and nvlink
        # loses the host's references to variables in std.
        outer = ["", "a", "b", "a", "b"] + ["std"] * (not self.large)
        inner = ["c", "d"] + [""] * self.is_external()
        self.scopes.append(self.random.choice(inner if self.scopes else outer))
        body = self.items(self.random.randint(1, 3))
        return f"namespace {self.scopes.pop()} {{\n{body}}}"

    def items(self, count: int) -> str:
        choices: dict[Callable[[], str], float] = {
            self.variable: 7,
            self.declaration: 0.7,
            self.imported: 2,
            self.template: 1.5,
            self.pointer: 0.5,
            self.function: 2.5,
            self.kernel: 2,
            self.host: 1.5,
            self.namespace: 2.5,
        }
        kinds = self.random.choices(list(choices), list(choices.values()), k=count)
        return "".join(f"{kind()}\n" for kind in kinds)

    def unit(self, header: Names) -> str:
        self.known, self.importable = header + Names(), [*self.exports]
        text = "#include <curand_kernel.h>\n" * self.chance(0.01) + f'#include "{HEADER}"\n'
        text += self.items(self.random.randint(1, 6))
        if self.large:
            text += f"{self.variable(large=True)}\n{self.variable(large=True)}\n"
        text += self.items(self.random.randint(1, 6))
        if self.chance(0.7):
            text += f"{self.kernel()}\n{self.host()}\n"
        return text

    def program(self) -> Program:
        arch = self.random.choice([90] * 8 + [75, 100])
        options = self.random.choice(UNSORTED + SORTED) if arch == 90 else ""
        flags = [f"-arch=sm_{arch}", *options.split()]
        if not self.rdc and not self.large and self.chance(0.1):
            flags = TWO_TARGETS
        flags = [*flags, f"-rdc={str(self.rdc).lower()}"]
        self.in_header = True
        files = {HEADER: PRELUDE + self.items(self.random.choice([0, 0, 1, 2, 4]))}
        self.in_header, header = False, self.known
        for name in "abc"[: self.random.choice([2, 2, 3]) if self.rdc else 1]:
            files[f"{name}.cu"] = self.unit(header)
        return Program(self.seed, self.rdc, flags, files)


def generate(seed: int) -> Program:
    return Generator(seed).program()
