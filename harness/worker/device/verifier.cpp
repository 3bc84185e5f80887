#include "harness/worker/device/verifier.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "harness/worker/device/stopped.hpp"
#include "kernels/memory.hpp"

namespace gpuvet {
namespace {

std::string word_text(std::uint64_t word) {
  return fmt::format("{:#018x}", word);
}

}  // namespace

void Verifier::verify(Span span, kernels::Pattern pattern, const std::string& place) {
  require(kernels::verify(span, pattern, log(), stream_->get()), "verifying data");
  collect(span.bytes, place);
}

void Verifier::collect(std::uint64_t bytes, const std::string& place) {
  collect(bytes, [&](const kernels::Mismatch& wrong) {
    return fmt::format("{} {:#x}", place, wrong.position);
  });
}

void Verifier::collect(std::uint64_t bytes,
                       const std::function<std::string(const kernels::Mismatch&)>& place) {
  kernels::MismatchLog log = log_.read();
  const std::span first(log.first,
                        std::min<std::size_t>(log.count, kernels::MismatchLog::capacity));
  std::ranges::sort(first, {}, &kernels::Mismatch::position);
  std::vector<WrongValue> examples;
  for (const kernels::Mismatch& each : first) {
    examples.push_back({.place = place(each),
                        .expected = word_text(each.expected),
                        .found = word_text(each.found),
                        .bits = word_text(each.expected ^ each.found)});
  }
  add_to(*account_, bytes, log.count, examples);
  if (log.count == 0) return;
  failing_bits_ |= log.bits;
  account_->failing_bits = word_text(failing_bits_);
  log_.clear();
}

void add_to(Verification& account, std::uint64_t bytes, std::uint64_t wrong,
            const std::vector<WrongValue>& examples) {
  constexpr std::size_t most_examples = 32;
  account.bytes += bytes;
  account.wrong += wrong;
  for (const WrongValue& example : examples) {
    if (account.examples.size() < most_examples) account.examples.push_back(example);
  }
}

}  // namespace gpuvet
