"""Proximal policy optimisation (Schulman et al., 2017).

An iteration is `collect` and then `learn`. On a GPU each is captured as a CUDA graph, so neither may read a tensor's
value on the host, and what must last from one call to the next is written in place.
"""

import torch
from torch import Tensor, nn

from droves._env import Env
from droves.training.evaluation import has_successes
from droves.training.networks import Actor, Critic
from droves.training.optimizer import Optimizer
from droves.training.ranks import Ranks
from droves.training.settings import Settings

LOWEST_RATE, HIGHEST_RATE = 1e-5, 1e-2


class Rollout:
    """The steps of one iteration. The tensors' first axes are (steps, worlds)."""

    def __init__(self, env: Env, actor: Actor, critic: Critic, steps: int) -> None:
        def zeros(*size: int, dtype: torch.dtype = torch.float32) -> Tensor:
            return torch.zeros(steps, env.worlds, *size, dtype=dtype, device=env.sim.device)

        self.seen = zeros(len(actor.normalizer.mean))
        self.states, self.final_states = zeros(len(critic.normalizer.mean)), zeros(len(critic.normalizer.mean))
        self.means, self.noise = zeros(env.action_size), zeros(env.action_size)
        self.rewards, self.terms = zeros(), zeros(len(env.reward_names))
        self.terminated, self.done = zeros(dtype=torch.bool), zeros(dtype=torch.bool)
        self.successes = zeros(dtype=torch.int32) if has_successes(env) else None  # of the last finished episode
        self.first_memory = torch.zeros(env.worlds, actor.memory_size, device=env.sim.device)


def advantages_of(rollout: Rollout, values: Tensor, next_values: Tensor, gamma: float, lambda_: float) -> Tensor:
    """Generalised advantage estimation. An episode that ran out of time is still worth the value of its last state."""
    advantages = rollout.rewards + gamma * next_values * ~rollout.terminated - values
    fade = gamma * lambda_ * ~rollout.done
    for step in reversed(range(len(advantages) - 1)):
        advantages[step].addcmul_(fade[step], advantages[step + 1])
    return advantages


class PPO(nn.Module):
    """Its `state_dict` and the Env's state are all that decides the next iteration, beside PyTorch's seed."""

    memory: Tensor

    def __init__(self, env: Env, actor: Actor, critic: Critic, settings: Settings, ranks: Ranks) -> None:
        super().__init__()
        self.env, self.actor, self.critic, self.settings, self.ranks = env, actor, critic, settings, ranks
        self.register_buffer("memory", torch.zeros(env.worlds, actor.memory_size))
        self.to(env.sim.device).eval()  # dropout would give another policy in each pass
        precision = torch.bfloat16 if settings.mixed_precision else torch.float32
        self.optimizer = Optimizer(
            self.parameters(), settings.learning_rate, settings.optimizer == "muon", precision, ranks
        )
        self.rollout = Rollout(env, actor, critic, settings.steps)
        self.kl, self.value_loss = torch.zeros(2, device=env.sim.device)  # of the last update

        # Views of the Env's arrays, which each step overwrites.
        self.seen, self.state = (torch.from_dlpack(env.observations[model.group]) for model in (actor, critic))
        self.final_state = torch.from_dlpack(env.final_observations[critic.group])
        self.reward, self.terms = torch.from_dlpack(env.reward), torch.from_dlpack(env.reward_terms)
        self.terminated, self.done = torch.from_dlpack(env.terminated), torch.from_dlpack(env.done)
        self.successes = torch.from_dlpack(env.last_successes)

    def autocast(self) -> torch.autocast:
        enabled = bool(self.settings.mixed_precision)
        return torch.autocast(self.memory.device.type, torch.bfloat16, enabled, cache_enabled=False)

    @torch.no_grad()
    def collect(self) -> None:
        kept = self.rollout
        kept.first_memory.copy_(self.memory)
        exploration = kept.noise.normal_() * self.actor.log_std.exp()
        for step in range(self.settings.steps):
            self.keep_observations(step)
            with self.autocast():
                kept.means[step], memory = self.actor(self.seen, self.memory)
            self.env.step(kept.means[step] + exploration[step])
            self.memory.copy_(memory).masked_fill_(self.done[:, None], 0)
            kept.rewards[step], kept.terms[step], kept.final_states[step] = self.reward, self.terms, self.final_state
            kept.terminated[step], kept.done[step] = self.terminated, self.done
            if kept.successes is not None:
                kept.successes[step] = self.successes

    def keep_observations(self, step: int) -> None:
        self.rollout.seen[step], self.rollout.states[step] = self.seen, self.state

    def prepare(self) -> None:
        """Comes between `collect` and `learn`, outside their graphs."""

    def judged_actions(self) -> Tensor:
        return self.rollout.means + self.rollout.noise * self.actor.log_std.exp()

    def learn(self) -> None:
        old_log_std = self.actor.log_std.detach().clone()
        minibatches = self.minibatches()
        for _ in range(self.settings.epochs):
            for minibatch in minibatches:
                self.update(old_log_std, *minibatch)
        if self.settings.normalize:  # only now, or the policy would differ from the one that acted
            self.actor.normalizer.update(self.rollout.seen, self.ranks)
            self.critic.normalizer.update(self.rollout.states, self.ranks)

    @torch.no_grad()
    def minibatches(self) -> list[tuple[Tensor, ...]]:
        """The arguments of `update`. They hold whole sequences for a recurrent actor, and otherwise single steps."""
        kept, settings = self.rollout, self.settings
        next_states = torch.where(
            kept.done[..., None], kept.final_states, torch.cat([kept.states[1:], self.state[None]])
        )
        with self.autocast():
            values, next_values = self.critic.values(kept.states), self.critic.values(next_states)
        advantages = advantages_of(kept, values, next_values, settings.gamma, settings.lambda_)
        returns = advantages + values
        if settings.normalize:
            self.critic.returns.update(returns, self.ranks)
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        actions = self.judged_actions()
        log_chances = -0.5 * kept.noise.square().sum(-1) - self.actor.log_std.sum()

        length = settings.steps if self.actor.memory_size else 1
        sequences = kept.done.numel() // length
        order = torch.randperm(sequences, device=actions.device)
        columns = (
            kept.seen,
            kept.done,
            kept.states,
            kept.means,
            actions,
            log_chances,
            advantages,
            self.critic.returns(returns),
        )
        shuffled = [each.reshape(length, sequences, *each.shape[2:]).index_select(1, order) for each in columns]
        memory = kept.first_memory[order] if self.actor.memory_size else actions.new_zeros(sequences, 0)
        parts = (each.tensor_split(settings.minibatches, dim=1) for each in shuffled)
        return list(zip(memory.tensor_split(settings.minibatches), *parts, strict=True))

    def update(self, old_log_std: Tensor, memory: Tensor, *minibatch: Tensor) -> None:
        seen, done, states, old_means, actions, old_log_chances, advantages, returns = minibatch
        settings, log_std = self.settings, self.actor.log_std
        with self.autocast():
            means, values = self.actor.unroll(seen, memory, done), self.critic(states)
        precision, entropy = (-2 * log_std).exp(), log_std.sum()
        log_chances = -0.5 * ((actions - means).square() * precision).sum(-1) - entropy
        ratio = (log_chances - old_log_chances).clamp(max=20).exp()
        gain = torch.minimum(ratio * advantages, ratio.clamp(1 - settings.clip, 1 + settings.clip) * advantages)
        value_loss = nn.functional.mse_loss(values, returns)

        with torch.no_grad():
            moved = (2 * old_log_std).exp() + (means - old_means).square().mean((0, 1))
            self.kl.copy_(self.ranks.average((log_std - old_log_std + 0.5 * (moved * precision - 1)).sum()))
            self.value_loss.copy_(value_loss)
            if settings.kl:
                faster = torch.where((self.kl < settings.kl / 2) & (self.kl > 1e-6), 1.5, 1.0)
                change = torch.where(self.kl > 2 * settings.kl, 1 / 1.5, faster)
                self.optimizer.rate.mul_(change).clamp_(LOWEST_RATE, HIGHEST_RATE)
        self.optimizer.step(value_loss - gain.mean() - settings.entropy * entropy)
