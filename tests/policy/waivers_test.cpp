#include "harness/base/dates.hpp"
#include "harness/base/escape.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/output/export/formats.hpp"
#include "tests/support/causes.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// Waivers, severities and health limits, on a real result with made-up faults.
namespace gpuvet {
namespace {

std::string waiving(const std::string& keys, const std::string& until = "2999-01-01") {
  return fmt::format(R"({{"waivers": [{{{}, "reason": "=RMA <b>7</b>", "until": "{}"}}]}})", keys,
                     until);
}

Result with_pending_remap() {
  Result result = with_reading(recorded(), Reading::rows_pending, 1);
  result.node.hostname = "node7.site";
  return result;
}

Result with_slow_reads() {
  Result result = recorded();
  figure_of(result, "bandwidth.device_read") *= 0.5;
  return result;
}

TEST(Waivers, KeepOnlyWhatTheyFitOutOfTheVerdict) {
  const Gpu gpu = recorded().gpus.front();
  const auto verdict_with = [](const std::string& more) {
    return judged(with_pending_remap(), waiving(R"("check": "health.*")" + more)).verdict;
  };
  for (const std::string& keys :
       Strings{"", R"(, "code": "health.remap_*")", R"(, "host": "node7")", R"(, "host": "NODE*")",
               R"(, "gpu": 0)", R"(, "gpu": "0")", R"(, "gpu": ")" + gpu.uuid + '"',
               R"(, "gpu": ")" + gpu.pci_bus_id + '"'}) {
    EXPECT_EQ(verdict_with(keys), Verdict::pass) << keys;
  }
  for (const char* keys :
       {R"(, "code": "health.remap_failed")", R"(, "host": "node70")", R"(, "gpu": 1)"})
    EXPECT_EQ(verdict_with(keys), Verdict::fail) << keys;
}

TEST(Waivers, HoldThroughTheirLastDayAndNoLonger) {
  const auto until = [](int days) {
    return waiving(R"("check": "health.*")",
                   utc_text(std::time(nullptr) + (std::time_t{days} * 86'400) + 60, day_date));
  };
  const Result waived = judged(with_pending_remap(), until(0));
  EXPECT_EQ(waived.verdict, Verdict::pass);
  const Result expired = judged(waived, until(-2));
  EXPECT_EQ(expired.verdict, Verdict::fail);
  EXPECT_THAT(to_json_document(expired), HasSubstr("A waiver has expired."));
}

TEST(Waivers, NeverExcuseWrongDataOrWhatWasNotTested) {
  const std::string all = waiving(R"("check": "*")");
  EXPECT_EQ(judged(with_wrong_data(recorded(), "memory.sweep"), all).verdict, Verdict::fail);
  for (const char* code : {"gpu.fault", "gpu.busy", "worker.crashed"}) {
    Result stopped = recorded();
    record_of(stopped, "memory.sweep").stop = {.code = code, .summary = "Made up."};
    EXPECT_EQ(judged(stopped, all).verdict, Verdict::incomplete) << code;
  }
  EXPECT_EQ(
      judged(with_xid_in_run(recorded(), 79), R"({"severities": {"gpu.lost": "info"}})").verdict,
      Verdict::incomplete);
}

TEST(Waivers, OfOneGpuCoverTheXidsThatNameIt) {
  EXPECT_EQ(judged(with_xid_in_run(recorded(), 74), waiving(R"("check": "health.xid", "gpu": 0)"))
                .verdict,
            Verdict::pass);
  EXPECT_EQ(judged(with_xid_in_run(recorded(), 74), waiving(R"("check": "health.xid", "gpu": 1)"))
                .verdict,
            Verdict::fail);
}

TEST(Waivers, ThatFitNothingAreNamed) {
  const std::string host = recorded().node.hostname;
  const Result own =
      judged(recorded(), waiving(R"("check": "health.ecc", "host": ")" + host + '"'));
  EXPECT_EQ(own.verdict, Verdict::warn);
  EXPECT_EQ(own.findings.back().evidence.at(0), "health.ecc on " + host + ", until 2999-01-01");
  const Result general = judged(recorded(), waiving(R"("check": "health.ecc")"));
  EXPECT_EQ(general.verdict, Verdict::pass);
  EXPECT_EQ(general.findings.back().code, "policy.waiver_unused");
}

TEST(Waivers, AMistakeInOneOrInASeverityIsRefusedByName) {
  for (const auto& [policy, cause] : std::vector<std::pair<std::string, std::string>>{
           {waiving(R"("check": "helth.ecc")"), R"(did you mean "health.ecc")"},
           {waiving(R"("check": "*", "code": "xid.hardwre")"), R"(did you mean "xid.hardware")"},
           {waiving(R"("check": "*", "hots": "a")"), "hots"},
           {waiving(R"("check": "*")", "2027-02-30"), R"("2027-02-30" is not a valid date)"},
           {waiving(R"("check": "*")", "31.03.2027"), "until"},
           {waiving(R"("check": "*", "code": "data.wrong")"), "cannot be waived"},
           {R"({"severities": {"sm.wrong": "warn"}})", "cannot be lowered"},
           {R"({"severities": {"gpu.busy": "info"}})", "not tested"},
           {R"({"severities": {"xid.*": "warn"}})", "name each code"},
           {R"({"health": {"remaped_rows": 1}})", "remapped_rows"}}) {
    const std::string& text = policy;
    EXPECT_THAT(refusal([&] { policy_of(text); }),
                testing::AllOf(HasSubstr("site.json"), HasSubstr(cause)));
  }
}

TEST(Severities, RaiseAndLowerACode) {
  const Result lowered =
      judged(with_pending_remap(), R"({"severities": {"health.remap_pending": "warn"}})");
  EXPECT_EQ(lowered.verdict, Verdict::warn);
  EXPECT_EQ(judged(lowered).verdict, Verdict::fail);
  EXPECT_EQ(
      judged(with_xid_in_run(recorded(), 13), R"({"severities": {"xid.application": "fail"}})")
          .verdict,
      Verdict::fail);
}

TEST(SiteHealthLimits, FailAboveThemAndReplaceTheDefaultWarning) {
  for (const auto& [reading, key] :
       std::vector<std::pair<Reading, std::string>>{{Reading::rows_corrected, "remapped_rows"},
                                                    {Reading::ecc_corrected, "corrected_errors"},
                                                    {Reading::pcie_replays, "link_errors"}}) {
    const Result result = with_reading(recorded(), reading, 20'000);
    EXPECT_EQ(judged(result, R"({"health": {")" + key + R"(": 20000}})").verdict, Verdict::pass)
        << key;
    EXPECT_THAT(causes_in(judged(result, R"({"health": {")" + key + R"(": 19999}})")),
                ElementsAre("health.over_limit"))
        << key;
  }
  Result hot = recorded();
  conditions_of(hot, "compute.gemm_bf16").temperature_c = {.min = 60, .median = 70, .max = 81};
  EXPECT_EQ(judged(hot, R"({"health": {"temperature_c": 81}})").verdict, Verdict::pass);
  EXPECT_THAT(causes_in(judged(hot, R"({"health": {"temperature_c": 80}})")),
              ElementsAre("health.over_limit"));
}

TEST(SiteHealthLimits, CountNvlinkErrorsAndRecoveriesTogether) {
  Result result = with_reading(recorded(), Reading::nvlinks_active, 18);
  result = with_reading(result, Reading::nvlink_errors, 60);
  result = with_reading(result, Reading::nvlink_recoveries, 41);
  EXPECT_EQ(judged(result, R"({"health": {"link_errors": 101}})").verdict, Verdict::pass);
  EXPECT_THAT(causes_in(judged(result, R"({"health": {"link_errors": 100}})")),
              ElementsAre("health.over_limit"));
}

TEST(SiteHealthLimits, HideNoUncorrectedPcieError) {
  Result result = with_reading(recorded(), Reading::pcie_replays, 200);
  result.node.system.bus_gpus = {
      {.bus_id = result.gpus.front().pci_bus_id, .pcie_errors = {{"nonfatal", 1}}}};
  EXPECT_THAT(causes_in(judged(result, R"({"health": {"link_errors": 100}})")),
              testing::IsSupersetOf({"health.over_limit", "health.pcie_errors"}));
}

using WaivedResults = ShellTest;

TEST_F(WaivedResults, ShowTheFindingInEveryFormat) {
  folder().write("r.json",
                 to_json_document(judged(with_pending_remap(), waiving(R"("check": "health.*")"))));
  for (const std::string command : {"show r.json", "compare r.json r.json", "fleet r.json"}) {
    for (const char* format : exports::formats) {
      const std::string out = shell(fmt::format("gpuvet {} --format {}", command, format)).out;
      EXPECT_THAT(replaced(out, "\\", ""), HasSubstr("health.remap_pending")) << command << format;
      EXPECT_THAT(lower_case(out), HasSubstr("waived")) << command << format;
    }
  }
  EXPECT_THAT(shell("gpuvet show r.json --format line").out, HasSubstr("1 finding waived"));
  EXPECT_THAT(shell("gpuvet show r.json --format html").out, HasSubstr("RMA &lt;b&gt;7"));
  EXPECT_EQ(shell("gpuvet validate r.json").code, 0);
}

TEST_F(WaivedResults, CoverWhatFleetAndCompareFindButCannotExcuseThemselves) {
  for (int node = 0; node < 4; ++node) {
    Result result = node == 3 ? with_slow_reads() : recorded();
    result.node.hostname = fmt::format("n{}", node);
    result.gpus.front().uuid += result.node.hostname;
    folder().write(fmt::format("all/n{}.json", node),
                   to_json_document(judged(result, waiving(R"("check": "*")"))));
  }
  folder().write("order.json", "{}");
  folder().write("waiver.json",
                 waiving(R"("check": "bandwidth.device_read", "host": "n3", "gpu": 0)"));
  folder().write("typo.json", waiving(R"("check": "bandwidth.device_read", "host": "m3")"));
  for (const std::string command : {"gpuvet fleet all", "gpuvet compare all/n0.json all/n3.json"}) {
    EXPECT_EQ(shell(command + " --policy order.json").code, 1) << command;
    const Outcome waived = shell(command + " --policy waiver.json");
    EXPECT_EQ(waived.code, 0) << waived.out;
  }
  EXPECT_THAT(shell("gpuvet baseline all").err,
              HasSubstr("n3.json: a finding on its figures is waived"));
  EXPECT_THAT(shell("gpuvet fleet all --policy typo.json").err, HasSubstr("on m3"));
}

TEST_F(WaivedResults, OfAnotherToolFailAgainWithoutTheWaiver) {
  folder().write("waiver.json", waiving(R"("check": "imported.dcgm_pcie")"));
  EXPECT_EQ(
      shell("sed s/PASS/FAIL/ '" SOURCE_FOLDER "/tests/fuzz/seeds/made-up-dcgm.json' >d.json; "
            "gpuvet import d.json --policy waiver.json -o out")
          .code,
      0);
  EXPECT_EQ(shell("echo {} >none.json; gpuvet judge out/d.json --policy none.json").code, 1);
}

}  // namespace
}  // namespace gpuvet
