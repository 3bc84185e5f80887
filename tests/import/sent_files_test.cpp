#include "tests/import/imported.hpp"

/// What holds for the files of every tool: how they are saved, packed and put together.
namespace gpuvet {
namespace {

namespace fs = std::filesystem;

std::string with_each_line(const std::string& text, const std::string& before,
                           const std::string& after = "\n") {
  std::string changed;
  for (const std::string& line : split(text.substr(0, text.find_last_not_of('\n') + 1), '\n'))
    changed.append(before).append(line).append(after);
  return changed;
}

std::string in_utf16(const std::string& ascii) {
  std::string wide = "\xFF\xFE";
  for (const char each : ascii) wide.append({each, '\0'});
  return wide;
}

Strings saved_forms(const std::string& text) {
  Strings forms{
      with_each_line(text, "", "\r\n"),
      with_each_line(text, "", "\r"),
      "\xEF\xBB\xBF" + text,
      in_utf16(text),
      "Here is what we got:\n\n\x1b]0;title\aroot@node7:~# ./the-tool\n" + text + "root@node7:~# ",
      "```\n" + text + "```\n",
      with_each_line(text, "\x1b[0;32m", "\x1b[0m\n")};
  for (const char* prefix :
       {"2026-07-03T22:11:09.1234567Z ", "[2026-07-03 22:11:09] ", "Jul 03 22:11:09 ", "22:11:09  ",
        " 0: ", "[1,0]<stdout>:", "[rank0]: ", "node7: ", "> ", "    ", "2026-07-03T22:11:09Z 0: "})
    forms.push_back(with_each_line(text, prefix));
  return forms;
}

/// All that a user is told.
std::string gist_of(const std::string& text) {
  std::string gist;
  for (const Result& result : imported_files({{"node7.txt", text}})) {
    gist += fmt::format("{} {} {} {}\n", result.node.hostname, result.gpus.size(),
                        outcome_of(result), all_said(result));
    for (const Record& record : result.checks) {
      gist += record.id + " " + name_of(record.status);
      for (const Metric& metric : record.metrics) gist += fmt::format(" {:g}", metric.value);
    }
  }
  return gist;
}

TEST(SavedForms, GiveTheSameResultAsTheCleanFile) {
  const char* xid = "NVRM: Xid (PCI:0000:3b:00): 74, x";
  for (const auto& [name, sound, faulty] :
       std::vector<std::array<const char*, 3>>{{"bug-report.log", "eth0: link up", xid},
                                               {"dmesg.log", "eth0: link up", xid},
                                               {"report.txt", "Pending : No", "Pending : Yes"},
                                               {"report.xml", "pending>No", "pending>Yes"},
                                               {"dcgm.json", "PASS", "FAIL"},
                                               {"nccl-tests.txt", "0 OK", "1 FAILED"},
                                               {"superbench.jsonl", "return_code", "gpu_0_pass"}}) {
    const std::string text = replaced(made_up_file(name), sound, faulty);
    const std::string clean = gist_of(text);
    EXPECT_THAT(clean, HasSubstr(" fail "));
    for (const std::string& form : saved_forms(text))
      EXPECT_TRUE(gist_of(form) == clean) << form.substr(0, 200);
  }
}

/// Each result as its host and its contents.
Strings nodes_of(const NamedTexts& files) {
  Strings nodes;
  for (const Result& result : imported_files(files))
    nodes.push_back(result.node.hostname + ": " + join(result.run.contents, " "));
  return nodes;
}

TEST(SeveralFiles, OfOneNodeMakeOneResult) {
  const std::string smi = made_up_text_report;
  const std::string dmesg = made_up_file("dmesg.log");
  const std::string dcgm = made_up_file("dcgm.json");
  const std::string journal = with_each_line(dmesg, "Jul 03 09:00:00 gpu-9.site kernel: ");
  EXPECT_THAT(nodes_of({{"dmesg.txt", dmesg}, {"smi.txt", smi}, {"diag.json", dcgm}}),
              ElementsAre("smi: nvidia-smi kernel-log tests"));
  EXPECT_THAT(nodes_of({{"a.txt", smi}, {"b.txt", journal}}),
              ElementsAre("gpu-9: nvidia-smi kernel-log"));
  EXPECT_THAT(nodes_of({{"session.txt", smi + "$ dmesg\n" + dmesg + dcgm}}),
              ElementsAre("session: nvidia-smi tests kernel-log"));
  EXPECT_THAT(nodes_of({{"n1/smi.txt", smi},
                        {"n2/smi.txt", smi},
                        {"n1/dmesg.txt", dmesg},
                        {"n2/diag.json", dcgm}}),
              ElementsAre("n1: nvidia-smi kernel-log", "n2: nvidia-smi tests"));
  EXPECT_THAT(nodes_of({{"a-smi.txt", smi}, {"b-smi.txt", smi}, {"b.dmesg", dmesg}}),
              ElementsAre("a-smi: nvidia-smi", "b: nvidia-smi kernel-log"));
}

TEST(SeveralFiles, StayApartWhereTheyMayBeOfTwoNodes) {
  const std::string smi = made_up_text_report;
  const std::string dmesg = made_up_file("dmesg.log");
  for (const NamedTexts& files : std::vector<NamedTexts>{
           {{"node1.txt", smi}, {"node10.log", dmesg}},
           {{"a.txt", smi}, {"a.xml", made_up_xml_report}},
           {{"alpha.log", dmesg}, {"beta.log", dmesg}},
           {{"a.log", made_up_file("bug-report.log")},
            {"b.txt", replaced(made_up_file("nccl-tests.txt"), "node7", "node8")}}}) {
    EXPECT_EQ(nodes_of(files).size(), 2U) << files[0].first;
  }
}

TEST(SeveralFiles, AFaultInAnyOfThemIsTheNodes) {
  const std::vector<Result> results =
      imported_files({{"smi.txt", made_up_text_report},
                      {"diag.json", replaced(made_up_file("dcgm.json"), "PASS", "FAIL")},
                      {"dmesg.txt", "[9.0] NVRM: Xid (PCI:0000:3b:00): 74, x"}});
  EXPECT_EQ(outcome_of(results.at(0)), "fail xid.hardware import.test_failed");
  EXPECT_THAT(all_said(results.at(0)), HasSubstr("that is GPU 0, GPU-made-up"));
}

using SentFiles = ShellTest;

TEST_F(SentFiles, GzipIsReadAsFarAsItGoes) {
  folder().write("r.log", replaced(made_up_file("bug-report.log"), "eth0: link up",
                                   "NVRM: Xid (PCI:0000:3b:00): 74, x"));
  folder().write("ok.log", made_up_file("dmesg.log"));
  EXPECT_EQ(shell("gzip r.log ok.log; gpuvet import r.log.gz").code, 1);
  EXPECT_EQ(shell("gpuvet import ok.log.gz").code, 0);
  EXPECT_EQ(shell("head -c -200 r.log.gz | gpuvet import /dev/stdin").code, 1);
  const Outcome cut = shell("head -c -4 ok.log.gz >cut.gz; gpuvet import cut.gz");
  EXPECT_EQ(cut.code, 3);
  EXPECT_THAT(cut.out, HasSubstr("gzip data is truncated"));
}

TEST_F(SentFiles, WhatIsPastALimitIsRefused) {
  const Outcome outcome = shell("truncate -s 3G big.log; gpuvet import big.log /dev/zero .");
  EXPECT_EQ(outcome.code, 2);
  EXPECT_THAT(outcome.err, testing::AllOf(HasSubstr("big.log: larger than 2"),
                                          HasSubstr("/dev/zero: larger than 64"),
                                          HasSubstr(".: cannot be read")));
}

TEST_F(SentFiles, AGigabyteTakesLittleMemoryAndABombLittleTime) {
  if (std::getenv("GPUVET_LONG_TESTS") == nullptr) GTEST_SKIP() << "GPUVET_LONG_TESTS is not set";
  folder().write("r.log", made_up_file("bug-report.log"));
  const std::string filler =
      "yes '[ 5000.000000] eth0: a line that says nothing of a GPU' | head -c ";
  EXPECT_EQ(shell("ulimit -v 200000; { sed /^dmesg:/q r.log; " + filler +
                  "1G; printf '\\nNVRM: Xid (PCI:0000:3b:00): 74, x\\n'; sed 1,/^dmesg:/d r.log; } "
                  "| gpuvet import /dev/stdin")
                .code,
            1);
  ASSERT_EQ(shell("gzip <r.log >b.gz; " + filler +
                  "64M | gzip >part; for _ in {1..40}; do cat part; done >>b.gz")
                .code,
            0);
  const Outcome bomb = shell("gpuvet import b.gz");
  EXPECT_THAT(bomb.err, HasSubstr("when unpacked"));
  EXPECT_LT(bomb.seconds, 10);
}

TEST_F(SentFiles, InAFleetALaterImportOfAnotherTestClearsNoFailure) {
  folder().write("node7.json", replaced(made_up_file("dcgm.json"), "PASS", "FAIL"));
  folder().write("nccl.txt", made_up_file("nccl-tests.txt"));
  EXPECT_EQ(shell("touch -d yesterday node7.json; gpuvet import node7.json -o out; gpuvet import "
                  "nccl.txt -o out; gpuvet fleet out")
                .code,
            1);
}

TEST_F(SentFiles, ACountOfGpusThatALogCannotShowIsIncomplete) {
  folder().write("d.log", made_up_file("dmesg.log"));
  EXPECT_EQ(shell("gpuvet import d.log --expect-gpus 8").code, 3);
}

TEST(RealFiles, AreReadRightlyOrRefusedByName) {
  if (!fs::exists(field_data)) GTEST_SKIP() << "The field data is not at " << field_data;
  const NamedTexts expected{
      {"nvidia-bug-report/a6000*", "fail gpu.lost xid.driver xid.earlier_boot"},
      {"nvidia-bug-report/rtx*", "pass"},
      {"kernel-logs/api-*", "fail inventory.report_partial driver.mismatch"},
      {"kernel-logs/*version-mismatch*",
       "fail inventory.report_partial driver.fabric_manager_mismatch"},
      {"kernel-logs/xid79*", "fail inventory.report_partial gpu.lost"},
      {"kernel-logs/xid119*", "fail inventory.report_partial xid.driver"},
      {"kernel-logs/xid13-*", "incomplete inventory.report_partial"},
      {"kernel-logs/no-gpu-fault*", "incomplete inventory.report_partial"},
      {"dcgmi-diag/*-pass.json", "pass"},
      {"dcgmi-diag/4x-gb10-level1.json", "fail import.test_failed"},
      {"dcgmi-diag/3x*fail.json", "fail import.test_skipped import.test_failed"},
      {"nccl-tests/*a100x8.txt", "warn import.unverified"},
      {"nccl-tests/*short.txt", "pass"},
      {"nccl-tests/*2x8.txt", "incomplete"},
      {"superbench/*", "incomplete import.no_figure"},
      {"gpu-burn/*", "gpu-burn"},
      {"perftest/*", "perftest"},
      {"p2p/*", "p2pBandwidth"},
      {"devicequery/*", "deviceQuery"},
      {"ibstat/*", "ibstat"},
      {"topology/lspci*", "lspci"},
      {"topo/*", "the output of nvidia-smi topo"},
      {"*nvlink*status*", "the output of nvidia-smi nvlink"},
      {"query-gpu/*", "the CSV"}};
  for (const auto& [glob, outcome] : expected) {
    int count = 0;
    for (const auto& file : fs::recursive_directory_iterator(field_data)) {
      if (!file.is_regular_file() || !glob_matches("*/" + glob, file.path())) continue;
      ++count;
      std::string found;
      const std::string error = refusal(
          [&] { found = outcome_of(imported_files({{"f", read_file(file.path())}}).back()); });
      EXPECT_TRUE(found.empty() ? contains(error, "this is " + outcome) : found == outcome)
          << file.path() << found << error;
    }
    EXPECT_GT(count, 0) << glob;
  }
}

}  // namespace
}  // namespace gpuvet
