"""A small kernel language. Each piece has its CUDA text and its meaning.

All values are 32-bit unsigned. A block runs in lockstep under a list of active threads, so lanes
in a loop are in the same iteration, branches rejoin at once, and a barrier has nothing to do.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from math import prod

WARP = 32
WORD = 0xFFFFFFFF
INPUTS = 1024

Shape = tuple[int, int, int]
Threads = list[int]


def signed(value: int, bits: int = 32) -> int:
    value &= (1 << bits) - 1
    return value - (value >> (bits - 1) << bits)


def coordinates(index: int, shape: Shape) -> Shape:
    return index % shape[0], index // shape[0] % shape[1], index // (shape[0] * shape[1])


def warps(threads: Threads) -> list[Threads]:
    return [list(lanes) for _, lanes in groupby(threads, lambda thread: thread // WARP)]


@dataclass
class Block:
    """The state of one running block."""

    shape: Shape
    index: Shape
    inputs: Sequence[int]
    n: int
    # By name, then thread. Names are unique in a kernel, which does not recurse.
    values: defaultdict[str, dict[int, int]] = field(default_factory=lambda: defaultdict(dict))
    # The threads that wait at the end of each open loop, iteration and function.
    waiting: defaultdict[str, list[Threads]] = field(default_factory=lambda: defaultdict(list))
    ways: int = 0

    def assign(self, name: str, threads: Threads, values: list[int]) -> None:
        self.values[name].update(zip(threads, values, strict=True))

    def catching(self, jump: str, body: "Action", threads: Threads) -> Threads:
        """Run `body`, and rejoin the threads that left it by `jump`."""
        self.waiting[jump].append([])
        return sorted(body(self, threads) + self.waiting[jump].pop())


Action = Callable[[Block, Threads], Threads]


@dataclass(frozen=True)
class Expression:
    text: str
    values: Callable[[Block, Threads], list[int]]

    def split(self, block: Block, threads: Threads) -> tuple[Threads, Threads]:
        pairs = list(zip(threads, self.values(block, threads), strict=True))
        return [t for t, holds in pairs if holds], [t for t, holds in pairs if not holds]


@dataclass(frozen=True)
class Statement:
    """`run` returns the threads that reach the next statement."""

    lines: list[str]
    run: Action


def leaf(text: str, value: Callable[[Block, int], int]) -> Expression:
    return Expression(text, lambda block, threads: [value(block, t) for t in threads])


def number(value: int) -> Expression:
    return Expression(f"{value}u", lambda _, threads: [value] * len(threads))


def variable(name: str) -> Expression:
    return leaf(name, lambda block, thread: block.values[name][thread])


def apply(form: str, meaning: Callable[..., int], *operands: Expression) -> Expression:
    def values(block: Block, threads: Threads) -> list[int]:
        return [v & WORD for v in map(meaning, *(o.values(block, threads) for o in operands))]

    return Expression(form.format(*(o.text for o in operands)), values)


def lookup(form: str, value: Callable[[Block, int, int], int], index: Expression) -> Expression:
    """A load; `value` takes the block, the thread and the index."""

    def values(block: Block, threads: Threads) -> list[int]:
        indices = index.values(block, threads)
        return [value(block, t, i) for t, i in zip(threads, indices, strict=True)]

    return Expression(form.format(index.text), values)


def collective(
    form: str, meaning: Callable[..., int], *operands: Expression, whole_block: bool = False
) -> Expression:
    """`meaning` takes a lane and each operand's values in all lanes. All must be active."""

    def values(block: Block, threads: Threads) -> list[int]:
        assert len(threads) == prod(block.shape)
        result: list[int] = []
        for lanes in [threads] if whole_block else warps(threads):
            arguments = [o.values(block, lanes) for o in operands]
            result += (meaning(lane, *arguments) & WORD for lane in range(len(lanes)))
        return result

    return Expression(form.format(*(o.text for o in operands)), values)


def effect(text: str, change: Callable[[Block, Threads], None]) -> Statement:
    def run(block: Block, threads: Threads) -> Threads:
        change(block, threads)
        return threads

    return Statement([text], run)


def assign(name: str, value: Expression, declare: bool = False) -> Statement:
    return effect(
        f"{'unsigned ' * declare}{name} = {value.text};",
        lambda block, threads: block.assign(name, threads, value.values(block, threads)),
    )


def sequence(parts: Sequence[Statement]) -> Statement:
    def run(block: Block, threads: Threads) -> Threads:
        for part in parts:
            threads = part.run(block, threads) if threads else threads
        return threads

    return Statement([line for part in parts for line in part.lines], run)


def braces(head: str, body: Statement) -> list[str]:
    return [f"{head} {{", *(f"  {line}" for line in body.lines), "}"]


NOTHING = sequence([])


def branch(condition: Expression, then: Statement, otherwise: Statement = NOTHING) -> Statement:
    def run(block: Block, threads: Threads) -> Threads:
        taken, others = condition.split(block, threads)
        return sorted(then.run(block, taken) + otherwise.run(block, others))

    tail = braces("else", otherwise) if otherwise.lines else []
    return Statement(braces(f"if ({condition.text})", then) + tail, run)


def switch(selector: Expression, cases: Sequence[Statement]) -> Statement:
    """Case `i` has label `i`, and falls through unless it breaks."""

    def enter(block: Block, threads: Threads) -> Threads:
        labels = dict(zip(threads, selector.values(block, threads), strict=True))
        active: Threads = []
        for label, case in enumerate(cases):
            active = case.run(block, sorted(active + [t for t in threads if labels[t] == label]))
        return active + [t for t in threads if labels[t] >= len(cases)]

    body = Statement([x for i, c in enumerate(cases) for x in braces(f"case {i}:", c)], enter)
    return Statement(
        braces(f"switch ({selector.text})", body),
        lambda block, threads: block.catching("break", enter, threads),
    )


def loop(name: str, start: Expression, end: Expression, step: int, body: Statement) -> Statement:
    more = apply("{} < {}", lambda a, b: a < b, variable(name), end)
    advance = assign(name, apply("{}", lambda a: a + step, variable(name)))

    def iterate(block: Block, threads: Threads) -> Threads:
        done: Threads = []
        block.assign(name, threads, start.values(block, threads))
        while threads:
            threads, leaving = more.split(block, threads)
            done += leaving
            threads = advance.run(block, block.catching("continue", body.run, threads))
        return done

    return Statement(
        braces(f"for (unsigned {name} = {start.text}; {more.text}; {name} += {step})", body),
        lambda block, threads: block.catching("break", iterate, threads),
    )


def jump(keyword: str) -> Statement:
    def run(block: Block, threads: Threads) -> Threads:
        block.waiting[keyword][-1] += threads
        return []

    return Statement([f"{keyword};"], run)


def read(table: str, size: int, index: Expression) -> Statement:
    """The measured read. Its value goes to the output and decides nothing."""

    def count(block: Block, threads: Threads) -> None:
        for lanes in warps(threads):
            indices = set(index.values(block, lanes))
            assert max(indices) < size
            block.ways = max(block.ways, len(indices))

    return effect(f"atomicAdd(out, READ({table}[{index.text}]));", count)
