"""The dynamics of the shared folder's small URDFs, each made after a fault in another tool."""

import locale
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

import droves


@pytest.fixture
def cases(shared: Path) -> Path:
    return shared / "urdf-cases"


@pytest.fixture
def comma_locale(repo: Path, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
    """Gives the process a decimal comma."""
    sources = repo / "tests" / "scene" / "comma_locale"
    # The status also counts the categories that the definition leaves out, so the comma is the proof.
    command = ["localedef", "--quiet", "--force", "-f", sources / "charmap", "-i", sources / "definition"]
    subprocess.run([*map(str, command), str(tmp_path / "comma")], check=False)
    monkeypatch.setenv("LOCPATH", str(tmp_path))
    before = locale.setlocale(locale.LC_NUMERIC)
    locale.setlocale(locale.LC_NUMERIC, "comma")
    assert locale.localeconv()["decimal_point"] == ","
    yield
    locale.setlocale(locale.LC_NUMERIC, before)


def load(urdf: Path, *, ground: bool = False, **keys: object) -> droves.Simulator:
    robot = {"urdf": str(urdf), "base": "fixed", **keys}
    return droves.Simulator({"ground": ground, "robots": [robot]}, worlds=1, device="cpu", precision="f64")


def diagonal(sim: droves.Simulator) -> np.ndarray:
    return np.diag(np.asarray(sim.mass_matrix())[0])


def push(sim: droves.Simulator, torque: float, seconds: float) -> tuple[float, float]:
    """The first joint's angle and speed after a steady torque."""
    np.asarray(sim.force)[:] = torque
    sim.step(round(seconds / sim.timestep))
    return np.asarray(sim.q)[0, 0], np.asarray(sim.v)[0, 0]


@pytest.mark.parametrize(
    ("name", "inertia"),
    [
        ("rotated_inertial", 0.57),
        ("inertial_without_origin", 0.35),
        ("duplicate_material", 0.01),
        ("element_order", 0.65),
    ],
)
def test_inertia_about_the_hinge(cases: Path, name: str, inertia: float) -> None:
    assert diagonal(load(cases / f"{name}.urdf")) == pytest.approx([inertia])


@pytest.mark.usefixtures("comma_locale")
def test_a_decimal_comma_changes_nothing(cases: Path) -> None:
    assert diagonal(load(cases / "locale_decimal_point.urdf")) == pytest.approx([0.75])


def test_an_impossible_tensor_is_kept_with_a_warning(cases: Path) -> None:
    with pytest.warns(UserWarning, match='link "arm"'):
        sim = load(cases / "inertia_triangle.urdf")
    assert diagonal(sim) == pytest.approx([0.02])


def test_a_massless_root_falls_with_what_is_welded_to_it(cases: Path) -> None:
    sim = load(cases / "massless_root.urdf", base="floating")
    assert diagonal(sim) == pytest.approx([6, 6, 6, 0.34, 0.44, 0.25])
    sim.step(10)
    assert np.asarray(sim.v)[0] == pytest.approx([0, 0, -9.81 * 10 * sim.timestep, 0, 0, 0])


def test_joints_are_in_the_order_of_their_names(cases: Path) -> None:
    sim = load(cases / "joint_order.urdf")
    expected = {"right_hip": 0.3, "right_ankle": 0.2, "left_hip": 1.2, "left_ankle": 0.8}
    assert dict(zip(sim.joint_names, diagonal(sim), strict=True)) == pytest.approx(expected)


@pytest.mark.parametrize(("joints", "acceleration"), [({}, 2), ({"hinge": {"effort": 0}}, 0)])
def test_a_zero_effort_is_no_limit_unless_the_config_says_so(
    cases: Path, joints: dict[str, object], acceleration: float
) -> None:
    with pytest.warns(UserWarning, match="read as no limit"):
        sim = load(cases / "zero_effort_velocity.urdf", joints=joints)
    assert push(sim, torque=1, seconds=0.1)[1] == pytest.approx(0.1 * acceleration)


def test_a_continuous_joint_keeps_only_its_effort_and_velocity_limits(cases: Path) -> None:
    sim = load(cases / "continuous_with_limit.urdf")
    # Semi-implicit Euler runs half a step ahead.
    assert push(sim, torque=0.5, seconds=2) == pytest.approx((20 + 10 * sim.timestep, 20))
    sim.reset()
    assert push(sim, torque=50, seconds=0.1)[1] == pytest.approx(10)
    assert push(sim, torque=50, seconds=1)[1] == pytest.approx(30)


def test_a_floating_joint_is_the_base_whatever_the_config_says(cases: Path) -> None:
    with pytest.warns(UserWarning, match="floats on the floating joint"):
        asked_fixed = load(cases / "floating_joint.urdf")
    for sim in (asked_fixed, load(cases / "floating_joint.urdf", base="floating")):
        assert diagonal(sim).shape == (7,)
        assert diagonal(sim)[:3] == pytest.approx([6, 6, 6])


def test_leftover_xacro_is_refused(cases: Path) -> None:
    with pytest.raises(droves.InputError, match=r"\$\{reach/2\}.*xmlns:xacro"):
        load(cases / "leftover_xacro.urdf")


@pytest.mark.parametrize("name", ["mirrored_mesh", "package_uri_upper_stl"])
def test_a_wedge_lands_on_its_flat_side(cases: Path, name: str) -> None:
    side = -1 if name == "mirrored_mesh" else 1
    above_the_face = {"*": {"com": [0.02, 0.04 * side, 0.02]}}
    sim = load(cases / f"{name}.urdf", ground=True, base="floating", position=[0, 0, 0.01], links=above_the_face)
    sim.step(200)
    assert np.asarray(sim.q)[0, 2:5] == pytest.approx([0, 0, 0], abs=2e-3)
    assert np.asarray(sim.contact_forces())[0, sim.link_index("arm"), 2] == pytest.approx(2 * 9.81, rel=1e-2)
