#include "tests/compare/made_up.hpp"

namespace gpuvet::analysis {
namespace {

class Compare : public testing::Test {
 protected:
  Comparison of(const std::vector<Result>& before, const std::vector<Result>& after) {
    return compare(corpus_of(before, pool_), corpus_of(after, pool_));
  }

 private:
  Pool pool_;
};

const Change& change_of(const Comparison& comparison, const std::string& check) {
  for (const Change& change : comparison.pairings.at(0).changes) {
    if (change.series->check == check) return change;
  }
  throw std::out_of_range(check);
}

std::vector<Result> cluster(const std::string& prefix, int nodes, double factor = 1) {
  std::vector<Result> results;
  results.reserve(static_cast<std::size_t>(nodes));
  for (int node = 0; node < nodes; ++node) {
    results.push_back(scaled(made_up_node(prefix + std::to_string(node), 2), read,
                             factor * (1 + (0.001 * (node % 5)))));
  }
  return results;
}

TEST_F(Compare, ARegressionNeedsBothAStatisticalAndAPracticalDifference) {
  const Result node = made_up_node("a");
  const auto call = [&](double factor, std::size_t runs) {
    return change_of(of(std::vector(runs, node), std::vector(runs, scaled(node, read, factor))),
                     read)
        .estimate.call;
  };
  EXPECT_EQ(call(0.98, 1), Call::worse);
  EXPECT_EQ(call(1.02, 1), Call::better);
  EXPECT_EQ(call(0.99, 1), Call::undecided);
  EXPECT_EQ(call(0.99, 5), Call::worse);
  EXPECT_EQ(call(0.996, 40), Call::same);
}

TEST_F(Compare, PairsByUuidNotByIndexAndNamesWhatChanged) {
  const Result before = made_up_node("a", 2);
  Result after = scaled(before, read, 0.9, 0);
  std::swap(after.gpus[0].uuid, after.gpus[1].uuid);
  after.node.driver_version = after.node.kernel_module_version = "590.1";
  after.gpus[0].ecc = false;
  after.gpus[0].power_limit_w = 400;
  after.gpus[0].memory_bytes -= 1U << 28U;
  after.node.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  const Comparison comparison = of({before}, {after});
  ASSERT_THAT(lines_of(comparison.notes),
              ElementsAre("compare.regression a, GPU 0 bandwidth.device_read"));
  EXPECT_EQ(comparison.notes[0].place.gpu, "GPU-a-1");
  EXPECT_THAT(evidence_of(comparison.notes[0]), HasSubstr("power limit: 400 W here, 700 W before"));
  EXPECT_EQ(comparison.verdict, Verdict::fail);
  Strings changes;
  for (const StackChange& each : comparison.stack)
    changes.push_back(each.setting + " " + values_text(each, each.after));
  EXPECT_THAT(changes, UnorderedElementsAre("driver 590.1", "$CUDA_LAUNCH_BLOCKING 1", "ECC off",
                                            "power limit 400 W"));
}

TEST_F(Compare, DirectionCountsAndZeroIsAFigure) {
  const Result node = made_up_node("a", 1, {"*.memory_latency", "mps.overlap", "*.two_processes"});
  EXPECT_EQ(of({node}, {scaled(node, "*latency", 0.5)}).verdict, Verdict::pass);
  EXPECT_EQ(of({node}, {scaled(node, "*latency", 1.5)}).verdict, Verdict::fail);
  EXPECT_EQ(of({node}, {scaled(node, "mps.overlap", 0)}).verdict, Verdict::fail);
  Result longer = node;
  figure_of(longer, "timeslice.two_processes", "slice") *= 2;
  EXPECT_THAT(lines_of(of({node}, {longer}).notes),
              ElementsAre("compare.changed a, GPU 0 timeslice.two_processes"));
}

TEST_F(Compare, OtherCardsGetWiderTolerancesAndOneSlowAmongThemIsFound) {
  const Result other = made_up_node("b", 8);
  EXPECT_EQ(of({made_up_node("a", 8)}, {scaled(other, read, 0.98)}).verdict, Verdict::pass);
  EXPECT_THAT(lines_of(of({made_up_node("a", 8)}, {scaled(other, read, 0.9, 5)}).notes),
              ElementsAre("compare.regression b, GPU 5 bandwidth.device_read"));
}

TEST_F(Compare, ALostGpuFailsEvenInOneRunOfSeveral) {
  const Result node = made_up_node("a", 8);
  const Comparison comparison = of({node}, {node, without_gpu(node, 3), node});
  EXPECT_THAT(lines_of(comparison.notes), ElementsAre("compare.gpu_lost a, GPU 3"));
  EXPECT_EQ(comparison.verdict, Verdict::fail);
  EXPECT_EQ(of({made_up_node("a")}, {made_up_node("a", 0)}).verdict, Verdict::fail);
  EXPECT_THAT(lines_of(of({node}, {made_up_node("b", 7)}).notes),
              ElementsAre("compare.gpu_lost b"));
}

TEST_F(Compare, AReplacedGpuIsAChangeAndIsStillJudged) {
  const Result before = made_up_node("a", 2);
  Result after = before;
  after.gpus[1].uuid = "GPU-new";
  const Comparison comparison = of({before}, {after});
  EXPECT_EQ(comparison.verdict, Verdict::pass);
  EXPECT_EQ(comparison.stack.at(0).after.at(0).first, "GPU-new");
  EXPECT_EQ(of({before}, {scaled(after, read, 0.9, 1)}).verdict, Verdict::fail);
}

TEST_F(Compare, ListsChecksThatNoLongerPass) {
  const Result before = made_up_node("a");
  Result after = before;
  record_of(after, "mps.overlap") = {
      .id = "mps.overlap", .gpus = {0}, .status = Status::skip, .required = false};
  std::erase_if(after.checks, [](const Record& each) { return each.id == read; });
  EXPECT_EQ(of({before}, {after}).verdict, Verdict::incomplete);
  record_of(after, "driver.version").status = Status::fail;
  EXPECT_THAT(lines_of(of({before}, {after}).notes),
              ElementsAre("compare.check_worse a driver.version",
                          "compare.check_worse a, GPU 0 mps.overlap",
                          "compare.check_absent a, GPU 0 bandwidth.device_read"));
  EXPECT_THAT(lines_of(of({after}, {after}).notes),
              ElementsAre("compare.not_passing a driver.version"));
  EXPECT_EQ(of({after}, {before}).verdict, Verdict::pass);
}

TEST_F(Compare, SaysWhyFiguresAreNotComparable) {
  const Result before = made_up_node("a");
  const auto reason = [&](const std::function<void(Result&)>& change) {
    Result after = scaled(before, read, 0.5);
    change(after);
    const Comparison comparison = of({before}, {after});
    EXPECT_THAT(comparison.verdict, testing::AnyOf(Verdict::warn, Verdict::incomplete));
    return reason_text(change_of(comparison, read).reason);
  };
  EXPECT_EQ(reason([](Result& r) { record_of(r, read).version = 99; }),
            "the method version is 99, not 1");
  EXPECT_THAT(reason([](Result& r) { record_of(r, read).parameters["array_bytes"] = 1.0; }),
              HasSubstr("array_bytes=1, not array_bytes=17179869184"));
  EXPECT_THAT(reason([](Result& r) { conditions_of(r, read).mps_client = true; }),
              HasSubstr("MPS"));
  EXPECT_EQ(reason([](Result& r) { r.gpus[0].sm_count = 60; }), "the SM count is 60, not 132");
}

TEST_F(Compare, NothingToCompareIsNoPass) {
  const Result bare = made_up_node("a", 1, {"driver.*"});
  EXPECT_EQ(of({bare}, {bare}).verdict, Verdict::incomplete);
  EXPECT_EQ(of({bare}, {made_up_node("a", 1, {"*"})}).verdict, Verdict::incomplete);
}

TEST_F(Compare, AnotherModelStandsSideBySide) {
  const Comparison comparison = of({made_up_node("a")}, {as_h100(made_up_node("b"))});
  EXPECT_THAT(lines_of(comparison.notes), ElementsAre("compare.other_model b, GPU 0"));
  const Change& change = change_of(comparison, read);
  EXPECT_EQ(change.estimate.call, Call::side_by_side);
  EXPECT_NEAR(std::exp(change.estimate.change), 0.69, 0.02);
  EXPECT_NEAR(change.before.share, 0.97, 0.01);
  EXPECT_NEAR(change.after.share, 0.958, 0.001);
}

TEST_F(Compare, ALossInAFewRunsWarns) {
  const Result node = made_up_node("a");
  const Comparison comparison =
      of(std::vector(5, node), {node, node, scaled(node, read, 0.8), node, node});
  EXPECT_THAT(lines_of(comparison.notes),
              ElementsAre("compare.unsteady a, GPU 0 bandwidth.device_read"));
}

TEST_F(Compare, TwoClustersAreComparedByDistribution) {
  EXPECT_EQ(of(cluster("a", 12), cluster("b", 9, 0.99)).verdict, Verdict::pass);
  const Comparison slower = of(cluster("a", 12), cluster("b", 9, 0.96));
  EXPECT_THAT(lines_of(slower.notes), ElementsAre("compare.regression bandwidth.device_read"));
  EXPECT_EQ(slower.pairings.at(0).basis, Basis::same_model);
  EXPECT_EQ(change_of(slower, read).after.count, 18);
}

TEST_F(Compare, OneClusterShowsALossWithinEachNodesNoiseAndAnAbsentNode) {
  const Comparison comparison = of(cluster("a", 12), cluster("a", 11, 0.992));
  EXPECT_THAT(lines_of(comparison.notes),
              ElementsAre("compare.regression bandwidth.device_read", "compare.node_absent a11"));
  EXPECT_EQ(of(cluster("a", 12), cluster("a", 1)).verdict, Verdict::pass);
}

}  // namespace
}  // namespace gpuvet::analysis
