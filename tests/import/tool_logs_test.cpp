#include "tests/import/imported.hpp"

/// DCGM, nccl-tests and SuperBench. All is made up.
namespace gpuvet {
namespace {

TEST(Dcgm, EachVersionsFailureHasItsGpuAndMessage) {
  for (
      const char* outcome :
      {R"({"entity_group": "GPU", "entity_id": 2, "status": "Fail", "warnings": [{"warning": "Bad cell"}]})",
       R"({"gpu_id": "2", "status": "Fail", "warnings": "Bad cell"})",
       R"({"gpu_ids": "2", "status": "FAIL", "warnings": ["Bad cell"]})",
       R"({"gpu_ids": 2, "status": "fail", "warnings": [{"warnings": "Bad cell"}]})"}) {
    const Result result = imported(fmt::format(
        R"({{"DCGM GPU Diagnostic": {{"test_categories": [{{"tests": [null, {{"name": "GPU Memory", "results": [{}]}}]}}]}}}})",
        outcome));
    EXPECT_EQ(outcome_of(result), "fail import.test_failed");
    EXPECT_EQ(result.checks.back().id, "imported.dcgm_gpu_memory");
    EXPECT_THAT(result.checks.back().gpus, ElementsAre(2));
    EXPECT_THAT(all_said(result), HasSubstr("Bad cell"));
  }
}

TEST(Dcgm, OnlyAPassIsAPass) {
  const std::string json = made_up_file("dcgm.json");
  const std::string failed = replaced(json, R"("Pass", "info)", R"("Fail", "info)");
  expect_outcomes(
      {{json, "pass"},
       {replaced(json, "PASS", "Skip"), "incomplete import.test_skipped"},
       {replaced(json, "PASS", "Not Run"), "incomplete import.test_skipped"},
       {replaced(json, "PASS", "Warn"), "warn import.test_warned"},
       {replaced(json, R"({"status": "Pass"})", R"({"status": "Fail"})"),
        "fail import.test_failed"},
       {replaced(json, R"("metadata")", R"("runtime_error": "No host engine", "metadata")"),
        "incomplete import.no_figure"},
       {failed + json, "fail import.test_failed"},
       {R"({"iterations": [)" + json + "," + failed + "]}", "fail import.test_failed"},
       {R"({"DCGM Diagnostic": {}})", "incomplete inventory.report_partial"}});
}

TEST(Dcgm, CutAnywhereItIsIncompleteAndKeepsItsFault) {
  const std::string json =
      replaced(made_up_file("dcgm.json"), R"("Pass", "info)", R"("Fail", "info)");
  for (std::size_t end = json.find(':'); end < json.rfind('}'); end += 7) {
    EXPECT_EQ(imported(json.substr(0, end)).verdict,
              end >= json.find("Fail") + 5 ? Verdict::fail : Verdict::incomplete)
        << end;
  }
}

TEST(NcclTests, GivesTheRateOfEachSizeAndJudgesTheLargest) {
  const Result result = imported(made_up_file("nccl-tests.txt"));
  EXPECT_EQ(outcome_of(result), "pass");
  const Record& record = result.checks.at(0);
  EXPECT_EQ(record.id, "imported.nccl_tests_all_reduce");
  EXPECT_EQ(record.metrics.at(0).peak, 450);
  EXPECT_EQ(metric_value(record, "bus_rate_1073741824"), 455);
  EXPECT_EQ(metric_value(record, "bus_rate_134217728"), 350);
}

TEST(NcclTests, WrongSlowOrBrokenRunsAreNoPass) {
  const std::string log = made_up_file("nccl-tests.txt");
  const std::string slow = replaced(log, "260.00  455.00", "20.00  35.00");
  const std::string wrong = replaced(log, "350.00      0\n", "350.00      3\n");
  const std::string cut = log.substr(0, log.find("4129.8"));
  expect_outcomes({{slow, "fail nccl.slow"},
                   {wrong, "fail import.wrong_values"},
                   {wrong + log, "fail import.wrong_values"},
                   {wrong.substr(0, cut.size()), "fail import.wrong_values import.no_figure"},
                   {replaced(log, "0 OK", "2 FAILED"), "fail import.wrong_values"},
                   {replaced(log, "      0", "    N/A"), "warn import.unverified"},
                   {cut, "incomplete import.no_figure"},
                   {cut + "node7: Test NCCL failure common.cu:1 'unhandled system error'\n",
                    "fail import.test_failed"},
                   // The hardware is not known.
                   {replaced(slow, "H100 80GB HBM3", "L40S"), "incomplete"},
                   {replaced(slow, "node7 device  7", "node8 device  0"), "incomplete"}});
}

TEST(NcclTests, TheOldErrorColumnIsRoundingAndNoCountOfWrongValues) {
  const std::string old = replaced(
      replaced(replaced(replaced(made_up_file("nccl-tests.txt"), "#wrong", "error"), "root", ""),
               "-1", ""),
      "      0", "  5e-07");
  expect_outcomes({{old, "pass"}, {replaced(old, "0 OK", "1 FAILED"), "fail import.wrong_values"}});
}

TEST(NcclTests, AnotherPolicyJudgesAStoredImportAnew) {
  Result result =
      imported(replaced(made_up_file("nccl-tests.txt"), "260.00  455.00", "20.00  35.00"));
  Policy policy;
  policy.models.push_back({.nvlink_use = NvlinkUse::none});
  result = judge(result, policy, catalogue());
  EXPECT_EQ(outcome_of(result), "incomplete");
}

TEST(SuperBench, GivesAResultForEachNode) {
  const std::vector<Result> results =
      imported_files({{"s.jsonl", made_up_file("superbench.jsonl")}});
  ASSERT_EQ(results.size(), 2U);
  EXPECT_EQ(results[1].node.hostname, "made-up-2");
  EXPECT_EQ(results[1].gpus.size(), 2U);
  Strings figures;
  for (const Record& record : results[1].checks) {
    for (const Metric& metric : record.metrics)
      figures.push_back(fmt::format("{} {} {} {}", record.id.substr(20), record.gpus.size(),
                                    metric.name, name_of(metric.better)));
  }
  EXPECT_THAT(
      figures,
      ElementsAre("gemm_flops 1 fp16_tc_flops higher", "gemm_flops 1 fp16_tc_flops higher",
                  "ib_loopback 0 ib_write_bw_8388608:3 higher", "kernel_launch 1 wall_time lower"));
}

TEST(SuperBench, RanksBeyondThoseOfMostBenchmarksAreNoGpus) {
  const std::string line = split(made_up_file("superbench.jsonl"), '\n').front();
  EXPECT_EQ(imported(replaced(line, "48.5", R"(48.5, "copy/bw:31": 20)")).gpus.size(), 2U);
}

TEST(SuperBench, ABenchmarkThatFailedOrALineThatIsCutIsKept) {
  const std::string line = split(made_up_file("superbench.jsonl"), '\n').front();
  expect_outcomes(
      {{replaced(line, R"(code": 0)", R"(code": 1)"), "incomplete import.no_figure"},
       {replaced(line, "48.5", "NaN"), "incomplete import.no_figure"},
       {line.substr(0, line.size() - 3), "incomplete import.no_figure"},
       {replaced(line, "48.5", R"(48.5, "gpu-burn/gpu_3_pass": 0)"), "fail import.test_failed"}});
}

TEST(OtherTools, AreRefusedByTheirName) {
  for (const auto& [text, name] :
       NamedTexts{{"10.0%  proc'd: 1 (9 Gflop/s)  errors: 0", "gpu-burn"},
                  {"  RDMA_Write BW Test", "perftest"},
                  {"CA 'mlx5_0'\n\tCA type: MT4129", "ibstat"},
                  {"| Diagnostic      | Result |", "with -j"},
                  {"PK\x03\x04", "zip"},
                  {"Dear vendor,", "the format is unknown"}}) {
    const std::string& file = text;
    EXPECT_THAT(refusal([&] { imported(file); }),
                testing::AllOf(HasSubstr("node7.txt: "), HasSubstr(name)));
  }
  EXPECT_THAT(refusal([] { imported(made_up_file("dmesg.log") + "proc'd: 1 errors: 9"); }),
              HasSubstr("also contains gpu-burn"));
}

}  // namespace
}  // namespace gpuvet
