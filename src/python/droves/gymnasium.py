"""An `Env` as Gymnasium's `VectorEnv`. Needs the extra `droves[gymnasium]`."""

from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space

from droves._core import InputError
from droves._env import Env
from droves._simulator import Seeds


class VectorEnv(gymnasium.vector.VectorEnv[Any, Any, Any]):
    """Each world is a sub-environment. What it returns are copies, which later steps leave alone.

    Args:
        env: The worlds and their task.
        group: The observation group to give, as a `Box`. By default a task with one group gives that, and a task with
            several gives a `Dict` of them all.
        tensors: Return PyTorch tensors on the Env's device, without waiting for it, instead of NumPy arrays.
        autoreset_mode: With `SAME_STEP`, the Env's own, a world that is done returns the first observation of its new
            episode, and the last of the old one is in `info["final_obs"]`. With `NEXT_STEP`, which Gymnasium's
            observation wrappers demand, it returns the last one, and its next step is a reset that ignores the action.

    Raises:
        InputError: The task has no such group, or the mode is neither of the two.
    """

    def __init__(
        self,
        env: Env,
        *,
        group: str | None = None,
        tensors: bool = False,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
    ) -> None:
        description = env.describe()
        groups = description["observations"]
        if group is not None and group not in groups:
            raise InputError(f"group is {group!r}, expected one of {list(groups)}")
        if getattr(autoreset_mode, "value", autoreset_mode) not in ("SameStep", "NextStep"):
            raise InputError(f"autoreset_mode is {autoreset_mode!r}, expected AutoresetMode.SAME_STEP or NEXT_STEP")
        self.env = env
        self.num_envs = env.worlds
        self.metadata = {"autoreset_mode": AutoresetMode(autoreset_mode), "render_modes": []}
        self._group = next(iter(groups)) if group is None and len(groups) == 1 else group
        self._tensors = tensors
        self._library: Any = np
        if tensors:
            import torch

            self._library = torch
        self._awaiting_reset = self._library.zeros_like(self._copy(env.done))

        boxes = {name: _box([layout], env.reward.dtype) for name, layout in groups.items()}
        self.single_observation_space = spaces.Dict(list(boxes.items())) if self._group is None else boxes[self._group]
        self.single_action_space = _box(description["actions"], env.reward.dtype)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: Seeds = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """Resets all worlds, or those of `options["reset_mask"]`. The seed is one for all, or a list with one for each.

        A world's random numbers follow from its seed and its index, so two worlds with one seed still differ.
        """
        if unknown := [key for key in options or {} if key != "reset_mask"]:
            raise InputError(f"options has {unknown}, expected only 'reset_mask'")
        mask = (options or {}).get("reset_mask")
        self.env.reset(mask, seed=seed)
        super().reset(seed=int(seed) if isinstance(seed, int | np.integer) else None)
        if mask is None:
            self._awaiting_reset[:] = False
        else:
            self._awaiting_reset[mask] = False
        observations = self._observations(self.env.observations)
        if self.metadata["autoreset_mode"] == AutoresetMode.NEXT_STEP:
            self._show_final(observations, self._awaiting_reset)
        return observations, {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if hasattr(actions, "detach"):
            actions = actions.detach().contiguous()
        reward, terminated, truncated = map(self._copy, self.env.step(actions)[1:])
        if self.metadata["autoreset_mode"] == AutoresetMode.SAME_STEP:
            info = self._final_info(terminated | truncated)
            return self._observations(self.env.observations), reward, terminated, truncated, info

        # The Env has reset these worlds a step early, so that step is thrown away.
        self.env.reset(self._awaiting_reset)
        reward = self._library.where(self._awaiting_reset, 0, reward)
        terminated &= ~self._awaiting_reset
        truncated &= ~self._awaiting_reset
        self._awaiting_reset = terminated | truncated
        observations = self._observations(self.env.observations)
        self._show_final(observations, self._awaiting_reset)
        return observations, reward, terminated, truncated, {}

    def _copy(self, array: Any) -> Any:
        return self._library.from_dlpack(array).clone() if self._tensors else np.array(array)

    def _observations(self, groups: Mapping[str, Any]) -> Any:
        if self._group is None:
            return {name: self._copy(values) for name, values in groups.items()}
        return self._copy(groups[self._group])

    def _show_final(self, observations: Any, worlds: Any) -> None:
        """Puts those worlds' final observations in place of their new ones."""
        for name, values in observations.items() if self._group is None else [(self._group, observations)]:
            values[:] = self._library.where(worlds[:, None], self._copy(self.env.final_observations[name]), values)

    def _final_info(self, done: Any) -> dict[str, Any]:
        """As `SyncVectorEnv` has it: an object for each world, and no keys if none is done.

        Tensors come as a whole batch instead, and at each step, since picking rows would wait for the device.
        """
        if not self._tensors and not done.any():
            return {}
        final = self._observations(self.env.final_observations)
        if not self._tensors:
            batch, final = final, np.full(self.num_envs, None, dtype=object)
            for world in np.flatnonzero(done):
                final[world] = {name: batch[name][world] for name in batch} if self._group is None else batch[world]
        return {"final_obs": final, "_final_obs": done, "final_info": {}, "_final_info": done}


def _box(parts: list[dict[str, Any]], dtype: Any) -> spaces.Box:
    """The parts of an Env's description side by side, each within its `clip`."""
    bound = np.repeat(np.array([part["clip"] for part in parts], dtype), [part["size"] for part in parts])
    return spaces.Box(-bound, bound, dtype=dtype)
