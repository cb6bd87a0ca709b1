#pragma once

#include <memory>
#include <string>
#include <variant>

#include "backend/context.hpp"
#include "droves/array.hpp"
#include "kernels/episode/copy.hpp"
#include "kernels/episode/reset.hpp"
#include "kernels/query/contact_forces.hpp"
#include "kernels/query/inverse_dynamics.hpp"
#include "kernels/query/jacobian.hpp"
#include "kernels/query/joint_forces.hpp"
#include "kernels/query/link_poses.hpp"
#include "kernels/query/mass_matrix.hpp"
#include "kernels/query/momentum.hpp"
#include "kernels/query/solve.hpp"
#include "kernels/query/task_inertia.hpp"
#include "kernels/study/job.hpp"
#include "kernels/task/actions.hpp"

namespace droves::backend {

/// Something that a team does to each world of a batch.
template <class Real>
using Job = std::variant<kernels::StepJob<Real>, kernels::SenseJob<Real>, kernels::ResetJob<Real>,
                         kernels::LinkPosesJob<Real>, kernels::ContactForcesJob<Real>, kernels::MassMatrixJob<Real>,
                         kernels::SolveJob<Real>, kernels::InverseDynamicsJob<Real>, kernels::JacobianJob<Real>,
                         kernels::MomentumJob<Real>, kernels::JointForcesJob<Real>, kernels::TaskFactorJob<Real>,
                         kernels::InvertJob<Real>, kernels::TakeWritesJob<Real>, kernels::CopyJob,
                         kernels::ActJob<Real>, kernels::TaskJob<Real>, kernels::StudyJob<Real>>;

/// Products A A^T of row-major matrices that stand one after the other.
template <class Real>
struct GramProducts {
  /// The arrays must have room for a multiple of this many matrices. Every library call then has the same shape, so a
  /// world's bits do not depend on the size of the batch.
  static constexpr int group = 1024;

  const Real* factors;  ///< (count, rows, columns)
  Real* products;       ///< (count, rows, rows)
  int count, rows, columns;
};

/// Runs jobs on one device, and owns its teams' scratch.
template <class Real>
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  [[nodiscard]] virtual Device device() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// How many lanes every team of this back end has at least.
  [[nodiscard]] virtual int schedule_width() const = 0;

  /// Of the CPU, that work on the batch.
  [[nodiscard]] virtual int threads() const { return 1; }

  [[nodiscard]] virtual bool has_limb_mapping() const = 0;
  /// Whether a StepJob may have watched steps. It is known once the back end is prepared.
  [[nodiscard]] virtual bool watches_within_launch() const { return false; }
  /// Allocates what a step needs. Called before any job, and again when the batch gets another array or has
  /// another size, which is never more than the first.
  virtual void prepare(const Context<Real>& context) = 0;
  /// Allocates what that kind of job needs, which its first run would do otherwise.
  virtual void get_ready(const Job<Real>& /*job*/) {}
  /// Does the job for all worlds, or queues it.
  virtual void run(const Job<Real>& job) = 0;
  virtual void multiply(const GramProducts<Real>& work) = 0;
  virtual void synchronize() = 0;
};

/// Tests ask for teams, or for limbs wherever the model allows them, to compare the two.
enum class Mapping { fastest, teams, limbs };

/// `threads` of 0 leaves the choice to OpenMP.
template <class Real>
std::unique_ptr<Backend<Real>> make_cpu_backend(int threads, Mapping mapping = Mapping::fastest);
template <>
std::unique_ptr<Backend<float>> make_cpu_backend(int threads, Mapping mapping);
template <>
std::unique_ptr<Backend<double>> make_cpu_backend(int threads, Mapping mapping);

/// Overrides the choices that the CUDA back end makes from the model, for tests.
struct CudaChoices {
  bool whole_warps = false;
  bool use_shared_memory = true;
  Mapping mapping = Mapping::fastest;
};

template <class Real>
std::unique_ptr<Backend<Real>> make_cuda_backend(int device_index, const CudaChoices& choices = {});

}  // namespace droves::backend
