"""One run of a training, from the Env to its files."""

import dataclasses
import math
import signal
import warnings
import zlib
from contextlib import ExitStack
from typing import Any

import torch

from droves._core import InputError
from droves._env import Env
from droves._film import Studio
from droves._jobs import deferred_signals
from droves.training import checkpoint, machine, report
from droves.training.board import Board
from droves.training.checkpoint import Checkpoint
from droves.training.evaluation import evaluate, record
from droves.training.export import policy_bytes
from droves.training.folder import CHECKPOINT, EVENTS, POLICY, REPORT, SUMMARY, TABLE, Folder
from droves.training.models import network_files
from droves.training.plan import Plan
from droves.training.progress import Console
from droves.training.ranks import Ranks
from droves.training.settings import Settings, read_settings
from droves.training.source import Task
from droves.training.trainer import Trainer

SAVING_RESERVE = 0.5  # s of a time limit, until a save has been timed


class Run:
    def __init__(self, plan: Plan, trainer: Trainer, folder: Folder, console: Console, origin: dict[str, Any]) -> None:
        """`origin` says how the training began."""
        self.plan, self.trainer, self.folder, self.console, self.origin = plan, trainer, folder, console, origin
        self.history: list[dict[str, float]] = []
        self.seconds = dict.fromkeys(("start_up", "simulator", "learner", "saving"), 0.0)  # of this run
        self._earlier: dict[str, float] = {}
        self.caught = 0  # the signal that ended it
        self._saved_at, self._longest_save = plan.elapsed(), SAVING_RESERVE

    def resume(self, stored: Checkpoint) -> None:
        self.trainer.restore(stored, self.folder.path / CHECKPOINT)
        self.history = [dict(zip(stored["columns"], row, strict=True)) for row in stored["history"].tolist()]
        self._earlier = stored["seconds"]
        self.console.say(f"resuming after iteration {self.trainer.iteration}")

    def learn(self, last_iteration: float) -> None:
        """Iterates up to a limit or a signal, and saves."""
        plan, trainer = self.plan, self.trainer
        steps = trainer.settings.steps * trainer.env.worlds * trainer.ranks.count
        good, ends, is_first = None, trainer.iteration >= last_iteration, True
        self.seconds["start_up"] = plan.elapsed()
        with ExitStack() as stack:
            signals = stack.enter_context(deferred_signals())
            board = Board(self.folder.path / EVENTS, trainer.iteration + 1) if plan.is_leader else None
            if board is not None:
                stack.callback(board.close)
            while not ends:
                self.console.doing = f"in iteration {trainer.iteration + 1}"
                start = plan.elapsed()
                acting = [value.clone() for value in trainer.actor.state_dict().values()]
                figures = trainer.iterate()
                if not all(map(math.isfinite, figures.values())):
                    raise self._diverged(good)
                good, now = acting, plan.elapsed()
                parts = {name: figures.pop(f"{name}_seconds") for name in ("simulator", "learner")}
                if is_first:  # it loads the kernels, and captures the graphs
                    self.seconds["start_up"] = now
                else:
                    self.seconds |= {name: self.seconds[name] + part for name, part in parts.items()}
                figures |= {"seconds": self._times()["total"], "steps_per_second": steps / (now - start)}
                self.history.append(figures)
                if board is not None:
                    board.add(figures)

                is_asked = self._ask_caller(figures)
                next_end = now + (0 if is_first else 2 * (now - start)) + self._longest_save
                ends = is_asked or trainer.iteration >= last_iteration or next_end > (plan.seconds or math.inf)
                is_due = now - self._saved_at >= trainer.settings.checkpoint_every
                stops, due, self.caught = trainer.ranks.greatest(ends, is_due, max(signals, default=0))
                ends, is_first = bool(stops or self.caught), False
                self.console.show(figures, ends)
                if due and not ends:
                    self._save_if_possible()
            self.save()
            self.caught = self.caught or max(signals, default=0)

    def _ask_caller(self, figures: dict[str, float]) -> bool:
        try:
            ask = self.plan.after_iteration
            return ask is not None and ask(self.trainer.env, dict(figures)) is True
        except Exception:
            if self.trainer.ranks.count == 1:  # others would not be there to hand over their worlds
                self.save()
            raise

    def _save_if_possible(self) -> None:
        try:
            self.save()
        except OSError as error:
            warnings.warn(f"{error}; the training goes on, and will try again", RuntimeWarning, stacklevel=1)

    def save(self) -> None:
        start = self._saved_at = self.plan.elapsed()
        self.console.doing = "saving"
        stored = self.trainer.save() | {
            "origin": self.origin,
            "columns": list(self.history[0]),
            "seconds": self._times(),
        }
        if self.plan.is_leader:
            stored["history"] = torch.tensor([list(row.values()) for row in self.history], dtype=torch.float64)
            try:
                self.folder.write(CHECKPOINT, checkpoint.to_bytes(stored))
            finally:  # the policy is smaller, and may still fit
                self._write_policy()
        self._saved_at = self.plan.elapsed()
        self._longest_save = max(self._longest_save, self._saved_at - start)
        self.seconds["saving"] += self._saved_at - start

    def _times(self) -> dict[str, float]:
        """Of this run and the earlier ones together."""
        own = {"total": self.plan.elapsed(), **self.seconds}
        return {name: part + self._earlier.get(name, 0.0) for name, part in own.items()}

    def _write_policy(self) -> None:
        self.folder.write(POLICY, policy_bytes(self.trainer.actor, self.trainer.env, self.origin["command"]))
        self.folder.remove(SUMMARY, TABLE, REPORT)  # they are of another policy

    def _diverged(self, good: list[torch.Tensor] | None) -> FloatingPointError:
        """`good` has the weights that acted in the last iteration whose numbers were all finite."""
        iteration, kept = self.trainer.iteration, "Nothing was written"
        if good is not None:
            for value, former in zip(self.trainer.actor.state_dict().values(), good, strict=True):
                value.copy_(former)
            self._write_policy()
            kept = f"{self.folder.path / POLICY} is the policy that acted in iteration {iteration - 1}"
        return FloatingPointError(
            f"the learner's numbers stopped being finite in iteration {iteration}. {kept}. Look for a huge reward or "
            "observation, or lower train.learning_rate"
        )

    def finish(self) -> dict[str, Any]:
        plan, trainer, env = self.plan, self.trainer, self.trainer.env
        seconds = self._times()
        steps = trainer.iteration * trainer.settings.steps * env.worlds * trainer.ranks.count
        self.console.say(f"wrote {self.folder.path / POLICY} after {plan.elapsed():.1f} s and {steps:,} steps")
        self.console.say(
            "  " + ", ".join(f"{name.replace('_', '-')} {part:.1f} s" for name, part in self.seconds.items())
        )
        result = None
        if self.caught:
            self.console.say("stopped by a signal; to go on, repeat the command with --resume")
        else:
            self.folder.drop_replaced()
        if not self.caught and trainer.settings.evaluate and plan.is_leader:
            self.console.doing = "evaluating"
            result = evaluate(env, trainer.actor, trainer.settings.evaluate, trainer.has_levels)
            self.console.show_evaluation(result)
        summary = {
            "format": 1,
            "command": self.origin["command"],
            "device": env.sim.device_name,
            **{key: self.origin["keys"][key] for key in ("worlds", "processes", "seed")},
            "settings": dataclasses.asdict(
                trainer.settings, dict_factory=lambda items: {k.rstrip("_"): v for k, v in items}
            ),
            "iterations": trainer.iteration,
            "steps": steps,
            "seconds": seconds,
            "evaluation": result,
        }
        report.write(self.folder, summary, self.history)
        self.console.say(f"wrote {self.folder.path / REPORT}")
        if plan.video is not None and not self.caught and plan.is_leader:
            self.console.doing = "filming"
            count = plan.grid or 1
            Studio(env.sim._config, count, env.sim.device).film(record(env, trainer.actor, count), plan.video)
            self.console.say(f"wrote {plan.video}")
        return summary


def origin_of(plan: Plan, task: Task, settings: Settings, ranks: Ranks, stored: Checkpoint | None) -> dict[str, Any]:
    """How the training begins, or began. What depends on the machine stays as it was chosen, as it decides the bits."""
    if stored:
        worlds, seed = stored["origin"]["keys"]["worlds"], stored["origin"]["keys"]["seed"]
    else:
        of_config = task.config.worlds if "worlds" in task.keys else None
        worlds, seed = ranks.of_leader(machine.default_worlds(of_config, ranks)), task.config.seed
    seed = seed if plan.seed is None else int(plan.seed)
    keys = task.keys | {"worlds": int(plan.worlds or worlds), "processes": ranks.count, "seed": seed}
    inputs = task.inputs + network_files(task, settings)
    if not stored:
        return {"command": plan.command, "threads": machine.cores(ranks), "keys": keys, "inputs": inputs}
    checkpoint.check_same(plan.out / CHECKPOINT, stored["origin"], keys, inputs)
    return dict(stored["origin"])


def run(plan: Plan, task: Task, folder: Folder, console: Console) -> dict[str, Any]:
    file, settings = folder.path / CHECKPOINT, read_settings(task.keys.get("train"))
    with Ranks(plan.device) as ranks:
        stored = ranks.of_leader(checkpoint.read(file) if plan.is_leader and plan.resume and file.exists() else None)
        origin = origin_of(plan, task, settings, ranks, stored)
        worlds, seed = origin["keys"]["worlds"], origin["keys"]["seed"]
        threads = machine.cores(ranks) if ranks.is_group else 0
        options: dict[str, Any] = {"device": ranks.device, "threads": threads, "first_world": ranks.rank * worlds}
        if (plan.grid or 1) > worlds:
            raise InputError(f"--grid is {plan.grid}, but there are only {worlds} worlds")
        env = Env(task.config, worlds, seed=seed, terms=plan.terms, **options)
        code = [(each.name, zlib.crc32(each.read_bytes())) for each in env._files]  # with all that they import
        checkpoint.check_same(file, origin | {"inputs": origin.setdefault("code", code)}, origin["keys"], code)
        if settings.mixed_precision is None:
            settings = dataclasses.replace(settings, mixed_precision=origin.setdefault("bf16", machine.has_bf16(env)))
        is_unlimited = plan.seconds is not None and plan.iterations is None
        console.say(
            f"training {worlds} worlds on {env.sim.device_name}"
            + f", in each of {ranks.count} processes" * ranks.is_group
        )

        with machine.set_up(env, origin["threads"]):
            this = Run(plan, Trainer(plan, task, settings, env, ranks), folder, console, origin)
            if stored:
                this.resume(stored)
            else:
                this.trainer.begin(task)
                folder.take_over(task.derived)
                if task.derived is not None:
                    console.say(f"wrote {task.file}")
            this.learn(math.inf if is_unlimited else plan.iterations or settings.iterations)
            summary, caught = this.finish(), this.caught
            del this  # NCCL cannot be shut down while a graph holds its calls
    if caught:
        signal.raise_signal(caught)
    return summary
