"""The simulator."""

import enum
import warnings
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from droves import _core
from droves._config import ConfigSource, ConfigWarning, Overrides, load_config
from droves._core import FreeBody, InputError, Joint
from droves._device_array import DeviceArray, hand_back
from droves._exchange import DLPACK_CUDA, borrow, borrow_input, host_numbers, numpy_view, refusals_naming
from droves._queries import Array, checked_name, whole_number
from droves._state import Saving
from droves._streams import Queue, handle_of, use_default_stream

Seeds: TypeAlias = int | Sequence[int | None] | NDArray[np.integer[Any]] | None

_COMMANDS = ("target", "velocity_target", "force")


class Status(enum.IntFlag):
    """The bits of `Simulator.status`. A world with any of them stands still until it is reset."""

    BAD_STATE = _core.BAD_STATE
    """`q` or `v` was given a non-finite or absurd value, or a zero quaternion."""
    BAD_COMMAND = _core.BAD_COMMAND
    """A target or a force held a non-finite or absurd value."""
    DIVERGED = _core.DIVERGED
    """A step gave a non-finite or absurd velocity: shorten the step, or add damping or armature."""
    CROWDED = _core.CROWDED
    """More contacts pushed at once than can be kept: do not start a crowd of objects inside each other."""
    BAD_PARAMETER = _core.BAD_PARAMETER
    """A `parameter` was given a value that is out of range, such as a negative mass: write another, then reset."""


class Simulator(Saving):
    """A batch of independent worlds. Threads that share it take turns, one call at a time.

    Arrays have the world as their first axis. They are NumPy arrays on the CPU and `DeviceArray`s on a GPU.

    Args:
        config: The path of a YAML file, or the same content as a dict, whose paths start at the working folder.
        worlds: How many; by default the config's number.
        seed: For `randomize` and `control`; by default the config's.
        device: `auto` (the GPU if there is one), `cpu`, `cuda` or `cuda:N`.
        precision: `f32` or `f64`.
        threads: CPU threads; 0 leaves the choice to OpenMP.
        first_world: The index of the first world, which keys its random numbers, to run a part of a larger batch.
        overrides: Changes to the config, as `{"ground.friction": 0.5}` or `["ground.friction=0.5"]`.

    Raises:
        InputError: The config, a robot or an argument cannot be used.
    """

    # With slots, a misspelt `sim.targets = x` is an error instead of a new attribute.
    __slots__ = (
        "__weakref__",
        "_config",
        "_external_force",
        "_first_world",
        "_force",
        "_q",
        "_residual",
        "_samples",
        "_status",
        "_target",
        "_unsettled_steps",
        "_v",
        "_velocity_target",
    )

    def __init__(
        self,
        config: ConfigSource,
        worlds: int | None = None,
        *,
        seed: int | None = None,
        device: str = "auto",
        precision: str = "f32",
        threads: int = 0,
        first_world: int = 0,
        overrides: Overrides = (),
    ) -> None:
        native = _core.Simulator(*prepare(config, overrides, worlds, seed, device, precision, threads, first_world))
        self._adopt(native, first_world)

    def _adopt(self, native: _core.Simulator, first_world: int, stream: int | None = None) -> None:
        self._first_world = int(first_world)
        kind, index = native.q().dlpack_device
        self._simulator = native
        self._config = native.config
        self._queue = Queue(index if kind == DLPACK_CUDA else None, native.synchronize)
        self._queue.chosen = stream
        self._q = self._view(self._native.q())
        self._v = self._view(self._native.v())
        self._target = self._view(self._native.target())
        self._force = self._view(self._native.force())
        self._velocity_target = self._view(self._native.velocity_target())
        self._external_force: Array | None = None
        self._status = self._view(self._native.status())
        self._residual = self._view(self._native.residual(), writable=False)
        self._unsettled_steps = self._view(self._native.unsettled_steps(), writable=False)
        self._samples = self._view(self._native.samples(), writable=False)

    def __repr__(self) -> str:
        return f"<droves.Simulator: {self.worlds} worlds on {self.device_name}, {self.precision}>"

    # What is simulated.

    @property
    def worlds(self) -> int:
        return self._simulator.worlds

    @property
    def first_world(self) -> int:
        """The index, in the whole batch, of the first row of the arrays."""
        return self._first_world

    @property
    def seed(self) -> int:
        return self._simulator.seed

    @property
    def device(self) -> str:
        """`cpu` or `cuda:N`."""
        return self._simulator.device

    @property
    def device_name(self) -> str:
        """For people: the device with its model or its number of threads."""
        return self._simulator.device_name

    @property
    def bytes_per_world(self) -> int:
        """What each world adds to the device's memory."""
        return self._simulator.bytes_per_world

    @property
    def precision(self) -> str:
        """`f32` or `f64`."""
        return self._simulator.precision

    @property
    def timestep(self) -> float:
        """The length of a step [s]."""
        return self._config.timestep

    @property
    def duration(self) -> float:
        """The config's `duration` [s]. Stepping does not stop there."""
        return self._config.duration

    @property
    def control_period(self) -> int:
        """Steps between two actions of the config's `control`."""
        return self._config.control_period

    @property
    def joint_names(self) -> list[str]:
        """The joints with one degree of freedom, in the order of `target` and `force`."""
        return self._simulator.joint_names

    @property
    def link_names(self) -> list[str]:
        """All links and objects, in the order of `link_poses` and `contact_forces`."""
        return self._simulator.link_names

    @property
    def sample_names(self) -> list[str]:
        """The paths that `randomize` draws, in the order of `samples`."""
        return self._simulator.sample_names

    @property
    def sensor_names(self) -> list[str]:
        """The names of the config's sensors."""
        return self._simulator.sensor_names

    @property
    def camera_names(self) -> list[str]:
        """Those of its sensors that are cameras."""
        return self._simulator.camera_names

    @property
    def parameter_names(self) -> list[str]:
        """The entries of the config's `parameters`."""
        return self._simulator.parameter_names

    def parameter_columns(self, name: str) -> list[str]:
        """The full path of each column of a `parameter`."""
        return self._simulator.parameter_columns(checked_name("parameter", name))

    @property
    def free_bodies(self) -> list[FreeBody]:
        """The floating bases and the objects, with their places in `q` and `v`."""
        return self._simulator.free_bodies

    def joint(self, name: str) -> Joint:
        """The indices and limits of the joint `name` or `robot/name`."""
        return self._simulator.joint(name)

    def link_index(self, name: str) -> int:
        """The place of the link `name` or `robot/name` in `link_names`."""
        return self._simulator.link_index(name)

    def ground_height(self, points: object) -> NDArray[np.float64]:
        """The height of the ground under points of (..., 2), as a NumPy array of (...) on any device [m]."""
        with refusals_naming("points"):
            places = host_numbers(points)
            if places.shape[-1:] != (2,):
                raise InputError(f"has shape {places.shape}, expected (..., 2): an x and a y for each point")
            if not np.isfinite(places).all():
                raise InputError("expected finite numbers")
        heights = self._native.ground_height(borrow(np.array(places, np.float64, order="C")))
        return np.array(heights, np.float64).reshape(places.shape[:-1])

    # Views of the live state. Assigning to one copies into it, with NumPy's broadcasting.

    @property
    def q(self) -> Array:
        """(worlds, nq): positions. A free body has its origin and then its quaternion `x y z w`."""
        return self._q

    @q.setter
    def q(self, value: object) -> None:
        assign("q", self._q, value)

    @property
    def v(self) -> Array:
        """(worlds, nv): velocities. A free body has the linear and then the angular one, in world axes."""
        return self._v

    @v.setter
    def v(self, value: object) -> None:
        assign("v", self._v, value)

    @property
    def target(self) -> Array:
        """(worlds, joints): the drives' position targets."""
        return self._target

    @target.setter
    def target(self, value: object) -> None:
        assign("target", self._target, value)

    @property
    def force(self) -> Array:
        """(worlds, joints): torques or forces added to the drives'."""
        return self._force

    @force.setter
    def force(self, value: object) -> None:
        assign("force", self._force, value)

    @property
    def velocity_target(self) -> Array:
        """(worlds, joints): the drives' velocity targets."""
        return self._velocity_target

    @velocity_target.setter
    def velocity_target(self, value: object) -> None:
        assign("velocity_target", self._velocity_target, value)

    @property
    def external_force(self) -> Array:
        """(worlds, links, 6): a force at each link's origin, then a torque, in world axes.

        They act until they are changed or the world is reset. The array costs nothing until it is first used.
        """
        if self._external_force is None:
            self._external_force = self._view(self._native.external_force())
        return self._external_force

    @external_force.setter
    def external_force(self, value: object) -> None:
        assign("external_force", self.external_force, value)

    @property
    def status(self) -> Array:
        """(worlds,) of int32: 0, or bits of `Status`."""
        return self._status

    @property
    def samples(self) -> Array:
        """(worlds, samples), read-only: what `randomize` drew for the current episode."""
        return self._samples

    @property
    def residual(self) -> Array:
        """(worlds,), read-only: the largest error that the last step left in any constraint [m/s or rad/s]."""
        return self._residual

    @property
    def unsettled_steps(self) -> Array:
        """(worlds,) of int32, read-only: the steps since the last reset that the contact solver did not finish."""
        return self._unsettled_steps

    def sensor(self, name: str) -> Array:
        """(worlds, ...), read-only: a view of a sensor's readings, which each step and reset renews."""
        return self._view(self._native.sensor(checked_name("sensor", name)), writable=False)

    def intrinsics(self, camera: str) -> Array:
        """(worlds, 3, 3), read-only: a view of a camera's matrix, in OpenCV's convention, as its image has it."""
        return self._view(self._native.intrinsics(checked_name("camera", camera)), writable=False)

    def camera_pose(self, camera: str) -> Array:
        """(worlds, 7), read-only: a view of the position and the quaternion from which its image was taken."""
        return self._view(self._native.camera_pose(checked_name("camera", camera)), writable=False)

    def render(self) -> None:
        """Has every camera take an image of the state as it is now, without a step."""
        self._native.render()

    def parameter(self, name: str) -> Array:
        """(worlds, columns): a writable view of an entry of the config's `parameters`.

        What is written holds from the next call on, through resets and in place of the draws of `randomize`.
        """
        return self._view(self._native.parameter(checked_name("parameter", name)))

    # Time.

    @property
    def stream(self) -> Any:
        """The CUDA stream for all work, or its handle. With the default, None: PyTorch's or CuPy's current one."""
        return self._queue.chosen

    @stream.setter
    def stream(self, stream: Any) -> None:
        if stream is not None:
            handle_of(stream)
        self._queue.chosen = stream

    def step(self, steps: int = 1) -> None:
        """Advances all worlds, with targets and forces as they stand. On a GPU up to 256 steps are only queued."""
        self._native.advance(whole_number("steps", steps, lowest=0, bits=63), False)

    def step_with_control(self, steps: int = 1) -> None:
        """As `step`, but the config's `control` sets the targets, as it does in `droves run`."""
        self._native.advance(whole_number("steps", steps, lowest=0, bits=63), True)

    def rollout(
        self, actions: object, steps_per_action: int = 1, *, command: str = "target", out: tuple[Any, Any] | None = None
    ) -> tuple[Any, Any]:
        """Takes a whole sequence of actions in one launch, and returns `q` and `v` after each of them.

        Args:
            actions: (worlds, actions, joints).
            steps_per_action: For how many steps each is held.
            command: What they set: `target`, `velocity_target` or `force`.
            out: The arrays to fill, of (worlds, actions, nq) and (worlds, actions, nv). Either may be None, and is
                then not recorded.
        """
        if command not in _COMMANDS:
            raise InputError(f"command is {command!r}, expected one of {', '.join(_COMMANDS)}")
        native = self._native
        q, v = native.q(), native.v()
        with refusals_naming("actions"):
            sequence = borrow_input(actions, q.dtype, q.dlpack_device)
        if out is None:
            count = sequence.shape[1] if len(sequence.shape) == 3 else 0
            out = self._view(q.zeros_with([count, q.shape[1]])), self._view(v.zeros_with([count, v.shape[1]]))
        with refusals_naming("out"):
            out_q, out_v = (None if array is None else borrow(array, writable=True) for array in out)
        steps = whole_number("steps_per_action", steps_per_action, lowest=1, bits=31)
        native.rollout(sequence, steps, _COMMANDS.index(command), out_q, out_v)
        for array in (actions, *out):
            hand_back(self._queue, array)
        return out

    def reset(self, mask: object = None, *, seed: Seeds = None) -> None:
        """Starts a new episode in all worlds, or in those where `mask`, a boolean for each world, is true.

        Draws `randomize` again, restores the state and the targets, and clears the forces and `status`. With a `seed`,
        those worlds start as if they had been made with it. A list gives each world its own seed, or None for none.
        """
        native = self._native
        seeds = seed.tolist() if isinstance(seed, np.ndarray) else seed
        if isinstance(seeds, Sequence) or (seeds is not None and mask is not None):
            self._reset_each(mask, seeds if isinstance(seeds, Sequence) else [seeds] * self.worlds)
        elif seed is not None:
            native.reseed(whole_number("seed", seeds, lowest=0, bits=64))
        elif mask is None:
            native.reset()
        else:
            native.reset(self._mask(mask))
            hand_back(self._queue, mask)

    def _reset_each(self, mask: object, seeds: Sequence[object]) -> None:
        if len(seeds) != self.worlds:
            raise InputError(f"seed has {len(seeds)} entries, expected one for each of {self.worlds} worlds")
        checked = [None if seed is None else whole_number("seed", seed, lowest=0, bits=64) for seed in seeds]
        chosen = np.ones(self.worlds, bool) if mask is None else numpy_view(self._mask(mask).copy_to_host())
        self._native.reseed_each([seed if is_chosen else None for seed, is_chosen in zip(checked, chosen, strict=True)])
        self.reset(chosen & np.array([seed is None for seed in checked]))

    def synchronize(self) -> None:
        """Waits for all queued work."""
        self._native.synchronize()


def prepare(
    config: ConfigSource,
    overrides: Overrides,
    worlds: int | None,
    seed: int | None,
    device: str,
    precision: str,
    threads: int,
    first_world: int,
) -> tuple[_core.Config, _core.Options]:
    """The arguments of the compiled constructors. Its caller's caller gets the config's warnings."""
    loaded = load_config(config, overrides)
    for message in loaded.warnings:
        warnings.warn(message, ConfigWarning, stacklevel=3)
    use_default_stream(str(device))
    return loaded, _core.Options(
        None if worlds is None else whole_number("worlds", worlds, lowest=1, bits=63),
        None if seed is None else whole_number("seed", seed, lowest=0, bits=64),
        str(device),
        str(precision),
        whole_number("threads", threads, lowest=0, bits=31),
        whole_number("first_world", first_world, lowest=0, bits=63),
    )


def assign(name: str, view: Array, value: object) -> None:
    if value is view:  # the last act of `sim.q += x`
        return
    with refusals_naming(name):
        view[...] = value if isinstance(view, DeviceArray) else host_numbers(value)
