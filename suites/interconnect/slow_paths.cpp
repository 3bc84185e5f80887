#include "suites/interconnect/slow_paths.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/base/statistics.hpp"
#include "harness/model/policy/bounds.hpp"
#include "suites/interconnect/topology.hpp"

namespace gpuvet::interconnect {
namespace {

/// Like NVLink paths agree within a few percent. PCIe paths that look alike may not be.
constexpr double least_nvlink_share = 0.85;
constexpr double least_pcie_share = 0.6;

/// The lower index first.
using Pair = std::pair<int, int>;

struct DirectedPath {
  const Gpu* from;
  const Gpu* to;
  const PeerPath* path;
  int nvlinks;

  [[nodiscard]] Pair pair() const { return std::minmax(from->index, to->index); }
  /// Ways of one kind should be equally fast.
  [[nodiscard]] std::array<int, 4> kind() const {
    if (nvlinks > 0) return {nvlinks};
    return {0, static_cast<int>(path->direct), shared_ports(*from, *to),
            static_cast<int>(from->numa_node == to->numa_node)};
  }
};

struct Shortfall {
  Effect effect = Effect::warn;
  std::string line;
};

class Matrix {
 public:
  Matrix(const Result& result, const Policy& policy, const std::string& id)
      : result_(&result), policy_(&policy), id_(id) {
    for (const Record* record : measured_records(result, id)) {
      if (record->conditions && sharing(*record->conditions)) continue;
      const Gpu* from = gpu_of(result, *record);
      for (const PeerPath& path : record->paths) {
        const Gpu* to = far_end(result, path);
        if (to == nullptr || to == from || path.figures.empty()) continue;
        ways_.push_back({from, to, &path, nvlinks_between(*from, *to)});
        pairs_.insert(ways_.back().pair());
      }
    }
    for (const char* metric : {"rate", "fetch", "both_ways"}) find_slow(metric);
  }

  [[nodiscard]] const std::map<Pair, Shortfall>& slow() const { return slow_; }
  [[nodiscard]] bool is_all_slow() const {
    return pairs_.size() > 1 && slow_.size() == pairs_.size();
  }

  /// It has several partners, and is slow with each.
  [[nodiscard]] bool is_slow(int gpu) const {
    int partners = 0;
    for (const Pair& pair : pairs_) {
      if (pair.first != gpu && pair.second != gpu) continue;
      if (!slow_.contains(pair)) return false;
      ++partners;
    }
    return partners > 1;
  }

 private:
  void find_slow(const std::string& metric) {
    std::map<std::array<int, 4>, std::vector<double>> by_kind;
    for (const DirectedPath& way : ways_) {
      if (way.path->figures.contains(metric))
        by_kind[way.kind()].push_back(way.path->figures.at(metric));
    }
    for (const DirectedPath& way : ways_) {
      if (!way.path->figures.contains(metric)) continue;
      // High, since one slow GPU among three slows two thirds of the ways.
      const auto found = shortfall(way, metric, quantile(by_kind[way.kind()], 0.8));
      if (!found) continue;
      Shortfall& worst = slow_.try_emplace(way.pair(), *found).first->second;
      if (found->effect > worst.effect) worst = *found;
    }
  }

  [[nodiscard]] std::optional<Shortfall> shortfall(const DirectedPath& way,
                                                   const std::string& metric, double usual) const {
    const double value = way.path->figures.at(metric);
    const std::string reading = fmt::format("{} {}, GPU {} with GPU {}: {} GB/s", id_, metric,
                                            way.from->index, way.to->index, figure_text(value));
    const auto against_others = [&](Effect effect) {
      return Shortfall{
          effect, fmt::format("{}; other paths of its kind give {}", reading, figure_text(usual))};
    };
    if (way.nvlinks == 0) {
      const bool is_known = slot_is_visible(*way.from) && slot_is_visible(*way.to);
      if (is_known && value < least_pcie_share * usual) return against_others(Effect::warn);
      return std::nullopt;
    }
    if (value < least_nvlink_share * usual) return against_others(Effect::fail);
    const auto limit = path_limit(*result_, *way.from, *way.path, metric);
    if (!limit) return std::nullopt;
    const Bounds bounds = bounds_for(*policy_, *way.from, id_, metric, metric == "rate");
    const double percent = 100 * value / limit->peak;
    const bool fails = percent < bounds.fail_below_percent.value_or(0);
    if (!fails && percent >= bounds.warn_below_percent.value_or(0)) return std::nullopt;
    return Shortfall{fails ? Effect::fail : Effect::warn,
                     fmt::format("{} is {:.0f}% of {} ({})", reading, percent,
                                 figure_text(limit->peak), limit->basis)};
  }

  const Result* result_;
  const Policy* policy_;
  std::string id_;
  std::vector<DirectedPath> ways_;
  std::set<Pair> pairs_;
  std::map<Pair, Shortfall> slow_;
};

}  // namespace

std::optional<Limit> path_limit(const Result& result, const Gpu& gpu, const PeerPath& path,
                                const std::string& metric) {
  const Gpu* other = far_end(result, path);
  if (other == nullptr) return std::nullopt;
  auto limit = nvlink_limit(gpu, nvlinks_between(gpu, *other));
  if (limit && metric == "both_ways") {
    limit->peak *= 2;
    limit->ceiling *= 2;
    limit->basis += ", both ways";
  }
  return limit;
}

Findings slow_paths(const Result& result, const Policy& policy, const std::string& id,
                    const Gpu& gpu) {
  const Matrix matrix(result, policy, id);
  Findings findings;
  Strings lines;
  Effect worst = Effect::warn;
  for (const auto& [pair, shortfall] : matrix.slow()) {
    if (pair.first != gpu.index && pair.second != gpu.index) continue;
    lines.push_back(shortfall.line);
    worst = std::max(worst, shortfall.effect);
    if (matrix.is_slow(pair.first) || matrix.is_slow(pair.second)) continue;
    findings.push_back(with_effect(
        finding("peer.slow_link",
                fmt::format("The path between GPU {} and GPU {} is slow.", pair.first, pair.second),
                {shortfall.line}),
        shortfall.effect));
  }
  if (matrix.is_all_slow() && !lines.empty())
    return {with_effect(finding("peer.all_slow", "Every path between the GPUs is slow.", lines),
                        worst)};
  if (!matrix.is_slow(gpu.index)) return findings;
  return {
      with_effect(finding("peer.slow_gpu",
                          fmt::format("GPU {} is slow with every other GPU.", gpu.index), lines),
                  worst)};
}

}  // namespace gpuvet::interconnect
