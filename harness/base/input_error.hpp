#pragma once

#include <stdexcept>

namespace gpuvet {

/// A wrong call or an unreadable file: the user's to fix, and no statement about the node.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace gpuvet
