#pragma once

#include "harness/analysis/history/history.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/sorting.hpp"
#include "tests/compare/made_up.hpp"

/// Made-up histories.
namespace gpuvet::analysis {

/// 2027-01-04.
inline constexpr std::int64_t first_monday = 1'799'020'800;

inline Result in_week(Result result, double week) {
  result.run.started = timestamp(first_monday + static_cast<std::int64_t>(week * week_seconds));
  return result;
}

using WeeklyChange = std::function<void(Result&, int week)>;

inline std::vector<Result> weekly(const Result& node, int weeks, const WeeklyChange& change = {}) {
  std::vector<Result> results;
  for (int week = 0; week < weeks; ++week) {
    Result& result = results.emplace_back(in_week(node, week));
    if (change) change(result, week);
  }
  return results;
}

/// A history, with all that it points into.
class Followed {
 public:
  explicit Followed(std::vector<Result> results) {
    sort_stably(results, {}, [](const Result& result) { return result.run.started; });
    for (const Result& result : results) {
      corpus_.runs.push_back(
          packer_.pack(result, fmt::format("{}.json", corpus_.runs.size()), pool_));
    }
    history_ = follow_history(corpus_);
  }

  const History& operator*() const { return history_; }
  const History* operator->() const { return &history_; }
  [[nodiscard]] Strings lines() const { return lines_of(history_.notes); }
  [[nodiscard]] std::string words(std::size_t note = 0) const {
    const Note& which = history_.notes.at(note);
    return finding_of(which).summary + '\n' + evidence_of(which);
  }

 private:
  Pool pool_;
  Packer packer_;
  Corpus corpus_;
  History history_;
};

}  // namespace gpuvet::analysis
