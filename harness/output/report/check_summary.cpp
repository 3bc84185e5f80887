#include "harness/output/report/check_summary.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/sorting.hpp"

namespace gpuvet {
namespace {

using Records = std::vector<const Record*>;

std::string own_note(const Record& record) {
  if (record.status != Status::skip) return record.note;
  if (record.stop) return record.stop->summary;
  return record.note.empty() && !record.findings.empty() ? record.findings.front().summary
                                                         : record.note;
}

std::string gpus_named(const Records& records) {
  Strings gpus;
  for (const Record* record : records) gpus.push_back(gpus_text(*record));
  return "GPU " + join(gpus, ", ");
}

/// The GPUs that have one note.
struct SharedNote {
  std::string text;
  Records records;
  /// The text without its numbers, and those.
  std::string wording;
  std::vector<double> numbers;
};

SharedNote shared_note(std::string text) {
  SharedNote note{.text = std::move(text)};
  for (std::string word : words(note.text)) {
    const std::size_t first = word.find_first_of("0123456789");
    if (first == std::string::npos) {
      // "1 row" and "2 rows" are worded alike.
      note.wording += word.ends_with('s') ? word.substr(0, word.size() - 1) : word;
      continue;
    }
    std::erase(word, ',');
    note.numbers.push_back(std::strtod(&word[word.find_first_of("0123456789")], nullptr));
  }
  return note;
}

/// Only a check knows which end of its readings is the bad one, so a range names the GPUs at both.
/// `are_all` says that no other GPU ran the check.
std::string notes_by_gpu(const Records& records, bool are_all) {
  std::vector<SharedNote> notes;
  for (const Record* record : records) {
    std::string text = own_note(*record);
    auto found = std::ranges::find(notes, text, &SharedNote::text);
    if (found == notes.end()) found = notes.insert(found, shared_note(std::move(text)));
    found->records.push_back(record);
  }
  if (notes.size() == 1 && are_all) return notes.front().text;
  const auto is_worded_alike = [&](const SharedNote& each) {
    return each.wording == notes.front().wording &&
           each.numbers.size() == notes.front().numbers.size();
  };
  const auto [lowest, highest] = std::ranges::minmax_element(notes, {}, &SharedNote::numbers);
  if (are_all && notes.size() > 2 && std::ranges::all_of(notes, is_worded_alike)) {
    return fmt::format("{}: {} (highest); {}: {} (lowest)", gpus_named(highest->records),
                       highest->text, gpus_named(lowest->records), lowest->text);
  }
  sort_stably(notes, {}, [](const SharedNote& each) { return each.records.size(); });
  Strings parts;
  for (const SharedNote& note : notes) {
    const bool is_rest = are_all && &note == &notes.back() && note.records.size() > 1 &&
                         parts.size() + 1 == notes.size();
    const std::string who = is_rest ? "the others" : gpus_named(note.records);
    if (!note.text.empty()) parts.push_back(who + ": " + note.text);
    if (note.text.empty() && !are_all) parts.push_back(who);
  }
  return join(parts, "; ");
}

/// Higher is better. GPUs of different models compare by their shares of their own limits.
double merit_of(const Record* record, const Records& measured) {
  const Metric& headline = record->metrics.front();
  const bool all_have_limits = std::ranges::all_of(
      measured, [](const Record* each) { return each->metrics.front().peak > 0; });
  const double value = headline.value / (all_have_limits ? headline.peak.value_or(1) : 1);
  if (headline.better != Better::none) return headline.better == Better::lower ? -value : value;
  // With no better direction, the one that is least like the others.
  double distance = 0;
  for (const Record* other : measured)
    distance += std::abs(headline.value - other->metrics.front().value);
  return -distance;
}

/// False if the GPUs' figures read the same.
bool choose_figures(CheckSummary& summary) {
  Records measured = summary.records;
  std::erase_if(measured, [](const Record* each) { return !shows_figures(*each); });
  if (measured.empty()) return false;
  summary.worst = std::ranges::min(measured, {}, [&](const Record* each) {
    return std::pair(-static_cast<int>(each->status), merit_of(each, measured));
  });
  const auto shown = [](const Record* each) { return figure_text(each->metrics.front().value); };
  const bool differ = std::ranges::any_of(
      measured, [&](const Record* each) { return shown(each) != shown(summary.worst); });
  if (differ) {
    summary.best = std::ranges::max(measured, {},
                                    [&](const Record* each) { return merit_of(each, measured); });
  }
  if (differ || measured.size() < summary.records.size())
    summary.worst_gpu = gpus_text(*summary.worst);
  return differ;
}

bool has_waived_finding(const Record* record) {
  return std::ranges::any_of(record->findings,
                             [](const Finding& each) { return each.waived.has_value(); });
}

std::string note_for(const CheckSummary& summary, bool figures_differ) {
  const Record& gravest = *summary.gravest;
  const auto those_that = [&](const auto& holds) {
    Records chosen;
    std::ranges::copy_if(summary.records, std::back_inserter(chosen), holds);
    return chosen;
  };
  const Records alike = those_that([&](const Record* each) {
    return each->status == gravest.status && each->required == gravest.required;
  });
  const bool are_all = alike.size() == summary.records.size();
  const Records waived = those_that(has_waived_finding);
  if (gravest.status == Status::pass && !waived.empty()) {
    return "a finding is waived" +
           (waived.size() < summary.records.size() ? " on " + gpus_named(waived) : "");
  }
  if (gravest.gpus.empty()) return own_note(gravest);
  if (!figures_differ || summary.worst->status != gravest.status)
    return notes_by_gpu(alike, are_all);
  // The row names the GPU of its figure, and the note goes with that figure.
  std::string note = own_note(*summary.worst);
  if (alike.size() == 1 || (are_all && gravest.status == Status::pass)) return note;
  const std::string who = are_all ? "on all GPUs" : gpus_named(alike);
  return note.empty() ? who : fmt::format("{}; GPU {}: {}", who, summary.worst_gpu, note);
}

}  // namespace

bool shows_figures(const Record& record) {
  return !record.metrics.empty() && record.status != Status::skip;
}

std::string gpus_text(const Record& record) {
  return fmt::format("{}", fmt::join(record.gpus, ", "));
}

std::vector<CheckSummary> summaries_of(const Result& result) {
  std::vector<CheckSummary> summaries;
  std::map<std::string, std::size_t> places;
  for (const Record& record : result.checks) {
    const auto [place, is_new] = places.try_emplace(record.id, summaries.size());
    if (is_new) summaries.emplace_back();
    summaries[place->second].records.push_back(&record);
  }
  for (CheckSummary& summary : summaries) {
    summary.gravest = std::ranges::max(summary.records, {}, [](const Record* record) {
      return record->required ? static_cast<int>(record->status) : -1;
    });
    const bool figures_differ = choose_figures(summary);
    summary.note = note_for(summary, figures_differ);
  }
  return summaries;
}

}  // namespace gpuvet
