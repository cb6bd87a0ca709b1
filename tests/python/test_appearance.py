"""The triangles that a scene is drawn with."""

import math

import numpy as np
import pytest
from made_robots import CUBE, joint, link, mesh, write_pyramid, write_robot
from robots import WITH_INERTIAS, urdf_of

import droves
from droves import _core
from droves._config import load_config

pytestmark = pytest.mark.filterwarnings("ignore::droves.ConfigWarning")


def appearance_of(config):
    return _core.Appearance(load_config(config, ()))


def corners_of(meshes):
    return np.concatenate([part.vertices[part.triangles] for part in meshes]).astype(float)


def volume_of(meshes):
    """Negative if the triangles face inwards."""
    return np.linalg.det(corners_of(meshes)).sum() / 6


def box_around(meshes):
    corners = corners_of(meshes)
    return np.array([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))])


def visual(geometry, rest=""):
    return f"<visual><geometry>{geometry}</geometry>{rest}</visual>"


def seen_link(name, *visuals, **options):
    return link(name, **options).replace("</link>", "".join(visuals) + "</link>")


def robot(folder, *parts, **entry):
    return {"robots": [{"urdf": write_robot(folder / "made.urdf", *parts), **entry}]}


@pytest.mark.parametrize(
    ("geometry", "half", "volume"),
    [
        ('<box size="0.2 0.4 0.6"/>', [0.1, 0.2, 0.3], 0.048),
        ('<sphere radius="0.5"/>', [0.5, 0.5, 0.5], math.pi / 6),
        ('<cylinder radius="0.1" length="1"/>', [0.1, 0.1, 0.5], math.pi / 100),
        ('<capsule radius="0.1" length="1"/>', [0.1, 0.1, 0.6], math.pi / 100 + math.pi / 750),
    ],
)
def test_primitives_have_their_size_and_face_outwards(tmp_path, geometry, half, volume):
    meshes = appearance_of(robot(tmp_path, seen_link("a", visual(geometry)))).visual_meshes(0, [])
    np.testing.assert_allclose(box_around(meshes), [np.negative(half), half], atol=1e-6)
    assert volume_of(meshes) == pytest.approx(volume, rel=0.02)  # a circle has 32 sides


def test_a_visual_is_placed_as_urdfdom_places_a_collision_shape(tmp_path):
    origin = '<origin xyz="0.1 -0.2 0.3" rpy="0.3 -0.7 1.9"/>'
    box = '<box size="0.2 0.4 0.6"/>'
    collision = f"<collision>{origin}<geometry>{box}</geometry></collision>"
    appearance = appearance_of(robot(tmp_path, seen_link("a", visual(box, origin), collision, geometry=None)))
    seen, colliding = appearance.visual_meshes(0, []), appearance.collision_meshes(0, [])
    np.testing.assert_allclose(corners_of(seen), corners_of(colliding), atol=1e-6)


def test_colours_come_from_the_visual_or_its_named_material(tmp_path):
    config = robot(
        tmp_path,
        seen_link(
            "a",
            visual(CUBE, '<material name="top"/>'),
            visual(CUBE, '<material name="top"><color rgba="0 1 0 0.5"/></material>'),
            visual(CUBE, '<material name="later"/>'),
            visual(CUBE, '<material name="later"><color rgba="0 0 1 1"/></material>'),
        ),
        '<material name="top"><color rgba="1 0 0 1"/></material>',
    )
    meshes = appearance_of(config).visual_meshes(0, [])
    assert [part.colour for part in meshes] == [[1, 0, 0, 1], [0, 1, 0, 0.5], [0, 0, 1, 1]]
    assert [len(part.triangles) for part in meshes] == [12, 12, 24]


def test_a_mesh_is_found_in_its_package_from_any_folder_and_mirrored(tmp_path, monkeypatch):
    write_pyramid(tmp_path / "elsewhere/meshes/tip.obj")
    geometry = '<mesh filename="package://parts/meshes/tip.obj" scale="1 2 -1"/>'
    write_robot(tmp_path / "robot/made.urdf", seen_link("a", visual(geometry)))
    monkeypatch.chdir(tmp_path)
    config = load_config({"robots": [{"urdf": "robot/made.urdf", "packages": {"parts": "elsewhere"}}]}, ())
    monkeypatch.chdir("robot")
    appearance = _core.Appearance(config)
    assert appearance.warnings == []
    (part,) = appearance.visual_meshes(0, [])
    assert len(part.vertices) == 5
    np.testing.assert_allclose(box_around([part]), [[-0.1, -0.2, 0], [0.1, 0.2, 0.3]], atol=1e-6)
    assert volume_of([part]) == pytest.approx(0.2 * 0.4 * 0.3 / 3)


@pytest.mark.parametrize(
    ("geometry", "cause"),
    [
        (mesh("absent.stl"), 'visual mesh "absent.stl": there is no such file'),
        (mesh("made.urdf"), "only STL, OBJ and DAE files are read"),
        ('<box size="1 1"/>', '<box> size is "1 1", expected 3 numbers'),
        ('<sphere radius="-1"/>', '<sphere> radius is "-1"'),
        ("<teapot/>", "<teapot> is not a shape"),
        ("", "<visual> has no shape"),
    ],
)
def test_bad_visuals_give_one_warning_and_the_collision_shapes(tmp_path, geometry, cause):
    ball = visual('<sphere radius="0.5"/>')
    links = [seen_link("a", ball, visual(geometry)), seen_link("b", visual(geometry)), seen_link("c", ball)]
    config = load_config(robot(tmp_path, *links, joint("ab", "a", "b"), joint("bc", "b", "c")), ())
    assert config.warnings == []
    appearance = _core.Appearance(config)
    (warning,) = appearance.warnings
    assert "2 links" in warning
    assert "made.urdf:2" in warning
    assert cause in warning
    volumes = [volume_of(appearance.visual_meshes(index, [])) for index in range(3)]
    assert volumes == pytest.approx([1e-3, 1e-3, math.pi / 6], rel=0.02)


def test_a_link_without_visuals_is_hidden_only_if_its_robot_has_some(tmp_path):
    bare = appearance_of(robot(tmp_path, link("a", geometry=None), link("b"), joint("ab", "a", "b", at="0.5 0 0")))
    rod = box_around(bare.visual_meshes(0, []))
    np.testing.assert_allclose(rod, [[0, 0, 0], [0.5, 0, 0]], atol=0.013)
    assert volume_of(bare.visual_meshes(0, [])) > 0
    assert volume_of(bare.visual_meshes(1, [])) == pytest.approx(1e-3)
    dressed = appearance_of(robot(tmp_path, seen_link("a", visual(CUBE)), link("b"), joint("ab", "a", "b")))
    assert dressed.visual_meshes(1, []) == []


def test_links_are_numbered_as_the_simulator_lists_them(tmp_path):
    def cube(name, side):
        return seen_link(name, visual(f'<box size="{side} {side} {side}"/>'))

    arm = write_robot(tmp_path / "arm.urdf", cube("a", 1), cube("b", 2), joint("ab", "a", "b", "planar", axis="0 0 1"))
    hand = write_robot(tmp_path / "hand.urdf", cube("a", 3))
    config = {
        "robots": [{"name": "arm", "urdf": arm}, {"name": "hand", "urdf": hand, "attach": {"to": "arm/b"}}],
        "objects": [{"name": "crate", "box": [4, 4, 4], "fixed": True}],
    }
    assert droves.Simulator(config, device="cpu").link_names == ["arm/a", "arm/b", "hand/a", "crate"]
    appearance = appearance_of(config)
    assert [volume_of(appearance.visual_meshes(index, [])) for index in range(4)] == pytest.approx([1, 8, 27, 64])
    bodies = _core.bodies(load_config(config, ()))
    assert [(body.name, body.first_link, body.links) for body in bodies] == [("arm", 0, 3), ("crate", 3, 1)]
    with pytest.raises(droves.InputError, match="link is 4, expected 0 to 3"):
        appearance.visual_meshes(4, [])


def test_objects_are_drawn_with_the_size_that_they_rest_on(tmp_path):
    write_pyramid(tmp_path / "tip.obj")
    upright = {"mesh": tmp_path / "tip.obj", "scale": [1, 1, -0.5]}
    lowered = {"shapes": [{**upright, "position": [0, 0, -0.08]}]}
    config = {
        "ground": True,
        "objects": [
            {"name": "box", "box": [0.3, 0.3, 0.1], "position": [0, 0, 0.2]},
            {"name": "any", "variants": [{"sphere": 0.05}, {"cylinder": [0.2, 0.2]}, lowered], "position": [1, 0, 0.2]},
        ],
        "randomize": {"objects.box.box.z": {"uniform": [0.05, 0.2]}, "objects.*.scale": {"uniform": [0.6, 1.4]}},
    }
    sim = droves.Simulator(config, worlds=12, device="cpu")
    sim.step(300)
    assert set(sim.samples[:, sim.sample_names.index("objects.any.variant")]) == {0, 1, 2}
    appearance = appearance_of(config)
    for index, name in enumerate(["box", "any"]):
        shaping = [sim.sample_names[sample] for sample in appearance.shaping_samples(index)]
        assert shaping == [sample for sample in sim.sample_names if sample.startswith(f"objects.{name}.")]
        for meshes_of in (appearance.visual_meshes, appearance.collision_meshes):
            depths = [-box_around(meshes_of(index, row.tolist()))[0, 2] for row in sim.samples]
            np.testing.assert_allclose(depths, sim.link_poses()[:, index, 2], atol=1e-3)
    with pytest.raises(droves.InputError, match="samples has 1 numbers, expected 4"):
        appearance.visual_meshes(0, [1.0])


@pytest.mark.parametrize(("meshes", "volume"), [("hull", pytest.approx(1 / 6)), ("auto", pytest.approx(0.1, rel=0.05))])
def test_a_concave_object_is_drawn_as_its_mesh_and_as_what_collides(tmp_path, meshes, volume):
    corners = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 0.2 0.2 0.2\n"
    (tmp_path / "dented.obj").write_text(corners + "f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 5\nf 3 4 5\nf 4 2 5\n")
    appearance = appearance_of({"objects": [{"name": "dented", "mesh": tmp_path / "dented.obj", "meshes": meshes}]})
    assert volume_of(appearance.visual_meshes(0, [])) == pytest.approx(0.1)
    assert volume_of(appearance.collision_meshes(0, [])) == volume


def test_terrain_lies_at_the_height_of_the_ground_and_has_no_gaps(repo):
    config = repo / "configs/rough.yaml"
    appearance = appearance_of(config)
    assert not appearance.has_plane
    corners = corners_of(appearance.terrain_meshes())
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2
    is_top = areas[:, 2] > 0
    sim = droves.Simulator(config, worlds=1, device="cpu")
    centres = corners.mean(axis=1)
    np.testing.assert_allclose(centres[is_top, 2], sim.ground_height(centres[is_top, :2]), atol=1e-5)
    assert areas[:, 2].sum() == pytest.approx(np.prod(np.ptp(corners, axis=(0, 1))[:2]))

    # By Gauss, the integrals of x n_x, y n_y and z n_z all give the volume under a surface whose rim is at z = 0.
    volumes = (centres * areas).sum(axis=0)
    np.testing.assert_allclose(volumes[:2], volumes[2], atol=1e-2)
    assert (~is_top).sum() > 1000


def test_ground_is_a_plane_only_if_the_config_has_one():
    ball = {"objects": [{"name": "ball", "sphere": 0.1}]}
    assert not appearance_of(ball).has_plane
    assert appearance_of({**ball, "ground": True}).has_plane
    assert appearance_of({**ball, "ground": True}).terrain_meshes() == []


@pytest.mark.parametrize("name", WITH_INERTIAS)
def test_every_public_robot_can_be_seen(shared, name):
    config = load_config({"robots": [{"urdf": urdf_of(shared, name), "meshes": "skip", "base": "fixed"}]}, ())
    appearance = _core.Appearance(config)
    assert len(appearance.warnings) <= 1
    (body,) = _core.bodies(config)
    assert sum(bool(appearance.visual_meshes(index, [])) for index in range(body.links)) >= body.links / 3
