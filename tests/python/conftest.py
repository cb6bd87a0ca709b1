"""Fixtures for all Python tests."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import droves

REPO = Path(__file__).resolve().parents[2]

# JAX would otherwise take most of the GPU's memory from the other tests.
os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

# A shell's background job ignores Ctrl-C, and so would the programs that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory) -> Path:
    """Where meshes that are cut into convex parts go: `DROVES_CACHE`, or else a folder for these tests alone."""
    return Path(os.environ.setdefault("DROVES_CACHE", str(tmp_path_factory.mktemp("cache"))))


@pytest.fixture(scope="session")
def repo() -> Path:
    """The checkout."""
    return REPO


@pytest.fixture(scope="session")
def shared() -> Path:
    """The folder of public robots and scenes: `DROVES_SHARED`, or else `shared` beside the checkout."""
    folder = Path(os.environ.get("DROVES_SHARED", REPO.parent / "shared")).resolve()
    if not folder.is_dir():
        pytest.skip(f"{folder} is absent; set DROVES_SHARED to the folder of public robots and scenes")
    return folder


@pytest.fixture(scope="session")
def gpu() -> str:
    """The device `cuda`, for tests that need one."""
    if reason := droves.why_no_gpu():
        pytest.skip(f"no GPU: {reason}")
    return "cuda"


@pytest.fixture(scope="session", params=["cpu", "cuda"])
def device(request: pytest.FixtureRequest) -> str:
    """Each back end in turn."""
    return request.getfixturevalue("gpu") if request.param == "cuda" else "cpu"


@pytest.fixture(scope="session")
def executable() -> Path:
    """The command line: `DROVES_EXECUTABLE`, or that of the imported package's build tree, or that on the PATH."""
    built = Path(droves.__file__).parents[2] / "droves"
    found = os.environ.get("DROVES_EXECUTABLE") or (built if built.is_file() else shutil.which("droves"))
    if not found:
        pytest.fail("cannot find the droves executable; build it, or set DROVES_EXECUTABLE")
    return Path(found).resolve()


@pytest.fixture(scope="session")
def quadruped(repo: Path) -> Path:
    """The config of the main job."""
    return repo / "configs" / "quadruped.yaml"


@pytest.fixture
def cli(executable, tmp_path):
    """Runs droves in a folder of its own, and checks the exit code."""

    def call(*arguments, code=0, **options):
        command = [executable, *map(str, arguments)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120, **options)
        assert result.returncode == code, result.stderr
        return result

    return call


@pytest.fixture(scope="module")
def browser():
    """A real, headless Chromium."""
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        options = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-proxy-server"]
        yield driver.chromium.launch(executable_path=shutil.which("chromium"), args=options)


# Containers are often root, have few cores, and forbid one process to read another's memory.
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "DROVES_PYTHON": sys.executable,
}


@pytest.fixture
def mpirun(executable, tmp_path, monkeypatch):
    """Starts real ranks, and checks the exit code."""
    plugins = [executable.parent / folder / "libdroves_mpi.so" for folder in (".", "../lib/droves")]
    if not shutil.which("mpirun") or not any(plugin.exists() for plugin in plugins):
        if os.environ.get("DROVES_REQUIRE_MPI"):
            pytest.fail("there is no mpirun, or droves was built without MPI")
        pytest.skip("there is no mpirun, or droves was built without MPI")
    for name, value in OPEN_MPI.items():
        monkeypatch.setenv(name, value)

    def call(ranks, *words, code=0):
        command = ["mpirun", "--timeout", "100", "-n", str(ranks), *map(str, words)]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, stdin=subprocess.DEVNULL)
        assert result.returncode == code, result.stderr
        return result

    return call
