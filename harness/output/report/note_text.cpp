#include "harness/output/report/note_text.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/base/enum_names.hpp"
#include "harness/output/report/cluster_text.hpp"
#include "harness/output/report/history_text.hpp"

namespace gpuvet::analysis {
namespace {

std::string change_between(double before, double after) {
  return change_text(log_of(after) - log_of(before));
}

Strings causes_or_none(const LikelyCauses& causes, const std::string& whose) {
  const Strings lines = cause_lines(causes, whose);
  return lines.empty() ? Strings{"no recorded setting, clock or temperature explains it"} : lines;
}

void take_fix(Finding& found, const Finding& cause) {
  found.fix = cause.fix;
  found.action = cause.action;
}

void describe(Finding& found, std::monostate /*detail*/, const Note& note) {
  const std::map<std::string, std::string> summaries{
      {"bits.unknown",
       "The policy requires bit-identical output, but one side has no digests of its output."},
      {"compare.check_absent",
       note.check + " passed before, but the later result does not have it."},
      {"compare.node_absent", "The node has a result before the change, but none after it."},
      {"compare.nothing", "There are no figures to compare."},
      {"compare.undecided", "Every figure is too noisy to tell whether it changed."},
      {"fleet.no_figures", "No result has a measurement, so GPU performance was not compared."},
      {"fleet.no_peers",
       "No other node measured the same GPU model in the same way, so this one was not compared."},
      {"fleet.no_result", "The node gave no result."},
      {"history.no_uuid", "The GPU has no UUID, and is followed by its host and slot."},
      {"history.shared_name", "Several machines with different GPUs use this host name."}};
  found.summary = summaries.at(note.code);
}

void describe(Finding& found, const Finding& stored, const Note& /*note*/) {
  found = stored;
}

void describe(Finding& found, const Unread& file, const Note& /*note*/) {
  found.summary = file.path + " could not be read as a result, and was left out.";
  found.evidence = {file.message};
}

void describe(Finding& found, const InjectedRuns& runs, const Note& /*note*/) {
  found.summary =
      fmt::format("Left out: {} with an injected fault.", count_text(runs.sources.size(), "run"));
  found.evidence = {some_of(runs.sources)};
}

void describe(Finding& found, const CheckNotPassing& check, const Note& note) {
  constexpr std::array endings{"passes", "warns", "is skipped", "ends in error", "fails"};
  const char* ending = endings.at(static_cast<std::size_t>(check.status));
  found.summary = check.passed_before
                      ? fmt::format("{} passed before, and {} now.", note.check, ending)
                      : fmt::format("{} {}, and did not pass before either.", note.check, ending);
  if (!check.faults.empty()) take_fix(found, check.faults.front());
  for (const Finding& fault : check.faults)
    found.evidence.push_back(fault.code + ": " + fault.summary);
}

void describe(Finding& found, const RunNotPassing& run, const Note& /*note*/) {
  found.summary = run.source + " did not pass.";
}

void describe(Finding& found, const NoFigureCompared& figures, const Note& /*note*/) {
  found.summary = fmt::format("No figure of {} could be compared.", model_text(*figures.model));
  std::set<std::string> reasons;
  for (const auto& reason : figures.reasons) reasons.insert(reason_text(reason));
  found.evidence = {reasons.begin(), reasons.end()};
}

void describe(Finding& found, const FigureNotCompared& figure, const Note& /*note*/) {
  found.summary = fmt::format("{} is not comparable: {}.", figure_name(*figure.series),
                              reason_text(figure.reason));
}

void describe(Finding& found, const OtherModel& models, const Note& /*note*/) {
  found.summary =
      fmt::format("{} and {} are different models, so their figures are shown but not judged.",
                  model_text(*models.before), model_text(*models.after));
  found.evidence = {reason_text(difference(*models.before, *models.after))};
}

void describe(Finding& found, const Loss& loss, const Note& /*note*/) {
  const Estimate& estimate = loss.estimate;
  found.summary = fmt::format(
      "{} went from {} to {} ({}).", figure_name(*loss.series), figure_text(estimate.before),
      amount_text(estimate.after, loss.series->unit), change_text(estimate.change));
  const auto& [usual, slow] = loss.clusters;
  if (!slow.empty()) {
    found.summary = fmt::format("{} is {} on {}, against {} on {} ({}).", figure_name(*loss.series),
                                amount_text(estimate.after, loss.series->unit), slow,
                                figure_text(estimate.before), usual, change_text(estimate.change));
  }
  if (loss.causes)
    found.evidence = causes_or_none(*loss.causes, slow.empty() ? "before" : "on " + usual);
  if (const double of_cpu = log_of(estimate.after) - log_of(estimate.before) - estimate.change;
      std::abs(of_cpu) > 1e-3)
    found.evidence.push_back(
        fmt::format("the time of a fixed CPU workload changed by {} too; that part is not counted",
                    change_text(of_cpu)));
  found.evidence.insert(
      found.evidence.begin(),
      fmt::format("the confidence interval is {}; the threshold is a change of {:.3g}%",
                  interval_text(estimate), percent_of(estimate.least_difference)));
  if (loss.nodes > 0) found.evidence.push_back("measured over " + count_text(loss.nodes, "node"));
}

void describe(Finding& found, const OtherBits& bits, const Note& note) {
  found.evidence = changed_bits(*bits.before, *bits.after);
  found.summary = fmt::format("{} no longer gives bit-identical output in {} of {}.", note.check,
                              found.evidence.size(), count_text(bits.after->size(), "result"));
  found.evidence.resize(std::min(found.evidence.size(), most_bit_lines));
  for (const auto& [setting, before, after] : bits.stack)
    found.evidence.push_back(fmt::format("{} went from {} to {}", setting, before, after));
  if (bits.stack.empty())
    found.evidence.emplace_back("no recorded software version or setting has changed");
}

void describe(Finding& found, const OutvotedBits& bits, const Note& note) {
  found.summary = fmt::format(
      "The output of {} differs from that of most GPUs with the same model and software.",
      note.check);
  found.evidence = bits.lines;
  found.evidence.resize(std::min(found.evidence.size(), most_bit_lines));
}

void describe(Finding& found, const SlowRuns& runs, const Note& /*note*/) {
  found.summary = fmt::format("{} is worse in {} of {} runs.", figure_name(*runs.series),
                              runs.slow.size(), runs.runs);
  for (const auto& [source, change] : runs.slow)
    found.evidence.push_back(source + ": " + change_text(change));
}

void describe(Finding& found, const GpusLost& lost, const Note& note) {
  found.summary = note.place.gpu.empty() ? "The node has fewer GPUs than before."
                                         : note.place.gpu + " is missing.";
  if (!lost.gone.empty()) found.evidence.push_back("no longer there: " + some_of(lost.gone));
  if (lost.other_machine)
    found.evidence.emplace_back("the two results are from different machines");
  found.evidence.push_back(fmt::format("{} has {}; before there were {}", lost.source,
                                       count_text(lost.count, "GPU"), lost.expected));
}

void describe(Finding& found, const DriftOnNode& node, const Note& /*note*/) {
  const Drift& drift = *node.drift;
  found.summary = fmt::format(
      "{} of {}{} {} {} {}, where {} is usual.", count_text(drift.hostnames.size(), "node"),
      drift.nodes, node.among_other_models ? " with " + drift.model : "",
      drift.hostnames.size() == 1 ? "has" : "have", drift.setting, drift.value, drift.usual);
}

void describe(Finding& found, const FewerGpusThanPeers& gpus, const Note& /*note*/) {
  found.summary = fmt::format("The node has {}; the other nodes have {}.",
                              count_text(gpus.count, "GPU"), gpus.usual);
}

void describe(Finding& found, const ChecksNotCompared& checks, const Note& /*note*/) {
  found.summary = fmt::format("{} of the {} that the other nodes ran could not be compared.",
                              checks.figures.size(), count_text(checks.usual, "check"));
  for (const auto& [series, reason] : checks.figures)
    found.evidence.push_back(series->check + ": " + reason_text(reason));
}

void describe(Finding& found, NoFigureHasAPeer /*detail*/, const Note& /*note*/) {
  found.summary = "Nothing was compared: no two GPUs of one model were measured in the same way.";
}

void describe(Finding& found, const SharedName& name, const Note& /*note*/) {
  found.summary = "Older results with this host name have different GPUs, and were left out.";
  for (const auto& [source, verdict] : name.others)
    found.evidence.push_back(source + ", whose verdict is " + name_of(verdict));
}

void describe(Finding& found, const OwnVerdict& run, const Note& /*note*/) {
  found.summary = "The node's own verdict is " + name_of(run.verdict) + ".";
  if (!run.faults.empty() && verdict_for(effect_of(run.faults.front().finding)) == run.verdict) {
    found.summary = run.faults.front().finding.summary;
    take_fix(found, run.faults.front().finding);
  } else if (!run.checks.empty()) {
    found.summary =
        fmt::format("An earlier run did not pass {}, and no later run has made up for it.",
                    some_of(run.checks, 4));
    found.fix =
        "Run gpuvet on the node again, at the same level and without --only, --skip or --gpu.";
  }
  for (const Fault& fault : run.faults) {
    found.evidence.push_back(fmt::format("{}: {}{}", place_text(fault.place), fault.finding.code,
                                         fault.check.empty() ? "" : " in " + fault.check));
    if (fault.run == nullptr || fault.run->source == run.source) continue;
    found.evidence.back() +=
        fmt::format(", from {}; no later run has {}", fault.run->source,
                    fault.finding.during_run ? "repeated that load and passed"
                                             : "passed that check at the same level");
  }
  found.evidence.push_back("from " + run.source);
}

void describe(Finding& found, const SlowCard& card, const Note& /*note*/) {
  const std::string& unit = card.series->unit;
  found.summary = fmt::format("{} is {}{}; the typical value is {} ({}).",
                              figure_name(*card.series), amount_text(card.value, unit),
                              card.cards > 1 ? fmt::format(" on all {} GPUs", card.cards) : "",
                              figure_text(card.typical), change_between(card.typical, card.value));
  found.evidence = causes_or_none(card.causes, "for the others");
  found.evidence.push_back(fmt::format("the threshold, from the results of {}, is {}",
                                       count_text(card.nodes, "node"),
                                       amount_text(card.threshold, unit)));
}

void describe(Finding& found, const SlowModel& slow, const Note& /*note*/) {
  found.summary = fmt::format("{} reaches only {:.1f}% of the physical limit on the typical {}.",
                              figure_name(*slow.series), 100 * slow.share, model_text(*slow.model));
  found.evidence = {slow.reference == nullptr
                        ? "most of these GPUs are below the policy's minimum"
                        : fmt::format("healthy cards reach {:.1f}%: {}", 100 * slow.healthy_share,
                                      slow.reference->source)};
}

void describe(Finding& found, const SplitFleet& fleet, const Note& /*note*/) {
  found.summary =
      fmt::format("{} is {} on most GPUs, but {} on {} of {} ({}).", figure_name(*fleet.series),
                  amount_text(fleet.typical, fleet.series->unit), figure_text(fleet.best),
                  fleet.better_cards, fleet.cards, change_between(fleet.typical, fleet.best));
  found.evidence = {"the faster GPUs are in " + some_of(fleet.better_hostnames)};
}

}  // namespace

Strings cause_lines(const LikelyCauses& causes, const std::string& whose) {
  Strings lines;
  if (const auto& host = causes.busy_host) {
    lines.push_back(
        fmt::format("The host was busy. The link was at full speed without errors, but copies "
                    "varied by {:.1f}%; {} by {:.1f}%.",
                    host->here.spread_percent, whose, host->usual.spread_percent));
    if (host->here.memory_gb_s > 0 && host->usual.memory_gb_s > 0) {
      lines.push_back(fmt::format("Host memory bandwidth was {:.1f} GB/s; {} it was {:.1f}.",
                                  host->here.memory_gb_s, whose, host->usual.memory_gb_s));
    }
  }
  if (causes.slowed_by != nullptr) {
    lines.push_back(*causes.slowed_by);
  } else if (causes.remote_memory) {
    lines.emplace_back("Host memory was not on the GPU's NUMA node.");
  }
  for (const auto& [name, clock] :
       {std::pair("memory", causes.memory_clock_mhz), std::pair("SM", causes.sm_clock_mhz)}) {
    if (!clock) continue;
    lines.push_back(fmt::format("The {} clock was {} MHz; {} it was {}.", name,
                                figure_text(clock->here), whose, figure_text(clock->usual)));
  }
  if (const auto& heat = causes.temperature_c) {
    lines.push_back(fmt::format("The GPU was at {:.0f} C; {} it was at {:.0f}.", heat->here, whose,
                                heat->usual));
  }
  for (const auto& [name, here, usual] : causes.settings)
    lines.push_back(fmt::format("{}: {} here, {} {}.", name, here, usual, whose));
  for (std::string& line : lines) line.insert(0, "likely cause: ");
  return lines;
}

Finding finding_of(const Note& note) {
  // Its code may be one that this version lacks.
  if (const auto* stored = std::get_if<Finding>(&note.detail)) return *stored;
  Finding found = with_effect(finding(note.code, {}), note.effect);
  found.caused_by = note.caused_by;
  found.waived = note.waived;
  std::visit([&](const auto& detail) { describe(found, detail, note); }, note.detail);
  return found;
}

}  // namespace gpuvet::analysis
