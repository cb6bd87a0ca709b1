"""Writes the figures of each iteration for TensorBoard."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.record_writer import RecordWriter

from droves.training.folder import EVENTS_SUFFIX

FLUSH_EVERY = 1.0  # s


class Board:
    """A write that fails, as on a full disk, loses curves here and not the training: the checkpoint has them too."""

    def __init__(self, folder: Path, first_iteration: int) -> None:
        folder.mkdir(exist_ok=True)
        self._writer = RecordWriter(
            (folder / f"events.out.tfevents.{time.time_ns()}.{os.getpid()}{EVENTS_SUFFIX}").open("wb")
        )
        self._flushed = 0.0
        self._write(file_version="brain.Event:2")
        # TensorBoard then drops what an earlier run wrote from this iteration on.
        self._write(step=first_iteration, session_log=SessionLog(status=SessionLog.START))

    def add(self, figures: dict[str, float]) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items() if name != "iteration"]
        self._write(step=int(figures["iteration"]), summary=Summary(value=values))

    def close(self) -> None:
        with suppress(OSError):
            self._writer.close()

    def _write(self, **fields: Any) -> None:
        now = time.time()
        with suppress(OSError):
            self._writer.write(Event(wall_time=now, **fields).SerializeToString())
            if now - self._flushed >= FLUSH_EVERY:
                self._flushed = now
                self._writer.flush()
