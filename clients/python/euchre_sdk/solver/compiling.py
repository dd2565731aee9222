"""How functions are compiled, and where the machine code is kept between runs."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile a function when it is first called, unless an earlier run has."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))
