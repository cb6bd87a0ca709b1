"""`droves view` up to the point where a browser would open the page."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from viewing import serving

import droves
from droves.view._live import Live
from droves.view._source import Settings

pytest.importorskip("viser")


def listening_addresses(port):
    """As the kernel lists them, in hexadecimal."""
    rows = [line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines()]
    return [row[1].split(":")[0] for row in rows if row[3] == "0A" and row[1].endswith(f":{port:04X}")]


@pytest.mark.parametrize(("options", "address"), [((), "0100007F"), (("--host", "127.0.0.2"), "0200007F")])
def test_it_listens_on_one_address_and_stops_at_ctrl_c(executable, quadruped, options, address):
    with serving(executable, quadruped, *options) as (url, process):
        assert listening_addresses(urlsplit(url).port) == [address]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url) as response:
            assert response.status == 200
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 0


def test_a_port_that_is_taken_is_refused(cli, quadruped):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} of 127.0.0.1 is in use" in cli("view", quadruped, "--port", port, code=2).stderr


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "tiemstep=1"], "timestep"),
        (["--worlds", "4", "--world", "4"], "--world is 4, expected 0 to 3"),
        (["--worlds", "0"], "expected a whole number of at least 1"),
        (["--port", "70000"], "port is 70000"),
        (["--trajectory", "absent.csv"], "absent.csv: cannot be read"),
        (["--trajectory", "a.csv", "--policy", "a.onnx"], "not allowed with"),
    ],
)
def test_bad_input_is_refused(cli, quadruped, options, message):
    result = cli("view", quadruped, *options, code=2)
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_the_world_that_is_shown_is_that_of_the_batch(repo, device):
    batch = droves.Simulator(repo / "configs/rough.yaml", 8, seed=3, device=device)
    batch.step_with_control(30)
    live = Live(Settings(repo / "configs/rough.yaml", seed=3, device=device), 7)
    for _ in range(30):
        live.step()
    frame = live.frame()
    assert (frame.world, frame.time) == (7, pytest.approx(0.15))
    np.testing.assert_array_equal(frame.poses, batch.link_poses()[7])


def test_a_missing_viser_is_named():
    code = "import sys; sys.modules['viser'] = None; from droves.view.__main__ import main; sys.exit(main(['a.yaml']))"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("error: the viewer needs viser")
    assert "pip install '.[view]'" in result.stderr


def test_the_python_is_the_named_one_or_the_neighbour_or_the_one_built_for(executable, tmp_path):
    def script(path, text):
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def run(**variables):
        environment = {"PATH": str(tmp_path / "path"), "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", "")}
        return subprocess.run([copy, "view"], env=environment | variables, capture_output=True, text=True)

    copy = shutil.copy(executable, tmp_path)
    assert "python3 cannot be run" in run().stderr
    script(tmp_path / "path/python3", f'exec "{sys.executable}" -S "$@"')
    assert "has no module droves; run `pip install '.[view]'`" in run().stderr
    (tmp_path / "python/droves").mkdir(parents=True)
    (tmp_path / "python/interpreter.txt").write_text(f"{script(tmp_path / 'built', 'echo built $3 $PYTHONPATH')}\n")
    assert run(PYTHONPATH="mine").stdout == f"built {tmp_path.resolve()}/python mine\n"
    script(tmp_path / "python3", "echo neighbour")
    assert run().stdout == "neighbour\n"
    assert run(DROVES_PYTHON=str(script(tmp_path / "named", "echo named"))).stdout == "named\n"
