"""Instructions of the processor that kernels need, and that NumPy has no word for. LLVM supplies each everywhere."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[np.uint64], np.uint64]:
    def typed(context: Any, bits: Any) -> Any:
        return types.uint64(types.uint64), lambda context, builder, signature, given: emit(builder, given[0])

    return cast(Callable[[np.uint64], np.uint64], intrinsic(typed))


def _emit_prefetch(builder: Any, address: Any) -> Any:
    pointer, option = ir.IntType(8).as_pointer(), ir.IntType(32)
    signature = ir.FunctionType(ir.VoidType(), [pointer, option, option, option])
    to_read, into_every_cache, as_data = option(0), option(3), option(1)
    function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], signature)
    builder.call(function, [builder.inttoptr(address, pointer), to_read, into_every_cache, as_data])
    return address


count_ones = _instruction(lambda builder, bits: builder.ctpop(bits))
# Zero has 64.
trailing_zeros = _instruction(lambda builder, bits: builder.cttz(bits, ir.IntType(1)(0)))
prefetch = _instruction(_emit_prefetch)
