"""The examples in the README and the usage page run as they are written."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest


def examples(page, language):
    text = (Path(__file__).resolve().parents[2] / page).read_text(encoding="utf-8")
    blocks = re.findall(f"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert blocks, f"{page} has no {language} example"
    return [pytest.param(block, id=f"{page}-{index}") for index, block in enumerate(blocks)]


@pytest.fixture(autouse=True)
def like_the_checkout(repo, tmp_path, monkeypatch):
    """A working folder in which the examples find their files, and may write."""
    for name in ("configs", "models"):
        (tmp_path / name).symlink_to(repo / name)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("code", examples("README.md", "python") + examples("docs/usage.md", "python"))
def test_python_examples(code):
    if "import torch" in code:
        pytest.importorskip("torch")
    exec(code, {})


@pytest.mark.parametrize("commands", examples("docs/usage.md", "console"))
def test_command_line_examples(executable, commands):
    for command in commands.splitlines():
        subprocess.run(shlex.split(command), executable=executable, check=True, timeout=120)
