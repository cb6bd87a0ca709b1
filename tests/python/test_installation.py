"""`droves info` and `droves examples`."""

import ast
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from studies import contents

import droves


def test_info_agrees_with_the_library(cli):
    facts = json.loads(cli("info", "--json").stdout)
    assert (facts["version"], facts["why_no_gpu"]) == (droves.__version__, droves.why_no_gpu())
    assert facts["default_device"] == droves.Simulator({"objects": [{"name": "a", "sphere": 1}]}).device
    text = cli("info").stdout
    assert all(word in text for word in (droves.__version__, facts["build"]["compiler"], facts["why_no_gpu"] or "GiB"))


def test_info_names_a_gpu_that_is_hidden(cli, gpu):
    assert 'CUDA_VISIBLE_DEVICES is ""' in cli("info", env=os.environ | {"CUDA_VISIBLE_DEVICES": ""}).stdout


def test_info_names_a_driver_that_is_too_old(cli, tmp_path):
    if not json.loads(cli("info", "--json").stdout)["build"]["cuda"]:
        pytest.skip("this build has no CUDA support")
    (tmp_path / "old.c").write_text("int cuDriverGetVersion(int* version) { *version = 11040; return 0; }")
    subprocess.run(["cc", "-shared", "-fPIC", "old.c", "-o", "libcuda.so.1"], cwd=tmp_path, check=True)
    path = f"{tmp_path}:{os.environ.get('LD_LIBRARY_PATH', '')}"
    assert "the NVIDIA driver is for CUDA 11.4" in cli("info", env=os.environ | {"LD_LIBRARY_PATH": path}).stdout


def test_the_examples_run_where_they_are_put(cli, tmp_path, repo):
    cli("examples", "my café")
    for name in ("configs/droves.schema.json", "models/quadruped_walk.onnx", "tools/examples/play_mujoco.py"):
        assert (tmp_path / "my café" / name).read_bytes() == (repo / name).read_bytes()
    cli("run", "my café/configs/falls.yaml", "--out", "out", "--worlds", 4)
    subprocess.run([sys.executable, "-m", "droves", "examples"], cwd=tmp_path / "out", check=True)
    assert (tmp_path / "out/configs/falls.yaml").is_file()


def test_an_edited_example_is_replaced_only_when_asked(cli, tmp_path):
    cli("examples")
    cli("examples")
    (tmp_path / "configs/arm.yaml").unlink()
    (tmp_path / "configs/walk.yaml").write_text("mine")
    before = contents(tmp_path)
    assert "configs/walk.yaml differs" in cli("examples", code=2).stderr
    assert contents(tmp_path) == before
    cli("examples", "--overwrite")
    assert (tmp_path / "configs/walk.yaml").read_text() != "mine"
    assert "is not a folder" in cli("examples", "configs/arm.yaml", code=2).stderr


def public(names):
    return {name for name in names if not name.startswith("_")}


def declared(scope):
    assigned = {node.target.id for node in scope.body if isinstance(node, ast.AnnAssign)}
    assigned |= {target.id for node in scope.body if isinstance(node, ast.Assign) for target in node.targets}
    return public(assigned | {node.name for node in scope.body if hasattr(node, "name")})


def test_the_stubs_have_the_names_of_the_module():
    stubs = ast.parse(Path(droves.__file__).with_name("_core.pyi").read_text())
    assert declared(stubs) == public(vars(droves._core))
    for node in stubs.body:
        if isinstance(node, ast.ClassDef) and public([node.name]):
            assert declared(node) == public(vars(getattr(droves._core, node.name)))
