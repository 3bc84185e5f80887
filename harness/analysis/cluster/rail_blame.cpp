#include <tuple>

#include "harness/analysis/cluster/rail_rounds.hpp"

namespace gpuvet::analysis {
namespace {

using Standing = Tournament::Standing;
using BothWays = std::array<Crossing, 2>;

/// So many neighbours do not get the same fault by chance.
constexpr std::size_t ports_of_a_switch = 4;

const Crossing& graver_way(const BothWays& trial) {
  const auto gravity = [](const Crossing& each) {
    return std::tuple(each.symptom.cause != RailCause::none, !each.symptom.minor,
                      each.symptom.cause);
  };
  return gravity(trial[1]) > gravity(trial[0]) ? trial[1] : trial[0];
}

/// The troubles of all rails, one for each cause and kind.
class FabricNotes {
 public:
  explicit FabricNotes(const Strings& hostnames) : hostnames_(&hostnames) {}

  void add(FabricTrouble::Kind kind, Effect effect, RailCause cause, std::size_t rail,
           Tournament::Pair nodes, double gb_s) {
    FabricTrouble& trouble = troubles_[{effect, kind, cause}];
    trouble.kind = kind;
    trouble.cause = cause;
    trouble.places.push_back({.rail = static_cast<int>(rail),
                              .one = hostnames_->at(nodes.first),
                              .other = hostnames_->at(nodes.second),
                              .gb_s = gb_s});
  }

  Notes notes() && {
    Notes notes;
    for (auto& [key, trouble] : troubles_) {
      notes.push_back(
          {.code = trouble.cause == RailCause::wrong_data ? "cluster.wrong_data" : "cluster.fabric",
           .effect = std::get<Effect>(key),
           .detail = std::move(trouble),
           .weight = fault_weight});
    }
    return notes;
  }

 private:
  const Strings* hostnames_;
  std::map<std::tuple<Effect, FabricTrouble::Kind, RailCause>, FabricTrouble> troubles_;
};

/// The outcomes of one rail's ports.
class RailJudge {
 public:
  RailJudge(const RailEvidence& evidence, std::size_t rail, const Strings& hostnames,
            FabricNotes& fabric)
      : ports_(evidence.map[rail]),
        seen_(&evidence.rails[rail]),
        rail_(rail),
        hostnames_(&hostnames),
        fabric_(&fabric),
        outcomes_(ports_.size()),
        views_(ports_.size()) {}

  void add_to(std::vector<NodeRails>& nodes) {
    for (std::size_t node = 0; node < ports_.size(); ++node)
      outcomes_[node] = ports_[node].value_or(MappedPort{}).outcome;
    for (const BothWays& trial : seen_->trials)
      std::ranges::for_each(trial, [this](const Crossing& each) { take_figures(each); });
    for (const Crossing& each : seen_->void_crossings) take_figures(each);
    for (std::size_t node = 0; node < ports_.size(); ++node) judge_port(node);
    judge_switches();
    judge_unexplained();
    judge_stranded();
    for (const Crossing* each : with_wrong_data_) judge_wrong_data(*each);
    judge_lesser_faults();
    for (std::size_t node = 0; node < ports_.size(); ++node) {
      if (!ports_[node]) continue;
      nodes[node].outcomes.push_back(std::move(outcomes_[node]));
      std::ranges::move(views_[node], std::back_inserter(nodes[node].transfers));
    }
  }

 private:
  /// Each end's view gets what only the other could see.
  void take_figures(const Crossing& crossing) {
    const Transfer& sent = crossing.from.seen;
    for (const bool receives : {false, true}) {
      const Crossing::End& own = receives ? crossing.to : crossing.from;
      const Crossing::End& peer = receives ? crossing.from : crossing.to;
      Transfer& view = views_[own.id.node].emplace_back(sent);
      view.port = own.port;
      view.peer_host = hostnames_->at(peer.id.node);
      view.peer_port = peer.port;
      view.receives = receives;
      view.verified_bytes = crossing.to.seen.verified_bytes;
      view.wrong = crossing.to.seen.wrong;
      view.errors = own.seen.errors;
      RailOutcome& outcome = outcomes_[own.id.node];
      double& rate = receives ? outcome.receive_gb_s : outcome.send_gb_s;
      rate = std::max(rate, best_rate(sent));
      if (sent.latency_us > 0 && (outcome.latency_us == 0 || sent.latency_us < outcome.latency_us))
        outcome.latency_us = sent.latency_us;
      if (own.seen.gpu_stop && own_fault({.stop = own.seen.gpu_stop}))
        gpu_refusals_[own.id.node] = *own.seen.gpu_stop;
    }
    has_gpudirect_ = has_gpudirect_ || crossing.from.has_gpu_memory;
    if (crossing.to.seen.wrong > 0) with_wrong_data_.push_back(&crossing);
  }

  void take_cause(std::size_t node, const std::vector<std::size_t>& trials) {
    RailOutcome& outcome = outcomes_[node];
    // The probes may have found a closer one.
    if (outcome.cause == RailCause::none)
      outcome.cause = graver_way(seen_->trials[trials.back()]).symptom.cause;
    outcome.minor = std::ranges::any_of(
        trials, [&](std::size_t each) { return graver_way(seen_->trials[each]).symptom.minor; });
    // Acknowledgements cross the other way too, so a direction must be as bad with every partner.
    const auto always_fails = [&](bool sending) {
      return std::ranges::all_of(trials, [&](std::size_t each) {
        const BothWays& trial = seen_->trials[each];
        const Symptom seen = trial.at((trial[0].from.id.node == node) == sending ? 0 : 1).symptom;
        return seen.cause == graver_way(trial).symptom.cause &&
               seen.minor == graver_way(trial).symptom.minor;
      });
    };
    if (always_fails(true) != always_fails(false))
      outcome.direction = always_fails(true) ? Direction::send : Direction::receive;
    for (const std::size_t each : trials)
      outcome.failed_with.push_back(hostnames_->at(seen_->tournament.partner(each, node)));
  }

  void judge_port(std::size_t node) {
    RailOutcome& outcome = outcomes_[node];
    const Standing standing = seen_->tournament.standing(node);
    if (standing == Standing::at_fault) take_cause(node, seen_->tournament.witnesses(node));
    if (standing != Standing::untested) return;
    outcome.cause = RailCause::untested;
    outcome.stop = {.code = "cluster.too_few_nodes",
                    .summary = "The rail has no other working port to test it with."};
  }

  /// Runs of neighbours with one fault.
  void judge_switches() {
    const auto is_of_wire = [](RailCause cause) {
      return cause == RailCause::down ||
             (cause >= RailCause::slow && cause <= RailCause::unreachable);
    };
    for (std::size_t first = 0, end = 0; first < outcomes_.size(); first = end) {
      const RailCause cause = outcomes_[first].cause;
      bool minor = true;
      for (; end < outcomes_.size() && outcomes_[end].cause == cause; ++end)
        minor = minor && outcomes_[end].minor;
      if (end - first < ports_of_a_switch || !is_of_wire(cause)) continue;
      fabric_->add(FabricTrouble::Kind::neighbours, minor ? Effect::warn : Effect::fail, cause,
                   rail_, {first, end - 1}, 0);
      // That a port is down is a fact, whoever is to blame.
      for (std::size_t node = first; node < end && cause != RailCause::down; ++node)
        outcomes_[node].cause = RailCause::undecided;
    }
  }

  void leave_undecided(std::size_t node, bool minor) {
    RailOutcome& outcome = outcomes_[node];
    if (outcome.cause != RailCause::none && outcome.cause != RailCause::undecided) return;
    outcome.minor = minor && (outcome.cause == RailCause::none || outcome.minor);
    outcome.cause = RailCause::undecided;
  }

  /// With few nodes, an end's own counters or setting can still tell the two apart.
  bool blame_by_own_signs(const Crossing& worse) {
    const auto has_sign = [&](const Crossing::End& end) {
      if (worse.symptom.cause == RailCause::mtu)
        return ports_[end.id.node].value_or(MappedPort{}).usual_mtu > 0;
      return worse.symptom.cause == RailCause::lossy && !end.seen.errors.empty();
    };
    if (has_sign(worse.from) == has_sign(worse.to)) return false;
    const bool is_sender = has_sign(worse.from);
    RailOutcome& outcome = outcomes_[(is_sender ? worse.from : worse.to).id.node];
    outcome.cause = worse.symptom.cause;
    outcome.minor = worse.symptom.minor;
    outcome.direction = is_sender ? Direction::send : Direction::receive;
    return true;
  }

  void judge_unexplained() {
    using Kind = FabricTrouble::Kind;
    const Tournament& tournament = seen_->tournament;
    for (const std::size_t number : tournament.unexplained()) {
      const Crossing& worse = graver_way(seen_->trials[number]);
      const Tournament::Pair pair{worse.from.id.node, worse.to.id.node};
      const RailCause cause = worse.symptom.cause;
      const bool both_cleared = tournament.standing(pair.first) == Standing::cleared &&
                                tournament.standing(pair.second) == Standing::cleared;
      // A fabric may be oversubscribed by design, and pairs that run at once may share a path.
      const bool may_be_congestion =
          both_cleared && (cause == RailCause::slow ||
                           (cause == RailCause::gpudirect && worse.from.seen.gpu_rate > 0));
      Kind kind = both_cleared ? Kind::between : Kind::undecided;
      Effect effect = worse.symptom.minor || may_be_congestion ? Effect::warn : Effect::fail;
      if (tournament.passed_later(number)) {
        kind = Kind::passing;
        effect = may_be_congestion ? Effect::info : Effect::warn;
      }
      const bool is_blamed = blame_by_own_signs(worse);
      if (!is_blamed && cause != RailCause::wrong_data)
        fabric_->add(kind, effect, cause, rail_, pair, best_rate(worse.from.seen));
      for (const std::size_t node : {pair.first, pair.second}) {
        if (tournament.standing(node) != Standing::cleared ||
            (effect == Effect::fail && !is_blamed))
          leave_undecided(node, effect < Effect::fail);
      }
    }
  }

  void judge_stranded() {
    for (const std::size_t node : seen_->stranded) {
      if (outcomes_[node].cause != RailCause::none) continue;
      outcomes_[node].cause = RailCause::untested;
      outcomes_[node].stop = {
          .code = "cluster.untested",
          .summary =
              "The port reaches only a group of ports that is cut off from the rest of the rail."};
    }
  }

  /// It fails even if it happened only once.
  void judge_wrong_data(const Crossing& crossing) {
    if (outcomes_[crossing.from.id.node].cause == RailCause::wrong_data ||
        outcomes_[crossing.to.id.node].cause == RailCause::wrong_data)
      return;
    for (const Crossing::End* end : {&crossing.from, &crossing.to}) {
      if (seen_->tournament.standing(end->id.node) != Standing::at_fault) continue;
      outcomes_[end->id.node].cause = RailCause::wrong_data;
      outcomes_[end->id.node].minor = false;
      return;
    }
    const Tournament::Pair pair{crossing.from.id.node, crossing.to.id.node};
    fabric_->add(FabricTrouble::Kind::undecided, Effect::fail, RailCause::wrong_data, rail_, pair,
                 0);
    leave_undecided(pair.first, false);
    leave_undecided(pair.second, false);
  }

  /// Of ports that carry data from host memory.
  void judge_lesser_faults() {
    for (std::size_t node = 0; node < outcomes_.size(); ++node) {
      RailOutcome& outcome = outcomes_[node];
      if (outcome.cause != RailCause::none) continue;
      const auto refusal = gpu_refusals_.find(node);
      const std::string code = refusal == gpu_refusals_.end() ? "" : refusal->second.code;
      const bool is_off = code == "network.no_gpu_memory";
      // In an exclusive compute mode, only one of a GPU's rails gets a context.
      if (is_off ? has_gpudirect_ : !code.empty() && code != "gpu.unavailable") {
        outcome.cause = is_off ? RailCause::gpudirect : RailCause::untested;
        outcome.stop = refusal->second;
      } else if (const int usual = ports_[node].value_or(MappedPort{}).usual_mtu; usual > 0) {
        outcome.cause = RailCause::mtu;
        outcome.minor = true;
        outcome.usual = std::to_string(usual);
      }
    }
  }

  std::vector<std::optional<MappedPort>> ports_;
  const RailTrials* seen_;
  std::size_t rail_;
  const Strings* hostnames_;
  FabricNotes* fabric_;
  std::vector<RailOutcome> outcomes_;
  std::vector<std::vector<Transfer>> views_;
  std::map<std::size_t, Stop> gpu_refusals_;
  bool has_gpudirect_ = false;
  std::vector<const Crossing*> with_wrong_data_;
};

}  // namespace

RailBlame assign_blame(const RailEvidence& evidence, const Strings& hostnames) {
  RailBlame blame{.nodes = std::vector<NodeRails>(hostnames.size())};
  FabricNotes fabric(hostnames);
  for (std::size_t rail = 0; rail < evidence.rails.size(); ++rail)
    RailJudge(evidence, rail, hostnames, fabric).add_to(blame.nodes);
  blame.notes = std::move(fabric).notes();
  return blame;
}

}  // namespace gpuvet::analysis
