"""Settings with which MuJoCo does better on the cases than with its defaults."""

from dataclasses import dataclass
from typing import Any

import mujoco


@dataclass(frozen=True)
class Tuning:
    """All have elliptic cones and an `impratio` of 10."""

    integrator: str
    noslip_iterations: int = 0
    impedance: tuple[float, float] | None = None
    """The first two numbers of `solimp`. With them, contacts and equalities also get the least time constant that
    MuJoCo allows, which is two steps. Without them both keep their default softness."""
    flags: tuple[str, ...] = ()
    """The optional features that it enables."""

    def apply(self, model: Any) -> None:
        model.opt.cone, model.opt.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        model.opt.integrator = getattr(mujoco.mjtIntegrator, f"mjINT_{self.integrator}")
        model.opt.noslip_iterations = self.noslip_iterations
        for flag in self.flags:
            model.opt.enableflags |= int(getattr(mujoco.mjtEnableBit, f"mjENBL_{flag}"))
        if self.impedance:
            for solref, solimp in ((model.geom_solref, model.geom_solimp), (model.eq_solref, model.eq_solimp)):
                solref[:, 0], solimp[:, :2] = 2 * model.opt.timestep, self.impedance


STIFF, STIFFEST = (0.99, 0.999), (0.9999, 0.9999)
TUNINGS = (
    Tuning("IMPLICITFAST", noslip_iterations=10),
    Tuning("IMPLICITFAST", noslip_iterations=10, impedance=STIFF),
    Tuning("IMPLICITFAST", impedance=STIFFEST),
    Tuning("RK4", impedance=STIFF),
    Tuning("DISCRETE", noslip_iterations=10, impedance=STIFF),
    Tuning("DISCRETE", impedance=STIFFEST, flags=("DIAGEXACT", "SPECULATIVE")),
    Tuning("IMPLICITFAST", noslip_iterations=10, impedance=STIFF, flags=("DIAGEXACT", "SPECULATIVE", "PRIMALNOSLIP")),
)
"""No one of them is best everywhere, so the table gives each case the best figure of any."""
