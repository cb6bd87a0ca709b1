"""A simulator with a task."""

import json
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from droves import _core
from droves._config import ConfigSource, Overrides, as_assignments
from droves._core import InputError
from droves._device_array import hand_back
from droves._exchange import borrow, borrow_input, host_numbers, is_on_gpu, refusals_naming
from droves._queries import Array, checked_name
from droves._simulator import Seeds, Simulator, assign, prepare

Term: TypeAlias = Callable[["Env"], object]
Observations: TypeAlias = dict[str, Array]

_OUTPUTS = (
    "reward",
    "terminated",
    "truncated",
    "done",
    "failure",
    "reward_terms",
    "termination_terms",
    "last_returns",
    "last_episode_steps",
)
_WRITABLE = ("commands", "episode_steps", "terrain_level")


class Env:
    """A simulator with the `task` of its config: actions in; observations, rewards and resets out, all on its device.

    Its arrays are views that each step overwrites, so copy what must last. Threads that share it take turns.

    Args:
        terms: For each term of `type: custom`, by its name, a function that takes this Env and returns the term's
            values: (worlds,) booleans for a termination, (worlds,) numbers for a reward, and (worlds, size) for an
            observation.

    The other arguments are those of `Simulator`.
    """

    __slots__ = ("__weakref__", "_arrays", "_env", "_final_observations", "_observations", "_sim", "_terms")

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
        terms: Mapping[str, Term] | None = None,
    ) -> None:
        native = _core.Env(*prepare(config, overrides, worlds, seed, device, precision, threads, first_world))
        self._env = native
        self._sim = Simulator.__new__(Simulator)
        self._sim._adopt(native.simulator(), first_world)
        view = self._sim._view
        self._observations = {name: view(native.observations(name)) for name in native.group_names}
        self._final_observations = {name: view(native.final_observations(name)) for name in native.group_names}
        self._arrays = {name: view(getattr(native, name)()) for name in _OUTPUTS + _WRITABLE}
        self._terms = dict(terms or {})
        self._connect_terms()

    def __repr__(self) -> str:
        return f"<droves.Env: {self.worlds} worlds on {self.sim.device_name}, {self.action_size} actions>"

    # What the task is.

    @property
    def sim(self) -> Simulator:
        """The simulator beneath. Its resets and saved states include the task's."""
        return self._sim

    @property
    def worlds(self) -> int:
        return self._sim.worlds

    @property
    def action_size(self) -> int:
        return self._env.action_size

    @property
    def step_duration(self) -> float:
        """Of one action [s]."""
        return self._env.step_duration

    @property
    def max_episode_steps(self) -> int:
        return self._env.max_episode_steps

    @property
    def command_names(self) -> list[str]:
        return self._env.command_names

    @property
    def reward_names(self) -> list[str]:
        return self._env.reward_names

    @property
    def termination_names(self) -> list[str]:
        return self._env.termination_names

    def describe(self) -> dict[str, Any]:
        """All that it takes to run a policy elsewhere: joint order, gains, scales and the observations' layout."""
        description: dict[str, Any] = json.loads(self._env.describe())
        return description

    def change(self, overrides: Overrides) -> None:
        """Changes numbers under `task` and `randomize`, as in `{"task.rewards.air_time.weight": 2}`.

        They hold from the next step, draw or reset on, in a captured graph too. If one is refused, none changes.
        """
        self._native.change(as_assignments(overrides))

    # Time.

    def step(self, actions: object) -> tuple[Observations, Array, Array, Array]:
        """Applies (worlds, action_size) of actions, and returns `observations`, `reward`, `terminated` and `truncated`.

        After the physics come terminations, rewards, the reset of the worlds that are done, and observations. An action
        that is not finite fails its own world, which is then terminated.
        """
        native = self._native
        reward = self.reward
        with refusals_naming("actions"):
            borrowed = borrow_input(actions, reward.dtype.name, reward.__dlpack_device__())
        native.step(borrowed)
        hand_back(self._sim._queue, actions)
        return self.observations, reward, self.terminated, self.truncated

    def reset(self, mask: object = None, *, seed: Seeds = None) -> Observations:
        """As `Simulator.reset`. Returns `observations`."""
        self._sim.reset(mask, seed=seed)
        return self.observations

    def observe(self) -> Observations:
        """Renews the newest observations, after the state or the commands were written, and returns them."""
        self._native.observe()
        return self.observations

    # Views.

    @property
    def observations(self) -> Observations:
        """For each group, (worlds, size)."""
        return dict(self._observations)

    @property
    def final_observations(self) -> Observations:
        """The same from before the reset. Only the rows of worlds that are `done` mean anything."""
        return dict(self._final_observations)

    @property
    def reward(self) -> Array:
        """(worlds,): the sum of the weighted terms, times `step_duration`."""
        return self._arrays["reward"]

    @property
    def terminated(self) -> Array:
        """(worlds,) of bool: a termination held, or the world failed."""
        return self._arrays["terminated"]

    @property
    def truncated(self) -> Array:
        """(worlds,) of bool: it ran out of time, and is not terminated."""
        return self._arrays["truncated"]

    @property
    def done(self) -> Array:
        """(worlds,) of bool: either, so it has been reset."""
        return self._arrays["done"]

    @property
    def failure(self) -> Array:
        """(worlds,) of int32: the `Status` that the step left, before the reset."""
        return self._arrays["failure"]

    @property
    def reward_terms(self) -> Array:
        """(worlds, rewards): each one's part of `reward`."""
        return self._arrays["reward_terms"]

    @property
    def termination_terms(self) -> Array:
        """(worlds, terminations) of bool."""
        return self._arrays["termination_terms"]

    @property
    def last_returns(self) -> Array:
        """(worlds, rewards): the sums of `reward_terms` over each world's last finished episode."""
        return self._arrays["last_returns"]

    @property
    def last_episode_steps(self) -> Array:
        """(worlds,) of int32: its length."""
        return self._arrays["last_episode_steps"]

    @property
    def commands(self) -> Array:
        """(worlds, commands), writable: what is written holds until they are next drawn."""
        return self._arrays["commands"]

    @commands.setter
    def commands(self, value: object) -> None:
        assign("commands", self.commands, value)

    @property
    def episode_steps(self) -> Array:
        """(worlds,) of int32, writable: counts towards the time-out."""
        return self._arrays["episode_steps"]

    @episode_steps.setter
    def episode_steps(self, value: object) -> None:
        assign("episode_steps", self.episode_steps, value)

    @property
    def terrain_level(self) -> Array:
        """(worlds,) of int32, writable: under a curriculum, where the next reset puts each world."""
        return self._arrays["terrain_level"]

    @terrain_level.setter
    def terrain_level(self, value: object) -> None:
        assign("terrain_level", self.terrain_level, value)

    @property
    def _native(self) -> _core.Env:
        """The compiled Env, set to work on the caller's stream."""
        self._sim._queue.follow()
        return self._env

    def _connect_terms(self) -> None:
        for name, function in self._terms.items():
            if not callable(function):
                raise InputError(f"the term {name!r} is {function!r}, expected a function that takes the Env")
            self._env.set_term(checked_name("a term", name), partial(_fill_term, weakref.ref(self), name))
        for name in self._env.custom_names:
            if name not in self._terms:
                raise InputError(f"the custom term {name!r} has no function; pass terms={{{name!r}: function}}")
        if self._terms:
            self.observe()


def _fill_term(reference: "weakref.ref[Env]", name: str, values: _core.Array) -> None:
    env = reference()
    if env is None:  # only its simulator is left
        return
    result = env._terms[name](env)
    queue = env._sim._queue
    queue.follow()
    with refusals_naming(f"the term {name!r}"):
        if values.dtype == "bool" and not is_on_gpu(result):
            source = borrow(np.array(host_numbers(result), order="C"))
        else:
            source = borrow_input(result, values.dtype, values.dlpack_device)
        if (source.shape, source.dtype) != (values.shape, values.dtype):
            raise InputError(
                f"returned {tuple(source.shape)} of {source.dtype}, expected {tuple(values.shape)} of {values.dtype}"
            )
    values.copy_from(source)
    hand_back(queue, result)
