"""The includes keep to the table in docs/architecture.md."""

import re

import pytest


@pytest.fixture(scope="module")
def allowed(repo):
    """For each folder, in the order of the table, the folders that it may include."""
    rows = re.findall(r"^\| `(?:src/)?(\w+)/` \|[^|]*\|([^|]*)\|$", (repo / "docs/architecture.md").read_text(), re.M)
    return {folder: set(re.findall(r"`(\w+)`", others)) for folder, others in rows}


def includes_of(folder):
    for file in folder.rglob("*"):
        if file.suffix in (".h", ".hpp", ".cpp", ".cu", ".cuh"):
            for included in re.findall(r'^#include "(.*)"', file.read_text(), re.M):
                yield file, included


def test_the_table_has_every_folder_and_points_one_way(repo, allowed):
    assert set(allowed) == {"kernels", *(path.name for path in (repo / "src").iterdir() if any(path.glob("*.*")))}
    for index, (folder, others) in enumerate(allowed.items()):
        assert others <= set(list(allowed)[:index]), folder


def test_each_folder_includes_just_what_the_table_says(repo, allowed):
    for folder, others in allowed.items():
        found = {}
        for file, included in includes_of(repo / folder if folder == "kernels" else repo / "src" / folder):
            found.setdefault(included.split("/")[0], f"{file} includes {included}")
        used = set(found) - {folder}
        everywhere = {"droves"} if folder == "kernels" else {"droves", "base"} if folder != "droves" else set()
        assert not [found[other] for other in used - others - everywhere]
        assert others <= used, f"{folder} no longer includes {others - used}"


def test_only_its_own_folder_knows_a_robot_format(repo):
    assert not [
        file
        for file, included in includes_of(repo / "src")
        if re.search("urdf/|mjcf/", included) and "formats" not in file.parts
    ]
