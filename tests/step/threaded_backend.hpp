#pragma once

#include "backend/backend.hpp"

namespace droves::test {

/// A warp made of host threads: two teams of four lanes that stay in step. Only `sync` orders their memory accesses, as
/// on a GPU, so ThreadSanitizer reports a missing one.
std::unique_ptr<backend::Backend<double>> make_threaded_backend();

}  // namespace droves::test
