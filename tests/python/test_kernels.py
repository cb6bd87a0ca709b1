"""What the compiler has made of the GPU's kernels, which shows without a GPU."""

import re
from pathlib import Path

import pytest

from droves import _core


def test_no_kernel_in_f32_calls_a_lambda():
    """A lambda that grows can silently become a call, which costs the teams a tenth of their speed."""
    functions = set(re.findall(rb"(?:\.text\.|\$)(_Z\w+)", Path(_core.__file__).read_bytes()))
    if not any(b"run_teams" in name for name in functions):
        pytest.skip("this build has no kernels, or they are compressed")
    assert [name for name in functions if re.match(rb"_ZZN6droves7kernels\w+?WarpTeamILi\d+ELb\dEEEf", name)] == []
