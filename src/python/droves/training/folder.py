"""The folder of a training. Each file gets its name only once it is whole."""

import fcntl
import os
import shutil
from contextlib import suppress

from droves._core import InputError
from droves.training.plan import Plan

CHECKPOINT, POLICY, CONFIG = "checkpoint.pt", "policy.onnx", "config.yaml"
SUMMARY, TABLE, REPORT, EVENTS = "training.json", "progress.csv", "report.html", "tensorboard"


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
        for name in (CHECKPOINT, POLICY, SUMMARY, TABLE, REPORT):
            if (self.path / name).exists():
                advice = "pass --resume to go on, " if has_checkpoint else f"there is no {CHECKPOINT} to resume. Pass "
                raise InputError(f"{self.path / name} exists; {advice}--overwrite to replace it, or another --out")

    def write(self, name: str, contents: bytes | str) -> None:
        if self._lock is None:
            return
        file, partial = self.path / name, self.path / f".{name}.partial"
        try:
            with partial.open("wb") as stream:
                stream.write(contents.encode(errors="replace") if isinstance(contents, str) else contents)
                stream.flush()
                os.fsync(stream.fileno())
            partial.replace(file)
        except OSError as error:
            partial.unlink(missing_ok=True)
            raise OSError(f"cannot write {file}: {error.strerror}") from None

    def remove(self, *names: str) -> None:
        for file in (self.path / name for name in names if self._lock is not None):
            shutil.rmtree(file) if file.is_dir() else file.unlink(missing_ok=True)
