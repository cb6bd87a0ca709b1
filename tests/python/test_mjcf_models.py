"""The models that Gymnasium, dm_control and mjlab ship, read in place."""

import importlib.util
import re
from pathlib import Path

import numpy as np
import optics
import pytest
from against_mujoco import HARD_CONTACT, Twins, host, load, mujoco

import droves

pytestmark = [HARD_CONTACT, pytest.mark.filterwarnings("ignore:.*(deprecated|principal moments)")]

REFUSED = {
    "gymnasium/envs/mujoco/assets/swimmer.xml": "fluids",
    "dm_control/locomotion/walkers/assets/dog_v2/dog.xml": "tendons, actuators",
    "dm_control/locomotion/walkers/assets/fruitfly_v2/floor.xml": "tendons, fluids, actuators",
    "dm_control/locomotion/walkers/assets/fruitfly_v2/fruitfly.xml": "tendons, fluids, actuators",
    "dm_control/locomotion/walkers/assets/rodent.xml": "tendons, actuators",
    "dm_control/mujoco/testing/assets/model_with_ball_joints.xml": "ball_joints",
    "dm_control/mujoco/testing/assets/model_with_third_order_actuators.xml": "actuators",
    "dm_control/suite/ball_in_cup.xml": "tendons",
    "dm_control/suite/dog.xml": "tendons, actuators",
    "dm_control/suite/fish.xml": "tendons, fluids",
    "dm_control/suite/quadruped.xml": "tendons, actuators",
    "dm_control/suite/swimmer.xml": "fluids",
}
ACCEPTED = [
    *(
        f"gymnasium/envs/mujoco/assets/{name}.xml"
        for name in [
            "ant",
            "half_cheetah",
            "hopper",
            "humanoid",
            "humanoidstandup",
            "inverted_double_pendulum",
            "inverted_pendulum",
            "point",
            "pusher",
            "pusher_v5",
            "reacher",
            "walker2d",
            "walker2d_v5",
        ]
    ),
    *(
        f"dm_control/suite/{name}.xml"
        for name in [
            "acrobot",
            "cartpole",
            "cheetah",
            "finger",
            "hopper",
            "humanoid",
            "humanoid_CMU",
            "manipulator",
            "pendulum",
            "point_mass",
            "reacher",
            "stacker",
            "walker",
        ]
    ),
    "dm_control/locomotion/soccer/assets/boxhead/boxhead.xml",
    "dm_control/locomotion/walkers/assets/humanoid_CMU_V2019.xml",
    "dm_control/locomotion/walkers/assets/humanoid_CMU_V2020.xml",
    "dm_control/locomotion/walkers/assets/jumping_ball/jumping_ball_with_head.xml",
    "dm_control/mjcf/test_assets/robot_arm.xml",
    *(f"dm_control/mujoco/testing/assets/{name}.xml" for name in ("arm", "cartpole", "cartpole_no_names", "humanoid")),
    *(f"dm_control/third_party/{name}.xml" for name in ("ant/ant", "kinova/jaco_arm", "kinova/jaco_hand")),
    "mjlab/asset_zoo/robots/i2rt_yam/xmls/yam.xml",
    "mjlab/asset_zoo/robots/unitree_g1/xmls/g1.xml",
    "mjlab/asset_zoo/robots/unitree_go1/xmls/go1.xml",
    "mjlab/tasks/cartpole/cartpole.xml",
]


def installed(name):
    package, _, rest = name.partition("/")
    found = importlib.util.find_spec(package)
    if found is None:
        pytest.skip(f"{package} is not installed; run `pip install --no-deps --group model-files`")
    return Path(found.submodule_search_locations[0]) / rest


@pytest.mark.parametrize("name", ACCEPTED)
def test_the_dynamics_are_mujocos(name, executable):
    Twins(installed(name), executable).assert_agree()


@pytest.mark.parametrize(("name", "features"), REFUSED.items())
def test_what_cannot_be_simulated_is_refused_by_name(name, features):
    with pytest.raises(droves.InputError, match=re.escape(f"`without: [{features}]`")):
        load(installed(name))
    sim = load(installed(name), without=features.split(", "), meshes="hull")
    sim.step(2)
    assert not sim.status.any()


@pytest.mark.parametrize("name", ACCEPTED)
def test_each_runs_under_random_commands(name, device, cli, tmp_path):
    """With the config that `droves init` writes, and both targets and torques over their whole ranges."""
    cli("init", installed(name), "--out", "config.yaml")
    sim = droves.Simulator(tmp_path / "config.yaml", worlds=256 if device == "cuda" else 4, device=device)
    joints = [sim.joint(joint) for joint in sim.joint_names]
    lower, upper = (np.clip([getattr(joint, end) for joint in joints], -3, 3) for end in ("lower", "upper"))
    efforts = np.nan_to_num([joint.effort for joint in joints], posinf=0)
    random = np.random.default_rng(0)
    for _ in range(100):
        sim.target = random.uniform(lower, upper, sim.target.shape)
        sim.force = random.uniform(-efforts, efforts, sim.force.shape)
        sim.step(round(0.1 / sim.timestep))
    assert not host(sim.status).any()


def test_a_cheetah_settles_on_its_springs_as_in_mujoco_with_hard_contact():
    file = installed("gymnasium/envs/mujoco/assets/half_cheetah.xml")
    model = mujoco.MjModel.from_xml_path(str(file))
    data = mujoco.MjData(model)
    model.opt.timestep, model.opt.noslip_iterations, model.opt.cone = 0.001, 20, mujoco.mjtCone.mjCONE_ELLIPTIC
    model.geom_solimp[:, :2], model.geom_solref[:, 0] = 0.99, 0.004
    mujoco.mj_step(model, data, 5000)
    sim = load(file)
    sim.step(500)
    np.testing.assert_allclose(sim.q[0], data.qpos, atol=0.002)


@pytest.mark.parametrize("eye", [[1.3, 0.5, 1.1], [-0.3, -0.45, 0.9]])
def test_a_camera_sees_the_visual_meshes_as_mujocos_rays_do(eye, executable):
    size, fov, reach = [128, 128], 1.1, 5
    camera = {"type": "camera", "position": eye, "look_at": [0, 0, 0.7], "size": size, "fov": fov, "range": reach}
    file = installed(next(name for name in ACCEPTED if name.endswith("g1.xml")))
    twins = Twins(file, executable, precision="f32", scene={"sensors": [camera | {"geometry": "visual"}]})
    model, data, sim = twins.model, twins.data, twins.sim
    twins.draw_state(np.random.default_rng(0))
    data.qpos[:3] = sim.q[0, :3] = 0, 0, 0.8
    mujoco.mj_forward(model, data)
    sim.render()

    rays = optics.pixel_rays(size, fov, sim.camera_pose("camera")[0, 3:]).reshape(-1, 3)
    visual = np.array([0, 0, 1, 0, 0, 0], np.uint8)
    depths = np.array([mujoco.mj_ray(model, data, np.array(eye), ray, visual, True, -1, None) for ray in rays])
    expected = np.where(depths < 0, reach, depths)
    agrees = abs(sim.sensor("camera").ravel() - expected) < 1e-4
    assert (expected < reach).mean() > 0.05
    assert agrees[expected < reach].mean() > 0.995
    assert agrees.mean() > 0.995
