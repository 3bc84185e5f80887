#include <set>

#include "tests/support/recorded.hpp"
#include "tests/support/shell.hpp"

/// Made-up nodes of several GPUs, measured by the real worker.
namespace gpuvet {
namespace {

class Interconnect : public ShellTest {
 protected:
  /// Eight GPUs with 18 NVLinks each to switches.
  [[nodiscard]] Outcome run_node(const std::string& fault, const std::string& checks) const {
    return run("gpus=8 switch_links=18 " + fault, "--only 'interconnect." + checks + "'");
  }

  /// For each finding code of a check, the GPUs that have it.
  [[nodiscard]] std::map<std::string, std::set<int>> blamed(const std::string& name) const {
    std::map<std::string, std::set<int>> gpus;
    for (const Record& record : result().checks) {
      if (record.id != "interconnect." + name) continue;
      for (const Finding& each : record.findings) gpus[each.code].insert(record.gpus.at(0));
    }
    return gpus;
  }

  static auto only(const std::string& code, const std::set<int>& gpus) {
    return ElementsAre(testing::Pair(code, gpus));
  }
};

const std::set<int>& all_eight() {
  static const std::set gpus{0, 1, 2, 3, 4, 5, 6, 7};
  return gpus;
}

TEST_F(Interconnect, ASoundNodePassesWithEveryPathMeasuredAndHeldAgainstItsLinks) {
  EXPECT_EQ(run_node("", "*").code, 0);
  Result sound = result();
  for (const char* id : {"interconnect.peer_copy", "interconnect.peer_kernel"}) {
    const Record& record = record_of(sound, id);
    ASSERT_EQ(record.paths.size(), 7);
    EXPECT_NEAR(record.paths.back().figures.at("fetch"), 370, 1);
    EXPECT_NEAR(record.paths.back().figures.at("both_ways"), 740, 2);
    EXPECT_GT(record.paths.back().figures.at("latency"), 0);
    EXPECT_EQ(record.metrics.front().peak, 450);
  }
  EXPECT_NEAR(figure_of(sound, "interconnect.all_reduce", "bus_rate"), 370, 1);
  EXPECT_EQ(record_of(sound, "interconnect.all_reduce").metrics.front().peak, 450);
  EXPECT_THAT(shell("gpuvet show r.json --format html").out, HasSubstr("GPU 7"));
}

TEST_F(Interconnect, OneSlowLinkIsNamedAndItsEndsAloneFail) {
  const Outcome outcome = run_node("slow_link=2-5", "peer_*");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("The path between GPU 2 and GPU 5 is slow."));
  EXPECT_THAT(blamed("peer_copy"), only("peer.slow_link", {2, 5}));
  EXPECT_THAT(blamed("peer_kernel"), only("peer.slow_link", {2, 5}));
}

TEST_F(Interconnect, OneSlowGpuIsNamedAndNotItsPartners) {
  EXPECT_EQ(run_node("slow_gpu=3 slow_percent=40", "*").code, 1);
  EXPECT_THAT(blamed("peer_copy"), only("peer.slow_gpu", {3}));
  // Every rank waits for it, and says so.
  EXPECT_THAT(blamed("all_reduce"), only("peer.slow_gpu", all_eight()));
  EXPECT_EQ(run("gpus=3 switch_links=18 slow_gpu=0", "--only '*.peer_copy'").code, 1);
  EXPECT_THAT(blamed("peer_copy"), only("peer.slow_gpu", {0}));
}

TEST_F(Interconnect, ADeadLinkThatReportsSuccessIsCaughtAtBothEnds) {
  const Outcome outcome = run_node("dead_link=1-6", "peer_*");
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.out, HasSubstr("from GPU 6 to GPU 1"));
  EXPECT_THAT(blamed("peer_copy"), only("peer.data_lost", {1, 6}));
  EXPECT_THAT(blamed("peer_kernel"), only("peer.data_lost", {1, 6}));
}

TEST_F(Interconnect, LinksThatAreAllSlowFailAgainstTheirLimit) {
  EXPECT_EQ(run_node("slow_link=all slow_percent=40", "peer_copy").code, 1);
  EXPECT_THAT(blamed("peer_copy"), only("peer.all_slow", all_eight()));
}

TEST_F(Interconnect, OnlyActiveLinksCount) {
  const std::string node = "gpus=2 switch_links=18 nvlinks=9 slow_link=all slow_percent=50";
  EXPECT_EQ(run(node, "--only 'interconnect.*'").code, 0);
  EXPECT_EQ(result().checks.back().metrics.front().peak, 225);
}

TEST_F(Interconnect, BridgedPairsAreHeldToNvlinkAndTheOthersToNothing) {
  EXPECT_EQ(run("gpus=4 bridges=1 slow_link=1-2 slow_percent=5", "--only 'interconnect.*'").code,
            0);
  EXPECT_EQ(run("gpus=4 bridges=1 slow_link=2-3 slow_percent=5", "--only '*.peer_copy'").code, 1);
  EXPECT_THAT(blamed("peer_copy"), only("peer.slow_link", {2, 3}));
}

TEST_F(Interconnect, NoPeerAccessIsAFaultOnlyWhereNvlinkPromisesIt) {
  EXPECT_EQ(run_node("no_access=0-4", "peer_copy").code, 1);
  EXPECT_THAT(blamed("peer_copy"), only("peer.no_access", {0, 4}));
  EXPECT_EQ(run("gpus=2 nvlinks=0 fabric=0 no_access=all", "--only '*.peer_*'").code, 0);
  EXPECT_THAT(blamed("peer_kernel"), only("check.not_applicable", {0, 1}));
}

TEST_F(Interconnect, AHangNamesThePairAndBlamesNoOtherGpu) {
  EXPECT_EQ(run("gpus=3 gpu_hang=memcpy", "--only '*.peer_copy' --timeout-scale 0.1").code, 1);
  EXPECT_EQ(blamed("peer_copy").at("gpu.hang"), (std::set{0, 1}));
}

TEST_F(Interconnect, AllReduceFailsOnAWrongOrSlowSumAndAnErrorIsNoPass) {
  EXPECT_EQ(run_node("corrupt=all_reduce", "all_reduce").code, 1);
  EXPECT_THAT(blamed("all_reduce"), only("data.wrong", all_eight()));
  EXPECT_EQ(run_node("slow=all_reduce", "all_reduce").code, 1);
  EXPECT_THAT(blamed("all_reduce"), only("nccl.slow", all_eight()));
  EXPECT_EQ(run_node("nccl_init=2", "all_reduce").code, 3);
  EXPECT_THAT(blamed("all_reduce"), only("nccl.error", all_eight()));
}

TEST_F(Interconnect, HostLinksShowASharedSwitchAndFailOnWrongData) {
  EXPECT_EQ(run("gpus=2 corrupt=to_host", "--only '*.host_links'").code, 1);
  EXPECT_EQ(run("gpus=2 sharers=2", "--only '*.host_links'").code, 0);
  EXPECT_THAT(blamed("host_links"), only("link.shared", {0, 1}));

  Result node = result();
  for (Gpu& gpu : node.gpus) gpu.pci_path = {{.bus_id = gpu.pci_bus_id}, {}, {.bus_id = "switch"}};
  Result seen = judged(node);
  EXPECT_THAT(record_of(seen, "interconnect.host_links").findings.at(0).evidence,
              testing::Contains("GPU 0 shares a PCIe switch with GPU 1"));
  figure_of(node, "interconnect.host_links", "to_host_together") = 5;
  EXPECT_THAT(codes_of(judged(node), "interconnect.host_links"), ElementsAre("link.contended"));
}

TEST_F(Interconnect, OneGpuSkipsWithItsReasonUnlessItIsItsOwnPeer) {
  EXPECT_THAT(run("", "--only 'interconnect.*,*.sweep'").out, HasSubstr("Needs two GPUs"));
  EXPECT_EQ(result().verdict, Verdict::pass);
  EXPECT_EQ(run("", "--only 'interconnect.*'").code, 3);
  EXPECT_EQ(run("", "--only 'interconnect.*' --loopback").code, 0);
  EXPECT_EQ(result().checks.back().note, "1 rank");
  EXPECT_EQ(run("gpus=2", "--loopback").code, 2);
}

}  // namespace
}  // namespace gpuvet
