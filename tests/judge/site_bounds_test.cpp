#include "harness/output/report/text_report.hpp"
#include "tests/support/recorded.hpp"
#include "tests/support/scratch.hpp"

namespace gpuvet {
namespace {

std::string with_rule(const std::string& rule) {
  return R"({"tolerances": [{)" + rule + "}]}";
}

Strings run_codes(const Result& result) {
  Strings codes;
  for (const Finding& each : result.findings) {
    if (each.code.starts_with("policy.")) codes.push_back(each.code);
  }
  return codes;
}

TEST(SiteBounds, OneThatCannotBeAppliedIsIncomplete) {
  const std::vector<std::tuple<std::string, std::string, std::function<void(Result&)>>> cases{
      {"bandwidth.device_read", R"("fail_below_percent": 90)",
       [](Result& r) { r.gpus[0].mig = true; }},
      {"bandwidth.device_read", R"("min": 1, "when": {"max_rated_watts": 900})",
       [](Result& r) { r.gpus[0].rated_power_w = 0; }},
      {"compute.gemm_bf16", R"("fail_below_percent": 99)",
       [](Result& r) { r.gpus[0].compute_capability = "14.0"; }},
      {"compute.gemm_tf32", R"("fail_below_percent": 99)",
       [](Result& r) {
         r.gpus[0].name = "NVIDIA GeForce of no known model";
         r.gpus[0].pci_device_id.clear();
         figure_of(r, "compute.gemm_tf32", "sustained") = 50;
       }},
      {"mps.gain", R"("min": 1)",
       [](Result& r) { record_of(r, "mps.gain").stop = {.code = "mps.missing"}; }}};
  for (const auto& [id, bound, change] : cases) {
    Result result = narrowed(recorded(), {id});
    change(result);
    EXPECT_THAT(codes_of(judged(result), id), Not(testing::Contains("policy.bound_unapplied")));
    result = judged(result, with_rule(fmt::format(R"("check": "{}", {})", id, bound)));
    EXPECT_EQ(result.verdict, Verdict::incomplete) << bound;
    EXPECT_THAT(codes_of(result, id), testing::Contains("policy.bound_unapplied")) << bound;
  }
}

TEST(SiteBounds, OneOnAnotherCheckOrModelIsANote) {
  const Result narrow = narrowed(recorded(), {"memory.sweep"});
  for (const char* rule :
       {R"("check": "stress.tensor", "min": 9999)", R"("check": "compute.gemm_bf16", "min": 9999)",
        R"("check": "memory.sweep", "min": 9999, "when": {"model": "A100"})"}) {
    const Result result = judged(narrow, with_rule(rule));
    EXPECT_EQ(result.verdict, Verdict::pass) << rule;
    EXPECT_THAT(run_codes(result), ElementsAre("policy.bound_unused")) << rule;
  }
  EXPECT_THAT(run_codes(judged(narrow, with_rule(R"("check": "memory.sweep", "min": 1)"))),
              IsEmpty());
}

TEST(SiteBounds, TheDefaultsThatAReleaseStoredAreNotTheSites) {
  const Result stored = narrowed(recorded(), {"memory.sweep"});
  EXPECT_THAT(run_codes(judge(stored, stored.policy.value_or(Policy{}), catalogue())), IsEmpty());
  EXPECT_THAT(run_codes(judged(stored, to_json_document(with_defaults()))), IsEmpty());
}

TEST(SiteBounds, AWhenThatCanNeverHoldIsAnError) {
  for (const std::string when :
       {R"("min_rated_watts": 500, "max_rated_watts": 400)", R"("compute_capabilities": ["90.0"])",
        R"("compute_capabilities": ["9.0", "9.00"])", R"("model": " ")"}) {
    EXPECT_THAT(
        refusal([&] {
          policy_of(with_rule(R"("check": "memory.sweep", "min": 1, "when": {)" + when + "}"));
        }),
        HasSubstr(R"(site.json: tolerances[0]: "when" can never match)"));
  }
}

TEST(SiteBounds, ASoundGpuThatMissesOneIsNotSentForRepair) {
  for (const char* id :
       {"compute.gemm_bf16", "bandwidth.host_to_device", "bandwidth.device_read"}) {
    const Result result =
        judged(recorded(), with_rule(fmt::format(R"("check": "{}", "min": 9000)", id)));
    EXPECT_EQ(result.verdict, Verdict::fail);
    EXPECT_THAT(codes_of(result, id), ElementsAre("figure.out_of_bounds"));
    EXPECT_THAT(findings_text(result, {}),
                testing::AllOf(HasSubstr("misses the policy's threshold"),
                               Not(testing::ContainsRegex("cooling|replace|reseat"))));
  }
  Result hot = recorded();
  conditions_of(hot, "compute.gemm_bf16").clock_events["software_thermal"] = 100;
  EXPECT_THAT(codes_of(judged(hot, with_rule(R"("check": "compute.gemm_bf16", "min": 9000)")),
                       "compute.gemm_bf16"),
              ElementsAre("clock.thermal"));
}

TEST(Environment, AVariableThatTheWorkersGotIsNamedInPlaceOfTheKernelLog) {
  Result result = recorded();
  record_of(result, "memory.sweep").stop = {.code = "cuda.error"};
  result.node.environment["CUDA_FORCE_PTX_JIT"] = "1";
  EXPECT_THAT(findings_text(judged(result), {}),
              testing::AllOf(HasSubstr("CUDA_FORCE_PTX_JIT=1"), Not(HasSubstr("dmesg"))));
  result.run.unset_variables = {"CUDA_FORCE_PTX_JIT"};
  EXPECT_THAT(findings_text(judged(result), {}), HasSubstr("dmesg"));
}

TEST(Environment, ALimitOnAddressesIsNamedAndExcusesNoFault) {
  Result result = recorded();
  result.node.memory_limits["ulimit -v"] = std::uint64_t{16} << 30U;
  EXPECT_EQ(judged(result).verdict, Verdict::pass);
  record_of(result, "memory.sweep").stop = {.code = "memory.too_little"};
  EXPECT_THAT(findings_text(judged(result), {}),
              testing::AllOf(HasSubstr("limited to 16 GiB (ulimit -v)"), Not(HasSubstr("reset"))));
  record_of(result, "memory.sweep").stop = {.code = "gpu.fault"};
  EXPECT_EQ(judged(result).verdict, Verdict::fail);
}

}  // namespace
}  // namespace gpuvet
