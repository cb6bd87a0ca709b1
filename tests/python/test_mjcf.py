"""Each feature of MJCF, in a small model of its own."""

import json
import os
import sys
import warnings

import numpy as np
import pytest
from against_mujoco import HARD_CONTACT, Twins, host, load, mujoco
from scipy.spatial.transform import Rotation

import droves

pytestmark = HARD_CONTACT

FLOOR = '<geom name="floor" type="plane" size="0 0 1" {}/>'
ROD = '<geom type="capsule" fromto="0 0 0 0.3 0 0" size="0.02"/>'
GRIPPER = """
<body name="palm" pos="0 0 1"><geom size="0.03"/>
  <body name="left" pos="0 0.1 0"><joint name="left" type="slide" axis="0 1 0" ref="0.01"/><geom size="0.01"/></body>
  <body name="right" pos="0 -0.1 0"><joint name="right" type="slide" axis="0 -1 0"/><geom size="0.01"/></body>
</body>"""


@pytest.fixture
def model(tmp_path):
    def write(bodies, rest="", name="model.xml"):
        text = f'<mujoco model="bot"><compiler angle="radian"/>{rest}<worldbody>{bodies}</worldbody></mujoco>'
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def block(name="block", position="0 0 0.05", geom="", kind='type="box" size="0.05 0.05 0.05"'):
    return f'<body name="{name}" pos="{position}"><freejoint/><geom name="{name}" {kind} {geom}/></body>'


def write(array, values):
    array[:] = np.array([values])


def pose(sim, link):
    return host(sim.link_poses())[0, sim.link_index(link)]


def test_joints_with_anchors_refs_and_springs_agree(model, executable, device):
    bodies = f"""
    <body name="a" pos="0.1 0.2 1" euler="0.3 0.2 0.1">{ROD}<site name="a" pos="0.1 0 0.2" euler="1 0 0"/>
      <joint name="x" type="slide" axis="1 1 0" ref="0.2" stiffness="30" springref="-0.1" damping="2"/>
      <joint name="y" axis="0 1 1" pos="0.1 0 0.3" ref="0.7" armature="0.02" stiffness="3"/>
      <joint name="z" axis="1 0 0" pos="0 0.2 0" actuatorfrcrange="-1.5 1.5"/>
      <frame pos="0.3 0 0" euler="0 1 0"><body name="welded"><geom type="ellipsoid" size="0.02 0.03 0.05"/>
        <body pos="0 0.2 0"><joint name="w" pos="0 0 0.1"/>{ROD}<site name="tip"/></body>
      </body></frame>
    </body>{block()}"""
    actuators = """<actuator>
      <position joint="x" kp="40" kv="3" gear="-2" ctrlrange="-0.3 0.1" forcerange="-9 9"/>
      <motor joint="y" gear="7" ctrlrange="0 1"/>
      <position joint="z" kp="4"/><velocity joint="z" kv="0.5" ctrlrange="-1 2"/><motor joint="z" ctrlrange="-1 1"/>
      <general joint="w" gainprm="3" biastype="affine" biasprm="0.4 -5 -0.2" gear="1.5"/>
    </actuator>"""
    Twins(model(bodies, actuators), executable, device=device).assert_agree()


@pytest.mark.parametrize(
    "equality",
    ['<joint joint1="left" joint2="right" polycoef="0.002 2 0 0 0"/>', '<tendon tendon1="apart"/>'],
)
def test_a_tendon_over_tied_fingers_is_a_drive(model, executable, equality):
    rest = f"""<equality>{equality}</equality><option gravity="0 0 0"/>
    <tendon><fixed name="split"><joint joint="left" coef="0.5"/><joint joint="right" coef="0.5"/></fixed>
      <fixed name="apart"><joint joint="left" coef="1"/><joint joint="right" coef="-2"/></fixed></tendon>
    <actuator><general name="grip" tendon="split" ctrlrange="0 255" forcerange="-100 100" biastype="affine"
      gainprm="0.0157" biasprm="0 -100 -10"/></actuator>"""
    twins = Twins(model(GRIPPER, rest), executable)
    twins.assert_agree()
    sim, grip = twins.sim, twins.actuators["grip"]
    sim.reset()
    sim.target[:, sim.joint(grip["joint"]).target_index] = grip["scale"] * 200 + grip["offset"]
    sim.step(3000)
    twins.data.qpos, twins.data.qvel, twins.data.ctrl = sim.q[0], 0, 200
    mujoco.mj_forward(twins.model, twins.data)
    np.testing.assert_allclose(np.r_[twins.data.efc_pos, twins.data.actuator_force], [0, 0], atol=1e-9)


def test_a_target_beyond_the_control_range_is_clamped_in_the_step(model, device):
    rest = '<option gravity="0 0 0"/><actuator><position joint="j" kp="50" kv="2" ctrlrange="-0.5 0.25"/></actuator>'
    for others in ("", block(position="5 0 0")):  # for the limb mapping and for teams
        sim = load(model(f'<body><joint name="j"/>{ROD}</body>{others}', rest), device=device, precision="f32")
        sim.target = 1
        sim.step(1000)
        assert host(sim.q)[0, 0] == pytest.approx(0.25, abs=1e-4)


@pytest.mark.parametrize("stiffness", [5, 1e3, 1e7])
def test_coupled_springs_keep_swinging_however_stiff(model, device, stiffness):
    joint = f'<joint axis="0 1 0" stiffness="{stiffness}"/>'
    file = model(f'<body>{joint}{ROD}<body pos="0.3 0 0">{joint}{ROD}</body></body>', '<option gravity="0 0 0"/>')
    sim = load(file, device=device, precision="f32", joints={"*": {"position": 0.5 * min(1, 30 / stiffness**0.5)}})
    energies = []
    for _ in range(1000):
        sim.step(7)
        q, v = host(sim.q)[0], host(sim.v)[0]
        energies.append(stiffness * q @ q / 2 + v @ host(sim.mass_matrix())[0] @ v / 2)
    assert 0.8 < np.mean(energies[-300:]) / np.mean(energies[:300]) < 1.05


def test_a_spring_swings_at_its_frequency(model):
    file = model('<body><joint type="slide" stiffness="200" springref="0.1"/><geom size="0.1" mass="2"/></body>')
    sim = load(file)
    sim.step(round(2.25 * 2 * np.pi / 10 / 0.002))
    assert sim.q[0, 0] == pytest.approx(0.1 - 9.81 / 100, abs=4e-5)


@pytest.mark.parametrize(
    ("floor", "geom", "rest", "scene", "friction"),
    [
        ('friction="0.3"', 'friction="0.6"', "", {}, 0.6),
        ('friction="0.7"', 'friction="0.2" condim="1"', "", {}, 0.7),
        ('condim="1"', 'condim="1"', "", {}, 0),
        ('friction="0.9"', 'friction="0.2" priority="1"', "", {}, 0.2),
        ("", 'condim="1" priority="1"', "", {}, 0),
        (
            "",
            'contype="0" conaffinity="0"',
            '<contact><pair geom1="floor" geom2="block" friction="0.4 0.4"/></contact>',
            {},
            0.4,
        ),
        ('pos="0 0 -0.001" friction="0.3"', 'friction="0.5"', "", {}, 0.5),
        ("", "", "", {"ground": {"friction": 0.25}}, 0.25),
        ("", "", "", {"randomize": {"ground.friction": {"uniform": [0.35, 0.35]}}}, 0.35),
        (
            'friction="0.1"',
            'friction="0.6"',
            "",
            {"randomize": {"robots.bot.friction": {"scale": {"choice": [0.5]}}}},
            0.3,
        ),
        ('friction="0.3"', 'friction="0.6"', "", {"friction_combine": "min"}, 0.3),
    ],
)
def test_friction_follows_the_file_unless_the_config_sets_it(model, device, floor, geom, rest, scene, friction):
    sim = load(model(FLOOR.format(floor) + block(geom=geom), rest), device=device, scene=scene)
    sim.step(50)
    sim.v = [3, 0, 0, 0, 0, 0]
    sim.step(100)
    assert (3 - host(sim.v)[0, 0]) / (9.81 * 0.2) == pytest.approx(friction, abs=1e-3)


@pytest.mark.parametrize(
    ("lower", "upper", "rest", "height"),
    [
        ("", "", "", 0.15),
        ('contype="3" conaffinity="0"', 'contype="1" conaffinity="0"', "", 0.05),
        ('contype="3" conaffinity="0"', 'contype="0" conaffinity="2"', "", 0.15),
        ("", 'contype="2" conaffinity="2"', "", -np.inf),
        ("", "", '<contact><exclude body1="block" body2="top"/></contact>', 0.05),
        ("", "", '<option><flag contact="disable"/></option>', -np.inf),
    ],
)
def test_masks_and_exclusions_decide_what_collides(model, lower, upper, rest, height):
    sim = load(model(FLOOR.format("") + block(geom=lower) + block("top", "0 0 0.2", upper), rest))
    sim.step(400)
    z = pose(sim, "top")[2]
    assert z < -1 if np.isinf(height) else z == pytest.approx(height, abs=1e-3)


@pytest.mark.parametrize("support", [FLOOR.format(""), '<geom type="box" size="1 1 0.1" pos="0 0 -0.1"/>'])
def test_an_ellipsoid_comes_to_lie_on_its_flat_side(model, device, support):
    egg = 'type="ellipsoid" size="0.09 0.06 0.03" euler="0.6 0.4 0" condim="6" friction="1 0.002 0.002"'
    sim = load(model(support + block(position="0 0 0.15", kind=egg)), device=device, precision="f32")
    sim.step(4000)
    assert pose(sim, "block")[2] == pytest.approx(0.03, abs=3e-4)
    assert not host(sim.status).any()


def test_rays_see_each_kind_of_geom_as_mujocos_do(model, device):
    random = np.random.default_rng(0)
    heights = " ".join(map(str, random.uniform(size=63)))
    assets = f"""<asset><hfield name="h" nrow="7" ncol="9" size="2 1.5 0.3 0.1" elevation="{heights}"/>
    <mesh name="m" vertex="0 0 0  .4 0 0  0 .4 0  0 0 .4"/></asset>"""
    kinds = ["sphere", "capsule", "ellipsoid", "cylinder", "box"]
    bodies = (
        '<geom type="hfield" hfield="h" euler="0.1 0 0.3"/><geom type="mesh" mesh="m" pos="0 -0.9 0.6"/>'
        + "".join(
            f'<geom type="{kind}" size="0.15 0.2 0.1" pos="{0.6 * i - 1.2} 0.3 0.7" euler="1 2 3"/>'
            for i, kind in enumerate(kinds)
        )
    )
    file = model(bodies + block(position="0 0 2"), assets)
    directions = np.c_[random.uniform(-1, 1, (2000, 2)), -np.ones(2000)]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    sensor = {"name": "eye", "type": "rays", "link": "block", "directions": directions.tolist(), "range": 9}
    sim = load(file, device=device, scene={"sensors": [sensor]})
    m = mujoco.MjModel.from_xml_path(str(file))
    d = mujoco.MjData(m)
    mujoco.mj_forward(m, d)
    expected = np.array([mujoco.mj_ray(m, d, [0, 0, 2], way, None, 1, 1, None) for way in directions])
    np.testing.assert_allclose(host(sim.sensor("eye")).ravel(), np.where(expected < 0, 9, expected), atol=1e-5)


def test_a_connect_closes_a_four_bar(model, device):
    hinge = '<joint axis="0 1 0" damping="0.01"/>'
    down = '<geom type="capsule" fromto="0 0 0 0.2 0 -0.2" size="0.01"/>'
    bodies = f"""<body name="crank" pos="0 0 1">{hinge}{down}<body name="coupler" pos="0.2 0 -0.2">{hinge}{ROD}
      <site name="end" pos="0.3 0 0"/></body></body>
    <body name="rocker" pos="0.3 0 1">{hinge}{down}<site name="tip" pos="0.2 0 -0.2"/></body>"""
    for connect in ('body1="coupler" body2="rocker" anchor="0.3 0 0"', 'site1="end" site2="tip"'):
        sim = load(model(bodies, f"<equality><connect {connect}/></equality>"), device=device, precision="f32")
        sim.step(150)
        assert host(sim.q)[0, 0] > 0.5
        np.testing.assert_allclose(pose(sim, "end")[:3], pose(sim, "tip")[:3], atol=5e-4)


def test_a_body_that_is_welded_to_a_mocap_body_follows_it(model, device):
    bodies = '<body name="hand" mocap="true" pos="0 0 1" euler="0 0.3 0"/>' + block(position="0.2 0 1")
    sim = load(model(bodies, '<equality><weld body1="hand" body2="block"/></equality>'), device=device, precision="f32")
    sim.step(200)
    np.testing.assert_allclose(pose(sim, "block"), [0.2, 0, 1, 0, 0, 0, 1], atol=2e-4)
    turn = Rotation.from_rotvec([0.4, 0, 1])
    write(sim.parameter("hand.position"), [0.1, 0.2, 1.3])
    write(sim.parameter("hand.orientation"), (turn * Rotation.from_rotvec([0, 0.3, 0])).as_quat())
    sim.step(500)
    expected = np.r_[np.add([0.1, 0.2, 1.3], turn.apply([0.2, 0, 0])), turn.as_quat()]
    np.testing.assert_allclose(pose(sim, "block"), expected, atol=1e-3)


def test_keyframes_are_starts_and_the_config_wins(model):
    rest = """<actuator><position joint="j" kp="9" gear="2"/></actuator><keyframe>
      <key name="up" qpos="0 0 2 0 0 0 1 0.1" qvel="1 0 0 2 0 0 3"/>
      <key name="home" qpos="0 0 3 1 0 0 0 0.2" ctrl="0.6"/>
    </keyframe>"""
    file = model(f'<body pos="0 0 1"><freejoint/>{ROD}<body><joint name="j" ref="0.4"/>{ROD}</body></body>', rest)
    home, up = load(file), load(file, keyframe="up")
    np.testing.assert_allclose(np.r_[home.q[0], home.target[0]], [0, 0, 3, 0, 0, 0, 1, 0.2, 0.3])
    np.testing.assert_allclose(np.r_[up.q[0], up.v[0]], [0, 0, 2, 0, 0, 1, 0, 0.1, 1, 0, 0, -2, 0, 0, 3], atol=1e-12)
    assert load(file, keyframe=False).q[0, [2, 7]].tolist() == [1, 0.4]
    changed = load(file, position=[0, 0, 5], joints={"j": {"position": -1}})
    assert [changed.q[0, 2], changed.q[0, 7], changed.target[0, 0]] == [5, -1, -1]
    assert load(file, keyframe="up", base="fixed").q.shape == (1, 1)
    with pytest.raises(droves.InputError, match='has no keyframe "down"; it has "up" and "home"'):
        load(file, keyframe="down")


def test_the_first_file_gives_what_the_config_leaves_open(model):
    file = model(FLOOR.format("") + block(position="0 0 1"), '<option timestep="0.004" gravity="0 0 -2"/>')
    sim = load(file)
    sim.step(1)
    assert (sim.timestep, sim.v[0, 2]) == (0.004, pytest.approx(-0.008))
    sim = load(file, scene={"timestep": 0.01, "gravity": [0, 0, -10], "ground": False})
    sim.step(100)
    assert sim.v[0, 2] == pytest.approx(-10)


def test_a_whole_scene_runs_through_init(model, cli, tmp_path):
    (tmp_path / "arm.xml").write_text(f"""<mujoco><worldbody><body name="base" pos="-0.5 0 0.8"><geom size="0.04"/>
      <body name="upper"><joint name="j" axis="0 0 1"/>{ROD}</body></body></worldbody></mujoco>""")
    table = '<body name="table" pos="0 0 0.4"><geom type="box" size="0.3 0.3 0.02"/></body>'
    file = model(
        FLOOR.format("") + table + block("cube", "0 0 0.5") + block("ball", "1 0 1", kind='size="0.1"'),
        '<include file="arm.xml"/>',
    )
    assert cli("init", file).stderr.count("solref") == 1
    cli("run", "model.yaml", "--out", "a", "--worlds", 2, "--set", "duration=1", "--set", "objects.ball.position.x=2")
    columns = json.loads((tmp_path / "a/summary.json").read_text())["columns"]
    assert columns["cube.position.z"]["mean"] == pytest.approx(0.47, abs=1e-3)
    assert [columns[f"ball.position.{axis}"]["mean"] for axis in "xz"] == pytest.approx([2, 0.1], abs=1e-3)
    assert columns["j.position"]["std"] > 0
    assert load(file).link_names == ["base", "upper", "table", "cube", "ball"]

    cli("replay", "a", "--world", 1, "--out", "b")
    (tmp_path / "arm.xml").write_text((tmp_path / "arm.xml").read_text().replace("0.04", "0.05"))
    assert "arm.xml has changed" in cli("replay", "a", "--world", 1, "--out", "c", code=2).stderr


def test_an_edited_include_is_seen_by_the_same_process(model, tmp_path):
    file = model("", '<include file="part.xml"/>')
    for height in (1, 2):
        (tmp_path / "part.xml").write_text(f"<mujoco><worldbody>{block(position=f'0 0 {height}')}</worldbody></mujoco>")
        assert load(file).q[0, 2] == height


def test_a_hand_with_its_equalities_can_be_attached_to_a_urdf(model, repo):
    hand = model(GRIPPER, '<equality><joint joint1="left" joint2="right"/></equality>')
    arm = {"name": "arm", "urdf": str(repo / "models/arm.urdf"), "base": "fixed"}
    attached = {
        "name": "hand",
        "mjcf": str(hand),
        "attach": {"to": "arm/tool"},
        "joints": {"left": {"kp": 10, "kd": 1}},
    }
    sim = droves.Simulator({"robots": [arm, attached], "gravity": [0, 0, 0]}, device="cpu")
    sim.target[:, sim.joint("hand/left").target_index] = 0.03
    sim.step(400)
    assert sim.timestep == 0.005
    assert sim.q[0, sim.joint("hand/right").q_index] == pytest.approx(0.02, abs=1e-4)


ARM = f'<body name="a" {{}}><joint name="j" {{}}/>{ROD}<site name="s"/></body>'


@pytest.mark.parametrize(
    ("feature", "bodies", "rest"),
    [
        ("ball_joints", ARM.format("", 'type="ball"') + block(), ""),
        ("tendons", GRIPPER, '<tendon><fixed name="t" range="0 1"><joint joint="left" coef="1"/></fixed></tendon>'),
        ("muscles", ARM.format("", 'range="-1 1"'), '<actuator><muscle joint="j" lengthrange="-1 1"/></actuator>'),
        ("fluids", block(), '<option viscosity="0.1"/>'),
        (
            "flexes",
            '<flexcomp name="f" type="grid" count="2 2 1" spacing="1 1 1" dim="2"><edge equality="true"/></flexcomp>',
            "",
        ),
        ("actuators", ARM.format("", ""), '<actuator><motor site="s" gear="0 0 1 0 0 0"/></actuator>'),
        ("actuators", ARM.format("", ""), '<actuator><position joint="j" timeconst="0.1"/></actuator>'),
        ("force_limits", ARM.format("", ""), '<actuator><position joint="j" forcerange="-1 2"/></actuator>'),
        ("equalities", GRIPPER, '<equality><joint joint1="left" joint2="right" polycoef="0 1 1 0 0"/></equality>'),
        ("equalities", block() + block("top", "0 0 1"), '<equality><weld body1="block" body2="top"/></equality>'),
        ("free_joint_damping", ARM.format("", 'type="free" damping="1"'), ""),
        ("gravcomp", ARM.format('gravcomp="1"', 'type="free"'), ""),
    ],
)
def test_what_cannot_be_simulated_is_refused_by_name(model, cli, feature, bodies, rest):
    file = model(bodies, rest)
    with pytest.raises(droves.InputError, match=rf"(?s)model\.xml: it has what .*`without: \[{feature}\]`"):
        load(file)
    assert f'without: ["{feature}"]' in cli("init", file, "--without", feature, "--out", "-").stdout


def test_gravcomp_holds_a_fixed_arm(model):
    sim = load(model(ARM.format('gravcomp="1"', 'axis="0 1 0"')))
    sim.step(100)
    assert abs(sim.q[0, 0]) < 1e-9


def test_hard_contact_is_told_of_once(model):
    robots = [{"name": name, "mjcf": str(model(block(), name=f"{name}.xml"))} for name in "ab"]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        droves.Simulator({"robots": robots}, device="cpu")
    assert ["solref" in str(warning.message) for warning in caught] == [True]


def test_the_viewer_gets_the_visual_meshes_which_a_simulation_does_not_need(model, tmp_path):
    (tmp_path / "m.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
    visual = '<geom type="mesh" mesh="m" pos="0 0 2" contype="0" conaffinity="0" density="0" rgba="1 0 0 1"/>'
    file = model(
        f'<body><freejoint/><geom size="0.1" group="3"/>{visual}</body>', '<asset><mesh file="m.obj"/></asset>'
    )
    config = droves._core.Config.from_text(json.dumps({"robots": [{"mjcf": str(file)}]}), ".", [])
    (mesh,) = droves._core.Appearance(config).visual_meshes(0, [])
    assert list(mesh.colour) == [1, 0, 0, 1]
    np.testing.assert_allclose(
        [np.min(mesh.vertices, axis=0), np.max(mesh.vertices, axis=0)], [[0, 0, 2], [1, 1, 3]], atol=1e-6
    )
    (tmp_path / "m.obj").unlink()
    assert load(file).link_names == ["body1"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<mujoco><worldbody><body>", "MuJoCo cannot compile it: .*XML"),
        ('<mujoco><include file="gone.xml"/></mujoco>', "gone.xml"),
        ("<mujoco>\n<worldbody><geom sise='1'/></worldbody></mujoco>", "sise.*line 2"),
        ("<mujoco/>", "it has no bodies"),
        ("", "MuJoCo cannot compile it"),
        ("<mujoco/>".encode("utf-16-le").decode(), "UTF-8"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.xml").write_text(text)
    with pytest.raises(droves.InputError, match=rf"bad\.xml: .*{cause}"):
        load(tmp_path / "bad.xml")


@pytest.mark.parametrize("name", ["Robot.XML", "robot.mjcf", "mein Röbot.xml"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "latin-1"])
def test_a_file_loads_however_it_was_saved(tmp_path, name, encoding):
    (tmp_path / "part.xml").write_text(f"<mujoco><worldbody>{block()}</worldbody></mujoco>")
    (tmp_path / name).write_text('<mujoco>\r\n<!-- é -->\r\n<include file="part.xml"/></mujoco>', encoding=encoding)
    assert load(tmp_path / name).link_names == ["block"]


def test_a_missing_package_or_python_is_named(model, cli, tmp_path):
    file = model(block())
    (tmp_path / "mujoco.py").write_text("raise ModuleNotFoundError(name='mujoco')")
    hidden = os.environ | {"PYTHONPATH": os.pathsep.join([str(tmp_path), *sys.path])}
    message = cli("inspect", file, env=hidden, code=2).stderr
    assert "model.xml: reading MJCF needs the Python package mujoco" in message
    assert "pip install '.[models]'" in message
    message = cli("inspect", file, env=os.environ | {"DROVES_PYTHON": "/nowhere/python"}, code=2).stderr
    assert "model.xml: reading MJCF needs Python, but /nowhere/python cannot be run" in message
    assert "droves convert" in message
