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
/// Both ways at once, the pairs of a healthy HGX A100 differ by 19%.
constexpr double least_nvlink_share_both_ways = 0.75;
constexpr double least_pcie_share = 0.6;

/// The lower index first.
using Pair = std::pair<int, int>;

struct DirectedPath {
  const Gpu* from;
  const Gpu* to;
  const PeerPath* path;
  int nvlinks;
  std::optional<Limit> one_way_limit;

  [[nodiscard]] Pair pair() const { return std::minmax(from->index, to->index); }
  /// Ways of one kind should be equally fast.
  [[nodiscard]] std::array<int, 4> kind() const {
    if (nvlinks > 0) return {nvlinks};
    return {0, static_cast<int>(path->direct), shared_ports(*from, *to),
            static_cast<int>(from->numa_node == to->numa_node)};
  }
};

std::optional<Limit> for_figure(std::optional<Limit> limit, const PeerPath& path,
                                const std::string& metric) {
  if (limit && metric == "both_ways") limit = in_both_directions(*limit);
  const auto figure = path.figures.find(metric);
  const bool is_disproved = limit && limit->link == "pcie" && figure != path.figures.end() &&
                            figure->second > limit->peak;
  return is_disproved ? std::nullopt : limit;
}

struct Shortfall {
  Effect effect = Effect::warn;
  std::string line;
};

class Matrix {
 public:
  Matrix(const Evidence& evidence, const std::string& id) : evidence_(&evidence), id_(id) {
    const Result& result = evidence.result;
    for (const Record* record : measured_records(result, id)) {
      if (record->conditions && sharing(*record->conditions)) continue;
      const Gpu* from = gpu_of(result, *record);
      for (const PeerPath& path : record->paths) {
        const Gpu* to = far_end(result, path);
        if (to == nullptr || to == from || path.figures.empty()) continue;
        ways_.push_back({from, to, &path, nvlinks_between(evidence, *from, *to),
                         limit_between(evidence, *from, *to)});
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
    const auto reading = [&] {
      return fmt::format("{} {}, GPU {} with GPU {}: {} GB/s", id_, metric, way.from->index,
                         way.to->index, figure_text(value));
    };
    const auto against_others = [&](Effect effect) {
      return Shortfall{effect, fmt::format("{}; other paths of the same kind reach {} GB/s",
                                           reading(), figure_text(usual))};
    };
    if (way.nvlinks > 0 &&
        value < (metric == "both_ways" ? least_nvlink_share_both_ways : least_nvlink_share) * usual)
      return against_others(Effect::fail);

    if (const auto limit = for_figure(way.one_way_limit, *way.path, metric)) {
      const Bounds bounds = bounds_for(
          evidence_->policy, *way.from,
          {.check = id_, .metric = metric, .is_headline = metric == "rate", .link = limit->link});
      const double percent = 100 * value / limit->peak;
      const bool fails = percent < bounds.fail_below_percent.value_or(0);
      if (fails || percent < bounds.warn_below_percent.value_or(0)) {
        return Shortfall{fails && limit->confirmed ? Effect::fail : Effect::warn,
                         fmt::format("{} is {:.0f}% of {} ({})", reading(), percent,
                                     figure_text(limit->peak), limit->basis)};
      }
    }
    const bool is_known = slot_is_visible(*way.from) && slot_is_visible(*way.to);
    if (way.nvlinks == 0 && is_known && value < least_pcie_share * usual)
      return against_others(Effect::warn);
    return std::nullopt;
  }

  const Evidence* evidence_;
  std::string id_;
  std::vector<DirectedPath> ways_;
  std::set<Pair> pairs_;
  std::map<Pair, Shortfall> slow_;
};

}  // namespace

std::optional<Limit> path_limit(const Evidence& evidence, const Gpu& gpu, const PeerPath& path,
                                const std::string& metric) {
  const Gpu* other = far_end(evidence.result, path);
  return other == nullptr ? std::nullopt
                          : for_figure(limit_between(evidence, gpu, *other), path, metric);
}

Findings slow_paths(const Evidence& evidence, const std::string& id, const Gpu& gpu) {
  const Matrix matrix(evidence, id);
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
  return {with_effect(
      finding("peer.slow_gpu", fmt::format("GPU {} has a slow path to every other GPU.", gpu.index),
              lines),
      worst)};
}

}  // namespace gpuvet::interconnect
