"""Settings with which MuJoCo does better on the cases than with its defaults."""

from dataclasses import dataclass
from typing import Any

import mujoco


@dataclass(frozen=True)
class Tuning:
    """All have elliptic cones and an `impratio` of 10."""

    integrator: Any
    noslip_iterations: int = 0
    impedance: tuple[float, float] | None = None
    """The first two numbers of `solimp`. With them, contacts and equalities also get the least time constant that
    MuJoCo allows, which is two steps. Without them both keep their default softness."""

    def apply(self, model: Any) -> None:
        model.opt.cone, model.opt.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 10
        model.opt.integrator, model.opt.noslip_iterations = self.integrator, self.noslip_iterations
        if self.impedance:
            for solref, solimp in ((model.geom_solref, model.geom_solimp), (model.eq_solref, model.eq_solimp)):
                solref[:, 0], solimp[:, :2] = 2 * model.opt.timestep, self.impedance


IMPLICIT, RK4 = mujoco.mjtIntegrator.mjINT_IMPLICITFAST, mujoco.mjtIntegrator.mjINT_RK4
TUNINGS = (
    Tuning(IMPLICIT, noslip_iterations=10),
    Tuning(IMPLICIT, noslip_iterations=10, impedance=(0.99, 0.999)),
    Tuning(IMPLICIT, impedance=(0.9999, 0.9999)),
    Tuning(RK4, impedance=(0.99, 0.999)),
)
"""No one of them is best everywhere, so the table gives each case the best figure of any."""
