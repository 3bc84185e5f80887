#include "harness/output/report/text_report.hpp"
#include "tests/support/recorded.hpp"

namespace gpuvet {
namespace {

constexpr const char* link_id = "bandwidth.pcie_link";
constexpr const char* copy_id = "bandwidth.host_to_device";

PciPort port(int generation, int width) {
  return {.bus_id = "made-up", .generation = generation, .width = width};
}

/// The recorded node with made-up links, carrying `share` of what it really carried.
Result with_links(const std::vector<PciPort>& ports, const std::vector<PciPort>& seen,
                  double share) {
  Result result = recorded();
  result.gpus[0].pci_path = ports;
  for (Record& record : result.checks) {
    if (!record.conditions || record.conditions->links.empty()) continue;
    record.conditions->links = seen;
    for (Metric& metric : record.metrics) {
      if (metric.unit == "GB/s") metric.value = 52 * share;
      if (record.id.find("both") != std::string::npos) metric.value *= 1.6;
    }
  }
  return result;
}

TEST(Link, ANarrowLinkIsOneCauseForEveryCopy) {
  Result result = judged(with_links({port(5, 16), port(5, 16)}, {port(5, 8)}, 0.5));
  EXPECT_EQ(result.verdict, Verdict::fail);
  EXPECT_THAT(codes_of(result, link_id), ElementsAre("link.degraded"));
  EXPECT_THAT(codes_of(result, copy_id), ElementsAre("link.degraded"));
  EXPECT_EQ(record_of(result, copy_id).findings.at(0).caused_by, link_id);
  const std::string text = findings_text(result, {});
  EXPECT_THAT(text, HasSubstr("the GPU's link is Gen5 x8; both of its ends support Gen5 x16"));
  EXPECT_THAT(text, HasSubstr("bandwidth.device_to_host rate: 26 GB/s is 41.3% of 63.0"));
  EXPECT_EQ(text.find("Fix:"), text.rfind("Fix:"));
}

TEST(Link, ASlowLinkFailsAsANarrowOneDoes) {
  EXPECT_THAT(codes_of(judged(with_links({port(5, 16), port(5, 16)}, {port(4, 16)}, 0.5)), link_id),
              ElementsAre("link.degraded"));
}

TEST(Link, AnOlderOrNarrowerSlotSetsTheLimitUnlessThePolicyAsksForMore) {
  for (const PciPort& slot : {port(4, 16), port(5, 8)}) {
    const Result result = with_links({port(5, 16), slot}, {slot}, 0.5);
    EXPECT_EQ(judged(result).verdict, Verdict::pass);
    EXPECT_THAT(codes_of(judged(result, R"({"link": {"generation": 5, "width": 16}})"), link_id),
                ElementsAre("link.below_policy"));
  }
}

TEST(Link, ASwitchsUplinkCountsToo) {
  const PciPort full = port(5, 16);
  Result degraded = judged(with_links({full, full, full, full}, {full, port(5, 4)}, 0.25));
  EXPECT_THAT(record_of(degraded, link_id).findings.at(0).summary,
              HasSubstr("a PCIe switch upstream"));
  const Result older_root = with_links({full, full, full, port(4, 16)}, {full, port(4, 16)}, 0.5);
  EXPECT_EQ(judged(older_root).verdict, Verdict::pass);
}

TEST(Link, WithTheSlotHiddenANarrowLinkWarnsUntilThePolicyDecides) {
  const Result result = with_links({port(5, 16)}, {port(5, 8)}, 0.5);
  EXPECT_EQ(judged(result).verdict, Verdict::warn);
  EXPECT_THAT(codes_of(judged(result), link_id), ElementsAre("link.below_gpu"));
  EXPECT_EQ(judged(result, R"({"link": {"width": 8}})").verdict, Verdict::pass);
  EXPECT_EQ(judged(result, R"({"link": {"width": 16}})").verdict, Verdict::fail);
}

TEST(Link, AStateThatTheTrafficDisprovesIsIgnored) {
  const PciPort full = port(5, 16);
  EXPECT_EQ(judged(with_links({full}, {port(1, 16)}, 1)).verdict, Verdict::pass);
  EXPECT_EQ(judged(with_links({full, full, full, port(1, 1)}, {full, port(1, 1)}, 1)).verdict,
            Verdict::pass);
}

TEST(Link, SteadyCopiesAtHalfOfAFullLinkFailOnAnyMachine) {
  const PciPort full = port(5, 16);
  const Result hidden = judged(with_links({full}, {full}, 0.55));
  EXPECT_EQ(hidden.verdict, Verdict::fail);
  EXPECT_THAT(codes_of(hidden, copy_id), ElementsAre("link.slow"));
  EXPECT_EQ(judged(with_links({full, full}, {full}, 0.55)).verdict, Verdict::fail);
  // 56% of the limit, as a shared host gave, and as no halved link could.
  EXPECT_EQ(judged(with_links({full}, {full}, 0.68)).verdict, Verdict::warn);
  EXPECT_EQ(judged(with_links({full, full}, {full}, 0.68)).verdict, Verdict::warn);
}

TEST(Link, ARemoteNumaNodeIsNamed) {
  Result result = with_links({port(5, 16)}, {port(5, 16)}, 0.55);
  conditions_of(result, copy_id).numa_error = "made up";
  EXPECT_THAT(codes_of(judged(result), copy_id), ElementsAre("link.remote_numa"));
}

TEST(Link, LaunchBlockingIsNamedAndDoesNotFailTheGpu) {
  Result result = recorded();
  result.node.environment["CUDA_LAUNCH_BLOCKING"] = "1";
  figure_of(result, "bandwidth.both_ways") = 20;
  EXPECT_EQ(judged(result).verdict, Verdict::incomplete);
}

TEST(Link, ACoherentLinkIsNotHeldAgainstPcie) {
  Result result = with_links({port(4, 1)}, {port(4, 1)}, 7);
  result.gpus[0].coherent_host_link = true;
  EXPECT_THAT(codes_of(judged(result), copy_id), IsEmpty());
}

}  // namespace
}  // namespace gpuvet
