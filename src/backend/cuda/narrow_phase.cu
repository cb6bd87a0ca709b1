#include "kernels/core/warp_team.cuh"
#include "kernels/limbs/narrow_phase.hpp"

namespace droves::kernels {

template __device__ void collide_with_pieces(const Model<float>&, TerrainWork<WarpTeam<32>, float>&, int);
template __device__ int collide_with_plane(const RobotPlace<float>&, int, int, const MovingBody<float>&,
                                           ContactList<float>);
template __device__ int collide_bodies(const RobotPlace<float>&, TableRange, int, const MovingBody<float>&,
                                       const MovingBody<float>&, ContactList<float>);

template __device__ void collide_with_pieces(const Model<double>&, TerrainWork<WarpTeam<32>, double>&, int);
template __device__ int collide_with_plane(const RobotPlace<double>&, int, int, const MovingBody<double>&,
                                           ContactList<double>);
template __device__ int collide_bodies(const RobotPlace<double>&, TableRange, int, const MovingBody<double>&,
                                       const MovingBody<double>&, ContactList<double>);

}  // namespace droves::kernels
