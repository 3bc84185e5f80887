#include "harness/base/number_pattern.hpp"
#include "suites/share/advice.hpp"
#include "tests/support/scratch.hpp"

/// All figures are made up.
namespace gpuvet {
namespace {

void add_trials(std::vector<Trial>& trials, SharingMode mode, int clients,
                const std::vector<double>& totals, double overlap = 1) {
  for (const double total : totals) {
    trials.push_back(
        {.mode = mode,
         .clients = clients,
         .throughput = total,
         .client_throughputs = std::vector(static_cast<std::size_t>(clients), total / clients),
         .overlap = overlap,
         .mps_clients = clients});
  }
}

std::string advice_for(const std::vector<double>& sliced, const std::vector<double>& under_mps,
                       double overlap = 1) {
  std::vector<Trial> trials;
  add_trials(trials, SharingMode::alone, 1, {990, 1000, 1010});
  add_trials(trials, SharingMode::time_sliced, 4, sliced, overlap);
  add_trials(trials, SharingMode::mps, 4, under_mps, overlap);
  const auto advice = share::advise(setups_of(trials), true);
  return advice ? advice->finding.summary : "none";
}

TEST(SharingAdvice, IsTheSimplestSetupThatNoOtherBeats) {
  EXPECT_THAT(advice_for({970, 980, 990}, {2400, 2410, 2420}),
              HasSubstr("4 clients under MPS, for 2.41"));
  EXPECT_THAT(advice_for({1500, 1510, 1520}, {1530, 1540, 1550}),
              HasSubstr("4 time-sliced clients"));
  EXPECT_THAT(advice_for({1000, 1010, 1020}, {1020, 1030, 1040}), HasSubstr("within the noise"));
  EXPECT_THAT(advice_for({900, 901, 902}, {950, 1300, 1400}), HasSubstr("within the noise"));
  EXPECT_THAT(advice_for({800, 801, 802}, {900, 901, 902}),
              HasSubstr("every way of sharing it is slower"));
  EXPECT_EQ(advice_for({4000, 4000, 4000}, {4000, 4000, 4000}, 0.1), "none");
}

TEST(SharingAdvice, AllowsForClientsThatPartlyRanAlone) {
  EXPECT_THAT(advice_for({1060, 1080, 1150}, {1020, 1030, 1040}), HasSubstr("4 time-sliced"));
  EXPECT_THAT(advice_for({1060, 1080, 1150}, {1020, 1030, 1040}, 0.8), HasSubstr("Do not share"));
  EXPECT_THAT(advice_for({1060, 1080, 1150}, {2260, 2270, 2280}, 0.8), HasSubstr("under MPS"));
}

TEST(SharingSetups, HaveEachClientsSlowdownAndTheirFairness) {
  std::vector<Trial> trials;
  add_trials(trials, SharingMode::alone, 1, {90, 100, 110});
  trials.push_back({.mode = SharingMode::time_sliced,
                    .clients = 2,
                    .throughput = 100,
                    .client_throughputs = {20, 80}});
  const auto setups = setups_of(trials);
  EXPECT_DOUBLE_EQ(spread_of(setups.at(0)), 0.1);
  EXPECT_DOUBLE_EQ(setups.at(1).least_slowdown, 1.25);
  EXPECT_DOUBLE_EQ(setups.at(1).most_slowdown, 5);
  EXPECT_NEAR(setups.at(1).fairness, 0.735, 0.001);
}

TEST(NumberPatterns, FindsTheNumberOfItsGroupOrItsMatch) {
  EXPECT_EQ(NumberPattern(R"(step \d+: (\S+) it/s)").find_in("step 7: 1,134.5 it/s"), 1134.5);
  EXPECT_EQ(NumberPattern("rate=.*").find_in("8 GPUs, rate=2.5e3, done"), 2500);
  EXPECT_EQ(NumberPattern("rate=(.*)").find_in("rate=12,5"), std::nullopt);
  EXPECT_EQ(NumberPattern("(.*)x").find_in(std::string(100'000, 'a')), std::nullopt);
}

}  // namespace
}  // namespace gpuvet
