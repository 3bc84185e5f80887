#include <fmt/format.h>

#include <ranges>
#include <set>

#include "harness/analysis/acceptance/acceptance.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/sorting.hpp"
#include "harness/model/policy/waivers.hpp"

namespace gpuvet::analysis {
namespace {

void add_once(Strings& list, const std::string& text) {
  if (std::ranges::count(list, text) == 0) list.push_back(text);
}

void add_to_order(const DeliveredNode& node, std::vector<OrderLine>& order) {
  for (const OrderReading& reading : node.current->order) {
    auto line = std::ranges::find_if(order, [&](const OrderLine& each) {
      const OrderReading& known = each.reading;
      return known.key == reading.key && known.ordered == reading.ordered &&
             known.found == reading.found && known.match == reading.match;
    });
    if (line == order.end()) {
      // After the other lines of its item, or else last.
      const auto last = std::ranges::find(order.rbegin(), order.rend(), reading.key,
                                          [](const OrderLine& each) { return each.reading.key; });
      line = order.insert(last == order.rend() ? order.end() : last.base(), {.reading = reading});
    }
    line->hostnames.push_back(node.hostname);
  }
}

/// Why the node has no answer from a check, or one of its GPUs has none.
std::string why_not_tested(const DeliveredNode& node, const Descriptor& check) {
  for (const SummarizedRun& run : std::views::reverse(node.runs)) {
    const auto reason = run.summary->skip_reasons.find(check.id);
    if (reason != run.summary->skip_reasons.end()) return reason->second;
  }
  if (!check.opt_in.empty()) return fmt::format("Runs only with {}.", opt_in_text(check));
  if (node.standing->depth <= static_cast<int>(check.level))
    return fmt::format("Part of the {} level, which was not run.", name_of(check.level));
  return "Not part of the node's runs.";
}

class Scope {
 public:
  void add(const DeliveredNode& node, const Catalogue& catalogue) {
    std::set<std::string_view> answered;
    std::set<std::string_view> unanswered;
    for (const Card& card : node.standing->cards) {
      for (const CheckOutcome& outcome : card.checks) {
        const bool has_answer = outcome.status != Status::skip && outcome.status != Status::error;
        (has_answer ? answered : unanswered).insert(*outcome.id);
      }
    }
    std::map<std::string, double> seconds;
    std::map<std::string, Strings> lacking;
    for (const Descriptor& check : catalogue) {
      if (runs_workload(check)) continue;
      if (!answered.contains(check.id) || unanswered.contains(check.id))
        lacking[why_not_tested(node, check)].push_back(check.id);
      if (!answered.contains(check.id)) continue;
      const std::string category = split(check.id, '.').front();
      add_once(tested_[category].checks, check.id);
      seconds[category] += seconds_in(node, check.id);
    }
    for (const auto& [name, taken] : seconds) {
      TestedCategory& category = tested_[name];
      category.name = name;
      category.least_seconds =
          category.nodes++ == 0 ? taken : std::min(category.least_seconds, taken);
      category.most_seconds = std::max(category.most_seconds, taken);
    }
    if (!was_compared_.contains(node.standing))
      lacking["No other node has figures to compare with."] = {"comparison with other nodes"};
    for (auto& [reason, checks] : lacking)
      not_tested_[{reason, std::move(checks)}].push_back(node.hostname);
  }

  explicit Scope(const Fleet& fleet) {
    for (const FleetNode& node : fleet.nodes) {
      if (node.weakest != nullptr) was_compared_.insert(node.run);
    }
  }

  void describe(Acceptance& acceptance) const {
    for (const auto& [name, category] : tested_) acceptance.tested.push_back(category);
    for (const auto& [what, hostnames] : not_tested_)
      acceptance.not_tested.push_back(
          {.reason = what.first, .checks = what.second, .hostnames = hostnames});
    sort_stably(acceptance.not_tested, std::greater{},
                [](const NotTested& each) { return each.hostnames.size(); });
  }

 private:
  static double seconds_in(const DeliveredNode& node, const std::string& check) {
    double seconds = 0;
    for (const SummarizedRun& run : node.runs) {
      const auto found = run.summary->check_seconds.find(check);
      if (found != run.summary->check_seconds.end()) seconds += found->second;
    }
    return seconds;
  }

  std::set<const Digest*> was_compared_;
  std::map<std::string, TestedCategory> tested_;
  std::map<std::pair<std::string, Strings>, Strings> not_tested_;
};

void add_waivers(const DeliveredNode& node, const Notes& waived, std::vector<WaiverUse>& uses) {
  for (const Waiver& waiver : node.current->waivers) {
    auto use = std::ranges::find_if(uses, [&](const WaiverUse& each) {
      return each.waiver.reason == waiver.reason && waiver_text(each.waiver) == waiver_text(waiver);
    });
    if (use == uses.end()) use = uses.insert(use, {.waiver = waiver});
    const auto is_its_note = [&](const Note& note) {
      return note.place.hostname == node.hostname && note.waived &&
             note.waived->reason == waiver.reason && note.waived->until == waiver.until &&
             is_for_finding(waiver, note.check, note.code);
    };
    if (is_for_host(waiver, node.hostname) && std::ranges::any_of(waived, is_its_note))
      use->hostnames.push_back(node.hostname);
  }
}

}  // namespace

void describe_scope(Acceptance& acceptance, const Catalogue& catalogue) {
  Notes waived = acceptance.notes;
  std::erase_if(waived, [](const Note& note) { return !note.waived; });
  Scope scope(acceptance.fleet);
  for (const DeliveredNode& node : acceptance.nodes) {
    if (node.standing == nullptr) continue;
    add_to_order(node, acceptance.order);
    scope.add(node, catalogue);
    add_waivers(node, waived, acceptance.waivers);
  }
  scope.describe(acceptance);
}

}  // namespace gpuvet::analysis
