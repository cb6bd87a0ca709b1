"""Cameras: what they see, when, with which errors, and in which worlds."""

import numpy as np
import optics
import pytest
from made_meshes import CONTAINERS, revolved, sheet, write_stl
from numpy.testing import assert_allclose, assert_array_equal

import droves

EYE = {"name": "eye", "type": "camera", "size": [61, 47], "fov": 0.9, "range": 6}
PLACE, TURN = np.array([1.5, 0.1, -0.05]), [0.3, -0.5, 0.2, 0.7874]
GEM = revolved([(0, -0.4), (0.35, -0.1), (0.3, 0.2), (0, 0.3)], 7)
BALL = {"name": "ball", "sphere": 0.2, "position": [2, 0, 1]}
WATCHED = {"ground": {}, "objects": [BALL], "sensors": [EYE | {"position": [0, 0, 0.6]}]}


def image(sim, name="eye"):
    return np.array(sim.sensor(name))


def watched(device="cpu", worlds=1, *, scene=None, **keys):
    config = WATCHED | {"sensors": [WATCHED["sensors"][0] | keys]} | (scene or {})
    return droves.Simulator(config, worlds, device=device)


def assert_depths(seen, expected, reach):
    """To 0.1 mm, but for a pixel or two whose rays graze an edge."""
    expected = np.minimum(expected, reach)
    assert (expected < reach).mean() > 0.05
    assert np.count_nonzero(abs(seen - expected) > 1e-4) <= 2


SHAPES = {
    "sphere": ({"sphere": 0.4}, lambda *ray: optics.ellipsoid(*ray, 3 * [0.4])),
    "box": ({"box": [0.5, 0.7, 0.3]}, lambda *ray: optics.box(*ray, [0.5, 0.7, 0.3])),
    "capsule": ({"capsule": [0.2, 0.6]}, lambda *ray: optics.capsule(*ray, 0.2, 0.6)),
    "cylinder": ({"cylinder": [0.3, 0.6]}, lambda *ray: optics.cylinder(*ray, 0.3, 0.6)),
    "ellipsoid": ({"mjcf": "egg.xml"}, lambda *ray: optics.ellipsoid(*ray, [0.2, 0.4, 0.3])),
    "hull": ({"mesh": "gem.stl"}, lambda *ray: optics.triangles(*ray, GEM)),
    "concave mesh": ({"mesh": "bowl.stl", "fixed": True}, lambda *ray: optics.triangles(*ray, 5 * CONTAINERS["bowl"])),
    "visual mesh": (
        {"mesh": "bowl.stl", "meshes": "hull"},
        lambda *ray: optics.triangles(*ray, 5 * CONTAINERS["bowl"]),
    ),
}


@pytest.mark.parametrize("precision", ["f32", "f64"])
@pytest.mark.parametrize("kind", SHAPES)
@pytest.mark.filterwarnings("ignore::droves.ConfigWarning")
def test_depth_is_that_of_the_closed_form(kind, precision, device, tmp_path, monkeypatch):
    if kind == "ellipsoid":
        pytest.importorskip("mujoco")
    monkeypatch.chdir(tmp_path)
    write_stl(tmp_path / "gem.stl", GEM)
    write_stl(tmp_path / "bowl.stl", 5 * CONTAINERS["bowl"])
    body = '<body name="egg"><freejoint/><geom type="ellipsoid" size="0.2 0.4 0.3"/></body>'
    (tmp_path / "egg.xml").write_text(f"<mujoco><worldbody>{body}</worldbody></mujoco>")
    shape, closed_form = SHAPES[kind]
    config = {
        "objects": [{"name": "it", "position": PLACE.tolist(), "orientation": TURN} | shape],
        "sensors": [EYE | {"geometry": "visual" if kind == "visual mesh" else "collision"}],
    }
    seen = image(droves.Simulator(config, 1, device=device, precision=precision))
    assert seen.shape == (1, 47, 61)
    R = optics.rotation(TURN)
    assert_depths(seen[0], closed_form(-PLACE @ R, optics.pixel_rays(EYE["size"], EYE["fov"]) @ R), 6)


@pytest.mark.parametrize("yaw", [0.3, 2.0, -2.5])
def test_rough_terrain_is_seen_as_its_triangles(yaw, device):
    line = np.linspace(-3, 3, 41)
    x, y = np.meshgrid(line, line)
    heights = np.random.default_rng(0).uniform(0, 0.08, x.shape) + 0.3 * np.sin(2 * x) ** 2 * np.sin(y) ** 2
    heights[[0, -1]] = heights[:, [0, -1]] = 0
    eye = np.array([0.2, -0.4, 0.5])
    camera = EYE | {"position": eye.tolist(), "yaw": yaw, "pitch": 0.3}
    terrain = {"heights": heights.tolist(), "cell": 0.15}
    sim = droves.Simulator(
        {"terrain": terrain, "objects": [BALL | {"position": [0, 0, 9]}], "sensors": [camera]}, device=device
    )
    rays = optics.pixel_rays(EYE["size"], EYE["fov"], np.array(sim.camera_pose("eye"))[0, 3:])
    surface = sheet(np.stack([x, y, sim.ground_height(np.stack([x, y], axis=-1))], axis=-1))
    plane = np.where(rays[..., 2] < 0, -eye[2] / rays[..., 2], np.inf)
    assert_depths(image(sim)[0], np.minimum(optics.triangles(eye, rays, surface), plane), 6)


def test_stairs_have_vertical_faces(device):
    tile = {"type": "stairs", "step_height": 0.15, "step_width": 0.3}
    eye = np.array([-4.5, 0.7, 0.9])
    config = {
        "terrain": {"levels": 1, "tile_size": 8, "tiles": [tile]},
        "objects": [BALL | {"position": [0, 0, 9]}],
        "sensors": [EYE | {"position": eye.tolist(), "yaw": -0.4, "pitch": 0.2}],
    }
    sim = droves.Simulator(config, device=device)
    rays = optics.pixel_rays(EYE["size"], EYE["fov"], np.array(sim.camera_pose("eye"))[0, 3:])
    line = np.arange(0.05, 4, 0.1)
    heights = sim.ground_height(np.c_[line, 0 * line])
    steps = [
        optics.box(eye, rays, [2 * x + 0.1, 2 * x + 0.1, 2 * z]) for x, z in zip(line, heights, strict=True) if z > 0
    ]
    plane = np.where(rays[..., 2] < 0, -eye[2] / rays[..., 2], np.inf)
    assert_depths(image(sim)[0], np.min([*steps, plane], axis=0), 6)


def test_the_intrinsics_and_the_pose_turn_depth_into_points(device):
    draws = {"sensors.eye.fov": {"uniform": [0.6, 1.2]}, "sensors.eye.position": {"add": {"uniform": [-0.1, 0.1]}}}
    draws |= {f"sensors.eye.{angle}": {"uniform": [-0.1, 0.1]} for angle in ("roll", "pitch", "yaw")}
    sim = watched(device, 5, scene={"randomize": draws, "ground": False})
    matrices, poses = np.array(sim.intrinsics("eye")), np.array(sim.camera_pose("eye"))
    assert np.ptp(matrices[:, 0, 0]) > 5
    assert np.ptp(poses, axis=0)[:6].min() > 0.01
    for depth, K, pose in zip(image(sim), matrices, poses, strict=True):
        rows, columns = np.nonzero(depth < 6)
        right, down, ahead = np.linalg.solve(K, [columns, rows, np.ones(len(rows))]) * depth[rows, columns]
        points = np.c_[ahead, -right, -down] @ optics.rotation(pose[3:]).T + pose[:3]
        assert len(points) > 30
        assert_allclose(np.linalg.norm(points - BALL["position"], axis=1), 0.2, atol=1e-4)


def test_a_camera_on_a_link_moves_with_it_and_looks_out_of_it(device):
    carrier = {"name": "carrier", "box": [0.3, 0.3, 0.3], "position": [200, 300, 1], "angular_velocity": [0, 0, 1]}
    wall = {"name": "wall", "box": [0.2, 40, 40], "position": [202.1, 300, 0], "fixed": True}
    config = {
        "gravity": [0, 0, 0],
        "objects": [carrier, wall],
        "sensors": [EYE | {"link": "carrier", "position": [0.1, 0, 0]}],
    }
    sim = droves.Simulator(config, device=device)
    sim.step(40)
    rays = optics.pixel_rays(EYE["size"], EYE["fov"], [0, 0, np.sin(0.1), np.cos(0.1)])
    assert_depths(image(sim)[0], (2 - 0.1 * np.cos(0.2)) / rays[..., 0], 6)


def test_segmentation_names_the_link_at_each_pixel(device):
    crowd = [
        BALL | {"name": f"ball{i}", "sphere": 0.05, "position": [2, 0.12 * (i % 10) - 0.6, 0.3 + 0.12 * (i // 10)]}
        for i in range(70)
    ]
    sim = watched(device, scene={"objects": crowd}, output="segmentation", hide=["ball3"])
    seen, rays = image(sim)[0], optics.pixel_rays(EYE["size"], EYE["fov"])
    depths = [optics.ellipsoid(np.subtract([0, 0, 0.6], each["position"]), rays, 3 * [0.05]) for each in crowd]
    depths[3][:] = np.inf
    ground = np.where(rays[..., 2] < -1e-9, -0.6 / np.minimum(rays[..., 2], -1e-9), np.inf)
    assert seen.dtype == np.int32
    assert_array_equal(seen, np.argmin([np.full_like(ground, 6), ground, *depths], axis=0) - 2)
    assert len(np.unique(seen)) == 69 + 2


def test_colour_is_matt_under_one_light(device):
    light = {"direction": [1, 0, -1], "intensity": 0.6, "ambient": 0.3, "sky": [0, 0, 1]}
    scene = {"objects": [BALL | {"color": [1, 0.5, 0]}], "light": light}
    seen = image(watched(device, scene=scene, output="color"))[0]
    rays, eye = optics.pixel_rays(EYE["size"], EYE["fov"]), np.subtract([0, 0, 0.6], BALL["position"])
    depth = optics.ellipsoid(eye, rays, 3 * [0.2])
    on_ball = np.isfinite(depth)
    normals = (eye + rays[on_ball] * depth[on_ball, None]) / 0.2
    brightness = 0.3 * (0.8 + 0.2 * normals[:, 2]) + 0.6 * np.maximum(normals @ [-1, 0, 1] / 2**0.5, 0)
    assert (seen.shape, seen.dtype) == ((47, 61, 3), np.uint8)
    assert_allclose(seen[on_ball], 255 * brightness[:, None] * [1, 0.5, 0], atol=0.6)
    assert_array_equal(seen[0, 0], [0, 0, 255])


def test_a_shadow_falls_along_the_light(device):
    keys = {
        "scene": {"light": {"direction": [1, 0, -1]}},
        "output": "color",
        "position": [0, 0, 2],
        "look_at": [3, 0, 0],
    }
    lit, shaded = (image(watched(device, shadows=flag, **keys))[0].astype(int) for flag in (False, True))
    rays = optics.pixel_rays(EYE["size"], EYE["fov"], np.array(watched(**keys).camera_pose("eye"))[0, 3:])
    points = [0, 0, 2] - 2 * rays / rays[..., 2:]
    expected = np.linalg.norm(np.cross(points - BALL["position"], [1, 0, -1]), axis=-1) / 2**0.5 < 0.2
    expected &= np.isinf(optics.ellipsoid(np.subtract([0, 0, 2], BALL["position"]), rays, 3 * [0.2]))
    assert expected.sum() > 10
    assert np.count_nonzero(((lit - shaded).min(axis=-1) > 20) != expected) <= 2


def test_a_robot_has_the_colours_of_its_file_unless_they_are_drawn(device, tmp_path):
    shape = '<geometry><box size="1 1 1"/></geometry>'
    paint = '<material name="red"><color rgba="0.8 0.2 0.1 1"/></material>'
    link = f'<link name="block"><visual>{shape}{paint}</visual><collision>{shape}</collision></link>'
    (tmp_path / "block.urdf").write_text(f'<robot name="block">{link}</robot>')
    scene = {
        "robots": [{"urdf": str(tmp_path / "block.urdf"), "base": "fixed", "position": [2, 0, 0.6]}],
        "light": {"direction": [1, 0, 0], "intensity": 1, "ambient": 0},
    }
    for geometry in ("collision", "visual"):
        keys = {"output": "color", "geometry": geometry}
        assert_allclose(image(watched(device, scene=scene, **keys))[0, 23, 30] / 255, [0.8, 0.2, 0.1], atol=0.003)
        drawn = watched(device, 6, scene=scene | {"randomize": {"robots.block.color": {"uniform": [0, 1]}}}, **keys)
        assert_allclose(image(drawn)[:, 23, 30] / 255, np.array(drawn.samples), atol=0.003)
        moved = watched(
            device, scene=scene | {"randomize": {"robots.block.color": {"scale": {"uniform": [0.5, 0.5]}}}}, **keys
        )
        assert_allclose(image(moved)[0, 23, 30] / 255, [0.4, 0.1, 0.05], atol=0.003)


@pytest.mark.parametrize("geometry", ["collision", "visual"])
@pytest.mark.filterwarnings("ignore::droves.ConfigWarning")
def test_each_world_shows_its_own_size_and_variant(geometry, device, tmp_path):
    variants = [{"mesh": write_stl(tmp_path / "gem.stl", GEM)}, {"box": [0.5, 0.7, 0.3]}]
    config = {
        "objects": [{"name": "it", "variants": variants, "position": PLACE.tolist(), "orientation": TURN}],
        "randomize": {"objects.it.scale": {"uniform": [0.8, 1.2]}},
        "sensors": [EYE | {"geometry": geometry}],
    }
    sim = droves.Simulator(config, 8, device=device)
    R, drawn = optics.rotation(TURN), dict(zip(sim.sample_names, np.array(sim.samples).T, strict=True))
    rays = optics.pixel_rays(EYE["size"], EYE["fov"]) @ R
    assert set(drawn["objects.it.variant"].astype(int)) == {0, 1}
    for seen, variant, scale in zip(image(sim), drawn["objects.it.variant"], drawn["objects.it.scale"], strict=True):
        assert_depths(seen, SHAPES["box" if variant >= 1 else "hull"][1](-PLACE @ R / scale, rays / scale), 6)


def test_noise_holes_and_the_nearest_range(device):
    exact = image(watched(device))[0]
    sim = watched(device, 200, noise=0.01, noise_growth=0.004, holes=0.1, min_range=1.85)
    seen = image(sim)
    assert (exact < 1.85).any()
    assert not seen[:, exact < 1.85].any()
    hit, missed = (exact >= 1.85) & (exact < 5), exact == 6
    assert (seen[:, hit | missed] == 0).mean() == pytest.approx(0.1, abs=0.003)
    assert set(np.unique(seen[:, missed])) == {0, 6}
    errors = ((seen - exact) / (0.01 + 0.004 * exact**2))[(seen > 0) & hit]
    assert (errors.mean(), errors.std()) == pytest.approx((0, 1), abs=0.015)
    sim.step()
    assert ((image(sim) == 0) != (seen == 0)).mean() > 0.1
    offsets = (image(watched(device, 200, bias=0.02)) - exact)[:, hit]
    assert np.ptp(offsets, axis=1).max() < 1e-5
    assert offsets.std() == pytest.approx(0.02, rel=0.2)


@pytest.mark.parametrize(("rate", "delay"), [(200, 0.015), (50, 0), (40, 0.035)])
@pytest.mark.parametrize("steps", [1, 3, 13])
def test_an_image_is_of_its_own_instant_however_the_steps_are_taken(rate, delay, steps, device):
    prompt, film = watched(device), []
    for _ in range(40):
        film.append(image(prompt)[0])
        prompt.step()
    assert len({each.tobytes() for each in film}) == 40
    sim, ages, period = watched(device, 2, rate=rate, delay=delay), np.zeros(2, int), 200 // rate
    for call in range(39 // steps):
        sim.step(steps)
        ages += steps
        if call == 0:
            sim.reset([False, True])
            ages[1] = 0
        assert_array_equal(image(sim), [film[max(age - round(delay * 200), 0) // period * period] for age in ages])


def test_an_image_that_is_not_due_is_not_made(device):
    sim = watched(device, rate=20, scene={"parameters": {"fov": "sensors.eye.fov"}})
    sim.parameter("fov")[:] = 0.5
    first = image(sim)
    sim.step(9)
    assert_array_equal(image(sim), first)
    sim.step()
    assert np.array(sim.intrinsics("eye"))[0, 0, 0] == pytest.approx(30.5 / np.tan(0.25))


def test_a_state_holds_no_image_and_brings_it_back(device):
    keys = {"rate": 50, "delay": 0.02, "noise": 0.01}
    sim = watched(device, 3, **keys)
    sim.step(22)
    state, then = sim.save(), image(sim)
    assert len(state.__getstate__()) < then.nbytes / 4
    sim.step(5)
    later = image(sim)
    other = watched(device, 3, **keys)
    other.restore(state)
    assert_array_equal(image(other), then)
    other.step(5)
    assert_array_equal(image(other), later)
    assert not np.array_equal(then, later)


def test_render_looks_at_a_written_state_and_leaves_other_sensors_alone(device):
    sensors = [*WATCHED["sensors"], {"type": "imu", "link": "ball", "noise": 0.1}]
    sim = watched(device, scene={"sensors": sensors})
    sim.step(3)
    before = image(sim, "imu")
    sim.q[0, :3] = [3, 0, 0.6]
    sim.render()
    assert image(sim)[0, 23, 30] == pytest.approx(2.8, abs=1e-5)
    assert_array_equal(image(sim, "imu"), before)


def test_render_has_no_delay_and_changes_no_later_image(device):
    looked_at, left_alone, prompt = (watched(device, **keys) for keys in [{"rate": 20, "delay": 0.03}] * 2 + [{}])
    for sim in (looked_at, left_alone, prompt):
        sim.step(25)
    looked_at.render()
    assert_array_equal(image(looked_at), image(prompt))
    for _ in range(12):
        looked_at.step()
        left_alone.step()
        assert_array_equal(image(looked_at), image(left_alone))


@pytest.mark.parametrize("output", ["depth", "segmentation", "color"])
def test_a_world_has_the_same_bits_in_any_batch(output, device, quadruped):
    camera = EYE | {"position": [1, -1, 0.8], "look_at": [0, 0, 0.2], "output": output}
    camera |= {
        "depth": {"noise": 0.01, "holes": 0.1},
        "color": {"noise": 0.02, "shadows": True, "antialias": True},
    }.get(output, {})
    overrides = {"sensors": [camera], "terrain": {"levels": 1, "tiles": [{"type": "rough", "height": 0.05}]}}

    def images(worlds, **options):
        sim = droves.Simulator(quadruped, worlds, device=device, overrides=overrides, **options)
        sim.step_with_control(30)
        return image(sim)

    whole = images(37)
    assert not np.array_equal(whole[35], whole[36])
    assert_array_equal(images(1, first_world=35, threads=1), whole[35:36])


def test_the_gpu_sees_what_the_cpu_sees_and_a_graph_can_capture_it(gpu):
    torch = pytest.importorskip("torch")
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    sim, twin = (watched(device, 3, rate=25, output="color", shadows=True, antialias=True) for device in (gpu, "cpu"))
    with torch.cuda.stream(stream):
        pixels = torch.from_dlpack(sim.sensor("eye"))
        sim.step(4)
        with torch.cuda.graph(graph, stream=stream):
            sim.step(4)
        for _ in range(9):
            graph.replay()
        seen = pixels.cpu().numpy()
    first = image(twin)
    twin.step(40)
    assert (abs(seen.astype(int) - image(twin)) > 1).mean() < 0.002 < (seen != first).mean()


@pytest.mark.parametrize(("output", "scale"), [("depth", 1), ("segmentation", 1), ("color", 255)])
def test_a_task_observes_the_images_before_and_after_a_reset(output, scale, device, quadruped):
    task = {
        "every": 4,
        "episode": 0.06,
        "actions": {"position": {}},
        "observations": {"policy": {"terms": {"gravity": {}, "sensor": {"sensor": "eye"}}}},
    }
    camera = EYE | {"position": [1, -1, 0.8], "look_at": [0, 0, 0.2], "output": output}
    env, endless = (
        droves.Env(quadruped, 2, device=device, overrides={"sensors": [camera], "task": task | more})
        for more in ({}, {"episode": 9})
    )
    assert env.describe()["observations"]["policy"]["terms"][1]["image"] == list(env.sim.sensor("eye").shape[1:])

    def assert_observed(observations, sim):
        assert_allclose(np.array(observations["policy"])[:, 3:] * scale, image(sim).reshape(2, -1), rtol=1e-6)

    for _ in range(3):
        for each in (env, endless):
            each.step(np.ones((2, env.action_size), np.float32))
            assert_observed(each.observations, each.sim)
    assert np.array(env.done).all()
    assert not np.array_equal(image(env.sim), image(endless.sim))
    assert_observed(env.final_observations, endless.sim)
    before = image(env.sim)
    env.sim.q[:, 0] = 0.3
    env.observe()
    assert not np.array_equal(image(env.sim), before)
    assert_observed(env.observations, env.sim)


def test_images_that_do_not_fit_are_refused_with_the_worlds_that_would(device):
    with pytest.raises(droves.InputError, match=r"100000 worlds need .* at most \d{1,5} worlds would fit"):
        watched(device, 100_000, size=[4096, 4096])


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"size": [64.5, 48]}, "expected a width and a height of 1 to 4096 pixels"),
        ({"fov": 60}, "fov is 60, expected an angle from 0.001 to 3.1 rad"),
        ({"output": "rgb"}, "expected depth, segmentation or color"),
        ({"output": "color", "holes": 0.1}, "holes is only for `output: depth`"),
        ({"output": "segmentation", "noise": 0.1}, "pixels are exact"),
        ({"look_at": [0, 0, 0.6]}, "is the camera's own position"),
        ({"look_at": [1, 0, 0], "orientation": [0, 0, 0, 1]}, "give only one of them"),
        ({"min_range": 7}, "is not below the range"),
        ({"rate": 0.01}, "one image in 20000 steps"),
        ({"link": "bal"}, '"bal"'),
    ],
)
def test_a_bad_camera_is_refused(keys, message):
    with pytest.raises(droves.InputError, match=message):
        watched(**keys)


def test_visuals_that_are_asked_for_must_be_there(tmp_path):
    link = '<link name="a"><visual><geometry><mesh filename="gone.stl"/></geometry></visual></link>'
    (tmp_path / "a.urdf").write_text(f'<robot name="a">{link}</robot>')
    with pytest.raises(droves.InputError, match=r"`geometry: visual`, but .*gone\.stl"):
        watched(scene={"robots": [{"urdf": str(tmp_path / "a.urdf"), "base": "fixed"}]}, geometry="visual")
