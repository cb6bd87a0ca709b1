"""What a training prints."""

import math
import threading
from contextlib import suppress
from typing import Any

from droves.training.plan import Plan

LINE_EVERY = 2.0  # s
LONGEST_SILENCE = 10.0  # s
HEADER = "iteration  time [s]  steps/s  reward/s  episode [s]  action std  learning rate"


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
        if self._line == -math.inf:
            self.say(HEADER + "  terrain level" * ("terrain_level" in figures))
        if is_last or self._plan.elapsed() - self._line >= LINE_EVERY:
            self._line = self._plan.elapsed()
            line = "{iteration:9.0f} {seconds:9.1f} {steps_per_second:8.2e} {reward_per_second:9.3f} {episode_seconds:12.1f} "
            line += "{action_std:11.3f} {learning_rate:14.1e}" + " {terrain_level:14.2f}" * ("terrain_level" in figures)
            self.say(line.format(**figures))

    def show_evaluation(self, result: dict[str, Any]) -> None:
        self.say(f"without exploration, over {result['seconds']:g} s: reward {result['reward_per_second']:.3f}/s")
        if result["velocity_error"] is not None:
            self.say(f"  mean velocity error {result['velocity_error']:.3f} m/s, for commands of up to 1 m/s")
        self.say(f"  {result['falls']} of {result['worlds']} worlds met a termination")
