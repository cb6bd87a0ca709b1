#pragma once

#include "kernels/limbs/scratch.hpp"

// A stage of the step. The CPU's compiler would take minutes over them all in one function; the GPU's keeps what they
// share in registers.
#ifdef __CUDACC__
#define DROVES_STAGE DROVES_INLINE
#else
#define DROVES_STAGE __attribute__((noinline, flatten))
#endif

namespace droves::kernels {

/// The model as the lanes of a pack see it, for the size `limb_sizes[size]`.
template <class PackType, int size>
class LimbRobot {
 public:
  using Pack = PackType;
  using Scalar = typename Pack::Scalar;
  using Real = typename Pack::Real;
  using Mask = typename Pack::Mask;
  static constexpr int spine = limb_sizes[size].spine;
  static constexpr int joints = spine + limb_sizes[size].length;
  static constexpr int bodies = 1 + joints;
  static constexpr int trunk_dofs = 6 + spine;
  static constexpr int dofs = 6 + joints;
  static constexpr bool may_have_soles = has_soles(limb_sizes[size]);
  static_assert(Pack::limbs == limb_sizes[size].limbs && bodies <= most_limb_bodies);

  /// Gathering a record into a vector takes too long to do it in each step.
  static constexpr bool keeps_copies = Pack::width > 1;
  struct Copies {
    JointFrame<Real> frames[bodies];
    JointSettings<Real> settings[bodies];
    BodyInertia<Real> inertias[bodies];
    LimbBound<Real> bounds[bodies];
    LimbJoint<Real> couplings[bodies];
    GroundProbe<Real> probes[most_ground_probes];
  };
  struct CopiesAndFastScratch : LimbFastScratch<Pack, joints> {
    Copies copies;
  };
  using FastScratch = std::conditional_t<keeps_copies, CopiesAndFastScratch, LimbFastScratch<Pack, joints>>;
  using Scratch = LimbScratch<Pack, joints>;

  const Pack pack;
  const Model<Scalar>& model;
  const Batch<Scalar>& batch;
  const LimbTables<Scalar>& tables = model.limbs;
  const Real attachment = pack.number([&](int k) { return spine == 0 ? 0 : body(0, k).coupling.attachment; });
  const Real sole = pack.number([&](int k) { return may_have_soles ? body(0, k).coupling.sole : none; });

  DROVES_INLINE LimbRobot(Pack lanes, const Model<Scalar>& flat, const Batch<Scalar>& worlds)
      : pack(lanes), model(flat), batch(worlds) {}

  /// Copies what all worlds have in common. That lasts from pack to pack.
  DROVES_INLINE void copy_constants() const {
    Copies& copies = fast().copies;
    for (int b = 0; b < bodies; ++b) {
      copies.frames[b] = read<JointFrame>(b, &LimbBody<Scalar>::frame);
      copies.settings[b] = read<JointSettings>(b, &LimbBody<Scalar>::settings);
      copies.inertias[b] = read<BodyInertia>(b, &LimbBody<Scalar>::inertia);
      copies.bounds[b] = read<LimbBound>(b, &LimbBody<Scalar>::bound);
      copies.couplings[b] = read<LimbJoint>(b, &LimbBody<Scalar>::coupling);
    }
    for (int i = 0; i < tables.probes.size / Pack::limbs; ++i) copies.probes[i] = read_probe(i);
  }
  /// Copies what varies by world, if it keeps copies.
  DROVES_INLINE void copy_own_values() const {
    if constexpr (keeps_copies) {
      for (int b = 1; b < bodies && model.values.settings.varies(); ++b)
        fast().copies.settings[b] = read_own<JointSettings>(b, &LimbBody<Scalar>::settings, model.values.settings);
      for (int b = 0; b < bodies && model.values.inertias.varies(); ++b)
        fast().copies.inertias[b] = read_own<BodyInertia>(b, &LimbBody<Scalar>::inertia, model.values.inertias);
    }
  }

  [[nodiscard]] DROVES_INLINE Flight<Scalar>& flight(int k) const { return world(k).flight(0, model.trees.size); }
  [[nodiscard]] DROVES_INLINE FastScratch& fast() const { return pack.template fast_scratch<FastScratch>(); }
  [[nodiscard]] DROVES_INLINE Scratch& scratch() const { return pack.template scratch<Scratch>(); }
  [[nodiscard]] DROVES_INLINE JointState<Real>& roundoff(int j) const { return pack.element(fast().roundoffs, j); }
  [[nodiscard]] DROVES_INLINE WorldData<Scalar> world(int k) const { return {batch, pack.world(k)}; }
  [[nodiscard]] DROVES_INLINE Mask is_limb(int limb) const { return pack.is_among(1U << limb); }
  /// Whether this lane is the one that stands for a body. All lanes have the trunk's.
  [[nodiscard]] DROVES_INLINE Mask owns(int b) const { return b > spine ? Mask(true) : is_limb(tables.trunk_limb); }
  /// Whether joint j moves the lane's body b.
  [[nodiscard]] DROVES_INLINE Mask moves(int j, Real b) const {
    return j < spine ? smaller(b, attachment) > Real(j) : b > Real(j);
  }

  /// The model's numbers for lane k's body and joint, or none for padding.
  [[nodiscard]] DROVES_INLINE int body_index(int b, int k) const { return body(b, k).coupling.index; }
  [[nodiscard]] DROVES_INLINE int joint_index(int j, int k) const { return body_index(j + 1, k); }

  /// Lane k's entry in row i of a table that has one for each limb.
  template <class T>
  [[nodiscard]] DROVES_INLINE const T& entry(const Table<T>& table, int i, int k) const {
    return table[i * Pack::limbs + pack.limb(k)];
  }
  [[nodiscard]] DROVES_INLINE const GroundProbe<Scalar>& probe(int i, int k) const {
    return pack.probes(k)[i * Pack::limbs];
  }

  [[nodiscard]] DROVES_INLINE Vec3<Real> gravity() const {
    return pack.template gather<Environment>([&](int k) -> auto& { return world(k).value(model.values.environment); })
        .gravity;
  }
  [[nodiscard]] DROVES_INLINE decltype(auto) probe(int i) const {
    if constexpr (keeps_copies) {
      return std::as_const(fast().copies.probes[i]);
    } else {
      return read_probe(i);
    }
  }
  [[nodiscard]] DROVES_INLINE decltype(auto) frame(int j) const {
    return constant<JointFrame>(j + 1, &LimbBody<Scalar>::frame, &Copies::frames);
  }
  [[nodiscard]] DROVES_INLINE decltype(auto) coupling(int j) const {
    return constant<LimbJoint>(j + 1, &LimbBody<Scalar>::coupling, &Copies::couplings);
  }
  [[nodiscard]] DROVES_INLINE decltype(auto) bound(int b) const {
    return constant<LimbBound>(b, &LimbBody<Scalar>::bound, &Copies::bounds);
  }
  [[nodiscard]] DROVES_INLINE decltype(auto) settings(int j) const {
    return value<JointSettings>(j + 1, &LimbBody<Scalar>::settings, &Copies::settings, model.values.settings);
  }
  [[nodiscard]] DROVES_INLINE decltype(auto) inertia(int b) const {
    return value<BodyInertia>(b, &LimbBody<Scalar>::inertia, &Copies::inertias, model.values.inertias);
  }

 private:
  [[nodiscard]] DROVES_INLINE const LimbBody<Scalar>& body(int b, int k) const {
    DROVES_ASSERT(b >= 0 && b < bodies);
    return pack.bodies(k)[b * Pack::limbs];
  }

  [[nodiscard]] DROVES_INLINE GroundProbe<Real> read_probe(int i) const {
    return pack.template gather<GroundProbe>([&](int k) -> auto& { return probe(i, k); });
  }
  /// A `part` of the LimbBody.
  template <template <class> class Record, class Part>
  [[nodiscard]] DROVES_INLINE Record<Real> read(int b, Part part) const {
    return pack.template gather<Record>([&](int k) -> auto& { return body(b, k).*part; });
  }
  /// The same from each world's own values.
  template <template <class> class Record, class Part>
  [[nodiscard]] DROVES_INLINE Record<Real> read_own(int b, Part part, const WorldTable<Record<Scalar>>& table) const {
    return pack.template gather<Record>([&](int k) -> auto& {
      return body_index(b, k) == none ? entry(tables.bodies, b, k).*part : world(k).value(table, body_index(b, k));
    });
  }

  template <template <class> class Record, class Part, class Copy>
  [[nodiscard]] DROVES_INLINE decltype(auto) constant(int b, [[maybe_unused]] Part part,
                                                      [[maybe_unused]] Copy copy) const {
    if constexpr (keeps_copies) {
      return std::as_const((fast().copies.*copy)[b]);
    } else {
      return read<Record>(b, part);
    }
  }
  template <template <class> class Record, class Part, class Copy>
  [[nodiscard]] DROVES_INLINE decltype(auto) value(int b, Part part, Copy copy,
                                                   [[maybe_unused]] const WorldTable<Record<Scalar>>& table) const {
    if constexpr (!keeps_copies) {
      if (table.varies()) return read_own<Record>(b, part, table);
    }
    return constant<Record>(b, part, copy);
  }
};

}  // namespace droves::kernels
