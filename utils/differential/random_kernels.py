"""Random kernels with one constant read each, and no undefined behaviour."""

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from math import prod

import operations as ops
import simt
from simt import Block, Expression, Shape, Statement, Threads, apply, number, variable

SHAPES: list[Shape] = [
    *[(32, 1, 1), (64, 1, 1), (64, 1, 1), (96, 1, 1), (128, 1, 1), (128, 1, 1), (256, 1, 1)],
    *[(32, 2, 1), (32, 4, 1), (16, 4, 1), (8, 8, 1), (1, 64, 1), (24, 4, 1), (48, 2, 1)],
    *[(4, 4, 4), (8, 4, 2), (32, 2, 2), (2, 1, 32)],
    *[(7, 1, 1), (48, 1, 1), (100, 1, 1), (10, 10, 1), (33, 2, 1), (5, 3, 3)],
]
GRIDS: list[Shape] = [(1, 1, 1), (2, 1, 1), (3, 1, 1), (2, 2, 1), (1, 2, 2)]
NUMBERS = [1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 12, 15, 16, 16, 24, 31, 32, 32, 33, 64]
ARRAY = 4
COMMON = "const unsigned *in, unsigned *out, unsigned n"
THREAD = simt.leaf(
    "(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z))", lambda _, t: t
)


@dataclass(frozen=True)
class Kernel:
    seed: int
    source: str
    body: Statement
    shape: Shape
    grid: Shape

    def ways(self, inputs: list[int], n: int) -> int:
        """The most addresses that a warp reads at once in a launch; 0 if none reads."""
        most = 0
        for index in range(prod(self.grid)):
            block = Block(self.shape, simt.coordinates(index, self.grid), inputs, n)
            block.catching("return", self.body.run, list(range(prod(self.shape))))
            most = max(most, block.ways)
        return most


@dataclass
class Scope:
    variables: list[str] = field(default_factory=list)
    counters: list[str] = field(default_factory=list)
    arrays: list[str] = field(default_factory=list)
    jumps: list[str] = field(default_factory=list)
    depth: int = 0
    # Every thread of the block gets here together, as barriers and full masks require.
    converged: bool = False

    def nested(self, *jumps: str) -> "Scope":
        lists = [*self.variables], [*self.counters], [*self.arrays], [*self.jumps, *jumps]
        return Scope(*lists, self.depth + 1)


class Generator:
    def __init__(self, seed: int, source: random.Random) -> None:
        self.seed, self.random = seed, source
        self.shape, self.grid = self.random.choice(SHAPES), self.random.choice(GRIDS)
        self.size = self.random.choice([4, 10, 16, 64, 100, 256, 256, 256])
        self.divergence = self.random.choice([0.2, 0.4, 0.7])
        self.helpers: list[str] = []
        self.names = 0

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def name(self, stem: str) -> str:
        self.names += 1
        return f"{stem}{self.names}"

    def operation(self, table: ops.Table, *operands: Expression) -> Expression:
        return apply(*self.random.choice(list(table.items())), *operands)

    def leaf(self, scope: Scope) -> Expression:
        names = scope.variables[-3:] + scope.variables + scope.counters
        if names and self.chance(0.6):
            return variable(self.random.choice(names))
        axis = self.random.choice([0, 0, 0, 1, 1, 2])
        letter = "xyz"[axis]
        own = simt.leaf(f"threadIdx.{letter}", lambda b, t: simt.coordinates(t, b.shape)[axis])
        index = simt.leaf(f"blockIdx.{letter}", lambda b, _: b.index[axis])
        extent = simt.leaf(f"blockDim.{letter}", lambda b, _: b.shape[axis])
        if self.chance(self.divergence):
            cell = apply("({} * {} + {})", lambda a, b, c: a * b + c, index, extent, own)
            return self.random.choice([own, own, own, cell, THREAD])
        n = simt.leaf("n", lambda b, _: b.n)
        return self.random.choice([n, n, index, extent, self.number(), self.number()])

    def number(self) -> Expression:
        return number(self.random.choice(NUMBERS))

    def below(self, bound: int, value: Expression) -> Expression:
        if bound & (bound - 1) == 0 and self.chance(0.7):
            return apply("({} & {})", lambda a, b: a & b, value, number(bound - 1))
        return apply("({} % {})", lambda a, b: a % b, value, number(bound))

    def expression(self, scope: Scope, depth: int = 2) -> Expression:
        if depth == 0 or self.chance(0.2):
            return self.leaf(scope)
        a, b = self.expression(scope, depth - 1), self.expression(scope, depth - 1)
        if scope.arrays and self.chance(0.4):
            array = self.random.choice(scope.arrays)
            index = self.below(ARRAY, a)
            return simt.lookup(array + "[{}]", lambda s, t, i: s.values[f"{array}[{i}]"][t], index)
        choices = {
            self.operation(ops.WITH_NUMBER, a, self.number()): 6,
            self.operation(ops.SHIFTS, a, number(self.random.randint(1, 7))): 3,
            self.operation(ops.UNARY, a): 1,
            self.operation(ops.BINARY, a, b): 5,
            simt.lookup("in[{}]", lambda s, _, i: s.inputs[i], self.below(simt.INPUTS, a)): 2,
            apply("({} ? {} : {})", lambda c, x, y: x if c else y, self.test(scope, 0), a, b): 2,
        }
        return self.random.choices(list(choices), list(choices.values()))[0]

    def test(self, scope: Scope, depth: int = 1) -> Expression:
        if depth and self.chance(0.2):
            return self.operation(ops.CONNECTIVES, self.test(scope), self.test(scope, 0))
        # A condition that differs between lanes is how uniform values come to differ.
        left = self.expression(scope, depth)
        if self.chance(0.3):
            left = simt.leaf("threadIdx.x", lambda b, t: t % b.shape[0])
        right = self.number() if self.chance(0.7) else self.leaf(scope)
        return self.operation(ops.COMPARISONS, left, right)

    def define(self, scope: Scope, value: Expression) -> Statement:
        scope.variables.append(self.name("v"))
        return simt.assign(scope.variables[-1], value, declare=True)

    def update(self, scope: Scope) -> Statement:
        name, value = self.random.choice(scope.variables[-3:]), self.expression(scope, 1)
        if self.chance(0.6):
            value = self.operation(ops.BINARY, variable(name), value)
        return simt.assign(name, value)

    def array(self, scope: Scope) -> Statement:
        if scope.arrays and self.chance(0.7):
            name = self.random.choice(scope.arrays)
            index, value = self.below(ARRAY, self.leaf(scope)), self.expression(scope, 1)

            def store(block: Block, threads: Threads) -> None:
                stores = index.values(block, threads), value.values(block, threads)
                for thread, i, stored in zip(threads, *stores, strict=True):
                    block.values[f"{name}[{i}]"][thread] = stored

            return simt.effect(f"{name}[{index.text}] = {value.text};", store)
        name, values = self.name("a"), [self.leaf(scope) for _ in range(ARRAY)]
        scope.arrays.append(name)
        fill = simt.sequence([simt.assign(f"{name}[{i}]", v) for i, v in enumerate(values)])
        return Statement(
            [f"unsigned {name}[] = {{{', '.join(v.text for v in values)}}};"], fill.run
        )

    def exchange(self, scope: Scope) -> Statement:
        """Passes values between threads."""
        a, b, count = self.expression(scope, 1), self.expression(scope, 1), prod(self.shape)
        if count % simt.WARP == 0 and self.chance(0.6):
            form, meaning = self.random.choice(list(ops.WARP_WIDE.items()))
            return self.define(scope, simt.collective(form, meaning, a, b))
        if self.chance(0.15):
            form, test = "unsigned(__syncthreads_count({}))", self.test(scope)
            total = simt.collective(form, lambda _, votes: sum(votes), test, whole_block=True)
            return self.define(scope, total)
        name = self.name("s")
        load = simt.lookup(name + "[{}]", lambda s, _, i: s.values[name][i], self.below(count, b))
        store = [f"__shared__ unsigned {name}[{count}];", f"{name}[{THREAD.text}] = {a.text};"]
        barrier = Statement(["__syncthreads();"], simt.NOTHING.run)
        filled = Statement(store, simt.assign(name, a).run)
        return simt.sequence([filled, barrier, self.define(scope, load), barrier])

    def leave(self, scope: Scope) -> Statement:
        scope.converged = False
        return simt.branch(self.test(scope), simt.jump(self.random.choice(scope.jumps[-3:])))

    def branch(self, scope: Scope, reads: bool) -> Statement:
        test, arms = self.test(scope), [self.body(scope.nested(), reads)]
        if self.chance(0.4):
            arms.insert(self.random.randrange(2), self.body(scope.nested(), False))
        return simt.branch(test, *arms)

    def switch(self, scope: Scope, reads: bool) -> Statement:
        selector, cases = self.below(4, self.expression(scope, 1)), []
        for label in range(3):
            parts = [self.body(replace(scope.nested(), depth=3), reads and label == 1)]
            # Lanes that fall into a case need not wait for those that jump to it.
            if self.chance(0.8) or (reads and label == 0):
                parts.append(simt.jump("break"))
            cases.append(simt.sequence(parts))
        return simt.switch(selector, cases)

    def loop(self, scope: Scope, reads: bool) -> Statement:
        step, trips = self.random.choice([1, 1, 1, 2, 32]), self.random.choice([2, 4, 6])
        if scope.depth == 0 and self.chance(0.1):
            trips = 40  # More than the analysis runs one by one.
        start = self.below(step * 2, self.leaf(scope)) if self.chance(0.4) else number(0)
        end = number(step * trips)
        if self.chance(0.6):
            end = self.below(step * trips, self.expression(scope, 1))
        inner = scope.nested("break", "continue")
        inner.counters.append(self.name("i"))
        return simt.loop(inner.counters[-1], start, end, step, self.body(inner, reads))

    def call(self, scope: Scope, reads: bool) -> Statement:
        """A helper that changes one variable through a reference."""
        function, value, target = self.name(f"helper{self.seed}_"), self.name("p"), self.name("r")
        changed, argument = self.random.choice(scope.variables[-2:]), self.expression(scope, 1)
        inner = Scope([value, target], jumps=["return"], depth=scope.depth + 1)
        body = self.body(inner, reads)
        kind = self.random.choice(["", "__noinline__ ", "__forceinline__ ", "static "])
        head = f"{kind}__device__ void {function}({COMMON}, unsigned {value}, unsigned &{target})"
        self.helpers += simt.braces(head, body)
        run = simt.sequence(
            [
                simt.assign(value, argument),
                simt.assign(target, variable(changed)),
                Statement([], lambda block, threads: block.catching("return", body.run, threads)),
                simt.assign(changed, variable(target)),
            ]
        ).run
        return Statement([f"{function}(in, out, n, {argument.text}, {changed});"], run)

    def read(self, scope: Scope) -> Statement:
        table, index = f"table{self.seed}", variable(scope.variables[-1])
        if scope.arrays or self.chance(0.6):
            index = self.operation(ops.BINARY, index, self.expression(scope, 1))
        if self.chance(0.15):
            inside = apply("{} < {}", lambda a, b: a < b, index, number(self.size))
            return simt.branch(inside, simt.sequence([simt.read(table, self.size, index)]))
        return simt.read(table, self.size, self.below(self.size, index))

    def nest(self, scope: Scope, reads: bool) -> Statement:
        kinds = [self.branch, self.loop, self.call, self.switch]
        return self.random.choices(kinds, [4, 4, 2, 1])[0](scope, reads)

    def statement(self, scope: Scope) -> Statement:
        choices: list[tuple[Callable[[Scope], Statement], float]] = [
            (lambda s: self.define(s, self.expression(s)), 2),
            (self.update, 2 + 2 * scope.depth),
            (self.array, 1),
            (self.exchange, 2 * scope.converged),
            (self.leave, 0.5 * len(scope.jumps)),
            (lambda s: self.nest(s, False), max(0, 4 - 2 * scope.depth)),
        ]
        kinds, weights = zip(*choices, strict=True)
        made: Statement = self.random.choices(kinds, weights)[0](scope)
        if any("return" in line for line in made.lines):
            scope.converged = False
        return made

    def body(self, scope: Scope, reads: bool) -> Statement:
        parts = [self.statement(scope) for _ in range(self.random.randint(1 - reads, 2))]
        if reads:
            deeper = scope.depth < 3 and self.chance(0.4)
            parts.append(self.nest(scope, True) if deeper else self.read(scope))
            if scope.counters and self.chance(0.7):
                parts.append(self.statement(scope))
        return simt.sequence(parts)

    def kernel(self) -> Kernel:
        scope, seed = Scope(jumps=["return"], converged=True), self.seed
        parts = [self.define(scope, self.expression(scope))]
        parts += [self.statement(scope) for _ in range(self.random.randint(0, 2))]
        body = simt.sequence([*parts, self.body(scope, True)])
        lines = [
            f"__constant__ unsigned table{seed}[{self.size}];",
            *self.helpers,
            *simt.braces(f"__global__ void kernel{seed}({COMMON})", body),
            f"void launch{seed}({COMMON}) {{",
            f"  kernel{seed}<<<dim3{self.grid}, dim3{self.shape}>>>(in, out, n);",
            "}\n",
        ]
        return Kernel(seed, "\n".join(lines), body, self.shape, self.grid)


@cache
def trial(index: int) -> tuple[list[int], int]:
    """The input array and `n`. Small values take the branches that large ones never do."""
    source = random.Random(index)
    inputs = [v for _ in range(simt.INPUTS // 64) for v in source.sample(range(64), 64)]
    if index % 2:
        inputs = [source.getrandbits(source.choice([3, 8, 32, 32])) for _ in inputs]
    return inputs, source.getrandbits([5, 32, 3, 8][index % 4])


def generate(seed: int) -> Kernel:
    """A kernel whose read runs. Most drafts are uniform, so only some of those are taken."""
    source = random.Random(seed)
    while True:
        kernel = Generator(seed, source).kernel()
        ways = kernel.ways(*trial(0))
        if ways > 1 or (ways == 1 and source.random() < 0.2):
            return kernel
