"""Writes the figures of each iteration for TensorBoard."""

import time
from pathlib import Path

from tensorboard.compat.proto.event_pb2 import Event, SessionLog
from tensorboard.compat.proto.summary_pb2 import Summary
from tensorboard.summary.writer.event_file_writer import EventFileWriter


class Board:
    def __init__(self, folder: Path, first_iteration: int) -> None:
        self._writer = EventFileWriter(str(folder), max_queue_size=1000, flush_secs=2)
        # TensorBoard then drops what an earlier run wrote from this iteration on.
        start = SessionLog(status=SessionLog.START)
        self._writer.add_event(Event(wall_time=time.time(), step=first_iteration, session_log=start))

    def add(self, figures: dict[str, float]) -> None:
        values = [Summary.Value(tag=name, simple_value=value) for name, value in figures.items() if name != "iteration"]
        self._writer.add_event(
            Event(wall_time=time.time(), step=int(figures["iteration"]), summary=Summary(value=values))
        )

    def close(self) -> None:
        self._writer.close()
