"""A simulator with a task."""

import json
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from droves import _core
from droves._config import ConfigSource, Overrides, as_assignments
from droves._core import InputError
from droves._device_array import hand_back
from droves._exchange import borrow_input, numpy_view, refusals_naming
from droves._queries import Array, checked_name
from droves._simulator import Seeds, Simulator, assign, prepare
from droves._terms import TaskView, Term, call_function, load_functions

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
    "last_successes",
    "random",
)
_WRITABLE = ("commands", "episode_steps", "terrain_level")


@dataclass(frozen=True)
class Clip:
    """A part of the reference motion, with a row for each action. The columns are the robot's own of `q` and `v`."""

    name: str
    q: NDArray[np.float64]
    v: NDArray[np.float64]


class Env(TaskView):
    """A simulator with the `task` of its config: actions in; observations, rewards and resets out, all on its device.

    Its arrays are views that each step overwrites, so copy what must last. Threads that share it take turns.

    Args:
        terms: Functions for custom terms, by their names, in the place of any that the config names. Each takes this
            Env and returns the term's values: (worlds,) booleans for a termination, (worlds,) numbers for a reward,
            and (worlds, size) for an observation or a command. An action or an event is given an array instead.

    The other arguments are those of `Simulator`.
    """

    __slots__ = ("__weakref__", "_env", "_files", "_final_observations", "_observations", "_terms")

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
        sim = Simulator.__new__(Simulator)
        sim._adopt(native.simulator(), first_world)
        arrays = {name: getattr(native, name)() for name in _OUTPUTS + _WRITABLE}
        super().__init__(sim, arrays, native.command_names, native.step_duration)
        self._observations = {name: sim._view(native.observations(name)) for name in native.group_names}
        self._final_observations = {name: sim._view(native.final_observations(name)) for name in native.group_names}
        self._connect_terms(terms or {})

    def __repr__(self) -> str:
        return f"<droves.Env: {self.worlds} worlds on {self.sim.device_name}, {self.action_size} actions>"

    # What the task is.

    @property
    def action_size(self) -> int:
        return self._env.action_size

    @property
    def max_episode_steps(self) -> int:
        return self._env.max_episode_steps

    @property
    def reward_names(self) -> list[str]:
        return self._env.reward_names

    @property
    def termination_names(self) -> list[str]:
        return self._env.termination_names

    def clips(self) -> list[Clip]:
        """Those of the reference motion, in the order that the command `motion.clip` counts."""
        return [Clip(clip.name, numpy_view(clip.q), numpy_view(clip.v)) for clip in self._env.clips()]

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
        """Renews the sensors and the newest observations, after the state or the commands were written."""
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
    def last_successes(self) -> Array:
        """(worlds,) of int32: the goals that it reached, or 1 if it followed its motion without a termination."""
        return self._arrays["last_successes"]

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

    def _connect_terms(self, given: Mapping[str, Term]) -> None:
        customs = {term.name: term for term in self._env.customs()}
        loaded, self._files = load_functions(term for name, term in customs.items() if name not in given)
        self._terms = loaded | dict(given)
        for name, function in self._terms.items():
            if not callable(function):
                raise InputError(f"the term {name!r} is {function!r}, expected a function that takes the Env")
            self._env.set_term(checked_name("a term", name), partial(_call, weakref.ref(self), customs.get(name)))
        for name in customs:
            if name not in self._terms:
                raise InputError(
                    f"the custom term {name!r} has no function; pass terms={{{name!r}: function}}, or give it a `file`"
                )
        if any(term.role in ("command", "event") for term in customs.values()):
            self.reset(seed=self.sim.seed)
        elif customs:
            self.observe()


def _call(reference: "weakref.ref[Env]", term: _core.CustomTerm | None, values: _core.Array) -> None:
    env = reference()
    if env is not None and term is not None:  # only its simulator may be left
        call_function(env._terms[term.name], term, env, values)
