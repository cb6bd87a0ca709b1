"""`--video` on the three commands, the report's pictures, and what the viewer makes of a camera's image."""

import base64
import io
import re

import numpy as np
import pytest
import yaml

av = pytest.importorskip("av")
Image = pytest.importorskip("PIL.Image")

ROLLING = {
    "worlds": 4,
    "duration": 1,
    "ground": {"color": [0.7, 0.7, 0.7]},
    "light": {"sky": [0.7, 0.7, 0.7]},
    "objects": [{"name": "ball", "sphere": 0.1, "position": [0, 0, 0.1], "velocity": [6, 0, 0], "color": [1, 0, 0]}],
}


def frames_of(file):
    with av.open(file) as container:
        assert container.streams.video[0].average_rate == 25
        return np.array([frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)], int)


def is_red(pixels):
    return pixels[..., 0] > pixels[..., 1] + 60


@pytest.fixture
def rolling(tmp_path):
    def write(**keys):
        (tmp_path / "ball.yaml").write_text(yaml.safe_dump(ROLLING | keys))
        return "ball.yaml"

    return write


def test_the_camera_follows_and_the_light_casts_a_shadow(cli, rolling, device, tmp_path):
    cli("view", rolling(), "--video", "out/ball.mp4", "--size", "160x120", "--device", device)
    frames = frames_of(tmp_path / "out/ball.mp4")
    assert frames.shape == (25, 120, 160, 3)
    for frame in frames:
        rows, columns = np.nonzero(is_red(frame))
        assert len(rows) > 1000
        assert (rows.mean(), columns.mean()) == pytest.approx((60, 80), abs=15)
        assert np.count_nonzero((frame.max(axis=-1) < 130) & (np.ptp(frame, axis=-1) < 15)) > 100
    assert abs(frames[5] - frames[7]).mean() > 1


def test_a_fixed_object_does_not_hide_what_is_in_it(cli, rolling, tmp_path):
    ball, cover = ROLLING["objects"][0] | {"velocity": [0, 0, 0]}, {"name": "wall", "box": [3, 0.02, 2], "fixed": True}
    config = rolling(objects=[ball, cover | {"position": [0, -0.2, 1]}])
    cli("view", config, "--video", "ball.mp4", "--size", "64x48", "--seconds", "0.04")
    middle = frames_of(tmp_path / "ball.mp4")[0, 24, 32]
    assert is_red(middle)
    assert middle[1] > 30


def test_a_grid_shows_each_world_as_it_was_drawn(cli, rolling, tmp_path):
    config = rolling(randomize={"objects.ball.color.g": {"grid": [0, 1]}})
    cli("view", config, "--video", "grid.mp4", "--grid", "3", "--seconds", "0.2", "--size", "128x96")
    frames = frames_of(tmp_path / "grid.mp4")
    middles = frames[0, 24::48, 32::64].reshape(4, 3)
    assert len(frames) == 5
    assert is_red(middles).tolist() == [True, False, True, False]
    assert middles[1, 1] > middles[1, 2] + 60
    assert middles[3].max() < 10


def test_a_replay_is_filmed_and_the_report_shows_the_worst_worlds(cli, rolling, tmp_path):
    far = {"far": {"of": "position", "links": "ball", "frame": "world", "parts": "x", "above": 3}}
    cli("run", rolling(randomize={"objects.ball.velocity.x": {"grid": [1, 2, 6, 7]}}, failure=far), "--out", "study")
    addresses = re.findall(
        r'<img [^>]*src="data:image/png;base64,([^"]+)"', (tmp_path / "study/report.html").read_text()
    )
    pictures = [np.array(Image.open(io.BytesIO(base64.b64decode(each))), int) for each in addresses]
    assert [(each.shape, is_red(each)[60, 80]) for each in pictures] == 2 * [((120, 160, 3), True)]

    cli("replay", "study", "--world", "3", "--out", "again", "--video", "again.mp4")
    frames = frames_of(tmp_path / "again.mp4")
    assert frames.shape == (25, 480, 640, 3)
    assert is_red(frames[:, 240, 320]).all()


def test_a_training_is_filmed_and_so_is_its_policy(cli, repo, tmp_path):
    config = repo / "configs/walk.yaml"
    small = "--worlds=8", "--iterations=1", "--set=train.evaluate=0"
    cli("train", config, "--out", "run", *small, "--video", "run/walk.mp4", "--grid", "2")
    cli("view", config, "--policy", "run/policy.onnx", "--video", "short.mp4", "--seconds", "1", "--size", "64x48")
    frames = frames_of(tmp_path / "run/walk.mp4")
    assert frames.shape == (250, 480, 640, 3)
    assert abs(frames[0] - frames[10]).mean() > 0.2
    assert len(frames_of(tmp_path / "short.mp4")) == 25


def test_no_file_is_lost_to_a_video(cli, rolling, repo, tmp_path):
    (tmp_path / "kept.mp4").write_text("mine")
    config = rolling()
    cli("run", config, "--out", "study")
    train = "train", repo / "configs/walk.yaml", "--out", "run"
    for command in (("view", config), ("replay", "study", "--world", "0", "--out", "again"), train):
        assert "kept.mp4 exists" in cli(*command, "--video", "kept.mp4", code=2).stderr
    assert "must end in .mp4" in cli(*train, "--video", config, code=2).stderr
    assert "only 4" in cli("view", config, "--video", "kept.mp4", "--overwrite", "--grid", "5", code=2).stderr
    assert (tmp_path / "kept.mp4").read_text() == "mine"
    assert sorted(each.name for each in tmp_path.iterdir()) == ["ball.yaml", "kept.mp4", "study"]


def test_the_viewer_shows_each_kind_of_image(rolling, tmp_path):
    pytest.importorskip("viser")
    from droves.view._live import Live
    from droves.view._player import Player
    from droves.view._source import Settings

    eye = {"type": "camera", "position": [-1, 0, 0.1], "size": [32, 24]}
    sensors = [eye | {"name": output, "output": output} for output in ("depth", "segmentation", "color")]
    with Player(
        Live(Settings(tmp_path / rolling(sensors=sensors), device="cpu"), 1), "127.0.0.1", 0, paused=False
    ) as player:
        handles = player._page._images._handles
        first = {name: handle.image.astype(int) for name, handle in handles.items()}
        assert is_red(first["color"])[96, 128]
        assert first["depth"][96, 128, 0] > first["depth"][0, 128, 0] + 100
        player.tick(0.1)
        for name, handle in handles.items():
            assert handle.image.shape == (192, 256, 3)
            assert not np.array_equal(handle.image, first[name])
