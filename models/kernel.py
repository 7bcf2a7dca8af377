"""The one way in which this project compiles a function."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the promises of no NaN and no infinity; sums need them to vectorise.
_LIBERTIES = {"reassoc", "contract", "arcp", "nsz"}


class _ForgivingCache(FunctionCache):
    """A power cut can leave a cache cut short, and a disk can be full. Then we compile again."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # reading damaged bytes can raise nearly anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the machine code on disk.

    numba checks its cache against the kernel's own file alone, so a kernel calls only kernels and
    reads only constants of that same file.
    """
    compiled: Any = numba.njit(fastmath=_LIBERTIES, error_model="numpy")(function)
    with suppress(RuntimeError):  # neither the install nor the user's cache folder can be written
        compiled._cache = _ForgivingCache(function)
    return cast(Function, compiled)
