#include "harness/analysis/baseline/baseline.hpp"

#include "harness/apps/cli/baselines.hpp"
#include "harness/base/embedded.hpp"
#include "harness/judge/merge.hpp"
#include "tests/compare/made_up.hpp"

namespace gpuvet::analysis {
namespace {

/// Through its file, as in use.
Baseline baseline_of(const std::vector<Result>& results) {
  Pool pool;
  return parse_baseline(to_json_document(gpuvet::baseline_of(corpus_of(results, pool))), "b.json");
}

Result held_against(const Baseline& baseline, Result result) {
  Policy policy = with_defaults();
  policy.baseline = baseline;
  return judge(std::move(result), policy, catalogue());
}

TEST(Baseline, IsTightForItsOwnCardAndWiderForAnother) {
  const Result own = made_up_node("a");
  const Baseline baseline = baseline_of({own});
  EXPECT_EQ(held_against(baseline, own).verdict, Verdict::pass);
  EXPECT_THAT(codes_of(held_against(baseline, scaled(own, read, 0.98)), read),
              ElementsAre("baseline.regression"));
  EXPECT_EQ(held_against(baseline, scaled(made_up_node("b"), read, 0.98)).verdict, Verdict::pass);
  EXPECT_EQ(held_against(baseline, scaled(made_up_node("b"), read, 0.95)).verdict, Verdict::fail);
}

TEST(Baseline, LeavesOutliersAndBadRunsOutAndSaysSo) {
  const Result own = made_up_node("a");
  Result failed = scaled(made_up_node("d"), read, 0.5);
  failed.verdict = Verdict::fail;
  const Baseline baseline = baseline_of({own, own, scaled(own, read, 0.9), made_up_node("b"),
                                         scaled(made_up_node("c"), read, 0.9), failed});
  const BaselineFigure& figure = baseline.models.at(0).figures.at(0);
  EXPECT_EQ(figure.value, metric_value(*std::ranges::find(own.checks, read, &Record::id), "rate"));
  EXPECT_EQ(figure.gpus, 2);
  EXPECT_EQ(figure.runs.at("GPU-a-0").size(), 2);
  EXPECT_THAT(baseline.origin.hostnames, ElementsAre("a", "b", "c"));
  EXPECT_THAT(baseline.origin.left_out,
              ElementsAre("5.json: its verdict is fail", HasSubstr("2.json: bandwidth.device_read"),
                          HasSubstr("c, GPU 0: bandwidth.device_read")));
  EXPECT_THAT(refusal([&] { baseline_of({failed}); }),
              HasSubstr("needs at least one run that passed"));
}

TEST(Baseline, ThatDoesNotFitIsNoPass) {
  const Result own = made_up_node("a", 2);
  const Baseline baseline = baseline_of({own});
  EXPECT_EQ(held_against(baseline, as_h100(own)).verdict, Verdict::incomplete);
  EXPECT_EQ(held_against(baseline, without_gpu(own, 1)).verdict, Verdict::fail);
  Result other = own;
  record_of(other, read).parameters.clear();
  EXPECT_THAT(codes_of(held_against(baseline, other), read),
              ElementsAre("baseline.not_comparable"));
  other = own;
  record_of(other, "mps.overlap").stop = Stop{.code = "check.not_applicable"};
  EXPECT_EQ(held_against(baseline, other).verdict, Verdict::incomplete);
}

TEST(Baseline, TravelsInTheResultWithoutOtherNodes) {
  const Result own = made_up_node("a");
  const std::string text = to_json_document(
      held_against(baseline_of({own, made_up_node("elsewhere")}), scaled(own, read, 0.98)));
  EXPECT_THAT(text, Not(HasSubstr("elsewhere")));
  const Result stored = parse_result(text, "r.json");
  EXPECT_EQ(stored.verdict, Verdict::fail);
  EXPECT_EQ(to_json_document(judge(stored, stored.policy.value_or(Policy{}), catalogue())), text);
}

TEST(Baseline, ANewerMinorVersionOpensWholeAndAMajorOneIsRefused) {
  Baseline baseline = baseline_of({made_up_node("a")});
  baseline.baseline_version = "1.9";
  baseline.models.at(0).figures.at(0).unknown["later"] = {"[1]"};
  const std::string text = to_json_document(baseline);
  EXPECT_EQ(to_json_document(parse_baseline(text, "b.json")), text);
  baseline.baseline_version = "2.0";
  EXPECT_THAT(refusal([&] { parse_baseline(to_json_document(baseline), "b.json"); }),
              HasSubstr("b.json: baseline_version 2.0 needs a newer gpuvet"));
  EXPECT_THAT(refusal([] { parse_baseline("{}", "b.json"); }), HasSubstr("not a gpuvet baseline"));
}

/// What the limits come from, as the driver reports it for each model.
Gpu rated(const BaselineModel& model) {
  const std::map<std::string, Gpu> models{{"0x2335",
                                           {.compute_capability = "9.0",
                                            .memory_bus_bits = 6016,
                                            .rated_sm_clock_mhz = 1980,
                                            .rated_memory_clock_mhz = 3201}},
                                          {"0x2330",
                                           {.compute_capability = "9.0",
                                            .memory_bus_bits = 5120,
                                            .rated_sm_clock_mhz = 1980,
                                            .rated_memory_clock_mhz = 2619}},
                                          {"0x1db1",
                                           {.compute_capability = "7.0",
                                            .memory_bus_bits = 4096,
                                            .rated_sm_clock_mhz = 1530,
                                            .rated_memory_clock_mhz = 877}},
                                          {"0x1db5",
                                           {.compute_capability = "7.0",
                                            .memory_bus_bits = 4096,
                                            .rated_sm_clock_mhz = 1530,
                                            .rated_memory_clock_mhz = 877}}};
  Gpu gpu = models.at(model.pci_device_id);
  gpu.name = model.name;
  gpu.sm_count = model.sm_count;
  return gpu;
}

TEST(Reference, EveryFigureHasASourceAndLiesBetweenItsFloorAndItsPhysicalLimit) {
  const Catalogue checks = catalogue();
  const Policy policy = with_defaults();
  int figures = 0;
  for (const BaselineModel& model :
       parse_baseline(embedded::file("results-schema/reference.json"), "").models) {
    const Result result{.gpus = {rated(model)}};
    for (const BaselineFigure& figure : model.figures) {
      SCOPED_TRACE(model.name + " " + figure.check + " " + figure.metric);
      const Record record{.id = figure.check, .gpus = {0}};
      const auto& metrics = find_check(checks, figure.check)->metrics;
      const MetricSpec& spec = *std::ranges::find(metrics, figure.metric, &MetricSpec::name);
      const double limit = spec.limit(evidence_for(result, record, policy)).value_or(Limit{}).peak;
      EXPECT_EQ(figure.unit, spec.unit);
      EXPECT_NEAR(figure.limit.value_or(0), limit, limit * 1e-4);
      EXPECT_THAT(figure.value / limit, AllOf(testing::Gt(0.5), testing::Lt(1)));
      EXPECT_NE(figure.source, "");
      ++figures;
    }
  }
  EXPECT_GT(figures, 20);
}

TEST(Merge, KeepsTheWorstRunOfACheckAndAGpuThatWasAbsentFails) {
  const Result first = judged(made_up_node("a", 2, {"driver.*", read}));
  const Result second = judged(made_up_node("a", 2, {"driver.*", "memory.sweep"}));
  const auto whole = [](const std::vector<Result>& parts) {
    return judged(merged(parts, catalogue()));
  };
  const Result good = whole({second, first});
  EXPECT_EQ(good.verdict, Verdict::pass);
  EXPECT_EQ(good.checks.size(), first.checks.size() + 2);
  EXPECT_THAT(good.run.only, testing::IsSupersetOf({read, "memory.sweep"}));
  EXPECT_EQ(whole({judged(scaled(first, read, 0.5)), first, second}).verdict, Verdict::fail);
  EXPECT_EQ(whole({first, without_gpu(second, 1)}).verdict, Verdict::fail);
  Result upgraded = second;
  upgraded.node.driver_version = "595.1";
  EXPECT_THAT(refusal([&] { whole({first, upgraded}); }), HasSubstr("the node changed"));
  EXPECT_THAT(refusal([&] { whole({first, made_up_node("b")}); }), HasSubstr("from one node"));
}

}  // namespace
}  // namespace gpuvet::analysis
