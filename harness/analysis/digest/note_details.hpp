#pragma once

#include <memory>
#include <variant>

#include "harness/analysis/digest/counters.hpp"
#include "harness/analysis/digest/likely_causes.hpp"
#include "harness/analysis/history/shape.hpp"
#include "harness/analysis/noise/estimate.hpp"

/// The figures behind each kind of note. Pointers lead into a Pool.
namespace gpuvet::analysis {

/// A file that should have been a result.
struct Unread {
  std::string path;
  /// The reader's error, which starts with the path.
  std::string message;
};

/// Results that were left out, since a fault was injected into them.
struct InjectedRuns {
  Strings sources;
};

// Of `compare`.

struct CheckNotPassing {
  Status status = Status::error;
  bool passed_before = false;
  /// Its own findings, the worst first.
  Findings faults;
};

struct RunNotPassing {
  std::string source;
};

struct NoFigureCompared {
  const Model* model = nullptr;
  std::vector<std::optional<Incomparable>> reasons;
};

struct FigureNotCompared {
  const Series* series = nullptr;
  std::optional<Incomparable> reason;
};

struct OtherModel {
  const Model* before = nullptr;
  const Model* after = nullptr;
};

struct Loss {
  const Series* series = nullptr;
  Estimate estimate;
  /// Of one card.
  std::optional<LikelyCauses> causes;
  /// Not zero for a loss of these nodes together.
  std::size_t nodes = 0;
  /// Between two clusters, the names of the estimate's two sides.
  std::array<std::string, 2> clusters;
};

struct OtherBits {
  const BitDigests* before = nullptr;
  const BitDigests* after = nullptr;
  /// A setting, its earlier value and its later one.
  std::vector<std::array<std::string, 3>> stack;
};

struct SlowRuns {
  const Series* series = nullptr;
  /// The file of each, and its change as a logarithm.
  std::vector<std::pair<std::string, double>> slow;
  std::size_t runs = 0;
};

struct GpusLost {
  std::string source;
  std::size_t count = 0;
  std::size_t expected = 0;
  /// Where others have come, the UUIDs among which the lost ones are.
  Strings gone;
  bool other_machine = false;
};

// Of `fleet`.

/// A value of a setting that is not the commonest among the nodes of one GPU model.
struct Drift {
  std::string setting;
  std::string value;
  std::string usual;
  std::string model;
  Strings hostnames;
  std::size_t nodes = 0;
};

struct DriftOnNode {
  /// Thousands of nodes can have the same.
  std::shared_ptr<const Drift> drift;
  bool among_other_models = false;
};

struct FewerGpusThanPeers {
  std::size_t count = 0;
  std::size_t usual = 0;
};

struct ChecksNotCompared {
  std::vector<FigureNotCompared> figures;
  /// How many the peers have.
  std::size_t usual = 0;
};

struct NoFigureHasAPeer {};

struct OutvotedBits {
  Strings lines;
};

struct SharedName {
  /// The files that were left out.
  std::vector<std::pair<std::string, Verdict>> others;
};

struct OwnVerdict {
  std::string source;
  Verdict verdict = Verdict::incomplete;
  /// The worst few.
  std::vector<Fault> faults;
  /// Those that ended as badly as the verdict says.
  Strings checks;
};

struct SlowCard {
  const Series* series = nullptr;
  double value = 0;
  double typical = 0;
  double threshold = 0;
  std::size_t nodes = 0;
  /// Above one where it stands for all GPUs of its node.
  std::size_t cards = 1;
  LikelyCauses causes;
};

/// The typical card of a model is far from its physical limit.
struct SlowModel {
  const Series* series = nullptr;
  const Model* model = nullptr;
  double share = 0;
  /// What healthy cards reach. Null where the policy's floor decided.
  const BaselineFigure* reference = nullptr;
  double healthy_share = 0;
};

/// A minority of a model's cards is much better than the rest.
struct SplitFleet {
  const Series* series = nullptr;
  double typical = 0;
  double best = 0;
  std::size_t better_cards = 0;
  std::size_t cards = 0;
  Strings better_hostnames;
};

// Of `history`. Times are seconds since 1970.

/// A setting, the host or the slot that is not what it was in the run before.
struct StackMark {
  std::int64_t time = 0;
  std::string setting;
  std::string before;
  std::string after;
};
inline constexpr const char* host_setting = "host";

struct FigureMoved {
  /// Why a loss only warns, or is only noted.
  enum class Doubt : std::uint8_t {
    none,
    other_host,
    one_run,
    lost_rise,
    newer_method,
    removed,
    host_load
  };

  const Series* series = nullptr;
  Course course = Course::step;
  double before = 0;
  double after = 0;
  /// The last run before it, the first with it, and the newest, or the first that was back.
  std::int64_t last_good = 0;
  std::int64_t since = 0;
  std::int64_t until = 0;
  std::size_t runs_before = 0;
  std::size_t runs_since = 0;
  /// What changed at a step, or during a decline.
  std::vector<StackMark> marks;
  LikelyCauses causes;
  Doubt doubt = Doubt::none;
  /// Other checks of the GPU that moved, and have no note.
  Strings more_checks;
};

struct CounterGrew {
  /// They are added up.
  std::vector<Counter> counters;
  std::int64_t increase = 0;
  /// The runs that found it higher, the first of them and the last.
  std::size_t runs = 0;
  std::int64_t since = 0;
  std::int64_t until = 0;
  /// The newest reading, of one that never starts again.
  std::optional<std::int64_t> total;
  /// For one that is faster than it was, its increase in a week until then.
  std::optional<double> earlier_per_week;
};

struct GpuChanged {
  /// UUIDs. `came` is empty where no GPU took the place.
  std::string gone;
  std::string came;
  std::string bus_id;
  std::int64_t last_seen = 0;
  std::int64_t time = 0;
  /// The worst finding that stood against the one that is gone, if it failed.
  std::string failure;
  /// The host on which it was seen later.
  std::string now_on;
};

struct GpuMoved {
  std::string from;
  std::int64_t time = 0;
  std::size_t hosts = 0;
};

struct TooFewRuns {
  /// The most that any of the figures has.
  std::size_t runs = 0;
  /// Empty where that goes for all.
  Strings checks;
};

// Of `cluster`.

/// Failed transfers that no one port accounts for.
struct FabricTrouble {
  enum class Kind : std::uint8_t {
    /// Both ends passed with others.
    between,
    /// The same, and later they passed together.
    passing,
    /// One or both never passed.
    undecided,
    /// Every port from one host to the other has the same fault.
    neighbours
  };
  struct Between {
    int rail = 0;
    std::string one;
    std::string other;
    double gb_s = 0;
  };
  Kind kind = Kind::between;
  RailCause cause = RailCause::none;
  std::vector<Between> places;
};

/// Collectives that no one node accounts for.
struct GroupTrouble {
  /// Slow, unreachable for stuck, or wrong_data.
  RailCause cause = RailCause::none;
  /// The smallest group that had it.
  Strings hostnames;
  /// Its halves or its pairs passed.
  bool parts_pass = false;
  Strings evidence;
};

/// Nothing where the code and the place say it all. A Finding is one that a result holds.
using NoteDetail =
    std::variant<std::monostate, Finding, Unread, CheckNotPassing, RunNotPassing, NoFigureCompared,
                 FigureNotCompared, OtherModel, Loss, SlowRuns, GpusLost, DriftOnNode,
                 FewerGpusThanPeers, ChecksNotCompared, NoFigureHasAPeer, SharedName, OwnVerdict,
                 SlowCard, SlowModel, SplitFleet, OtherBits, OutvotedBits, FigureMoved, CounterGrew,
                 GpuChanged, GpuMoved, TooFewRuns, InjectedRuns, FabricTrouble, GroupTrouble>;

}  // namespace gpuvet::analysis
