"""Takes in the arrays that callers pass: NumPy's, lists, and those of any library that speaks DLPack."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from droves._core import Array, InputError, copy_to_numpy, current_stream
from droves._streams import LEGACY_DEFAULT_STREAM

DLPACK_CPU = 1
DLPACK_CUDA = 2


@contextmanager
def refusals_naming(name: str) -> Iterator[None]:
    """Turns what other libraries raise about an argument into an InputError that names it."""
    try:
        yield
    except (BufferError, TypeError, ValueError) as error:
        raise InputError(f"{name}: {error}") from None


def is_on_gpu(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] == DLPACK_CUDA


def _gpu_capsule(value: Any) -> object:
    """Asks the value's library to finish writing it before our stream goes on."""
    index = value.__dlpack_device__()[1]
    stream = current_stream(index) or LEGACY_DEFAULT_STREAM
    torch = sys.modules.get("torch")
    # PyTorch exports only from its current device.
    is_elsewhere = torch and isinstance(value, torch.Tensor) and torch.cuda.current_device() != index
    with torch.cuda.device(index) if torch and is_elsewhere else nullcontext():
        try:
            return value.__dlpack__(stream=stream, max_version=(1, 0))
        except TypeError:  # libraries from before DLPack 1.0 do not know `max_version`
            return value.__dlpack__(stream=stream)


def borrow(value: Any, *, writable: bool = False) -> Array:
    """A view of the value's memory, which must be contiguous."""
    return Array.borrow(_gpu_capsule(value) if is_on_gpu(value) else value, writable)


def numpy_view(array: Array) -> NDArray[Any]:
    """A view of an array on the host, which keeps its memory alive."""
    return np.asarray(array.lend())


class ReadOnlyView(np.ndarray[Any, Any]):
    """DLPack before 1.0 cannot mark an array as read-only, so NumPy refuses such consumers, JAX among them.

    They get a copy of this one.
    """

    def __dlpack__(self, /, **options: Any) -> Any:
        array = self.view(np.ndarray)
        needs_copy = not array.flags.writeable and (options.get("max_version") or (0, 0)) < (1, 0)
        return (array.copy() if needs_copy and options.get("copy") is not False else array).__dlpack__(**options)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False, /) -> Any:
        """What is computed from it is an ordinary array."""
        return array[()] if array.ndim == 0 else array

    def __reduce_ex__(self, protocol: SupportsIndex, /) -> str | tuple[Any, ...]:
        """So is its pickle, which then opens without droves."""
        return self.view(np.ndarray).__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))


def _as_numpy(value: Any) -> NDArray[Any]:
    if is_on_gpu(value):
        return copy_to_numpy(_gpu_capsule(value))
    if hasattr(value, "__dlpack__") and not hasattr(value, "__array__"):
        return np.from_dlpack(value)
    try:
        return np.asarray(value)
    except RuntimeError as error:  # PyTorch's answer for a tensor that has a gradient
        raise InputError(str(error)) from None


def host_numbers(value: object) -> NDArray[Any]:
    """The value as a NumPy array of real numbers or booleans, copied from the GPU if it is there."""
    numbers = _as_numpy(value)
    # NumPy would otherwise store None as NaN, and drop imaginary parts.
    if numbers.dtype.kind not in "biuf":
        raise InputError(f"expected real numbers, not {type(value).__name__} of dtype {numbers.dtype}")
    return numbers


def borrow_per_world(value: object, worlds: int, dofs: int, dtype: str) -> Array:
    """Numbers with the world as their first axis: a view if type and layout fit, or else a converted copy on the host.

    A single vector of `dofs` numbers is repeated for each world. Other shapes are left for the query to judge.
    """
    if is_on_gpu(value):
        with suppress(InputError):  # strided, which the way through the host can read
            array = borrow(value)
            if array.dtype == dtype and len(array.shape) > 1:
                return array
    numbers = host_numbers(value)
    if numbers.ndim < 2:
        if numbers.shape != (dofs,):
            raise InputError(f"has shape {numbers.shape}, expected ({worlds}, {dofs}), or ({dofs},) for all worlds")
        numbers = np.broadcast_to(numbers, (worlds, dofs))
    return borrow(np.require(numbers, dtype, ["C_CONTIGUOUS", "ALIGNED"]))


def borrow_input(value: object, dtype: str, dlpack_device: tuple[int, int]) -> Array:
    """What a control loop passes in. On a GPU it is used in place, so it must be fit for that; on the host it is
    converted. Its shape is left for the callee to judge."""
    if is_on_gpu(value):
        if dlpack_device[0] != DLPACK_CUDA:
            raise InputError("is on a GPU, but the simulator runs on the CPU")
        return borrow(value)
    numbers = host_numbers(value)
    if numbers.dtype.kind != "f" and hasattr(value, "dtype"):
        raise InputError(f"has dtype {numbers.dtype}, expected floating-point numbers")
    with np.errstate(over="ignore"):  # an absurd number fails its own world
        return borrow(np.require(numbers, dtype, ["C_CONTIGUOUS", "ALIGNED"]))


def borrow_mask(mask: object, worlds: int, dlpack_device: tuple[int, int]) -> Array:
    """A flag for each world, on the host or the given device. Integers are refused: `[0, 1]` may mean two worlds."""
    expected = f"expected {worlds} booleans, one for each world (for indices, use np.isin(range({worlds}), indices))"
    if is_on_gpu(mask):
        with refusals_naming(expected):
            array = borrow(mask)
    else:
        flags = host_numbers(mask)
        if flags.dtype != np.bool_:
            raise InputError(f"{expected}, not {flags.dtype}")
        array = borrow(np.array(flags, order="C"))
    if array.dtype != "bool" or array.shape != [worlds]:
        raise InputError(f"{expected}, not {array.dtype} of shape {tuple(array.shape)}")
    return array if array.dlpack_device in (dlpack_device, (DLPACK_CPU, 0)) else array.copy_to_host()
