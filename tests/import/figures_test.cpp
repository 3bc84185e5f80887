#include "harness/import/figures.hpp"

#include <fmt/format.h>

#include "harness/base/encoding.hpp"
#include "harness/base/escape.hpp"
#include "tests/support/scratch.hpp"

/// All tables and reports here are made up.
namespace gpuvet {
namespace {

TableOptions usual() {
  return {.value = "rate", .better = "higher", .node = "host", .gpu = "gpu"};
}

/// Each figure as "node gpu value unit".
Strings figures_of(const std::vector<Result>& results) {
  Strings lines;
  for (const Result& result : results) {
    for (const Record& record : result.checks) {
      const Gpu* gpu = gpu_of(result, record);
      const std::string figure =
          record.metrics.empty()
              ? "none"
              : fmt::format("{:g} {}", record.metrics[0].value, record.metrics[0].unit);
      lines.push_back(join(words(fmt::format("{} {} {}", result.node.hostname,
                                             gpu != nullptr ? gpu->uuid : "", figure)),
                           " "));
    }
  }
  return lines;
}

Strings table(const std::string& text, const TableOptions& options = usual()) {
  return figures_of(read_table(as_utf8(text, "t.csv"), options, "t.csv").results);
}

std::string refusal_of(const std::string& text, const TableOptions& options = usual()) {
  return refusal([&] { table(text, options); });
}

TEST(Tables, EveryWayToSaveOneGivesTheSameFigures) {
  for (const char* text : {
           "host,gpu,rate\na,x,1234.5\nb,y,987\n",
           "\xEF\xBB\xBFhost,gpu,rate\r\na,x,1234.5\r\nb,y,987",
           "host,gpu,rate\ra,x,1234.5\rb,y,987\r",
           "sep=;\nhost;gpu;rate\na;x;1234,5\nb;y;987\n",
           "host;gpu;rate\na;x;1.234,50\nb;y;987,00\n",
           "host\tgpu\trate\na\tx\t1\u00A0234,5\nb\ty\t987\n",
           "Rate\nBurn-in of May,,\n\n,,\n Host , GPU , Rate \na, x, "
           "\"1,234.5\"\n,,\n\nb,y,9.87E+2\n",
           "host,gpu,rate,\na,x,1234.5,\nhost,gpu,rate,\nb,y,987,\nTotal,,2221.5,\nMade by a "
           "script\n",
           "\"host\",\"note\",\"gpu\",\"rate\"\na,\"says \"\"hi\"\",\nthen "
           "more\",x,1234.5\nb,\xB0,y,987\n",
           "```\n| host | gpu | rate |\n|---|---|--:|\n| a | x | 1234.5 |\n| b | y | 987 |\n```\n",
       }) {
    EXPECT_THAT(table(text), ElementsAre("a x 1234.5", "b y 987")) << text;
  }
}

TEST(Tables, WhatCouldBeMisreadIsRefusedWithItsLine) {
  const std::string head = "host,gpu,rate\na,x,12\n";
  EXPECT_THAT(refusal_of(head + "b,y,\"1,234\"\n"),
              HasSubstr("t.csv: line 3: \"1,234\" in the column rate is ambiguous"));
  EXPECT_THAT(refusal_of("host;gpu;rate\na;x;1.234\n"), HasSubstr("--decimal"));
  EXPECT_THAT(refusal_of("host;gpu;rate\na;x;1.5\nb;y;1,5\n"),
              HasSubstr("a different decimal mark"));
  EXPECT_THAT(refusal_of(head + "b,y,12,5\n"), HasSubstr("line 3: 4 cells, but the header has 3"));
  EXPECT_THAT(refusal_of(head + "b,y"), HasSubstr("line 3: 2 cells"));
  EXPECT_THAT(refusal_of(head + "b,y,\"5\n"), HasSubstr("never closed"));
  EXPECT_THAT(refusal_of(head + "b,y,fast\n"), HasSubstr("is not a number"));
  EXPECT_THAT(refusal_of(head + "b,y,2026-01-02\n"), HasSubstr("is not a number"));
  EXPECT_THAT(refusal_of(head + "b,y,1e999\n"), HasSubstr("is not a number"));
  EXPECT_THAT(refusal_of(head + "b,y,-3\n"), HasSubstr("is negative"));
  EXPECT_THAT(refusal_of(head + "b,y,3 TB/s\n"), HasSubstr("a different unit"));
  EXPECT_THAT(refusal_of(head + "b,,3\n"), HasSubstr("the column gpu is empty"));
  EXPECT_THAT(refusal_of("host,gpu,speed\na,x,1\n"), HasSubstr("seems to be: host, gpu, speed"));
  EXPECT_THAT(refusal_of("host,gpu,rate,Rate\na,x,1,2\n"), HasSubstr("two columns"));
  EXPECT_THAT(refusal_of("host,gpu,rate\n"), HasSubstr("no rows"));
  EXPECT_THAT(refusal_of(head + std::string(5000, ',') + "1\n"), HasSubstr("the limits are"));
  TableOptions options = usual();
  options.decimal = "comma";
  EXPECT_THAT(table("host;gpu;rate\na;x;1.234\n", options), ElementsAre("a x 1234"));
}

TEST(Tables, RowsFindTheirGpuAndNode) {
  EXPECT_THAT(table("host,gpu,rate\na,0,1\na,0,9\na,0,2\nb,0,4\nb,1,N/A\n"),
              ElementsAre("a a:0 2", "b b:0 4", "b b:1 none"));
  EXPECT_THAT(table("host,gpu,rate\n,x,1\na,x,3\n,y,5\n"), ElementsAre("a x 2", "y y 5"));
  EXPECT_THAT(table("rate\n1,5\n2,5\n", {.value = "rate", .better = "higher"}), ElementsAre("t 2"));
  EXPECT_THAT(
      table("host,rate\na,0 ms\nb,2 ms\n", {.value = "rate", .better = "lower", .node = "host"}),
      ElementsAre("a none", "b 2 ms"));
}

TEST(Tables, ALongTableNeedsItsFigureChosen) {
  const std::string text = "host,gpu,metric,unit,rate\na,x,read,GB/s,1\na,x,gemm,TF,7\n";
  EXPECT_THAT(refusal_of(text), HasSubstr("choose with --where 'metric=read'"));
  TableOptions options = usual();
  options.where = {"metric=gemm"};
  EXPECT_THAT(table(text, options), ElementsAre("a x 7 TF"));
}

constexpr const char* report_text = R"(nvbandwidth Version: v0.8
Driver Version: 570.1

n7
Device 0: NVIDIA A1 (00000000:3b:00)
Device 1: NVIDIA A1 (00000000:5e:00)

Running host_to_device_memcpy_ce.
memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)
           0         1
 0     25.10     12.50

SUM host_to_device_memcpy_ce 37.60

Waived:
Running device_to_device_latency_sm.
Device to Device Latency SM GPU(row) <-> GPU(column) (ns)
           0         1
 0       N/A    800.00
 1    900.00       N/A

SUM device_to_device_latency_sm 1700.00
)";

constexpr const char* report_json = R"x(WARNING: a line {
{"nvbandwidth": {"version": "v0.8", "Driver Version": "570.1",
 "GPU Device list": ["0: NVIDIA A1 (00000000:3b:00): (n7)", "1: NVIDIA A1 (00000000:5e:00): (n7)"],
 "testcases": [
  {"name": "host_to_device_memcpy_ce", "status": "Passed", "bandwidth_matrix": [["25.1", "12.5"]],
   "bandwidth_description": "memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s) "},
  {"name": "all_to_one_write_ce", "status": "Waived"},
  {"name": "device_to_device_latency_sm", "status": "Passed",
   "bandwidth_matrix": [["N/A", "800"], ["900", "N/A"]],
   "bandwidth_description": "Device to Device Latency SM GPU(row) <-> GPU(column) (ns)"}]}}
WARNING: and one after }
)x";

TEST(Nvbandwidth, TextAndJsonGiveTheSameFiguresUnderTheirOwnNames) {
  for (const std::string& text :
       {std::string(report_text), replaced(report_text, "\n", "\r\n"), std::string(report_json)}) {
    ASSERT_TRUE(is_nvbandwidth_output(text));
    const Result result = read_nvbandwidth(text, "r.txt");
    EXPECT_THAT(figures_of({result}),
                ElementsAre("n7 25.1 GB/s", "n7 12.5 GB/s", "n7 900 ns", "n7 800 ns"));
    EXPECT_EQ(result.checks.at(0).id, "imported.nvbandwidth_host_to_device_memcpy_ce");
    EXPECT_EQ(result.checks.at(2).metrics.at(0).better, Better::lower);
    EXPECT_EQ(result.gpus.at(1).pci_bus_id, "0000:5e:00.0");
    EXPECT_EQ(result.node.driver_version, "570.1");
  }
}

TEST(Nvbandwidth, ARunThatWasCutShortOrFailedHasAnError) {
  const std::string text = report_text;
  for (const std::string& broken :
       {text.substr(0, text.find("0.00\n 1")), text + "[CUDA_ERROR_LAUNCH_FAILED] in a copy\n",
        replaced(report_json, "Waived", "Error")}) {
    EXPECT_THAT(figures_of({read_nvbandwidth(broken, "r.txt")}), testing::Contains("n7 none"));
  }
  EXPECT_THAT(refusal([&] { read_nvbandwidth(text + text, "r.txt"); }), HasSubstr("two runs"));
  EXPECT_THAT(refusal([&] { read_nvbandwidth(replaced(text, "(ns)", ""), "r.txt"); }),
              HasSubstr("ends in neither"));
  EXPECT_THAT(refusal([] { read_nvbandwidth(std::string(report_json, 300), "r.txt"); }),
              HasSubstr("r.txt: not valid JSON"));
  EXPECT_THAT(refusal([&] { read_nvbandwidth(replaced(text, "12.50", "-nan"), "r.txt"); }),
              HasSubstr("is not a number"));
}

}  // namespace
}  // namespace gpuvet
