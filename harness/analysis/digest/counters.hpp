#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>

#include "harness/model/result/result.hpp"

/// The error counters of a result, as they stood at the end of the run.
namespace gpuvet::analysis {

enum class Counter : std::uint8_t {
  ecc_corrected,
  ecc_uncorrected,
  ecc_lifetime_corrected,
  ecc_lifetime_uncorrected,
  rows_corrected,
  rows_uncorrected,
  pages_single_bit,
  pages_double_bit,
  pcie_replays,
  pcie_correctable,
  pcie_nonfatal,
  pcie_fatal,
  nvlink_errors,
  nvlink_recoveries,
  /// In this boot's log: all, and those that no application causes.
  xids,
  fault_xids,
  /// Of the node, over all its RDMA ports.
  network_errors,
};
constexpr auto names(Counter /*unused*/) {
  return std::array{"ecc_corrected",
                    "ecc_uncorrected",
                    "ecc_lifetime_corrected",
                    "ecc_lifetime_uncorrected",
                    "rows_corrected",
                    "rows_uncorrected",
                    "pages_single_bit",
                    "pages_double_bit",
                    "pcie_replays",
                    "pcie_correctable",
                    "pcie_nonfatal",
                    "pcie_fatal",
                    "nvlink_errors",
                    "nvlink_recoveries",
                    "xids",
                    "fault_xids",
                    "network_errors"};
}
inline constexpr std::size_t counter_count = names(Counter{}).size();

class CounterValues {
 public:
  CounterValues() { values_.fill(-1); }

  /// Nothing for one that was not read.
  [[nodiscard]] std::optional<std::int64_t> operator[](Counter which) const {
    const std::int64_t value = values_.at(static_cast<std::size_t>(which));
    return value < 0 ? std::nullopt : std::optional(value);
  }
  void set(Counter which, std::int64_t value) {
    values_.at(static_cast<std::size_t>(which)) = value;
  }

 private:
  std::array<std::int64_t, counter_count> values_{};
};

CounterValues gpu_counters(const Result& result, const Gpu& gpu);
CounterValues node_counters(const Node& node);

/// After the run, or before it where the GPU no longer gave it.
std::optional<std::int64_t> last_reading(const Gpu& gpu, Reading which);
/// By bus id and code: the kernel log's, and those that only NVML reported.
std::map<std::pair<std::string, int>, std::int64_t> xid_counts(const Node& node);
/// Only those that are not zero, since a result cannot tell zero from unread.
const Counters& last_errors(const InfinibandPort& port);

/// Of two counts that are not negative. It stops at the largest number.
inline std::int64_t capped_sum(std::int64_t a, std::int64_t b) {
  return a + std::min(b, INT64_MAX - a);
}

}  // namespace gpuvet::analysis
