#include "harness/analysis/history/history.hpp"

#include <set>
#include <utility>

#include "harness/analysis/digest/waivers.hpp"

namespace gpuvet::analysis {
namespace {

using RunList = std::vector<const Digest*>;

SightingsByKey sightings_of(const RunList& runs) {
  SightingsByKey sightings;
  // `doctor` may not know the UUID of a GPU that the run before it knew.
  std::map<std::pair<std::string_view, const std::string*>, const std::string*> last_in_slot;
  for (const Digest* run : runs) {
    for (const PackedCard& card : run->packed->cards) {
      const std::string* key = card.key;
      if (card.gpu_index >= 0 && !card.bus_id->empty() && !card.model->mig) {
        const std::string*& known = last_in_slot[{run->hostname, card.bus_id}];
        if (!card.uuid->empty()) known = key;
        if (known != nullptr) key = known;
      }
      Sightings& seen = sightings[key];
      if (seen.empty() || seen.back().run != run) seen.push_back({.run = run, .card = &card});
    }
  }
  return sightings;
}

Track track_of(const Sightings& seen) {
  constexpr std::size_t most_marks = 100;
  const Sighting& last = seen.back();
  Track track{.place = {.hostname = last.run->hostname, .gpu_index = last.card->gpu_index},
              .model = last.card->model,
              .bus_id = last.card->bus_id == nullptr ? "" : *last.card->bus_id,
              .runs = seen.size(),
              .first_seen = seen.front().time(),
              .last_seen = last.time()};
  std::set<std::string_view> hostnames;
  for (const Sighting& each : seen) {
    if (hostnames.insert(each.run->hostname).second) track.hostnames.push_back(each.run->hostname);
    if (!each.card->uuid->empty()) track.place.gpu = *each.card->uuid;
    // `doctor` may know less of the model.
    if (!each.card->values.empty()) track.model = each.card->model;
  }
  const std::vector<StackMark> marks = marks_of(seen, false);
  track.marks.assign(marks.end() - std::min<std::ptrdiff_t>(std::ssize(marks), most_marks),
                     marks.end());
  return track;
}

/// The chance of a false alarm is shared among all figures of all GPUs, and the ten or so separate
/// chances that each has over time.
double deviations_for_history(const SightingsByKey& sightings) {
  constexpr double chance = 0.002;
  std::size_t figures = 100;
  for (const auto& [key, seen] : sightings) {
    std::size_t most = 0;
    for (const Sighting& each : seen) most = std::max(most, each.card->slots->size());
    figures += most;
  }
  return deviations_for(chance / 10 / static_cast<double>(figures));
}

KeptFigures kept_for(std::size_t gpus) {
  if (gpus <= 32) return KeptFigures::all;
  return gpus <= 128 ? KeptFigures::headlines : KeptFigures::first;
}

/// As in `fleet`, a GPU that could not be judged among others that were only warns.
void note_too_few_runs(Notes lacking, bool any_judged, bool any_figure, History& history) {
  if (any_judged) {
    std::ranges::move(lacking, std::back_inserter(history.notes));
    return;
  }
  std::size_t most = 0;
  for (const Note& note : lacking) most = std::max(most, std::get<TooFewRuns>(note.detail).runs);
  const auto has_counters_over_time = [](const Track& track) {
    return track.runs >= fewest_runs && !track.counters.empty();
  };
  if (!any_figure && std::ranges::any_of(history.tracks, has_counters_over_time)) {
    history.notes.push_back({.code = "fleet.no_figures"});
    return;
  }
  history.notes.push_back(
      {.code = "history.too_few_runs", .effect = Effect::skip, .detail = TooFewRuns{.runs = most}});
}

void add_tracks(const RunList& runs, History& history) {
  const SightingsByKey sightings = sightings_of(runs);
  const auto removed = follow_nodes(runs, sightings, history);
  std::vector<std::pair<const std::string*, const Sightings*>> in_order;
  std::size_t gpus = 0;
  for (const auto& [key, seen] : sightings) {
    in_order.emplace_back(key, &seen);
    if (seen.back().card->gpu_index >= 0) ++gpus;
  }
  std::ranges::sort(in_order, {}, [](const auto& entry) {
    const Sighting& last = entry.second->back();
    return std::tie(last.run->hostname, last.card->gpu_index, last.run, *entry.first);
  });
  FigureRules rules{.deviations = deviations_for_history(sightings), .kept = kept_for(gpus)};
  history.kept = rules.kept;
  std::map<std::string_view, const Digest*> newest;
  for (const Digest* run : runs) newest[run->hostname] = run;

  Notes lacking;
  bool any_judged = false;
  bool any_figure = false;
  for (const auto& [key, seen] : in_order) {
    Track& track = history.tracks.emplace_back(track_of(*seen));
    track.in_service = !removed.contains(key);
    rules.newest_run = newest.at(track.place.hostname);
    follow_counters(*seen, track, history.notes);
    auto few = follow_figures(*seen, rules, track, history.notes);
    if (track.place.gpu_index < 0) continue;
    any_figure = any_figure || !track.figures.empty();
    any_judged = any_judged || !few || !few->checks.empty() ||
                 std::ranges::any_of(track.figures, [](const Trend& trend) {
                   return trend.course <= Course::steady;
                 });
    if (!track.in_service) continue;
    follow_moves(*seen, track, history.notes);
    if (track.place.gpu.empty())
      history.notes.push_back({.code = "history.no_uuid", .place = track.place});
    if (few)
      lacking.push_back({.code = "history.too_few_runs", .detail = *few, .place = track.place});
  }
  note_too_few_runs(std::move(lacking), any_judged, any_figure, history);
}

void give_verdicts(History& history) {
  history.verdict = verdict_of(history.notes);
  std::map<std::string_view, Verdict> of_nodes;
  std::map<std::tuple<std::string_view, std::string_view, int>, Verdict> of_tracks;
  const auto worsen = [&](const Place& place, Effect effect) {
    Verdict& verdict = of_tracks[{place.hostname, place.gpu, place.gpu_index}];
    verdict = std::max(verdict, verdict_for(effect));
  };
  Verdict least = Verdict::pass;
  for (const Note& note : history.notes) {
    Verdict& verdict = of_nodes[note.place.hostname];
    verdict = std::max(verdict, verdict_for(note.effect));
    worsen(note.place, note.effect);
    if (note.place.hostname.empty() && std::holds_alternative<TooFewRuns>(note.detail))
      least = verdict_for(note.effect);
  }
  for (FleetNode& node : history.nodes) {
    node.verdict = std::max(least, of_nodes[node.run->hostname]);
    for (const Fault& fault : node.run->faults) worsen(fault.place, effect_of(fault.finding));
  }
  for (Track& track : history.tracks) {
    const Place& place = track.place;
    track.verdict = std::max(least, of_tracks[{place.hostname, place.gpu, place.gpu_index}]);
  }
}

}  // namespace

std::vector<StackMark> marks_of(const Sightings& seen, bool with_variables) {
  std::vector<StackMark> marks;
  std::map<std::string_view, std::string_view> known;
  std::array<const std::vector<Setting>*, 2> last{};
  for (const Sighting& each : seen) {
    const auto see = [&](std::string_view name, std::string_view value) {
      const std::string_view before = std::exchange(known[name], value);
      // The driver's files spell a VBIOS in another case than NVML does.
      if (before.empty() || before == value || lower_case(before) == lower_case(value)) return;
      marks.push_back({.time = each.time(),
                       .setting = std::string(name),
                       .before = std::string(before),
                       .after = std::string(value)});
    };
    see(host_setting, each.run->hostname);
    if (each.card->bus_id != nullptr && !each.card->bus_id->empty())
      see("slot", *each.card->bus_id);
    const std::array now{each.run->packed->cards.front().settings, each.card->settings};
    if (std::exchange(last, now) == now) continue;
    for (const std::vector<Setting>* settings : now) {
      for (const Setting& setting : *settings) {
        // These differ between a job and a monitor that run by turns.
        const bool is_of_process = setting.name->starts_with('$') || *setting.name == "GPU count" ||
                                   *setting.name == "usable CPUs";
        if (with_variables || !is_of_process) see(*setting.name, *setting.value);
      }
    }
  }
  return marks;
}

std::vector<TimePoint> thinned_points(const std::vector<TimePoint>& points) {
  constexpr std::size_t most_points = 200;
  if (points.size() <= most_points) return points;
  const std::size_t together = ((points.size() - 3) / (most_points - 2)) + 1;
  std::vector<TimePoint> some{points.front()};
  for (std::size_t first = 1; first + 1 < points.size(); first += together) {
    Numbers values;
    for (std::size_t i = first; i < std::min(first + together, points.size() - 1); ++i)
      values.push_back(points[i].value);
    some.push_back({.time = points[first + (values.size() / 2)].time, .value = median(values)});
  }
  some.push_back(points.back());
  return some;
}

History follow_history(const Corpus& corpus) {
  History history{.provenance = provenance_of(corpus.runs), .notes = unread_notes(corpus)};
  add_tracks(without_injected(corpus, history.notes), history);
  RunList standings(history.nodes.size());
  std::ranges::transform(history.nodes, standings.begin(), &FleetNode::run);
  apply_waivers_and_severities(standings, history.notes);
  rank(history.notes);
  give_verdicts(history);
  return history;
}

}  // namespace gpuvet::analysis
