#pragma once

#include <string>

#include "harness/model/result/record.hpp"
#include "harness/worker/device/stream.hpp"
#include "kernels/mismatch_log.hpp"
#include "kernels/pattern.hpp"

namespace gpuvet {

void add_to(Verification& account, std::uint64_t bytes, std::uint64_t wrong,
            const std::vector<WrongValue>& examples);

/// Keeps a check's account of what was verified and what was wrong. `place` says what a position
/// counts in: "source, offset" becomes "source, offset 0x1f00".
class Verifier {
 public:
  Verifier(const Stream& stream, Verification& account)
      : stream_(&stream), account_(&account), log_(stream) {}

  /// Verifies now, outside any timing.
  void verify(Span span, kernels::Pattern pattern, const std::string& place);

  /// For kernels that verify as they go. Call collect() after them.
  [[nodiscard]] kernels::MismatchLog* log() const { return log_.get(); }
  void collect(std::uint64_t bytes, const std::string& place);
  void collect(std::uint64_t bytes,
               const std::function<std::string(const kernels::Mismatch&)>& place);

 private:
  const Stream* stream_;
  Verification* account_;
  DeviceValue<kernels::MismatchLog> log_;
  std::uint64_t failing_bits_ = 0;
};

}  // namespace gpuvet
