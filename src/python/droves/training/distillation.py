"""Teaches an actor to act as another policy does, which may observe more.

The student drives the worlds, and the teacher says what it would have done in each state, as in DAgger (Ross et al.,
2011). The critic learns as under PPO, so that a later training can start from both.
"""

import warnings

import torch
from torch import Tensor, nn

from droves._config import ConfigWarning
from droves._core import InputError
from droves._env import Env
from droves._policy import Policy
from droves.training.models import group_for
from droves.training.networks import Actor, Critic
from droves.training.ppo import PPO
from droves.training.ranks import Ranks
from droves.training.settings import Settings
from droves.training.source import Task


class Distillation(PPO):
    def __init__(self, env: Env, actor: Actor, critic: Critic, settings: Settings, ranks: Ranks, task: Task) -> None:
        super().__init__(env, actor, critic, settings, ranks)
        file = task.config.folder / str(settings.teacher.policy)
        group = group_for(env, task, "teacher", settings.teacher.observations, "teacher")
        self.teacher = Policy(file, device=env.sim.device, mixed_precision=bool(settings.mixed_precision))
        if self.teacher.memory_size:
            raise InputError(f"{file} has a memory, which a teacher cannot; let it observe more instead")
        for doubt in self.teacher._check_fit(file, env, group):
            warnings.warn(doubt, ConfigWarning, stacklevel=1)
        self.teacher_sees = torch.from_dlpack(env.observations[group])
        self.teacher_saw = self.teacher_sees.new_zeros(settings.steps, *self.teacher_sees.shape)
        self.labels = torch.zeros_like(self.rollout.means)
        self.error = torch.zeros((), device=env.sim.device)  # of the last update: the root mean square, in actions

    def keep_observations(self, step: int) -> None:
        super().keep_observations(step)
        self.teacher_saw[step] = self.teacher_sees

    def prepare(self) -> None:
        self.labels.copy_(torch.from_dlpack(self.teacher(self.teacher_saw.flatten(0, 1))).view_as(self.labels))

    def judged_actions(self) -> Tensor:
        return self.labels

    def update(self, old_log_std: Tensor, memory: Tensor, *minibatch: Tensor) -> None:
        seen, done, states, _, labels, _, _, returns = minibatch
        with self.autocast():
            means, values = self.actor.unroll(seen, memory, done), self.critic(states)
        error, value_loss = nn.functional.mse_loss(means, labels), nn.functional.mse_loss(values, returns)
        with torch.no_grad():
            self.error.copy_(error.sqrt())
            self.value_loss.copy_(value_loss)
        self.optimizer.step(error + value_loss)
