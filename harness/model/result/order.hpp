#pragma once

#include <functional>

#include "harness/model/result/result.hpp"

/// A node held against what was bought: the policy's `expect`.
namespace gpuvet {

/// What one part of a node has of an item.
struct FoundValue {
  /// As "GPU 3"; empty for the node.
  std::string part;
  /// Empty where it could not be read.
  std::string text;
  /// Of a GPU.
  std::string bus_id;
};

struct OrderItem {
  const char* key;
  const char* name;
  const char* unit = "";
  /// Absent for a text. A number matches within this share of what was ordered.
  std::optional<double> tolerance;
  std::function<std::vector<FoundValue>(const Result&)> read;
};

const std::vector<OrderItem>& order_items();

/// The values that an entry of `expect` allows, as texts.
Strings allowed_values(const Value& ordered);
bool is_as_ordered(const OrderItem& item, const Strings& allowed, const std::string& found);

/// Every item that can be read of this node.
Values order_of(const Result& good);

}  // namespace gpuvet
