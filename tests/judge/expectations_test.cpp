#include "harness/judge/expectations.hpp"

#include "harness/base/embedded.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/json/json.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/output/report/text_report.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/scratch.hpp"

namespace gpuvet {
namespace {

TEST(Expectations, AResultWithoutAnyOneOfItsChecksIsIncomplete) {
  const Result whole = recorded();
  for (std::size_t i = 0; i < whole.checks.size(); i += 7) {
    // The facts alone show that these do not apply to a node without adapters.
    if (whole.checks[i].id.starts_with("network.")) continue;
    Result cut = whole;
    cut.checks.erase(cut.checks.begin() + static_cast<std::ptrdiff_t>(i));
    cut = judged(cut);
    EXPECT_EQ(cut.verdict, Verdict::incomplete);
    EXPECT_THAT(codes_of(cut, whole.checks[i].id), ElementsAre("check.missing"));
    EXPECT_EQ(to_json_line(judged(cut)), to_json_line(cut));
  }
}

TEST(Expectations, AGpuWithoutChecksIsIncompleteUnlessTheRunLeftItOut) {
  Result result = recorded();
  result.gpus.emplace_back(recorded().gpus.front()).index = 1;
  EXPECT_EQ(judged(result).verdict, Verdict::incomplete);
  result.run.gpu = {"0"};
  EXPECT_EQ(judged(result).verdict, Verdict::pass);
}

TEST(Expectations, AReleasedVersionHasExactlyItsListedChecks) {
  std::map<std::string, Strings> lists;
  for (const Descriptor& check : catalogue()) {
    lists[is_passive(check) ? doctor_command : name_of(check.level)].push_back(check.id);
    if (is_passive(check) && !check.imports.empty()) lists[import_command].push_back(check.id);
  }
  const Json releases = Json::parse(embedded::file("results-schema/releases.json"), nullptr, true,
                                    /*ignore_comments=*/true);
  if (!releases.contains(embedded::version)) GTEST_SKIP() << "this version is not released yet";
  for (const auto& [name, ids] : lists) {
    EXPECT_EQ(join(releases[embedded::version].value(name, Strings{}), " "), join(ids, " "))
        << name << ": a change of the checks needs a new version in CMakeLists.txt";
  }
}

TEST(Expectations, AResultStaysWholeWhenALaterReleaseAddsChecks) {
  Catalogue later = catalogue();
  later.push_back({.id = "made.up", .level = Level::quick});
  later.push_back({.id = "made.passive",
                   .execution = {.passive = true, .gate = true, .per_node = true},
                   .assess = [](const Evidence&) { return Findings{}; }});
  Result result = recorded();
  result.tool.version = "0.1.0";
  EXPECT_EQ(judge(result, with_defaults(), later).verdict, Verdict::pass);
  result.tool.version = "99.0.0";
  EXPECT_EQ(judge(result, with_defaults(), later).verdict, Verdict::incomplete);
}

TEST(Expectations, ANarrowRunPassesAndSaysThatItIsNarrow) {
  const Result result = judged(narrowed(recorded(), {"memory.sweep"}));
  EXPECT_EQ(result.verdict, Verdict::pass);
  EXPECT_THAT(verdict_line(result, {}), HasSubstr("a partial run"));
  EXPECT_EQ(std::ranges::count(result.checks, "health.xid", &Record::id), 0);
}

TEST(Expectations, ANarrowRunFailsOnWhatItSawUnlessThatWasOldAndIsSkipped) {
  Result old_fault = narrowed(with_reading(recorded(), Reading::rows_failed, 1), {"memory.sweep"});
  Result found = judged(old_fault);
  EXPECT_THAT(codes_of(found, "health.row_remapping"), ElementsAre("health.remap_failed"));
  EXPECT_FALSE(record_of(found, "health.row_remapping").findings.at(0).during_run);
  old_fault.run.skip = {"health.*"};
  EXPECT_EQ(judged(old_fault).verdict, Verdict::pass);
  found = judged(with_xid_in_run(old_fault, 79));
  EXPECT_EQ(found.verdict, Verdict::fail);
  EXPECT_TRUE(record_of(found, "health.xid").findings.at(0).during_run);
}

TEST(Expectations, WhatThisVersionHasNoRulesForIsNoPassAndItsWrongDataFails) {
  const std::vector<std::function<void(Result&)>> unknowns{
      [](Result& r) { r.run.level = "deep"; },
      [](Result& r) { record_of(r, "memory.sweep").version = 99; },
      [](Result& r) { r.checks.emplace_back(r.checks.back()).id = "made.up"; }};
  for (const auto& change : unknowns) {
    Result result = recorded();
    change(result);
    EXPECT_EQ(judged(result).verdict, Verdict::incomplete);
    EXPECT_EQ(judged(with_wrong_data(result, "memory.sweep")).verdict, Verdict::fail);
  }
}

TEST(Expectations, ALogThatWasHiddenIsIncompleteOnlyIfThePolicyRequiresIt) {
  const char* policy = R"({"required_checks": ["health.xid"]})";
  EXPECT_EQ(judged(recorded(), policy).verdict, Verdict::pass);
  Result hidden = recorded();
  hidden.node.system.log = {};
  EXPECT_EQ(judged(hidden).verdict, Verdict::pass);
  EXPECT_EQ(judged(hidden, policy).verdict, Verdict::incomplete);
}

}  // namespace
}  // namespace gpuvet
