"""The snippets of the manual work, and its links hold. CTest builds those that link to the library."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from made_robots import joint, link, write_robot

import droves
from droves._config import load_config

REPO = Path(__file__).resolve().parents[2]
PAGES = ["README.md", *sorted(f"docs/{page.name}" for page in REPO.glob("docs/*.md"))]


def text_of(page):
    return (REPO / page).read_text(encoding="utf-8")


def snippets(page, *languages):
    found = re.findall(r"^```(\w+)\n(.*?)^```", text_of(page), re.DOTALL | re.MULTILINE)
    return [(language, code) for language, code in found if language in languages]


def pages_with(*languages):
    return [page for page in PAGES if snippets(page, *languages)]


@pytest.fixture(autouse=True)
def among_the_examples(cli, tmp_path, monkeypatch):
    cli("examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", pages_with("python", "console"))
def test_python_and_console_snippets_run_in_order(cli, page):
    names = {}
    for language, code in snippets(page, "python", "console"):
        if language == "console":
            for line in code.splitlines():
                cli(*shlex.split(line)[1:])
            continue
        for package in re.findall(r"^(?:import|from) (torch|gymnasium|rsl_rl|scipy)\b", code, re.MULTILINE):
            pytest.importorskip(package)
        if "droves.view" in code:
            pytest.importorskip("viser")
        exec(code, names)


def commands_in(page):
    for _, code in snippets(page, "sh"):
        for line in code.replace("\\\n", " ").splitlines():
            yield from (shlex.split(part, comments=True) for part in line.split("&&"))


@pytest.mark.parametrize("page", pages_with("sh"))
def test_long_commands_have_their_files_and_options(executable, page):
    """They install, serve or train, which other tests and scripts do in small."""
    for words in commands_in(page):
        for word in words:
            assert not re.match("(tools|configs|models)/", word) or (REPO / word).exists(), words
        if "droves" in words:
            words = words[words.index("droves") :]
            program = [executable, words[1]]
        elif words[0] == "python":
            program = [sys.executable, REPO / words[1]]
        else:
            continue
        usage = subprocess.run([*program, "--help"], capture_output=True, text=True, check=True).stdout
        assert all(re.search(rf"{word}\b", usage) for word in words if word.startswith("--")), words


def test_the_readme_runs_in_small(cli):
    for package in ("av", "cmaes", "torch"):
        pytest.importorskip(package)
    small = {"run": ["--worlds=8"], "train": ["--worlds=8", "--iterations=1"], "view": ["--seconds=0.2"]}
    commands = [words[1:] for words in commands_in("README.md") if words[0] == "droves"]
    assert {words[0] for words in commands} >= {"init", "fit", "train", "run", "compare", "view"}
    for words in commands[1:]:  # the examples are there already
        if words[0] != "view" or "--video" in words:
            cli(*words, *small.get(words[0], []))


def test_the_packages_to_install_are_those_of_the_scripts():
    listed = next(words for words in commands_in("docs/install.md") if "apt-get" in words)
    needed = re.search(r"build_packages=\((.*?)\)", text_of("tools/environment.sh"), re.DOTALL)[1].split()
    assert set(needed) <= set(listed)


def write_stand_ins():
    """For the reader's own files."""
    samples = REPO / "tests/fuzz/samples"
    Path("meshes").mkdir()
    shutil.copy(samples / "binary.stl", "meshes/tool.stl")
    shutil.copy(samples / "heights.png", "hills.png")
    Path("cases.csv").write_text(snippets("docs/config.md", "csv")[0][1])
    write_robot(
        Path("hand.urdf"),
        link("palm"),
        link("thumb_tip"),
        link("ring_tip"),
        *(joint(n, "palm", f"{n}_tip") for n in ("thumb", "ring")),
    )
    write_robot(Path("robotiq_arg2f_85_model.urdf"), link("robotiq_arg2f_base_link", mass=0))


def settings():
    """Configs, and the places in them where a fragment may stand."""
    dog = {"name": "dog", "urdf": "../models/quadruped.urdf", "joints": {"*": {"kp": 20}}}
    arm, hand = {"name": "arm", "urdf": "../models/arm.urdf"}, {"name": "hand", "urdf": "hand.urdf"}
    tool = {"name": "tool", "sphere": 0.1}
    imu = [{"type": "imu", "link": "trunk"}]
    whole = {"ground": {}, "duration": 2, "robots": [dog], "objects": [tool], "sensors": imu}
    yield whole, whole
    whole = {"ground": {}, "robots": [dog], "task": {"feet": "*_foot"}}
    yield whole, whole
    whole = {"robots": [arm, hand], "objects": [tool | {"name": "table"}]}
    yield whole, whole
    write_robot(Path("peg.urdf"), link("peg_foot"), link("tool"), joint("j", "peg_foot", "tool"))
    for robot in ({"urdf": "peg.urdf"}, {"urdf": "../models/four_bar.urdf"}):
        yield {"robots": [robot]}, robot
    rewards = {}
    yield {"robots": [{"urdf": "../models/cart_pole.urdf"}], "task": {"rewards": rewards}}, rewards


@pytest.mark.parametrize("code", [pytest.param(code, id=page) for page in PAGES for _, code in snippets(page, "yaml")])
def test_yaml_snippets_load(code, monkeypatch):
    monkeypatch.chdir("configs")
    write_stand_ins()
    complaints = []
    for config, place in settings():
        place |= yaml.safe_load(code)
        try:
            load_config(config, ())
        except droves.InputError as error:
            complaints.append(str(error))
        else:
            return
    pytest.fail("\n".join(complaints))


def test_the_controller_in_c_holds_the_pole_up(repo):
    Path("pd.c").write_text(snippets("docs/controllers.md", "c")[0][1])
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{repo}/src", "pd.c", "-o", "pd.so"], check=True)
    config = {
        "robots": [{"urdf": "models/cart_pole.urdf", "joints": {"hinge": {"position": 0.05}}}],
        "control": {"type": "library", "file": "pd.so", "command": "force", "joints": "slide", "every": 1},
    }
    assert abs(droves.run(config, "out")["columns"]["hinge.position"]["mean"]) < 0.02


def anchors_of(file):
    prose = re.sub(r"^```.*?^```", "", file.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in re.findall("(?m)^#+ (.*)", prose)}


def test_links_hold_and_the_readme_reaches_every_page():
    for page in PAGES:
        for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
            file = (REPO / page).parent / target if target else REPO / page
            assert file.exists(), (page, target)
            assert not anchor or anchor in anchors_of(file), (page, target, anchor)
        assert page == "README.md" or f"({page})" in text_of("README.md")
