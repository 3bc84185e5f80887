#pragma once

#include <map>

#include "harness/model/result/result.hpp"

/// What an acceptance report needs of a result, beside its Digest.
namespace gpuvet::analysis {

enum class PartKind : std::uint8_t { node, gpu, port };
constexpr auto names(PartKind /*unused*/) {
  return std::array{"node", "gpu", "port"};
}

/// A line of the inventory. What is not known is empty.
struct Part {
  PartKind kind = PartKind::node;
  /// As "GPU 3" or "mlx5_0/1"; empty for the node.
  std::string name;
  /// Of the node, its CPU's.
  std::string model;
  std::string serial;
  std::string uuid;
  std::string bus_id;
  /// The BIOS, the VBIOS or the adapter's firmware.
  std::string firmware;
  std::uint64_t memory_bytes = 0;
};

/// The worst last.
enum class OrderMatch : std::uint8_t { as_ordered, unread, different };
constexpr auto names(OrderMatch /*unused*/) {
  return std::array{"as_ordered", "unread", "different"};
}

/// What a node has of one item of the order.
struct OrderReading {
  /// The policy's.
  std::string key;
  std::string name;
  std::string ordered;
  /// All different values of its parts.
  std::string found;
  OrderMatch match = OrderMatch::unread;
};

struct RunSummary {
  /// Of the file.
  std::string sha256;
  std::string tool_version;
  /// The level, or the command if that is not `run`.
  std::string level;
  double seconds = 0;
  std::vector<Part> parts;
  std::vector<OrderReading> order;
  /// By check: the time on its slowest GPU, and why it gave no answer if it gave none.
  std::map<std::string, double> check_seconds;
  std::map<std::string, std::string> skip_reasons;
  /// All of its policy's, also those that are for other hosts.
  std::vector<Waiver> waivers;
};

/// Of a judged result, and the bytes that it was read from.
RunSummary summarize(const Result& result, std::string_view file);

}  // namespace gpuvet::analysis
