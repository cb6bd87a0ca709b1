"""What a simulator can be asked about its current state."""

import numbers
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast

from numpy.typing import NDArray

from droves import _core
from droves._core import InputError
from droves._device_array import DeviceArray, hand_back
from droves._exchange import ReadOnlyView, borrow, borrow_per_world, numpy_view, refusals_naming
from droves._streams import Queue

Array: TypeAlias = NDArray[Any] | DeviceArray

if TYPE_CHECKING:  # Python's own TypeVar takes a default only from 3.13 on
    import typing_extensions

    _Out = typing_extensions.TypeVar("_Out", default=Array)
else:
    _Out = TypeVar("_Out")


class Queries:
    """The queries of `Simulator`. Each returns a new array, or fills and returns `out`.

    The dynamics are the terms of M a + bias = tau for the trees alone: no contacts, limits, mimics, damping or drives.
    Dofs are in the order of `v`. An argument may be a list or an array of any library, and one vector of nv numbers
    serves all worlds. It is used in place if it is contiguous, of the simulator's precision and on its device.
    """

    __slots__ = ("_queue", "_simulator")
    _queue: Queue
    _simulator: _core.Simulator

    @property
    def _native(self) -> _core.Simulator:
        """The compiled simulator, set to work on the caller's stream."""
        self._queue.follow()
        return self._simulator

    def link_poses(self, out: _Out | None = None) -> _Out:
        """(worlds, links, 7): each link's origin and its quaternion `x y z w`, true to the current `q`."""
        return self._query(self._native.link_poses, out)

    def contact_forces(self, out: _Out | None = None) -> _Out:
        """(worlds, links, 3): the net contact force on each link in the last step [N], in world axes."""
        return self._query(self._native.contact_forces, out)

    def mass_matrix(self, out: _Out | None = None) -> _Out:
        """(worlds, nv, nv): M, armature included."""
        return self._query(self._native.mass_matrix, out)

    def mass_cholesky(self, out: _Out | None = None) -> _Out:
        """(worlds, nv, nv): the lower triangular L with M = L^T L, not L L^T. It has zeros wherever M has."""
        return self._query(self._native.mass_cholesky, out)

    def solve_mass(self, b: object, out: _Out | None = None) -> _Out:
        """M^-1 b, for `b` of (worlds, nv) or (worlds, nv, columns). `out` may be `b` itself."""
        return self._query_with(self._native.solve_mass, "b", b, out)

    def bias_forces(self, out: _Out | None = None) -> _Out:
        """(worlds, nv): gravity, Coriolis and centrifugal terms."""
        return self._query(self._native.bias_forces, out)

    def passive_forces(self, out: _Out | None = None) -> _Out:
        """(worlds, nv): what the joints' springs and viscous damping give."""
        return self._query(self._native.passive_forces, out)

    def drive_forces(self, out: _Out | None = None) -> _Out:
        """(worlds, nv): what the drives give for the newest commands, within their `effort`."""
        return self._query(self._native.drive_forces, out)

    def inverse_dynamics(self, a: object, out: _Out | None = None) -> _Out:
        """(worlds, nv): M a + bias, the forces that give the accelerations `a`."""
        return self._query_with(self._native.inverse_dynamics, "a", a, out)

    def forward_dynamics(self, tau: object, out: _Out | None = None) -> _Out:
        """(worlds, nv): M^-1 (tau - bias), the accelerations that the forces `tau` give."""
        return self._query_with(self._native.forward_dynamics, "tau", tau, out)

    def jacobian(self, link: str, out: _Out | None = None) -> _Out:
        """(worlds, 6, nv): the velocity of the link's origin, then its angular velocity, in world axes."""
        return self._query(partial(self._native.jacobian, checked_name("link", link)), out)

    def center_of_mass(self, of: str | None = None, out: _Out | None = None) -> _Out:
        """(worlds, 3): of the robot or object that is named, or else of the scene, without links fixed to the world."""
        return self._query(partial(self._native.center_of_mass, "" if of is None else checked_name("of", of)), out)

    def momentum(self, of: str | None = None, out: _Out | None = None) -> _Out:
        """(worlds, 6): linear momentum, then angular momentum about `center_of_mass(of)`, in world axes."""
        return self._query(partial(self._native.momentum, "" if of is None else checked_name("of", of)), out)

    def operational_space_inertia(
        self, links: str | Iterable[str], *, position_only: bool = False, damping: float = 0.0, out: _Out | None = None
    ) -> _Out:
        """(worlds, rows, rows): (J M^-1 J^T + damping I)^-1, or NaN in a world where that is singular.

        Args:
            links: A link, or several, whose Jacobians J stacks.
            position_only: Three rows for each link, not six.
            damping: Keeps the result finite near singular poses.
            out: The array to fill.
        """
        listed = links if isinstance(links, Iterable) and not isinstance(links, str) else [links]
        names = [checked_name("a link", link) for link in listed]
        if not isinstance(damping, numbers.Real):
            raise InputError(f"damping is {damping!r}, expected a number")
        query = partial(self._native.operational_space_inertia, names, bool(position_only), float(damping))
        return self._query(query, out)

    def _query(self, query: Callable[[_core.Array | None], _core.Array], out: _Out | None) -> _Out:
        if out is None:
            return cast(_Out, self._view(query(None)))
        with refusals_naming("out"):
            destination = borrow(out, writable=True)
        query(destination)
        hand_back(self._queue, out)
        return out

    def _query_with(
        self,
        query: Callable[[_core.Array, _core.Array | None], _core.Array],
        name: str,
        value: object,
        out: _Out | None,
    ) -> _Out:
        v = self._native.v()
        with refusals_naming(name):
            argument = borrow_per_world(value, v.shape[0], v.shape[1], v.dtype)
        result = self._query(partial(query, argument), out)
        hand_back(self._queue, value)
        return result

    def _view(self, array: _core.Array, *, writable: bool = True) -> Array:
        if self._simulator.device != "cpu":
            return DeviceArray(array, self._queue, writable=writable)
        if writable:
            return numpy_view(array)
        view = numpy_view(array).view(ReadOnlyView)
        view.flags.writeable = False
        return view


def whole_number(name: str, value: object, *, lowest: int, bits: int) -> int:
    """Checks what the compiled part would refuse with a TypeError that names no argument."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and lowest <= int(value) < 2**bits:
        return int(value)
    raise InputError(f"{name} is {value!r}, expected a whole number of at least {lowest} that fits in {bits} bits")


def checked_name(argument: str, value: object) -> str:
    """Checks what the compiled part would refuse with a TypeError that names no argument."""
    if not isinstance(value, str):
        raise InputError(f"{argument} is {value!r}, expected a name")
    return value
