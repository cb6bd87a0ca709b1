"""What a training prints."""

import math
import threading
from contextlib import suppress
from typing import Any

from droves.training.plan import Plan

LINE_EVERY = 2.0  # s
LONGEST_SILENCE = 10.0  # s
COLUMNS = (
    ("iteration", "iteration", ".0f"),
    ("seconds", "time [s]", ".1f"),
    ("steps_per_second", "   steps/s", ",.0f"),
    ("reward_per_second", "reward/s", ".3f"),
    ("episode_seconds", "episode [s]", ".1f"),
    ("action_std", "action std", ".3f"),
    ("learning_rate", "learning rate", ".1e"),
    ("success_rate", "success rate", ".1%"),
    ("successes", "successes", ".2f"),
    ("imitation_error", "imitation error", ".3f"),
    ("terrain_level", "terrain level", ".2f"),
)


class Console:
    """A thread of its own says what is going on whenever nothing else has been said for a while."""

    def __init__(self, plan: Plan) -> None:
        self.doing = "starting"
        self._plan = plan
        self._said, self._line = plan.elapsed(), -math.inf
        self._ended = threading.Event()

    def __enter__(self) -> "Console":
        threading.Thread(target=self._break_silences, daemon=True).start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._ended.set()

    def _break_silences(self) -> None:
        while not self._ended.wait(LONGEST_SILENCE / 10):
            if self._plan.elapsed() - self._said >= LONGEST_SILENCE:
                self.say(f"still {self.doing}, after {self._plan.elapsed():.0f} s")

    def say(self, text: str) -> None:
        self._said = self._plan.elapsed()
        if self._plan.is_leader and not self._plan.quiet:
            with suppress(OSError):  # a closed pipe or terminal is no reason to lose a training
                print(text + "\n", end="", flush=True)

    def show(self, figures: dict[str, float], is_last: bool) -> None:
        columns = [column for column in COLUMNS if column[0] in figures]
        if self._line == -math.inf:
            self.say(" ".join(f" {title}" for _, title, _ in columns))
        if is_last or self._plan.elapsed() - self._line >= LINE_EVERY:
            self._line = self._plan.elapsed()
            self.say(" ".join(format(figures[name], form).rjust(len(title) + 1) for name, title, form in columns))

    def show_evaluation(self, result: dict[str, Any]) -> None:
        self.say(f"without exploration, over {result['seconds']:g} s: reward {result['reward_per_second']:.3f}/s")
        if result["velocity_error"] is not None:
            self.say(f"  mean velocity error {result['velocity_error']:.3f} m/s, for commands of up to 1 m/s")
        if "success_rate" in result:
            self.say(
                f"  {result['success_rate']:.1%} of first episodes had a success, {result['successes']:.2f} on average"
            )
        self.say(f"  {result['falls']} of {result['worlds']} worlds met a termination")
