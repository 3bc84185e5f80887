#include "harness/model/result/bit_digests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "harness/base/text.hpp"

namespace gpuvet {
namespace {

std::string sample_difference(const std::vector<double>& before, const std::vector<double>& after) {
  int differing = 0;
  double largest = 0;
  double squares = 0;
  for (std::size_t i = 0; i < before.size(); ++i) {
    differing += before[i] == after[i] ? 0 : 1;
    largest = std::max(largest, std::abs(after[i] - before[i]));
    squares += before[i] * before[i];
  }
  if (differing == 0)
    return fmt::format("the {} sampled elements are equal, so only a few elements differ",
                       before.size());
  return fmt::format("{} of {} sampled elements differ, by up to {:.1e} times a typical element",
                     differing, before.size(),
                     largest / std::sqrt(squares / static_cast<double>(before.size())));
}

std::string bits_line(const std::string& name, const BitDigest& before, const BitDigest& after) {
  Strings parts;
  if (!before.samples.empty() && before.samples.size() == after.samples.size())
    parts.push_back(sample_difference(before.samples, after.samples));
  if (before.worst_ulp && after.worst_ulp) {
    parts.push_back(fmt::format("the worst error is {:g} ULP instead of {:g}", *after.worst_ulp,
                                *before.worst_ulp));
  }
  if (before.mean_ulp && after.mean_ulp && *before.mean_ulp + *after.mean_ulp > 0)
    parts.push_back(fmt::format("the mean error is {:g} ULP instead of {:g}", *after.mean_ulp,
                                *before.mean_ulp));
  if (before.algorithm != after.algorithm)
    parts.emplace_back("the library chose a different algorithm");
  if (parts.empty())
    parts.push_back(fmt::format("its digest is {} instead of {}", after.bits, before.bits));
  return name + ": " + join(parts, "; ");
}

}  // namespace

Strings changed_bits(const BitDigests& before, const BitDigests& after) {
  Strings lines;
  for (const auto& [name, now] : after) {
    const auto was = before.find(name);
    if (was != before.end() && was->second.bits != now.bits)
      lines.push_back(bits_line(name, was->second, now));
  }
  return lines;
}

std::vector<Strings> outvoted_bits(const std::vector<const BitDigests*>& gpus) {
  constexpr std::size_t least_majority = 3;
  // Thousands of GPUs share a few sets.
  std::map<const BitDigests*, std::size_t> holders;
  for (const BitDigests* set : gpus) ++holders[set];
  struct Votes {
    std::size_t count = 0;
    const BitDigest* digest = nullptr;
  };
  std::map<std::pair<std::string, std::string>, std::map<std::string, Votes>> ballots;
  for (const auto& [set, count] : holders) {
    for (const auto& [name, digest] : *set) {
      Votes& votes = ballots[{name, digest.algorithm}][digest.bits];
      votes = {.count = votes.count + count, .digest = &digest};
    }
  }
  std::map<const BitDigests*, Strings> lines;
  for (const auto& [set, count] : holders) {
    for (const auto& [name, own] : *set) {
      Votes most;
      std::size_t all = 0;
      for (const auto& [bits, votes] : ballots[{name, own.algorithm}]) {
        all += votes.count;
        if (votes.count > most.count) most = votes;
      }
      if (most.count < least_majority || 2 * most.count <= all || most.digest->bits == own.bits)
        continue;
      lines[set].push_back(fmt::format("{} ({} of {} GPUs agree)",
                                       bits_line(name, *most.digest, own), most.count, all));
    }
  }
  std::vector<Strings> by_gpu;
  by_gpu.reserve(gpus.size());
  for (const BitDigests* set : gpus) by_gpu.push_back(lines[set]);
  return by_gpu;
}

}  // namespace gpuvet
