#include "backend/cpu.hpp"

namespace droves::backend {

template std::unique_ptr<Backend<float>> make_cpu_backend(int);

}  // namespace droves::backend
