"""The folder of a training. Each file gets its name only once it is whole."""

import fcntl
import os
import shutil
from contextlib import suppress

from droves._core import InputError
from droves._jobs import write_whole
from droves.training.plan import Plan

CHECKPOINT, POLICY, CONFIG = "checkpoint.pt", "policy.onnx", "config.yaml"
SUMMARY, TABLE, REPORT, EVENTS = "training.json", "progress.csv", "report.html", "tensorboard"
RESULTS = CHECKPOINT, POLICY, SUMMARY, TABLE, REPORT
EVENTS_SUFFIX = ".droves"  # other programs may keep their curves in the same folder
REPLACED = "replaced-training"


class Folder:
    """Only the leading process writes. A folder that it made is removed again if it stays empty."""

    def __init__(self, plan: Plan) -> None:
        self.path, self._plan = plan.out, plan
        self._made = False
        self._lock: int | None = None

    def __enter__(self) -> "Folder":
        if not self._plan.is_leader:
            return self
        self._made = not self.path.exists()
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._lock = os.open(self.path, os.O_RDONLY | os.O_DIRECTORY)
        except OSError as error:
            raise InputError(f"{self.path} cannot be used as a folder: {error.strerror}") from None
        try:
            self._take()
        except InputError:
            os.close(self._lock)
            raise
        return self

    def __exit__(self, *_error: object) -> None:
        if self._lock is not None:
            os.close(self._lock)
        if self._made:
            with suppress(OSError):
                self.path.rmdir()

    def _take(self) -> None:
        assert self._lock is not None
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another training is running in {self.path}") from None
        except OSError:  # some network file systems have no locks
            pass
        if not os.access(self.path, os.W_OK):
            raise InputError(f"{self.path} cannot be written to")
        has_checkpoint = (self.path / CHECKPOINT).exists()
        if self._plan.overwrite or (self._plan.resume and has_checkpoint):
            return
        for name in RESULTS:
            if (self.path / name).exists():
                advice = "pass --resume to go on, " if has_checkpoint else f"there is no {CHECKPOINT} to resume. Pass "
                raise InputError(f"{self.path / name} exists; {advice}--overwrite to replace it, or another --out")

    def write(self, name: str, contents: bytes | str) -> None:
        if self._lock is not None:
            write_whole(self.path / name, contents)

    def remove(self, *names: str) -> None:
        for name in names if self._lock is not None else ():
            (self.path / name).unlink(missing_ok=True)

    def take_over(self, config: str | None) -> None:
        """Makes way for a new training. The earlier one is set aside, unless an even earlier one already is."""
        if self._lock is None:
            return
        earlier = [self.path / name for name in (*RESULTS, *([CONFIG] if config is not None else []))]
        earlier = [file for file in earlier if file.exists()] + list(self.path.glob(f"{EVENTS}/*{EVENTS_SUFFIX}"))
        aside = self.path / REPLACED
        keeps = self._plan.overwrite and bool(earlier) and not aside.exists()
        if keeps:
            aside.mkdir()
        for file in earlier:
            file.rename(aside / file.name) if keeps else file.unlink()
        if config is not None:
            self.write(CONFIG, config)

    def drop_replaced(self) -> None:
        if self._lock is not None:
            shutil.rmtree(self.path / REPLACED, ignore_errors=True)
