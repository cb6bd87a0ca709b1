"""Concave meshes: fixed ones as triangles, and moving ones as convex parts."""

import json
import os
import subprocess
import sys

import made_meshes as meshes
import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation

import droves

CUBE = {"name": "cube", "box": [0.03] * 3, "position": [0.004, 0.002, 0.2], "orientation": [0.1, 0.05, 0.3, 0.947]}
SHAPES = {
    "sphere": ({"sphere": 0.05}, 0.05),
    "box": ({"box": [0.2, 0.15, 0.1]}, 0.05),
    "plate": ({"box": [0.3, 0.2, 0.004]}, 0.002),
    "capsule": ({"capsule": [0.03, 0.2], "orientation": [0.5**0.5, 0, 0, 0.5**0.5]}, 0.03),
    "wheel": ({"cylinder": [0.06, 0.05], "orientation": [0.5**0.5, 0, 0, 0.5**0.5]}, 0.06),
    "puck": ({"cylinder": [0.06, 0.04]}, 0.02),
    "hull": ({"mesh": "hull.stl"}, 0.03),
}


def host(array):
    return np.array(array.numpy() if isinstance(array, droves.DeviceArray) else array)


@pytest.fixture(autouse=True)
def stl(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    meshes.write_stl(tmp_path / "hull.stl", meshes.revolved([(0, -0.03), (0.08, -0.03), (0.05, 0.03), (0, 0.03)], 5))
    return lambda triangles, name="mesh.stl": meshes.write_stl(tmp_path / name, triangles)


def fixed(file, **keys):
    return {"name": "mesh", "mesh": file, "fixed": True, **keys}


def tray_on_a_slide(file, folder):
    (folder / "tray.urdf").write_text(f"""<robot name="tray"><link name="world"/>
      <link name="tray"><collision><geometry><mesh filename="{file}"/></geometry></collision>
        <inertial><mass value="1"/><inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/></inertial></link>
      <joint name="j" type="prismatic"><parent link="world"/><child link="tray"/>
        <limit lower="-1" upper="1" effort="100" velocity="1"/></joint></robot>""")
    return {"urdf": "tray.urdf", "joints": {"j": {"kp": 100, "kd": 20}}}


def shapes_of(cli, tmp_path, config):
    (tmp_path / "config.json").write_text(json.dumps(config))
    report = json.loads(cli("inspect", "config.json", "--json").stdout)
    return (report["robots"] + report["objects"])[0]["links"][-1]["shapes"]


@pytest.mark.parametrize("container", meshes.CONTAINERS)
@pytest.mark.parametrize("role", ["fixed", "free", "link"])
def test_a_cube_comes_to_rest_inside(container, role, stl, tmp_path, device):
    file = stl(meshes.CONTAINERS[container])
    config = {
        "fixed": {"objects": [fixed(file), CUBE]},
        "free": {"ground": {}, "objects": [{"name": "mesh", "mesh": file, "mass": 0.3}, CUBE]},
        "link": {"robots": [tray_on_a_slide(file, tmp_path)], "objects": [CUBE]},
    }[role]
    config["randomize"] = {f"objects.cube.position.{axis}": {"uniform": [-0.01, 0.01]} for axis in "xy"}
    sim = droves.Simulator(config, worlds=8, device=device)
    sim.step(600)
    poses = host(sim.link_poses())
    inside = poses[:, -1, :3] - poses[:, -2, :3]
    assert np.abs(inside[:, 2] - 0.021).max() < 0.007
    sim.step(100)
    np.testing.assert_allclose(host(sim.link_poses())[..., :3], poses[..., :3], atol=1e-4)
    assert not host(sim.status).any()


def test_hulls_keep_the_lid(stl):
    for config in (
        {"objects": [fixed(stl(meshes.CONTAINERS["bin"]), meshes="hull"), CUBE]},
        {"meshes": "hull", "objects": [fixed("mesh.stl"), CUBE]},
    ):
        sim = droves.Simulator(config, device="cpu")
        sim.step(300)
        assert sim.q[0, 2] == pytest.approx(0.135, abs=1e-3)


@pytest.mark.parametrize("thickness", [0.005, 0.018])
def test_a_ring_hangs_on_a_peg(stl, device, thickness):
    along_y = [0.5**0.5, 0, 0, 0.5**0.5]
    peg = {"name": "peg", "fixed": True, "cylinder": [0.008, 0.3], "position": [0, 0, 1], "orientation": along_y}
    ring = {"name": "ring", "mesh": stl(meshes.ring(0.05, thickness)), "position": [0, 0, 1], "orientation": along_y}
    sim = droves.Simulator({"objects": [peg, ring]}, device=device)
    sim.step(1000)
    assert np.linalg.norm(host(sim.q)[0, [0, 2]] - [0, 1]) == pytest.approx(0.05 - thickness - 0.008, abs=0.005)


def tiles(gap):
    """Closed boxes that share no corners, with their side faces buried in the floor."""
    rows = [(x, y + 0.13 * (k % 2)) for k, x in enumerate(np.arange(-3, 3, 0.3)) for y in np.arange(-1.2, 1.2, 0.4)]
    return np.concatenate([meshes.box([x, y, -0.1], [x + 0.3 - gap, y + 0.4 - gap, 0]) for x, y in rows])


def soup():
    """A flat grid whose triangles are wound either way, and miss each other's corners by rounding."""
    random = np.random.default_rng(0)
    triangles = meshes.floor(6, 60, lambda x, y: 0)
    triangles[::3] = triangles[::3, ::-1]
    return triangles + random.normal(size=triangles.shape) * 3e-7


FLOORS = {
    "grid": lambda: meshes.floor(6, 60, lambda x, y: 0),
    "soup": soup,
    "tiles": lambda: tiles(0),
    "overlapping": lambda: tiles(-0.05),
}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("floor", FLOORS)
def test_nothing_catches_on_inner_edges(shape, floor, stl, device):
    """It slides or rolls as on the plane, also where the mesh is turned and scaled."""
    keys, height = SHAPES[shape]
    body = {"name": "body", **keys, "position": [-1.5, 0, height], "velocity": [2, 0.2, 0], "friction": 0.1}
    turn = Rotation.from_rotvec([0.3, -0.5, 0.8])
    file = stl(turn.inv().apply(FLOORS[floor]().reshape(-1, 3)).reshape(-1, 3, 3) / 2)
    mesh = {
        "name": "mesh",
        "fixed": True,
        "shapes": [{"mesh": file, "orientation": turn.as_quat().tolist()}],
        "scale": 2,
    }
    paths = []
    for config in ({"ground": {}, "objects": [body]}, {"objects": [mesh, body]}):
        sim = droves.Simulator(config, device=device)
        paths.append([(sim.step(5), host(sim.q)[0, :3])[1] for _ in range(50)])
    np.testing.assert_allclose(np.array(paths[1])[:, 2], height, atol=3e-4)
    np.testing.assert_allclose(*paths, atol=3e-3)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("ground", ["stairs", "scan"])
def test_what_is_thrown_in_stays_above_and_comes_to_rest(shape, ground, stl, device):
    random = np.random.default_rng(1)
    if ground == "stairs":
        surface = meshes.stairs(0.12, 0.2, 5, 4, (3, 5))
    else:
        surface = meshes.floor(4, 130, lambda x, y: 0.1 * (x * x + y * y) + random.uniform(0, 0.002, x.shape))
    walls = meshes.revolved([(1.8, -0.1), (1.8, 3)], 4)
    body = {
        "name": "body",
        **SHAPES[shape][0],
        "position": [0.4, 0, 1],
        "rolling_friction": 0.01,
        "torsional_friction": 0.01,
    }
    draws = {
        f"objects.body.{key}": {"uniform": [-most, most]}
        for key, most in (("orientation", 1), ("velocity", 3), ("angular_velocity", 10))
    }
    sim = droves.Simulator(
        {"objects": [fixed(stl(np.concatenate([surface, walls]))), body], "randomize": draws}, worlds=32, device=device
    )
    sim.step(1000)
    q = host(sim.q)
    below = (
        0.12 * np.clip(np.ceil(q[:, 0] / 0.2 - 0.005), 0, 5)
        if ground == "stairs"
        else 0.1 * (q[:, :2] ** 2).sum(axis=1)
    )
    assert (q[:, 2] - below > 0.4 * SHAPES[shape][1]).all()
    assert np.abs(q[:, :2]).max() < 1.3
    assert np.quantile(np.abs(host(sim.v)).max(axis=1), 0.9) < 0.02
    assert not host(sim.status).any()


@pytest.mark.parametrize("shape", SHAPES)
def test_nothing_passes_a_single_sheet_from_either_side(shape, stl, device):
    body = {"name": "body", **SHAPES[shape][0]}
    draws = {"objects.body.orientation": {"uniform": [-1, 1]}, "objects.body.velocity.z": {"choice": [-20, -7, 7, 20]}}
    sheets = np.concatenate([meshes.floor(40, 7, lambda x, y, z=z: z) for z in (-0.5, 0.5)])
    sim = droves.Simulator({"objects": [fixed(stl(sheets)), body], "randomize": draws}, worlds=64, device=device)
    sim.step(60)
    assert np.abs(host(sim.q)[:, 2]).max() < 0.5


@pytest.mark.parametrize("shape", ["box", "plate", "capsule", "puck", "hull"])
def test_a_body_rests_on_the_rims_of_two_walls(shape, stl, device):
    keys, height = SHAPES[shape]
    walls = [meshes.sheet(np.array([[[x, y, z] for z in (0, 0.5)] for x in (-1, 1)], float)) for y in (-0.03, 0.035)]
    sim = droves.Simulator(
        {"objects": [fixed(stl(np.concatenate(walls))), {"name": "b", **keys, "position": [0, 0, 0.51 + height]}]},
        device=device,
    )
    sim.step(400)
    np.testing.assert_allclose(host(sim.q)[0, :3], [0, 0, 0.5 + height], atol=5e-4)


@pytest.mark.parametrize("shape", [{"capsule": [0.01, 0.2]}, {"box": [0.02, 0.02, 0.2]}])
def test_what_has_sunk_into_a_rim_leaves_by_the_short_way(shape, stl, device):
    """Its centre is below the top's plane and its end is over the top, which it must not take for a deep overlap."""
    top = meshes.sheet(np.array([[[x, y, 0] for y in (-1, 1)] for x in (0, 1)], float))
    slope = Rotation.from_rotvec([0, 1, 0])
    start = slope.apply([-0.009, 0, -0.04])
    rod = {"name": "rod", **shape, "position": start.tolist(), "orientation": slope.as_quat().tolist()}
    sim = droves.Simulator({"gravity": [0, 0, 0], "objects": [fixed(stl(top)), rod]}, device=device)
    sim.step(20)
    moved = slope.inv().apply(host(sim.q)[0, :3] - start)
    assert -0.0015 < moved[0] < 0
    assert np.abs(moved[1:]).max() < 0.001


def test_a_plank_leans_over_a_thin_wall(stl, device):
    """Its lower end is behind the wall's plane, as seen from its centre."""
    wall = meshes.sheet(np.array([[[0, y, z] for z in (0, 0.1)] for y in (-1, 1)], float))
    slope = Rotation.from_rotvec([0, -0.6, 0])
    rest = np.add([0, 0, 0.1], slope.apply([0.2 - 0.1 / np.sin(0.6), 0, 0.005]))
    plank = {
        "name": "plank",
        "shapes": [{"box": [0.4, 0.1, 0.01]}, {"sphere": 0.002, "position": [-0.19, 0, 0]}],
        "position": rest.tolist(),
        "orientation": slope.as_quat().tolist(),
    }
    weight = {
        "name": "weight",
        "fixed": True,
        "box": [0.02, 0.2, 0.02],
        "position": (rest + slope.apply([-0.18, 0, 0.015])).tolist(),
        "orientation": slope.as_quat().tolist(),
    }
    sim = droves.Simulator({"ground": {}, "objects": [fixed(stl(wall)), weight, plank]}, device=device)
    sim.step(200)
    np.testing.assert_allclose(host(sim.q)[0, :3], rest, atol=1e-3)


def test_go2s_feet_carry_its_weight_on_a_staircase_of_100000_triangles(shared, stl, device):
    config = yaml.safe_load((shared / "scenes/go2.yaml").read_text())
    stairs = meshes.stairs(0.06, 0.3, 12, 3, (20, 100))
    assert len(stairs) == 100_000
    robot = config["robots"][0] | {
        "urdf": str(shared / "scenes" / config["robots"][0]["urdf"]),
        "position": [1.5, 0, 0.72],
    }
    robot["joints"]["*"] |= {"kp": 80, "kd": 3}
    draws = {"robots.go2.position.x": {"uniform": [1.4, 1.7]}, "robots.go2.position.y": {"uniform": [-1, 1]}}
    sim = droves.Simulator(
        {"robots": [robot], "objects": [fixed(stl(stairs))], "randomize": draws}, worlds=16, device=device
    )
    sim.step(800)
    weight = 9.81 * host(sim.mass_matrix())[0, 0, 0]
    forces = host(sim.contact_forces())[..., 2]
    feet = [index for index, name in enumerate(sim.link_names) if "foot" in name or "calf" in name]
    np.testing.assert_allclose(forces[:, feet].sum(axis=1), weight, rtol=0.01)
    np.testing.assert_allclose(forces[:, sim.link_index("mesh")], -weight, rtol=0.01)


def test_rays_and_height_scans_see_the_triangles(stl, device):
    file = stl(np.concatenate([meshes.stairs(0.1, 0.3, 4, 2, (4, 4)), meshes.floor(9, 1, lambda x, y: 2.5)]))
    sensors = [
        {
            "name": "rays",
            "type": "rays",
            "link": "eye",
            "directions": [[1, 0, 0], [0, 0, 1], [0, 0, -1], [0, 1, 0]],
            "range": 5,
        },
        {
            "name": "scan",
            "type": "height_scan",
            "link": "eye",
            "position": [0.5, 0, 0],
            "size": [1.2, 0.3],
            "spacing": 0.3,
        },
    ]
    eye = {"name": "eye", "sphere": 0.01, "position": [-0.05, 0, 0.25]}
    sim = droves.Simulator({"objects": [fixed(file, position=[0, 0, -0.1]), eye], "sensors": sensors}, device=device)
    np.testing.assert_allclose(host(sim.sensor("rays"))[0], [0.95, 2.15, 0.35, 5], atol=1e-5)
    np.testing.assert_allclose(host(sim.sensor("scan"))[0, :, 0], [0.35, 0.25, 0.15, 0.05, -0.05], atol=1e-5)


def test_a_start_that_overlaps_a_mesh_is_drawn_again(stl, device):
    draws = {f"objects.cube.position.{axis}": {"uniform": [-0.2, 0.2]} for axis in "xy"}
    cube = {"name": "cube", "box": [0.03] * 3, "position": [0, 0, 0.05]}
    sim = droves.Simulator(
        {"objects": [fixed(stl(meshes.CONTAINERS["sheet"])), cube], "randomize": draws}, worlds=200, device=device
    )
    from_wall = np.abs(np.abs(host(sim.q)[:, :2]).max(axis=1) - 0.2 * 0.5**0.5)
    assert from_wall.min() > 0.0139


def test_a_world_has_the_same_bits_in_any_batch_and_after_a_restore(stl, device):
    variants = [{"mesh": stl(meshes.CONTAINERS["bowl"])}, {"box": [0.2, 0.2, 0.02]}]
    config = {
        "objects": [{"name": "mesh", "fixed": True, "variants": variants}, CUBE],
        "randomize": {
            "objects.mesh.scale": {"uniform": [1, 1.5]},
            "objects.cube.angular_velocity": {"uniform": [-2, 2]},
        },
    }
    small, large = (droves.Simulator(config, worlds=worlds, device=device) for worlds in (9, 70))
    small.step(40)
    small.restore(small.save())
    small.step(160)
    large.step(200)
    np.testing.assert_array_equal(host(small.q), host(large.q)[:9])
    assert 0.015 < host(large.q)[:, 2].min() <= host(large.q)[:, 2].max() < 0.04


def test_convex_meshes_stay_hulls_and_files_keep_their_parts(stl, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DROVES_PYTHON", "/nowhere")
    trough = [meshes.box([0, y, 0], [1, y + 0.1, z]) for y, z in ((0, 0.5), (0.1, 0.1), (0.2, 0.5))]
    for file, kinds in (("hull.stl", ["hull"]), (stl(np.concatenate(trough)), ["hull"] * 3)):
        for config in (
            {"objects": [fixed(file)]},
            {"objects": [{"name": "mesh", "mesh": file}]},
            {"robots": [tray_on_a_slide(file, tmp_path)]},
        ):
            assert [shape["kind"] for shape in shapes_of(cli, tmp_path, config)] == kinds


def test_a_robot_is_cut_only_if_an_object_can_touch_it_and_only_once(stl, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("DROVES_CACHE", str(tmp_path / "cache"))
    robot = tray_on_a_slide(stl(meshes.CONTAINERS["bin"]), tmp_path)
    assert len(shapes_of(cli, tmp_path, {"ground": {}, "robots": [robot]})) == 1
    assert not (tmp_path / "cache").exists()
    (tmp_path / "with.json").write_text(json.dumps({"robots": [robot], "objects": [CUBE]}))
    without_python = os.environ | {"DROVES_PYTHON": "/nowhere"}
    message = cli("run", "with.json", "--out", "a", env=without_python, code=2).stderr
    assert all(part in message for part in ("mesh.stl", "needs Python", "`meshes: hull`"))
    assert "mesh.stl into convex parts" in cli("run", "with.json", "--out", "a").stderr
    assert "convex parts" not in cli("run", "with.json", "--out", "b", env=without_python).stderr
    assert len(shapes_of(cli, tmp_path, {"robots": [robot | {"meshes": "parts"}]})) > 4

    (parts,) = (tmp_path / "cache").iterdir()
    assert parts.name in (tmp_path / "a/run.json").read_text()
    parts.write_text(parts.read_text()[:100])
    assert f"{parts}: it is damaged; delete it" in cli("run", "with.json", "--out", "c", code=2).stderr


def test_a_floor_of_a_million_triangles_loads_in_time_and_space_that_fit_its_size(stl, executable, tmp_path):
    measure = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    measure += (
        "used = resource.getrusage(resource.RUSAGE_CHILDREN); print(used.ru_utime + used.ru_stime, used.ru_maxrss)"
    )
    costs = []
    for cells in (354, 708):
        file = stl(meshes.floor(30, cells, lambda x, y: 0.05 * np.sin(3 * x) * np.cos(2 * y + x)))
        (tmp_path / "config.json").write_text(json.dumps({"duration": 0.005, "objects": [fixed(file), CUBE]}))
        run = [executable, "run", "config.json", "--out", "o", "--overwrite", "--quiet", "--device", "cpu"]
        costs.append(np.array(subprocess.check_output([sys.executable, "-c", measure, *run]).split(), float))
    assert costs[1][0] < 10
    assert (costs[1] / costs[0] < [6, 4.4]).all()
