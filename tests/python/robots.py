"""The public robots under `shared/robots`, by the names of their folders."""

FLOATING = ["anymal_c", "cassie", "g1", "go2", "h1", "jackal", "solo12"]
FIXED = ["allegro", "cartpole", "leap", "panda", "robotiq_2f140", "ur5"]
WITH_INERTIAS = sorted(FLOATING + FIXED)


def urdf_of(shared, name):
    (path,) = (shared / "robots" / name).rglob("*.urdf")
    return path
