#include "backend/cpu/steps.hpp"

namespace droves::backend {

TeamStep<double> f64_team_step() { return run_alone<double, kernels::StepJob<double>>; }

}  // namespace droves::backend
