"""The one way in which this project compiles a function."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the promises of no NaN and no infinity; sums need them to vectorise.
_LIBERTIES = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk.

    numba checks its cache against the kernel's own file alone, so a kernel calls only kernels and
    reads only constants of that same file.
    """
    compiler = numba.njit(cache=True, fastmath=_LIBERTIES, error_model="numpy")
    return cast(Function, compiler(function))
