#include "harness/analysis/fleet/fleet.hpp"

#include <iostream>
#include <numbers>
#include <random>

#include "tests/compare/made_up.hpp"

namespace gpuvet::analysis {
namespace {

class Fleets : public testing::Test {
 protected:
  static std::vector<Result> nodes(int count, int gpus = 4) {
    std::vector<Result> results;
    results.reserve(static_cast<std::size_t>(count));
    for (int node = 0; node < count; ++node) {
      results.push_back(
          scaled(made_up_node(fmt::format("n{:02}", node), gpus), read, 1 + (0.001 * (node % 5))));
    }
    return results;
  }

  Fleet of(const std::vector<Result>& results) {
    corpus_ = corpus_of(results, pool_);
    return survey_fleet(corpus_);
  }
  Strings findings(const std::vector<Result>& results) { return lines_of(of(results).notes); }

 private:
  Pool pool_;
  Corpus corpus_;
};

TEST_F(Fleets, FindsASlowGpuAndASlowNodeWithTheirCauses) {
  auto all = nodes(10);
  EXPECT_EQ(of(all).verdict, Verdict::pass);
  all[2] = scaled(all[2], "compute.*", 0.7, 0);
  Conditions& hot = conditions_of(all[2], "compute.gemm_bf16");
  hot.clock_events["software_thermal"] = hot.samples;
  hot.sm_clock_mhz = Spread{.median = 900};
  all[7] = scaled(all[7], read, 0.9);
  for (Gpu& gpu : all[7].gpus) gpu.ecc = false;
  const Fleet fleet = of(all);
  ASSERT_THAT(lines_of(fleet.notes),
              ElementsAre("fleet.slow_gpu n02, GPU 0 compute.gemm_bf16",
                          "fleet.slow_gpu n02, GPU 0 compute.gemm_bf16",
                          "fleet.slow_node n07 bandwidth.device_read", "fleet.drift n07"));
  EXPECT_THAT(evidence_of(fleet.notes[0]), AllOf(HasSubstr("too hot"), HasSubstr("was 900 MHz")));
  EXPECT_THAT(evidence_of(fleet.notes[2]), HasSubstr("ECC: off here, on for the others"));
  EXPECT_EQ(fleet.nodes.at(7).verdict, Verdict::fail);
  EXPECT_THAT(fleet.nodes.at(7).heat, Contains(Heat::slow));
}

TEST_F(Fleets, AFewNodesGetFixedTolerancesAndOneNodeHasItsSiblings) {
  auto two = nodes(2, 1);
  two[0] = scaled(two[0], read, 0.95);
  EXPECT_THAT(findings(two), ElementsAre("fleet.slow_gpu n00, GPU 0 bandwidth.device_read"));
  EXPECT_THAT(findings({scaled(nodes(1)[0], read, 0.98, 2)}), IsEmpty());
  EXPECT_EQ(of({scaled(nodes(1)[0], read, 0.95, 2)}).verdict, Verdict::fail);
  EXPECT_EQ(of(nodes(1, 1)).verdict, Verdict::incomplete);
}

TEST_F(Fleets, GroupsLikeWithLike) {
  auto all = nodes(10);
  all[0] = as_h100(all[0]);
  all[1] = as_h100(all[1]);
  EXPECT_THAT(findings(all), IsEmpty());
  all[5].gpus[3].sm_count = 120;
  EXPECT_THAT(findings(all), ElementsAre("fleet.drift n05"));
  all[5] = made_up_node("n05", 4, {"driver.*"});
  EXPECT_EQ(of(all).verdict, Verdict::incomplete);
  all[5] = made_up_node("n05", 4, {"driver.*", read});
  EXPECT_THAT(findings(all), Contains("fleet.not_compared n05, GPU 0"));
}

TEST_F(Fleets, ListsDriftFailuresAndMissingGpus) {
  auto all = nodes(32);
  for (std::size_t node = 0; node < 8; ++node) {
    for (Gpu& gpu : all[node].gpus) gpu.ecc = false;
  }
  const Fleet drifting = of(all);
  EXPECT_EQ(drifting.verdict, Verdict::warn);
  EXPECT_EQ(drifting.notes.size(), 8);
  EXPECT_EQ(finding_of(drifting.notes.at(0)).summary,
            "8 nodes of 32 have ECC off, where on is usual.");
  all[10].verdict = Verdict::incomplete;
  EXPECT_EQ(of(all).verdict, Verdict::incomplete);
  record_of(all[11], "driver.version").status = Status::fail;
  all[12] = without_gpu(all[12], 1);
  EXPECT_THAT(findings(all),
              testing::IsSupersetOf(
                  {"fleet.node_incomplete n10", "fleet.node_failed n11", "fleet.gpu_missing n12"}));
}

TEST_F(Fleets, SeesWhatAllOrMostNodesShare) {
  auto all = nodes(10);
  for (Result& node : all) node = scaled(node, read, 0.88);
  EXPECT_THAT(findings(all), ElementsAre("fleet.slow_as_a_whole bandwidth.device_read"));
  EXPECT_EQ(of(all).verdict, Verdict::fail);
  all = nodes(10);
  for (std::size_t node = 0; node < 7; ++node)
    all[node] = scaled(all[node], "*.host_to_device", 0.7);
  EXPECT_THAT(findings(all), ElementsAre("fleet.split bandwidth.host_to_device"));
}

TEST_F(Fleets, TakesEachNodesNewestRunWhichNoDoctorClears) {
  auto all = nodes(3);
  const Result slow = scaled(all[0], read, 0.5);
  all.insert(all.begin(), slow);
  EXPECT_THAT(findings(all), IsEmpty());
  all.push_back(slow);
  all.push_back(made_up_node("n00", 4, {"driver.*"}));
  all.back().run.command = doctor_command;
  EXPECT_THAT(findings(all), ElementsAre("fleet.slow_node n00 bandwidth.device_read"));
  all = nodes(3);
  all[0].node.hostname = "n01";
  EXPECT_THAT(findings(all), ElementsAre("fleet.shared_name n01"));
}

/// Made-up fleets of eight-GPU nodes with every figure of a standard run. Half of each variance
/// is shared within a node. $GPUVET_NODES sets how many nodes each size of fleet adds up to, and
/// adds heavy tails with an eighth as many.
class Simulation {
 public:
  /// `freedom` is of Student's distribution, whose tails are heavy; zero for a normal one.
  explicit Simulation(double freedom) : freedom_(freedom) {}

  struct Score {
    double found_percent = 0;
    double alarms_per_thousand = 0;
  };

  Score run(int fleet_size, int nodes) {
    int slowed = 0;
    int found = 0;
    int healthy = 0;
    int alarms = 0;
    for (int made = 0; made < nodes; made += fleet_size) {
      Corpus corpus;
      // Every eighth node has one slow GPU.
      for (int node = 0; node < fleet_size; ++node)
        corpus.runs.push_back(make(node, node % 8 == 0));
      const Fleet fleet = survey_fleet(corpus);
      found += static_cast<int>(std::ranges::count_if(fleet.notes, [](const Note& note) {
        return note.place.hostname.ends_with("slow") && note.place.gpu_index == 3 &&
               note.check == read;
      }));
      for (const FleetNode& node : fleet.nodes) {
        const bool slow = node.run->hostname.ends_with("slow");
        ++(slow ? slowed : healthy);
        alarms += !slow && node.verdict != Verdict::pass ? 1 : 0;
      }
    }
    const Score score{100.0 * found / slowed, 1000.0 * alarms / healthy};
    std::cout << fmt::format(
        "tails {}, fleets of {}: found {} of {} ({:.2f}%); {} alarms in {} nodes ({:.2f} in "
        "1,000)\n",
        freedom_, fleet_size, found, slowed, score.found_percent, alarms, healthy,
        score.alarms_per_thousand);
    std::cout.flush();
    return score;
  }

 private:
  double half_of_variance() {
    if (freedom_ == 0) return normal_(random_) / std::numbers::sqrt2;
    return std::student_t_distribution(freedom_)(random_) *
           std::sqrt((freedom_ - 2) / freedom_ / 2);
  }

  Digest make(int number, bool slow) {
    Digest node = model_;
    node.hostname = std::to_string(number) + (slow ? " slow" : "");
    Numbers shared(node.cards.back().figures.size());
    for (double& each : shared) each = half_of_variance();
    for (Card& card : node.cards) {
      card.place.hostname = node.hostname;
      for (std::size_t i = 0; Figure& figure : card.figures) {
        const std::string& check = figure.series->check;
        figure.value *= 1 + ((check.starts_with("compute") ? 0.02 : 0.005) *
                             (shared[i++] + half_of_variance()));
        if (slow && card.place.gpu_index == 3 && check == read) figure.value *= 0.95;
      }
    }
    return node;
  }

  double freedom_;
  Pool pool_;
  Digest model_ = digest_of(made_up_node("", 8, {"*"}), "", pool_);
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a test must repeat.
  std::mt19937_64 random_{1};
  std::normal_distribution<> normal_;
};

TEST(SimulatedFleets, SlowGpusAreFoundWithFewFalseAlarms) {
  const auto asked = parse_integer(variable("GPUVET_NODES"));
  const auto nodes = static_cast<int>(asked.value_or(1200));
  for (const int size : asked ? std::vector{4, 8, 32, 1000} : std::vector{32}) {
    const auto score = Simulation(0).run(size, nodes);
    EXPECT_GE(score.found_percent, 99);
    EXPECT_LE(score.alarms_per_thousand, 1);
    if (!asked) continue;
    for (const double freedom : {10, 5, 3}) Simulation(freedom).run(size, nodes / 8);
  }
}

}  // namespace
}  // namespace gpuvet::analysis
