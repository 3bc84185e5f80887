#include "tests/import/imported.hpp"

namespace gpuvet {
namespace {

namespace fs = std::filesystem;

TEST(NvidiaSmi, BothFormsGiveTheSameGpu) {
  for (const char* text : {made_up_text_report, made_up_xml_report}) {
    const Result result = imported(text);
    EXPECT_EQ(result.verdict, Verdict::pass);
    EXPECT_EQ(result.node.hostname + " " + result.node.driver_version + " " + result.run.started,
              "node7 580.95.05 2026-07-03T22:11:09Z");
    const Gpu& gpu = result.gpus.at(0);
    EXPECT_EQ(gpu.pci_bus_id + " " + gpu.uuid + " " + gpu.compute_capability,
              "0000:3b:00.0 GPU-made-up 9.0");
    EXPECT_EQ(gpu.health.value_or(Health{})[Reading::ecc_corrected], 5);
    EXPECT_EQ(gpu.power_limit_w, 700);
  }
}

TEST(NvidiaSmi, AReportIsJudgedByTheHealthRules) {
  const std::string text = made_up_text_report;
  const std::vector<std::pair<std::string, std::string>> cases{
      {replaced(text, "Pending : No", "Pending : Yes"), "health.remap_pending"},
      {replaced(made_up_xml_report, "<remapped_row_pending>No", "<remapped_row_pending>Yes"),
       "health.remap_pending"},
      {replaced(text, "Brake Slowdown : Not Active", "Brake Slowdown : Active"),
       "clock.power_brake"},
      {replaced(text, "Current Power Limit : 700", "Current Power Limit : 500"),
       "clock.power_limit_lowered"},
      {replaced(text, "T.Limit Temp : 35", "T.Limit Temp : -1"), "clock.thermal"},
      {replaced(text, "Pending : No", "Pending : Unknown Error"), "health.unreadable"},
      {replaced(text, "Pending : No", "Pending : GPU is lost"), "gpu.lost"},
      {replaced(text, "Pending : No", "Pending : GPU requires reset"), "health.reset_required"},
      {text + "WARNING: infoROM is corrupted at gpu 0000:3B:00.0\n", "health.inforom_corrupt"},
      {"Unable to determine the device handle for GPU0000:AF:00.0: Unknown Error\n" + text,
       "gpu.lost"},
      {replaced(text, "Attached GPUs : 1", "Attached GPUs : 8"), "inventory.report_partial"},
      {text.substr(0, text.find("    Remapped")), "inventory.report_partial"}};
  for (const auto& [report, cause] : cases)
    EXPECT_THAT(causes_in(imported(report)), ElementsAre(cause));
}

TEST(NvidiaSmi, AReportThatWasDamagedInPastingIsNoPass) {
  const std::string pending = replaced(made_up_text_report, "Pending : No", "Pending : Yes");
  for (const std::size_t most_blanks : {0U, 1U, 4U, 8U}) {
    Strings lines = split(pending, '\n');
    for (std::string& line : lines) {
      if (const auto indent = line.find_first_not_of(' '); indent > most_blanks)
        line.erase(0, indent - most_blanks);
    }
    const Result result = imported(join(lines, "\n"));
    EXPECT_GE(result.verdict, Verdict::incomplete) << most_blanks;
    EXPECT_THAT(result.node.probe_stop.value_or(Stop{}).evidence,
                testing::Contains(HasSubstr("indentation was lost")));
  }
  for (const char* damaged : {"Pending :\nYes", "\nPending : Yes", ""}) {
    EXPECT_EQ(imported(replaced(pending, "Pending : Yes", damaged)).verdict, Verdict::incomplete)
        << damaged;
  }
}

TEST(NvidiaSmi, ARemapThatIsPendingForCorrectedErrorsOnlyWarns) {
  const std::string pending = replaced(made_up_text_report, "Pending : No", "Pending : Yes");
  EXPECT_EQ(imported(pending).verdict, Verdict::fail);
  EXPECT_EQ(imported(replaced(pending, "Uncorrectable Error", "Correctable Error")).verdict,
            Verdict::warn);
}

TEST(NvidiaSmi, CutXmlKeepsItsFaults) {
  const std::string xml = made_up_xml_report;
  const std::string cut = xml.substr(0, xml.find("<temperature>") + 5);
  expect_outcomes({{cut, "incomplete inventory.report_partial"},
                   {replaced(cut, "pending>No", "pending>Yes"),
                    "fail inventory.report_partial health.remap_pending"}});
}

TEST(NvidiaSmi, ItsErrorLineAloneIsAFinding) {
  expect_outcomes(
      {{"Failed to initialize NVML: Driver/library version mismatch\nNVML library version: 580.95",
        "fail driver.mismatch"},
       {"Unable to determine the device handle for GPU0: 0000:3B:00.0: Unknown Error",
        "fail gpu.lost"},
       {"$ nvidia-smi\nNVIDIA-SMI has failed because it couldn't communicate with the NVIDIA "
        "driver.",
        "fail driver.module_not_loaded"},
       {"No devices were found\n", "fail driver.no_gpu"},
       {"Failed to initialize NVML: Unknown Error", "fail driver.init_failed"},
       {"Failed to initialize NVML: Insufficient Permissions", "incomplete driver.device_denied"}});
}

using ImportCommand = ShellTest;

TEST_F(ImportCommand, AReportAsPeopleSaveItGivesTheSameAnswer) {
  const std::string pending = replaced(made_up_text_report, "Pending : No", "Pending : Yes");
  for (const std::string& text :
       {"\xEF\xBB\xBF" + replaced(pending, "\n", "\r\n"), replaced(pending, "    ", "\t"),
        replaced(pending, " ", "\xC2\xA0"),
        "$ nvidia-smi -q\n" + replaced(pending, "\n", "\n\n  ") + "\n$ "}) {
    folder().write("node.txt", text);
    EXPECT_EQ(shell("gpuvet import node.txt -o out").code, 1) << text;
    EXPECT_THAT(causes_in(result("out/node.json")), ElementsAre("health.remap_pending"));
  }
}

TEST_F(ImportCommand, WhatCannotBeReadIsNamedAndTheRestIsStored) {
  const std::string xml = made_up_xml_report;
  folder().write("good.xml", xml);
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {"", "empty"},
           {xml.substr(0, xml.find("<gpu ")), "truncated"},
           {xml + xml, "several reports"},
           {std::string(made_up_text_report) + made_up_text_report, "several reports"},
           {replaced(xml, "Made-up", "&entity;"), "undefined entity"},
           {"<nvidia_smi_log>" + replaced(std::string(1000, 'x'), "x", "<a>"), "nested more than"},
           {"| NVIDIA-SMI 580.95.05 |", "summary table"}}) {
    folder().write("bad.txt", text);
    const Outcome outcome = shell("rm -rf out; gpuvet import bad.txt good.xml -o out");
    EXPECT_EQ(outcome.code, 2);
    EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("bad.txt: "), HasSubstr(cause)));
    EXPECT_EQ(result("out/good.json").verdict, Verdict::pass);
  }
}

TEST(NvidiaSmi, EveryRealReportIsReadRightlyOrRefused) {
  if (!fs::exists(field_data)) GTEST_SKIP() << "The field data is not at " << field_data;
  const std::map<std::string, std::string> faults{
      {"a10-535-row-remap-pending", "health.remap_pending"},
      {"a100sxmx4-555", "health.remap_pending"},
      {"rtx-3090-v12", "clock.power_limit_lowered"},
      {"h100x8-535-power-brake", "clock.power_brake"},
      {"h100x8-535-incomplete", "inventory.report_partial"},
      {"a100-sxm4-v12", "inventory.report_partial"},
      {"gtx-1070-ti", "inventory.report_partial"}};
  const std::map<std::string, std::string> capabilities{
      {"*A100*", "8.0"},   {"*H[12]00*", "9.0"},    {"* L4*", "8.9"},  {"*4090", "8.9"},
      {"*A10", "8.6"},     {"*RTX 30[68]0", "8.6"}, {"*2080*", "7.5"}, {"*T4", "7.5"},
      {"*TITAN V", "7.0"}, {"*P100*", "6.0"},       {"*P400", "6.1"}};
  for (const char* form : {"nvidia-smi-text", "nvidia-smi-xml"}) {
    for (const auto& file : fs::directory_iterator(std::string(field_data) + form)) {
      SCOPED_TRACE(file.path());
      const std::string name = file.path().stem();
      const std::string text = read_file(file.path());
      if (name.starts_with("table")) {
        EXPECT_THAT(refusal([&] { imported(text); }), HasSubstr("summary table"));
        continue;
      }
      const Result result = imported(text);
      const auto fault = faults.find(name);
      EXPECT_EQ(join(causes_in(result), " "), fault == faults.end() ? "" : fault->second);
      EXPECT_EQ(result.verdict == Verdict::fail,
                contains(name, "pending") || contains(name, "brake"));
      if (fault != faults.end() && fault->second.starts_with("inventory")) continue;
      const auto listed = std::ranges::count_if(split(text, '\n'), [](const std::string& line) {
        return contains(line, "<gpu id=") || line.starts_with("GPU 0");
      });
      EXPECT_EQ(std::ssize(result.gpus), listed);
      for (const Gpu& gpu : result.gpus) {
        const Health health = gpu.health.value_or(Health{});
        EXPECT_TRUE(gpu.uuid.starts_with("GPU-") && gpu.memory_bytes > 0 &&
                    health[Reading::clock_events] && health[Reading::temperature_c] > 0);
        EXPECT_EQ(gpu.ecc,
                  health[Reading::ecc_corrected].has_value() || (gpu.ecc && contains(name, "mig")));
        for (const auto& [model, capability] : capabilities) {
          EXPECT_TRUE(!glob_matches(model, gpu.name) || gpu.compute_capability == capability)
              << gpu.name;
        }
      }
    }
  }
}

}  // namespace
}  // namespace gpuvet
