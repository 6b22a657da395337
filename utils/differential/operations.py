"""The operations of random kernels: CUDA text, and its meaning on 32-bit unsigned values."""

import operator
from collections.abc import Callable

from simt import WARP, signed

Table = dict[str, Callable[..., int]]


def quotient(a: int, b: int) -> int:
    """C rounds towards zero."""
    return -(-a // b) if a < 0 else a // b


# The second operand is from 1 to 64.
WITH_NUMBER: Table = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} / {})": operator.floordiv,
    "({} % {})": operator.mod,
    "({} & {})": operator.and_,
    "({} | {})": operator.or_,
    "({} & ~({} - 1))": lambda a, k: a & ~(k - 1),
    "min({}, {})": min,
    "unsigned(int({}) / int({}))": lambda a, k: quotient(signed(a), k),
    "unsigned(int({}) % int({}))": lambda a, k: signed(a) - k * quotient(signed(a), k),
}

# The second operand is from 1 to 7.
SHIFTS: Table = {
    "({} >> {})": operator.rshift,
    "({} << {})": operator.lshift,
    "unsigned(int({}) >> {})": lambda a, k: signed(a) >> k,
    "({} & ((1u << {}) - 1))": lambda a, k: a & ((1 << k) - 1),
}

UNARY: Table = {
    "(~{})": operator.invert,
    "(0u - {})": operator.neg,
    "unsigned((unsigned char){})": lambda a: a & 255,
    "unsigned((signed char){})": lambda a: signed(a, 8),
    "unsigned(__popc({}))": int.bit_count,
    "unsigned(__clz({}))": lambda a: 32 - a.bit_length(),
    "unsigned(abs(int({} & 255u) - 16))": lambda a: abs((a & 255) - 16),
    "unsigned(float({} & 1023u) * 0.125f)": lambda a: (a & 1023) // 8,
    "unsigned({} * 0x08000001ull >> 32)": lambda a: a * 0x08000001 >> 32,
}

BINARY: Table = {
    "({} + {})": operator.add,
    "({} - {})": operator.sub,
    "({} * {})": operator.mul,
    "({} & {})": operator.and_,
    "({} | {})": operator.or_,
    "({} ^ {})": operator.xor,
    "({} * 32u + {})": lambda a, b: a * 32 + b,
    "({} >> ({} & 7u))": lambda a, b: a >> (b & 7),
    "({} << ({} & 7u))": lambda a, b: a << (b & 7),
    "({} / ({} % 16u + 1))": lambda a, b: a // (b % 16 + 1),
    "({} % ({} % 16u + 1))": lambda a, b: a % (b % 16 + 1),
    "min({}, {})": min,
    "max({}, {})": max,
    "unsigned(int({} & 1023u) - int({} & 1023u))": lambda a, b: (a & 1023) - (b & 1023),
}

COMPARISONS: Table = {
    "{} < {}": operator.lt,
    "{} >= {}": operator.ge,
    "{} == {}": operator.eq,
    "{} != {}": operator.ne,
    "int({}) > int({})": lambda a, b: signed(a) > signed(b),
    "({} & {}) == 0": lambda a, b: not a & b,
}

CONNECTIVES: Table = {"({} && {})": operator.and_, "({} || {})": operator.or_}

# These take a lane, and each operand's values in the whole warp.
WARP_WIDE: Table = {
    "__shfl_sync(~0u, {}, 3)": lambda lane, a, _: a[3],
    "__shfl_sync(~0u, {}, {} & 31u)": lambda lane, a, b: a[b[lane] % WARP],
    "__shfl_sync(~0u, {}, 1, 8)": lambda lane, a, _: a[lane // 8 * 8 + 1],
    "__shfl_xor_sync(~0u, {}, 5)": lambda lane, a, _: a[lane ^ 5],
    "__shfl_up_sync(~0u, {}, 4)": lambda lane, a, _: a[lane - 4 if lane >= 4 else lane],
    "__shfl_down_sync(~0u, {}, 16)": lambda lane, a, _: a[lane | 16],
    "__ballot_sync(~0u, {} < {})": lambda _, a, b: sum((a[i] < b[i]) << i for i in range(WARP)),
    "unsigned(!!__any_sync(~0u, {} < {}))": lambda _, a, b: any(map(operator.lt, a, b)),
    "unsigned(!!__all_sync(~0u, {} < {}))": lambda _, a, b: all(map(operator.lt, a, b)),
    "__match_any_sync(~0u, {})": lambda n, a, _: sum((a[i] == a[n]) << i for i in range(WARP)),
    "__reduce_add_sync(~0u, {})": lambda lane, a, _: sum(a),
    "__reduce_max_sync(~0u, {})": lambda lane, a, _: max(a),
}
