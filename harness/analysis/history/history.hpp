#pragma once

#include <unordered_set>

#include "harness/analysis/fleet/fleet.hpp"
#include "harness/analysis/history/packing.hpp"

/// Each GPU over time. Times are seconds since 1970.
namespace gpuvet::analysis {

inline constexpr std::int64_t day_seconds = std::int64_t{24} * 3600;
inline constexpr std::int64_t week_seconds = 7 * day_seconds;
/// A counter that grew, or a card that was replaced, longer before the newest run no longer warns.
inline constexpr std::int64_t recent_seconds = 26 * week_seconds;

struct TimePoint {
  std::int64_t time = 0;
  double value = 0;
};

/// One figure of one GPU, measured in one way.
struct Trend {
  const Series* series = nullptr;
  /// See depth_of().
  std::uint8_t depth = 0;
  bool has_limit = false;
  Course course = Course::steady;
  /// Of its note, before any waiver.
  Effect effect = Effect::info;
  std::size_t runs = 0;
  /// The two sides of a change, and otherwise the early and the late runs.
  double before = 0;
  double after = 0;
  /// The first run of a change.
  std::optional<std::int64_t> since;
  /// A long series is thinned to medians.
  std::vector<TimePoint> points;
};

inline bool has_moved(const Trend& trend) {
  return trend.course <= Course::recovered;
}

struct CounterTrend {
  Counter counter = Counter::ecc_corrected;
  std::int64_t newest = 0;
  /// Since the first reading, across resets.
  std::int64_t increase = 0;
  /// The first reading plus the increase so far. Empty if there was none.
  std::vector<TimePoint> points;
};

/// A GPU, or a node for what is no GPU's.
struct Track {
  /// Where it was seen last.
  Place place;
  const Model* model = nullptr;
  std::string bus_id;
  /// False once its node has run without it.
  bool in_service = true;
  /// Of the notes that name it.
  Verdict verdict = Verdict::pass;
  std::size_t runs = 0;
  std::int64_t first_seen = 0;
  std::int64_t last_seen = 0;
  Strings hostnames;
  /// Of a long list, the newest.
  std::vector<StackMark> marks;
  /// See History::kept. The first is the one to show where there is room for one.
  std::vector<Trend> figures;
  std::vector<CounterTrend> counters;
};

/// Which steady figures a history lists. All are judged.
enum class KeptFigures : std::uint8_t { all, headlines, first };
constexpr auto names(KeptFigures /*unused*/) {
  return std::array{"all", "headlines", "first"};
}

struct History {
  Provenance provenance;
  /// With `run` and `verdict`.
  std::vector<FleetNode> nodes;
  /// What stands of each node's runs, without its checks. FleetNode::run points here.
  std::vector<std::shared_ptr<const Digest>> standings;
  /// By host and index, a node before its GPUs.
  std::vector<Track> tracks;
  KeptFigures kept = KeptFigures::all;
  Notes notes;
  Verdict verdict = Verdict::incomplete;
};

/// The corpus is of a Packer's digests. It, the Packer and the Pool must outlive the history.
History follow_history(const Corpus& corpus);

// The steps.

struct Sighting {
  const Digest* run = nullptr;
  const PackedCard* card = nullptr;

  [[nodiscard]] std::int64_t time() const { return run->packed->time; }
};
using Sightings = std::vector<Sighting>;
/// By Card::key, the oldest first.
using SightingsByKey = std::unordered_map<const std::string*, Sightings>;

/// Adds the nodes, and notes what stands of their runs and the GPUs that were replaced or lost.
/// Gives the keys of the GPUs that are no longer in service.
std::unordered_set<const std::string*> follow_nodes(const std::vector<const Digest*>& runs,
                                                    const SightingsByKey& gpus, History& history);
/// Notes a move, and a failure that the GPU has brought along from another host.
void follow_moves(const Sightings& seen, const Track& track, Notes& notes);

/// What changed from each sighting to the next. `with_variables` adds the environment's.
std::vector<StackMark> marks_of(const Sightings& seen, bool with_variables);

struct FigureRules {
  /// See ShapeCriteria.
  double deviations = 0;
  KeptFigures kept = KeptFigures::all;
  /// The newest of the GPU's host, for its policy.
  const Digest* newest_run = nullptr;
};
/// What could not be judged of the newest figures. Nothing if all could.
std::optional<TooFewRuns> follow_figures(const Sightings& seen, const FigureRules& rules,
                                         Track& track, Notes& notes);
void follow_counters(const Sightings& seen, Track& track, Notes& notes);

/// A few hundred at most, with the first and the last as they are.
std::vector<TimePoint> thinned_points(const std::vector<TimePoint>& points);

}  // namespace gpuvet::analysis
