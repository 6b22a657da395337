"""Small tables with divergent reads, in code that a careless --fix would break."""

from collections.abc import Callable

from project_plan import Plan, Unit

# Each adds the table `name` to a unit, or returns False if the project does not allow it.
Hazard = Callable[[Plan, Unit, str], bool]


def read(unit: Unit, array: str) -> None:
    unit.kernel.append(f"out[threadIdx.x] += {array}[threadIdx.x & 3];")


def definition(name: str) -> str:
    return f"__constant__ float {name}[4] = {{1, 2}};"


def upload(plan: Plan, name: str) -> str:
    by_address = (
        f"{{ void *to; cudaGetSymbolAddress(&to, {name}); "
        "cudaMemcpy(to, data, 16, cudaMemcpyHostToDevice); }"
    )
    return by_address if plan.chance(0.3) else f"cudaMemcpyToSymbol({name}, data, 16);"


def stays_writable(unit: Unit, name: str) -> None:
    """An upload to a const table still builds, but kernels may ignore it."""
    unit.assertions.append(f"__device__ float *writable_{name}() {{ return {name}; }}")


def others(plan: Plan, unit: Unit) -> list[Unit]:
    return [other for other in plan.sources() if other is not unit]


def harmless(plan: Plan, unit: Unit, name: str) -> bool:
    unit.source.top.append(plan.random.choice(["", "static ", "const "]) + definition(name))
    read(unit, name)
    return True


def uploaded(plan: Plan, unit: Unit, name: str) -> bool:
    unit.source.top.append(definition(name))
    if plan.chance(0.5):
        helper = f"static inline void fill_{name}(float *data) {{ {upload(plan, name)} }}"
        unit.source.top.append(plan.header(helper))
        unit.source.host.append(f"fill_{name}(data);")
    else:
        unit.source.host.append(upload(plan, name))
    read(unit, name)
    stays_writable(unit, name)
    return True


def type_is_used(plan: Plan, unit: Unit, name: str) -> bool:
    own = name.upper()
    unit.source.top.append(f"struct {own} {{ float a[4]; }};\n__constant__ {own} {name} = {{1}};")
    read(unit, f"{name}.a")
    use = "copy; copy.a[0] = n; out[1] += copy.a[0];"
    ways = {
        "decltype": ("", f"decltype({name}) {use}"),
        "__typeof__": ("", f"__typeof__({name}) {use}"),
        "alias": (f"using {own}Copy = decltype({name});", f"{own}Copy {use}"),
        "pointer": ("", f"float *p = {name}.a; out[1] += p[threadIdx.x & 3];"),
        "reference": (
            f"static __device__ float at({own} &t) {{ return t.a[threadIdx.x & 3]; }}",
            f"out[1] += at({name});",
        ),
        "deduction": (
            f"template <class T> __device__ float like_{name}(T &) "
            "{ T copy; copy.a[0] = 1; return copy.a[0]; }",
            f"out[1] += like_{name}({name});",
        ),
    }
    top, statement = ways[plan.pick("type use", dict.fromkeys(ways, 1.0))]
    unit.source.top += [top] * bool(top)
    unit.kernel.append(f"{{ {statement} }}")
    return True


def declarators(plan: Plan, unit: Unit, name: str) -> bool:
    """Only one of them is to move, so the declaration is split."""
    names = [name, *(plan.name("s") for _ in range(plan.random.randint(1, 2)))]
    plan.random.shuffle(names)
    leads = {
        "alignas": "alignas(64) __constant__",
        "__align__": "__constant__ __align__(64)",
        'extern "C"': 'extern "C" __constant__',
    }
    in_program = unit.target.link.kind == "program"
    lead = plan.pick("declarators", dict.fromkeys(leads, 1.0) | {'extern "C"': 1.5 * in_program})
    separator = plan.random.choice([", ", ",\n    "])
    listed = separator.join(f"{each}[4] = {{1, 2}}" for each in names)
    # In a namespace, a lost extern "C" changes the symbol. nvcc's host stub looks for it outside.
    unit.source.top.append(f"namespace in_{name} {{\n{leads[lead]} float {listed};\n}}")
    unit.source.top.append(f"using namespace in_{name};")
    for each in names:
        if each == name:
            read(unit, each)
        else:
            unit.kernel.append(f"out[threadIdx.x] += {each}[0] + {each}[n];")
        if lead == 'extern "C"':
            # nvcc drops the initialiser from the host's copy, which leaves it undefined. The name
            # is pasted, since a mention in a host file could keep the table from being moved.
            plan.main.top.append(f"#define COPY_{each}(stem) stem##{each[1:]}")
            copy = f"__attribute__((weak)) float COPY_{each}({each[0]})[4];"
            plan.main.top.append(f'extern "C" {{ {copy} }}')
            assembly = f'asm("mov.u64 %0, {each};" : "=l"(*address));'
            unit.assertions.append(f"__global__ void c_{each}(void **address) {{ {assembly} }}")
        else:
            unit.assertions.append(f'static_assert(__alignof__({each}) == 64, "alignment");')
    return True


def host_header_uploads(plan: Plan, unit: Unit, name: str) -> bool:
    # Otherwise the host's symbol is not visible to main.
    if not unit.target.rdc or unit.target.link.kind != "program":
        return False
    unit.source.top.append(definition(name))
    read(unit, name)
    stays_writable(unit, name)
    text = f"#include <cuda_runtime.h>\nextern __constant__ float {name}[4];\n"
    text += f"inline void fill_{name}(float *data) {{ {upload(plan, name)} }}"
    plan.main.top.append(plan.header(text))
    plan.main.host.append(f"fill_{name}(data);")
    plan.unknowns.add("a declaration that only a host file reads")
    return True


def other_unit_uploads(plan: Plan, unit: Unit, name: str) -> bool:
    if not others(plan, unit):
        return False
    other, line = plan.random.choice(others(plan, unit)), plan.header(f"static {definition(name)}")
    for each in (unit, other):
        each.source.top.append(line)
        read(each, name)
    other.source.host.append(upload(plan, name))
    stays_writable(other, name)
    return True


def defined_away(plan: Plan, unit: Unit, name: str) -> bool:
    line = plan.header(
        f"#ifndef __CUDACC__\n#define __constant__ static\n#endif\n{definition(name)}"
    )
    unit.source.top.append(line)
    read(unit, name)
    # A file of its own, since the toolkit's headers would define __device__ too.
    plan.files[f"host/{name}.cpp"] = f"{line}\nfloat get_{name}(int i) {{ return {name}[i]; }}\n"
    plan.unknowns.add("__constant__ in a skipped #if")
    return True


def declared_elsewhere(plan: Plan, unit: Unit, name: str) -> bool:
    link = plan.links().get(unit.target.link, [])
    readers = [other for other in others(plan, unit) if other in link]
    if unit not in link or not readers:
        return False
    declaration = f"extern __constant__ float {name}[4];"
    line = plan.header(declaration)
    unit.source.top += [line, definition(name)]
    read(unit, name)
    for reader in readers:
        reader.source.top.append(plan.random.choice([line, declaration]))
        read(reader, name)
    if plan.chance(0.4):
        readers[0].source.host.append(upload(plan, name))
        stays_writable(unit, name)
    return True


HAZARDS: dict[Hazard, float] = {
    harmless: 1,
    uploaded: 1,
    type_is_used: 1.5,
    declarators: 1.5,
    host_header_uploads: 2.5,
    other_unit_uploads: 1.5,
    defined_away: 1,
    declared_elsewhere: 2.5,
}


def add_hazards(plan: Plan, count: int) -> None:
    while count:
        (hazard,) = plan.random.choices(list(HAZARDS), list(HAZARDS.values()))
        if hazard(plan, plan.random.choice(plan.sources()), plan.name("s")):
            plan.traits.add(f"hazard: {hazard.__name__}")
            count -= 1
