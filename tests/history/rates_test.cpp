#include <sys/resource.h>

#include <cmath>
#include <iostream>
#include <numbers>
#include <random>

#include "harness/output/export/formats.hpp"
#include "tests/history/weeks.hpp"
#include "tests/support/shell.hpp"

/// False alarms and detection in made-up histories of 26 weekly standard runs. They start from real
/// runs. $GPUVET_LONG_TESTS gives the figures of docs/history.md.
namespace gpuvet::analysis {
namespace {

/// But for `recorded`, each figure has the deviation that noise.json allows it.
enum class Scatter : std::uint8_t { recorded, normal, heavy_tails, wandering };
constexpr auto names(Scatter /*unused*/) {
  return std::array{"recorded", "normal", "heavy tails", "wandering"};
}
constexpr std::array scatters{Scatter::recorded, Scatter::normal, Scatter::heavy_tails,
                              Scatter::wandering};

struct PlantedLoss {
  const char* name = "";
  const char* check = "";
  double per_week = 0;
  double step = 0;
  int from_week = 0;
};

class HistoryRates : public ShellTest {
 protected:
  void SetUp() override {
    const auto reader = [](const std::string& text, const std::string& path) {
      return parse_result(text, path);
    };
    for (const std::string batch : {"e", "f", "h100"}) {
      ASSERT_EQ(shell(fmt::format("mkdir {0} && tar xf '{1}/results-schema/runs/{0}.tar.gz' -C {0}",
                                  batch, SOURCE_FOLDER))
                    .code,
                0);
      batches_.push_back(read_corpus({folder().path(batch)}, reader, pool_,
                                     std::bind_front(&Packer::pack, &packer_))
                             .runs);
    }
  }

  static bool is_long() { return !variable("GPUVET_LONG_TESTS").empty(); }

  Corpus made_up(Scatter scatter, int gpus, const PlantedLoss& loss = {}) {
    const std::vector<Digest>& batch = batches_[chance_() % batches_.size()];
    const auto draw = [&]() -> const PackedRun& {
      return *batch[scatter == Scatter::recorded ? chance_() % batch.size() : 0].packed;
    };
    std::vector<Numbers> states(static_cast<std::size_t>(gpus));
    Corpus corpus;
    for (int week = 0; week < 26; ++week) {
      PackedRun run{.time = first_monday + (week * week_seconds),
                    .boot_id = pool_.text(""),
                    .cards = {draw().cards.front()}};
      for (Numbers& state : states) {
        PackedCard card = draw().cards.back();
        card.gpu_index = static_cast<int>(run.cards.size()) - 1;
        card.key = card.uuid = card.bus_id = pool_.text(fmt::format("GPU-{}", card.gpu_index));
        card.counters = batch.front().packed->cards.back().counters;
        if (scatter != Scatter::recorded) add_scatter(card, scatter, state);
        if (week >= loss.from_week) plant(card, loss, week);
        run.cards.push_back(std::move(card));
      }
      corpus.runs.emplace_back(batch.front()).packed = std::make_shared<PackedRun>(std::move(run));
    }
    return corpus;
  }

  /// Copies of one node's history under other names.
  Corpus many_nodes(const Corpus& one, std::size_t results) {
    const std::size_t nodes = ((results - 1) / one.runs.size()) + 1;
    Corpus all;
    for (const Digest& run : one.runs) {
      for (std::size_t node = 0; node < nodes; ++node) {
        Digest& copy = all.runs.emplace_back(run);
        copy.hostname = fmt::format("node{}", node);
        PackedRun packed = *run.packed;
        for (PackedCard& card : packed.cards)
          card.key = card.uuid = pool_.text(fmt::format("GPU-{:032}-{}", node, card.gpu_index));
        copy.packed = std::make_shared<PackedRun>(packed);
      }
    }
    return all;
  }

 private:
  static void plant(PackedCard& card, const PlantedLoss& loss, int week) {
    for (const FigureSlot& slot : *card.slots) {
      if (slot.series->headline && glob_matches(loss.check, slot.series->check))
        card.values[slot.at] *= static_cast<float>(1 - loss.step - (loss.per_week * week));
    }
  }

  void add_scatter(PackedCard& card, Scatter scatter, Numbers& state) {
    const std::vector<FigureSlot>& slots = *card.slots;
    while (state.size() < slots.size()) state.push_back(normal_(chance_));
    for (std::size_t i = 0; i < slots.size(); ++i) {
      const double kept = scatter == Scatter::wandering ? 0.5 : 0;
      state[i] = scatter == Scatter::heavy_tails
                     ? student_(chance_) / std::numbers::sqrt3
                     : (kept * state[i]) + (std::sqrt(1 - (kept * kept)) * normal_(chance_));
      const Series& series = *slots[i].series;
      const double deviation = (slots[i].steadied ? series.steadied_noise : series.noise).run;
      card.values[slots[i].at] *= static_cast<float>(std::exp(deviation * state[i]));
    }
  }

  Pool pool_;
  Packer packer_;
  std::vector<std::vector<Digest>> batches_;
  std::mt19937_64 chance_{
      static_cast<std::uint64_t>(parse_integer(variable("GPUVET_SEED")).value_or(2027))};
  std::normal_distribution<> normal_;
  std::student_t_distribution<> student_{3};
};

TEST_F(HistoryRates, AtMostOneSteadyNodeInAHundredRaisesAnAlarm) {
  const int histories = is_long() ? 1000 : 4;
  for (const Scatter scatter : scatters) {
    std::map<Verdict, int> verdicts;
    std::map<std::string, int> causes;
    for (int i = 0; i < histories; ++i) {
      const Corpus corpus = made_up(scatter, 8);
      const History history = follow_history(corpus);
      ++verdicts[history.verdict];
      if (history.verdict != Verdict::pass) ++causes[history.notes.front().code];
    }
    std::cout << fmt::format("{}: of {} steady nodes, {} warn and {} fail\n", name_of(scatter),
                             histories, verdicts[Verdict::warn], verdicts[Verdict::fail]);
    EXPECT_LE(histories - verdicts[Verdict::pass], histories / 100)
        << testing::PrintToString(causes);
  }
}

TEST_F(HistoryRates, PlantedLossesAreFound) {
  const int histories = is_long() ? 200 : 3;
  constexpr std::array<PlantedLoss, 4> losses{
      {{.name = "0.2% a week", .check = read, .per_week = 0.002},
       {.name = "1% from week 13", .check = read, .step = 0.01, .from_week = 13},
       {.name = "2% in the last two runs", .check = read, .step = 0.02, .from_week = 24},
       {.name = "4% from week 13", .check = "compute.gemm_bf16", .step = 0.04, .from_week = 13}}};
  for (const PlantedLoss& loss : losses) {
    for (const Scatter scatter : scatters) {
      int found = 0;
      for (int i = 0; i < histories; ++i) {
        const Corpus corpus = made_up(scatter, 1, loss);
        const History history = follow_history(corpus);
        found +=
            history.verdict == Verdict::fail && history.notes.front().check == loss.check ? 1 : 0;
      }
      std::cout << fmt::format("{}, {}, {}: {} of {} fail\n", loss.check, loss.name,
                               name_of(scatter), found, histories);
      EXPECT_GE(found, loss.per_week > 0 ? histories : 9 * histories / 10) << loss.name;
    }
  }
}

TEST_F(HistoryRates, FiftyThousandResultsOfEightGpusThatAllDeclineFitInAGibibyte) {
  if (!is_long()) GTEST_SKIP() << "it takes minutes; set GPUVET_LONG_TESTS";
  const Corpus corpus = many_nodes(
      made_up(Scatter::recorded, 8, {.check = "bandwidth.device_*", .per_week = 0.002}), 50'000);
  const History history = follow_history(corpus);
  EXPECT_GE(history.notes.size(), 8 * history.nodes.size());
  for (const std::string format : {"html", "json"}) {
    const std::size_t size = exports::rendered(history, format, {}).size();
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::cout << fmt::format("{}: {} kB, at a peak of {} MiB\n", format, size / 1000,
                             usage.ru_maxrss / 1024);
    EXPECT_LT(usage.ru_maxrss, 1 << 20);
  }
}

}  // namespace
}  // namespace gpuvet::analysis
