"""Small URDFs for the tests of `droves inspect` and `droves init`."""

from xml.sax.saxutils import quoteattr

CUBE = '<box size="0.1 0.1 0.1"/>'


def link(name, mass=1.0, geometry=CUBE, center="0 0 0"):
    moment = mass / 600  # that of the cube
    inertia = f'<inertia ixx="{moment}" iyy="{moment}" izz="{moment}" ixy="0" ixz="0" iyz="0"/>'
    origin = f'<origin xyz="{center}"/>'
    inertial = f'<inertial>{origin}<mass value="{mass}"/>{inertia}</inertial>' if mass else ""
    collision = f"<collision>{origin}<geometry>{geometry}</geometry></collision>" if geometry else ""
    return f"<link name={quoteattr(name)}>{inertial}{collision}</link>"


def joint(name, parent, child, kind="revolute", *, at="0 0 0", axis="0 1 0", limits=(-1, 1), effort=50, extra=""):
    limit = f'<limit lower="{limits[0]}" upper="{limits[1]}" effort="{effort}" velocity="10"/>'
    return (
        f'<joint name={quoteattr(name)} type="{kind}">'
        f"<parent link={quoteattr(parent)}/><child link={quoteattr(child)}/>"
        f'<origin xyz="{at}"/><axis xyz="{axis}"/>{limit if kind in ("revolute", "prismatic") else ""}{extra}</joint>'
    )


def write_robot(path, *parts):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(['<robot name="made">', *parts, "</robot>"]), encoding="utf-8")
    return path


def mesh(filename):
    return f'<mesh filename="{filename}"/>'


def write_pyramid(path):
    """Five corners: a base of 0.2 m by 0.2 m at z = 0, and a tip that points 0.3 m down."""
    path.parent.mkdir(parents=True, exist_ok=True)
    corners = "v -0.1 -0.1 0\nv 0.1 -0.1 0\nv 0.1 0.1 0\nv -0.1 0.1 0\nv 0 0 -0.3\n"
    path.write_text(corners + "f 1 2 3 4\nf 2 1 5\nf 3 2 5\nf 4 3 5\nf 1 4 5\n")
