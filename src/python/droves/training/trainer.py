"""PPO with all that surrounds an iteration: its seed, the curriculum, its figures, and saving and restoring."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from droves._core import InputError
from droves._env import Env
from droves._state import State
from droves.training import checkpoint
from droves.training.curriculum import Curriculum
from droves.training.distillation import Distillation
from droves.training.export import check_export
from droves.training.folder import CHECKPOINT
from droves.training.models import make_models
from droves.training.phases import GpuPhase, HostPhase
from droves.training.plan import Plan
from droves.training.ppo import PPO
from droves.training.ranks import Ranks
from droves.training.settings import Settings
from droves.training.source import Task


class Trainer:
    def __init__(self, plan: Plan, task: Task, settings: Settings, env: Env, ranks: Ranks) -> None:
        self.env, self.settings, self.ranks = env, settings, ranks
        self.iteration = 0  # how many are finished
        self.has_levels = isinstance(task.keys["task"].get("curriculum", False), dict | None)
        self._seed = env.sim.seed
        self._seed_with(0, 0)  # so all processes start from the same weights
        self.actor, critic = make_models(plan, task, settings, env)
        sequences = env.worlds * (1 if self.actor.memory_size else settings.steps)
        if sequences < settings.minibatches:
            raise InputError(f"{env.worlds} worlds are too few for {settings.minibatches} minibatches")
        check_export(self.actor.eval(), env)
        parts = env, self.actor, critic, settings, ranks
        self.ppo = Distillation(*parts, task) if settings.teacher.policy else PPO(*parts)
        self._curriculum = Curriculum(env, settings.curriculum)
        self._levels = torch.from_dlpack(env.terrain_level)
        self._figures = torch.zeros(10 + len(env.reward_names), device=env.sim.device)
        self._outcomes = {"success_rate": 0.0, "successes": 0.0}  # of the last iteration in which any episode ended
        self._simulator, self._learner = self._phase(self.ppo.collect), self._phase(self._learn)

    def _phase(self, work: Callable[[], None]) -> GpuPhase | HostPhase:
        return GpuPhase(work, self.settings.cuda_graph) if self.ranks.on_gpu else HostPhase(work)

    def _seed_with(self, *keys: int) -> None:
        seed = int(np.random.SeedSequence([self._seed, *keys]).generate_state(1, np.uint64)[0])
        torch.default_generator.manual_seed(seed)
        if self.ranks.on_gpu:
            torch.cuda.manual_seed(seed)

    def begin(self, task: Task) -> None:
        """For a training that is not resumed."""
        if self.settings.start_from is not None:
            file = task.config.folder / self.settings.start_from
            file = file / CHECKPOINT if file.is_dir() else file
            stored = checkpoint.read(file)["learner"]
            for name in ("actor", "critic"):
                weights = {key.partition(".")[2]: value for key, value in stored.items() if key.startswith(f"{name}.")}
                checkpoint.load_into(self.ppo.get_submodule(name), weights, file)
        self._curriculum.apply(0)
        self.env.reset(seed=self._seed)
        # Otherwise all worlds would run out of time in the same step.
        self._seed_with(0, 1 + self.ranks.rank)
        torch.from_dlpack(self.env.episode_steps).random_(0, self.env.max_episode_steps)

    def iterate(self) -> dict[str, float]:
        """Returns figures of the steps that it took. The host waits only for these, at the end."""
        self._curriculum.apply(self.iteration)
        self.iteration += 1
        self._seed_with(self.iteration, self.ranks.rank)
        self._simulator.run()
        self.ppo.prepare()
        self._learner.run()
        reward, ends, std, rate, kl, value_loss, level, weights, succeeded, successes, *terms = self._figures.tolist()
        duration = self.env.step_duration
        if ends:
            self._outcomes = {"success_rate": succeeded / ends, "successes": successes / ends}
        return {
            "iteration": self.iteration,
            "simulator_seconds": self._simulator.seconds(),
            "learner_seconds": self._learner.seconds(),
            "reward_per_second": reward / duration,
            "episode_seconds": duration * min(1 / ends if ends else math.inf, self.env.max_episode_steps),
            "action_std": std,
            "learning_rate": rate,
            "kl": kl,
            "value_loss": value_loss,
            "weight_norm": weights,
            **({"imitation_error": float(self.ppo.error)} if isinstance(self.ppo, Distillation) else {}),
            **({"terrain_level": level} if self.has_levels else {}),
            **(self._outcomes if self.ppo.rollout.successes is not None else {}),
            **{f"reward/{name}": term / duration for name, term in zip(self.env.reward_names, terms, strict=True)},
        }

    def _learn(self) -> None:
        ppo = self.ppo
        ppo.learn()
        with torch.no_grad():
            kept, std = ppo.rollout, self.actor.log_std.exp().mean()
            weights = torch.linalg.vector_norm(ppo.optimizer.weights)
            numbers = [kept.rewards.mean(), kept.done.float().mean(), std, ppo.optimizer.rate, ppo.kl, ppo.value_loss]
            counts = kept.done * kept.successes if kept.successes is not None else std.new_zeros(())
            numbers += [self._levels.float().mean(), weights, (counts > 0).float().mean(), counts.float().mean()]
            self._figures.copy_(self.ranks.average(torch.cat([torch.stack(numbers), kept.terms.mean((0, 1))])))

    def save(self) -> dict[str, Any]:
        """All processes must call it, and the first one gets the whole."""
        worlds = torch.frombuffer(bytearray(self.env.sim.save().__getstate__()), dtype=torch.uint8)
        learner = {key: value.to("cpu", copy=True) for key, value in self.ppo.state_dict().items()}
        own = {"worlds": worlds, "memory": learner.pop("memory")}
        return {"iteration": self.iteration, "learner": learner, "ranks": self.ranks.gather(own)}

    def restore(self, stored: dict[str, Any], file: Path) -> None:
        own = stored["ranks"][self.ranks.rank]
        checkpoint.load_into(self.ppo, stored["learner"] | {"memory": own["memory"]}, file)
        self.iteration = stored["iteration"]
        self._curriculum.apply(self.iteration - 1)
        state = State.__new__(State)
        try:
            state.__setstate__(own["worlds"].numpy().tobytes())
            self.env.sim.restore(state)
        except InputError as error:
            raise InputError(f"{file} cannot be resumed: {error}") from None
