#include "kernels/limbs/narrow_phase.hpp"

namespace droves::kernels {

template void collide_with_pieces(const Model<float>&, TerrainWork<SerialTeam, float>&, int);
template int collide_with_plane(const RobotPlace<float>&, int, int, const MovingBody<float>&, ContactList<float>);
template int collide_bodies(const RobotPlace<float>&, TableRange, int, const MovingBody<float>&,
                            const MovingBody<float>&, ContactList<float>);

template void collide_with_pieces(const Model<double>&, TerrainWork<SerialTeam, double>&, int);
template int collide_with_plane(const RobotPlace<double>&, int, int, const MovingBody<double>&, ContactList<double>);
template int collide_bodies(const RobotPlace<double>&, TableRange, int, const MovingBody<double>&,
                            const MovingBody<double>&, ContactList<double>);

}  // namespace droves::kernels
