"""Arrays that stay on the GPU."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike, NDArray

from droves._core import Array, InputError
from droves._exchange import DLPACK_CPU, borrow, host_numbers, is_on_gpu, numpy_view
from droves._streams import Queue, handle_of

_NO_SYNCHRONIZATION = -1


class DeviceArray(NDArrayOperatorsMixin):
    """A view of GPU memory, for `torch.from_dlpack` and `cupy.from_dlpack`. JAX must be given a `copy()`.

    Indexing, arithmetic and NumPy's functions also work, but copy the whole array to the host and give NumPy arrays.
    So `array[0, 2] = 1` and `array += 1` change the GPU's memory, and `array[0][2] = 1` changes only a copy.
    """

    def __init__(self, array: Array, queue: Queue, *, writable: bool = True) -> None:
        """Made by a simulator, whose queue has the work that writes the array."""
        self._array = array
        self._queue = queue
        self._writable = writable

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self._array.shape)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._array.dtype)

    def numpy(self) -> NDArray[Any]:
        """A copy on the host. Waits for the queued steps."""
        self._queue.follow()
        return numpy_view(self._array.copy_to_host())

    def copy(self) -> "DeviceArray":
        """A copy on the GPU, which later steps leave alone."""
        self._queue.follow()
        return DeviceArray(self._array.copy(), self._queue)

    # Without a copy.

    def __dlpack_device__(self) -> tuple[int, int]:
        return self._array.dlpack_device

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """A DLPack capsule, as the Python array API standard defines it."""
        ours = self._queue.follow()
        if dl_device is None or tuple(dl_device) == self.__dlpack_device__():
            array = self._array.copy() if copy else self._array
        elif tuple(dl_device) == (DLPACK_CPU, 0) and copy is not False:
            array = self._array.copy_to_host()
        else:
            raise BufferError(f"an array on DLPack device {self.__dlpack_device__()} cannot be viewed on {dl_device}")
        # A consumer on our own stream finds the work in order; any other stream would race with it.
        if stream != _NO_SYNCHRONIZATION and handle_of(stream or 0) != ours:
            self._queue.synchronize()
        return array.lend().__dlpack__(max_version=max_version)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        # Some consumers ignore the interface's `stream`, so the data is made ready instead.
        self._queue.synchronize()
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "data": (self._array.address if self.size else 0, False),
            "strides": None,
            "stream": None,
        }

    # By way of the host.

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("an array on the GPU cannot become a NumPy array without a copy")
        return np.asarray(self.numpy(), dtype=dtype)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        outputs = keywords.get("out", ())
        if method == "at" or (len(outputs) > 1 and any(isinstance(output, DeviceArray) for output in outputs)):
            return NotImplemented
        operands = [_on_host(operand) for operand in inputs]
        keywords = {name: _on_host(value) for name, value in keywords.items()}
        if not outputs or not isinstance(outputs[0], DeviceArray):
            return getattr(ufunc, method)(*operands, **keywords)
        outputs[0][...] = getattr(ufunc, method)(*operands, **{**keywords, "out": outputs[0].numpy()})
        return outputs[0]

    def __getitem__(self, index: Any) -> Any:
        return self.numpy()[_index_on_host(index)]

    def __setitem__(self, index: Any, value: object) -> None:
        if not self._writable:
            raise InputError("the array is read-only")
        whole = index is Ellipsis or (isinstance(index, slice) and index == slice(None))
        self._queue.follow()
        if whole and is_on_gpu(value) and self._copy_if_alike(borrow(value)):
            hand_back(self._queue, value)
            return
        host = np.empty(self.shape, self.dtype) if whole else self.numpy()
        host[_index_on_host(index)] = host_numbers(value)
        self._array.copy_from(borrow(host))

    def _copy_if_alike(self, source: Array) -> bool:
        """Copies without passing through the host, if nothing has to be converted."""
        if (source.shape, source.dtype) != (self._array.shape, self._array.dtype):
            return False
        if source.address != self._array.address:
            self._array.copy_from(source)
        return True

    def __len__(self) -> int:
        return self.shape[0]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.numpy())

    def __bool__(self) -> bool:
        return bool(self.numpy())

    def __repr__(self) -> str:
        return f"DeviceArray({np.array2string(self.numpy(), prefix='DeviceArray(')}, dtype={self.dtype})"


def hand_back(queue: Queue, array: Any) -> None:
    """Called after queueing work on a caller's array, whose library may otherwise reuse its memory too soon."""
    if is_on_gpu(array) and not (isinstance(array, DeviceArray) and array._queue is queue):
        queue.hand_back(array, array.__dlpack_device__()[1])


def _on_host(value: object) -> object:
    """Leaves scalars alone, which NumPy promotes by other rules than arrays."""
    if isinstance(value, DeviceArray):
        return value.numpy()
    return host_numbers(value) if is_on_gpu(value) else value


def _index_on_host(index: object) -> Any:
    return tuple(map(_on_host, index)) if isinstance(index, tuple) else _on_host(index)
