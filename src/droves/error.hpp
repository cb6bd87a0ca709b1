#pragma once

#include <stdexcept>

namespace droves {

/// Something the user gave cannot be used. The message names the file, the line and the cause where there are such.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace droves
