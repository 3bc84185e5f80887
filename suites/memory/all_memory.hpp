#pragma once

#include <string>
#include <vector>

#include "harness/worker/context.hpp"
#include "kernels/memory.hpp"

namespace gpuvet::memory {

/// All free device memory, under patterns whose positions are its addresses. Worker only.
class AllMemory {
 public:
  /// Records the metrics `covered` and `covered_of_free`. Throws Stopped with less than 75% free.
  explicit AllMemory(Context& context);

  [[nodiscard]] double bytes() const { return static_cast<double>(bytes_); }

  /// These only enqueue. All is written before any is read, so two addresses that share a cell
  /// are caught.
  void fill(Pattern pattern) const;
  void verify(Pattern pattern);
  /// Verifies `pattern`, and leaves its inverse.
  void invert(Pattern pattern, kernels::Sweep sweep);

  /// Books what was verified since the last call. `pass` begins the place of a wrong word.
  void collect(const std::string& pass);

 private:
  void load_kernels();

  Context* context_;
  std::vector<Buffer> buffers_;
  std::size_t bytes_ = 0;
  std::size_t verified_bytes_ = 0;
};

}  // namespace gpuvet::memory
