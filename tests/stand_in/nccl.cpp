#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "suites/interconnect/nccl_api.hpp"
#include "tests/stand_in/machine.hpp"
#include "tests/stand_in/settings.hpp"

/// NCCL, as a library that the stand-in worker loads. It adds round a ring.
namespace {

struct Rank {
  const std::uint32_t* term;
  gpuvet::kernels::Span sum;
  cudaStream_t stream;
};

std::vector<Rank>& group() {
  static std::vector<Rank> ranks;
  return ranks;
}

}  // namespace

extern "C" {

int ncclGetVersion(int* version) {
  *version = 22800;
  return 0;
}

const char* ncclGetErrorString(int /*result*/) {
  return "an error of the stand-in";
}

int ncclCommInitAll(gpuvet::nccl::Communicator* /*communicators*/, int /*count*/,
                    const int* /*ordinals*/) {
  return stand_in::number("nccl_init");
}

int ncclGroupStart() {
  group().clear();
  return 0;
}

int ncclAllReduce(const void* source, void* target, std::size_t count, int /*type*/,
                  int /*operation*/, gpuvet::nccl::Communicator /*communicator*/,
                  cudaStream_t stream) {
  group().push_back({.term = static_cast<const std::uint32_t*>(source),
                     .sum = {.data = target, .bytes = count * sizeof(std::uint32_t)},
                     .stream = stream});
  return 0;
}

int ncclGroupEnd() {
  const std::vector<Rank>& ranks = group();
  const std::size_t bytes = ranks.front().sum.bytes;
  std::vector<std::uint32_t> sum(bytes / sizeof(std::uint32_t));
  double slowest = 0;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const Rank& next = ranks[(i + 1) % ranks.size()];
    slowest = std::max(slowest, stand_in::transfer(next.sum.data, ranks[i].term, bytes));
    std::ranges::transform(sum, std::span(next.sum.as<std::uint32_t>(), sum.size()), sum.begin(),
                           std::plus());
  }
  const auto count = static_cast<double>(ranks.size());
  for (const Rank& rank : ranks) {
    std::memcpy(rank.sum.data, sum.data(), bytes);
    stand_in::perform("all_reduce", rank.stream, slowest * std::max(1.0, 2 * (count - 1) / count),
                      rank.sum);
  }
  return 0;
}
}
