#include "suites/driver/order.hpp"

#include <fmt/format.h>

#include "harness/model/result/order.hpp"

namespace gpuvet::driver {

namespace {

/// A GPU that differs from the others is a part to return, or to waive, on its own.
Findings differences_in(const OrderItem& item, const Strings& allowed,
                        const std::vector<FoundValue>& values) {
  const auto with_unit = [&](const std::string& value) { return trim(value + " " + item.unit); };
  const auto difference = [&](const std::string& whose, Strings lines) {
    return finding("inventory.not_as_ordered",
                   fmt::format("The {}{} is not as ordered: {} expects {}.", item.name, whose,
                               item.key, with_unit(join(allowed, " or "))),
                   std::move(lines));
  };
  Strings lines;
  Findings of_single_gpus;
  for (const FoundValue& found : values) {
    if (found.text.empty() || is_as_ordered(item, allowed, found.text)) continue;
    lines.push_back(fmt::format("{} has {}", found.part.empty() ? "the node" : found.part,
                                with_unit(found.text)));
    if (!found.bus_id.empty())
      of_single_gpus.push_back(difference(" at " + found.bus_id, {lines.back()}));
  }
  const bool all_differ = lines.size() == values.size() && values.size() > 1;
  if (lines.empty() || (of_single_gpus.size() == lines.size() && !all_differ))
    return of_single_gpus;
  return {difference("", lines)};
}

}  // namespace

Findings against_order(const Evidence& evidence) {
  Findings findings;
  Strings unread;
  for (const OrderItem& item : order_items()) {
    const auto ordered = evidence.policy.expect.find(item.key);
    if (ordered == evidence.policy.expect.end()) continue;
    const std::vector<FoundValue> values = item.read(evidence.result);
    if (std::ranges::count(values, "", &FoundValue::text) > 0)
      unread.push_back(fmt::format("{}: the {}", item.key, item.name));
    std::ranges::move(differences_in(item, allowed_values(ordered->second), values),
                      std::back_inserter(findings));
  }
  if (!unread.empty())
    findings.push_back(finding("inventory.order_unread",
                               "Some of what was ordered cannot be read from here.", unread));
  return findings;
}

}  // namespace gpuvet::driver
