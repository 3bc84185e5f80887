#include <list>

#include "harness/analysis/digest/coverage.hpp"
#include "harness/analysis/history/history.hpp"

/// What stands of each node's runs, and which GPUs came and went.
namespace gpuvet::analysis {
namespace {

using Machine = std::vector<const Digest*>;
using Keys = std::unordered_set<const std::string*>;

/// what_stands() for more runs than fit in memory unpacked.
class StandingState {
 public:
  /// `run` is the corpus's own, of which `whole` was unpacked.
  void add(const Digest& run, Digest whole) {
    const Digest& later = kept_.emplace_back(&run, std::move(whole)).second;
    now_ = now_ ? what_stands_after(*now_, later) : what_stands({&later});
    kept_.remove_if([&](const auto& each) {
      return std::ranges::count(now_->faults, &each.second, &Fault::run) == 0;
    });
  }

  /// Its faults point into the corpus.
  [[nodiscard]] std::optional<Digest> result() const {
    std::optional<Digest> standing = now_;
    if (!standing) return standing;
    for (Fault& fault : standing->faults) {
      fault.run =
          std::ranges::find(kept_, fault.run, [](const auto& each) { return &each.second; })->first;
    }
    return standing;
  }

  /// Empty if no failure stands against that GPU.
  [[nodiscard]] std::string failure_of(const std::string& uuid) const {
    if (!now_) return {};
    const auto worst = std::ranges::find_if(now_->faults, [&](const Fault& fault) {
      return fault.place.gpu == uuid && effect_of(fault.finding) == Effect::fail;
    });
    return worst == now_->faults.end() ? "" : worst->finding.code + " in " + worst->check;
  }

 private:
  std::optional<Digest> now_;
  std::list<std::pair<const Digest*, Digest>> kept_;
};

/// Machines may share a name, such as "localhost", and must not clear each other's failures. Where
/// all of one's GPUs stop and other GPUs start, it is one machine whose GPUs were replaced. The one
/// that ran last comes last.
std::vector<Machine> machines_of(const Machine& runs) {
  std::vector<Machine> groups;
  std::unordered_map<const std::string*, std::size_t> group_of;
  std::size_t current = 0;
  for (const Digest* run : runs) {
    const auto& cards = run->packed->cards;
    const auto known = std::find_if(cards.begin() + 1, cards.end(), [&](const PackedCard& card) {
      return group_of.contains(card.key);
    });
    if (known != cards.end()) {
      current = group_of.at(known->key);
    } else if (groups.empty() || (run->sees_whole_bus && cards.size() > 1)) {
      current = groups.size();
      groups.emplace_back();
    }
    groups[current].push_back(run);
    for (std::size_t i = 1; i < cards.size(); ++i) group_of[cards[i].key] = current;
  }
  std::vector<Machine> machines;
  for (const Machine& group : groups) {
    // The corpus is in the order of time, and so are the addresses of its runs.
    if (machines.empty() || group.front() < machines.back().back()) machines.emplace_back();
    std::ranges::copy(group, std::back_inserter(machines.back()));
  }
  std::ranges::sort(machines, {}, [](const Machine& each) { return each.back(); });
  return machines;
}

/// Which GPU is in each slot of one machine.
class Slots {
 public:
  struct Departure {
    Sighting last;
    /// Without a card where none has come.
    Sighting next;
    std::string failure;
  };

  /// `standing` is that before the run.
  void see(const Digest& run, const StandingState& standing) {
    Sightings cards;
    // MIG instances have UUIDs of their own, which come and go.
    bool is_whole = run.sees_whole_bus && run.packed->cards.size() > 1;
    for (const PackedCard& card : run.packed->cards) {
      const bool is_instance = card.model->mig || card.uuid->starts_with("MIG-");
      is_whole = is_whole && !is_instance;
      if (!card.uuid->empty() && !is_instance) cards.push_back({.run = &run, .card = &card});
    }
    std::erase_if(present_, [&](const Sighting& was) {
      const auto is_same = [&](const Sighting& now) { return now.card->key == was.card->key; };
      const auto is_in_slot = [&](const Sighting& now) { return share_slot(was, now); };
      if (std::ranges::any_of(cards, is_same)) return false;
      if (!is_whole && std::ranges::none_of(cards, is_in_slot)) return false;
      open_.push_back(
          {.last = was, .next = {.run = &run}, .failure = standing.failure_of(*was.card->uuid)});
      return true;
    });
    Sightings arrivals;
    for (const Sighting& now : cards) {
      const auto was = std::ranges::find(present_, now.card->key,
                                         [](const Sighting& each) { return each.card->key; });
      if (was != present_.end()) {
        *was = now;
        continue;
      }
      present_.push_back(now);
      const auto is_back = [&](const Departure& each) {
        return each.last.card->key == now.card->key;
      };
      if (std::erase_if(open_, is_back) == 0) arrivals.push_back(now);
    }
    std::erase_if(arrivals, [&](const Sighting& now) { return fill(now, true); });
    // A change of hardware can renumber the bus.
    for (const Sighting& now : arrivals) fill(now, false);
  }

  [[nodiscard]] const std::vector<Departure>& replaced() const { return replaced_; }
  [[nodiscard]] const std::vector<Departure>& missing() const { return open_; }
  [[nodiscard]] std::size_t count() const { return present_.size(); }

 private:
  static bool share_slot(const Sighting& a, const Sighting& b) {
    return a.card->bus_id == b.card->bus_id && !a.card->bus_id->empty();
  }

  bool fill(const Sighting& now, bool same_slot) {
    const auto place = std::ranges::find_if(
        open_, [&](const Departure& each) { return !same_slot || share_slot(each.last, now); });
    if (place == open_.end()) return false;
    replaced_.emplace_back(*place).next = now;
    open_.erase(place);
    return true;
  }

  Sightings present_;
  std::vector<Departure> open_;
  std::vector<Departure> replaced_;
};

Note departure_note(const char* code, const Slots::Departure& departure, const SightingsByKey& gpus,
                    Keys& removed) {
  const auto& [last, next, failure] = departure;
  GpuChanged detail{.gone = *last.card->uuid,
                    .bus_id = *last.card->bus_id,
                    .last_seen = last.time(),
                    .time = next.time(),
                    .failure = failure};
  const Sighting& newest = gpus.at(last.card->key).back();
  if (newest.run < next.run) {
    removed.insert(last.card->key);
  } else if (newest.run->hostname != last.run->hostname) {
    detail.now_on = newest.run->hostname;
  }
  const PackedCard& card = next.card == nullptr ? *last.card : *next.card;
  if (next.card != nullptr) detail.came = *card.uuid;
  return {.code = code,
          .detail = std::move(detail),
          .place = {.hostname = last.run->hostname, .gpu = *card.uuid, .gpu_index = card.gpu_index},
          .weight = fault_weight};
}

void note_departures(const Slots& slots, std::int64_t now, const SightingsByKey& gpus,
                     Keys& removed, Notes& notes) {
  for (const Slots::Departure& each : slots.replaced()) {
    Note& note = notes.emplace_back(departure_note("history.gpu_replaced", each, gpus, removed));
    if (now - each.next.time() > recent_seconds) note.effect = Effect::info;
  }
  const std::size_t before = slots.count() + slots.missing().size();
  for (const Slots::Departure& each : slots.missing()) {
    Note& note = notes.emplace_back(departure_note("history.gpu_missing", each, gpus, removed));
    // It was taken out to work elsewhere, or the node was rebuilt as a smaller one.
    if (!std::get<GpuChanged>(note.detail).now_on.empty() || !has_lost_gpus(slots.count(), before))
      note.effect = Effect::warn;
  }
}

/// Notes what stands, and gives the part of it that speaks for the node.
Digest follow_machine(const Machine& runs, const SightingsByKey& gpus, Keys& removed,
                      Notes& notes) {
  // Another program's figures and tests clear nothing of ours, and give way to ours.
  StandingState own;
  StandingState imports;
  Slots slots;
  for (const Digest* run : runs) {
    if (run->lists_all_gpus) slots.see(*run, own);
    (run->lists_all_gpus ? own : imports).add(*run, unpacked(*run));
    if (run->depth > 0) imports = {};
  }
  note_departures(slots, runs.back()->packed->time, gpus, removed, notes);
  Digest speaks;
  for (const StandingState* each : {&imports, &own}) {
    std::optional<Digest> standing = each->result();
    if (!standing) continue;
    note_own_verdict(*standing, notes);
    speaks = std::move(*standing);
  }
  return speaks;
}

}  // namespace

Keys follow_nodes(const Machine& runs, const SightingsByKey& gpus, History& history) {
  std::map<std::string_view, Machine> by_name;
  for (const Digest* run : runs) by_name[run->hostname].push_back(run);
  Keys removed;
  for (const auto& [name, its_runs] : by_name) {
    const std::vector<Machine> machines = machines_of(its_runs);
    Digest standing;
    for (const Machine& machine : machines)
      standing = follow_machine(machine, gpus, removed, history.notes);
    if (machines.size() > 1)
      history.notes.push_back({.code = "history.shared_name", .place = {std::string(name)}});
    for (Card& card : standing.cards) card = {.place = card.place};
    history.standings.push_back(std::make_shared<Digest>(std::move(standing)));
    history.nodes.push_back({.run = history.standings.back().get()});
  }
  return removed;
}

void follow_moves(const Sightings& seen, const Track& track, Notes& notes) {
  if (track.hostnames.size() < 2) return;
  const auto elsewhere = std::ranges::find_if(
      seen.rbegin(), seen.rend(),
      [&](const Sighting& each) { return each.run->hostname != track.place.hostname; });
  notes.push_back({.code = "history.gpu_moved",
                   .detail = GpuMoved{.from = elsewhere->run->hostname,
                                      .time = std::prev(elsewhere)->time(),
                                      .hosts = track.hostnames.size()},
                   .place = track.place});
  StandingState standing;
  for (const Sighting& each : seen) {
    if (each.run->lists_all_gpus) standing.add(*each.run, unpacked(*each.run, *each.card));
  }
  Digest brought = standing.result().value_or(Digest{});
  std::erase_if(brought.faults, [&](const Fault& fault) {
    return fault.run->hostname == track.place.hostname || effect_of(fault.finding) < Effect::fail;
  });
  if (brought.faults.empty()) return;
  note_own_verdict(brought, notes);
  notes.back().place = track.place;
}

}  // namespace gpuvet::analysis
