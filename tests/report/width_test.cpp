#include "harness/output/export/formats.hpp"
#include "harness/output/report/catalogue_text.hpp"
#include "harness/output/report/columns.hpp"
#include "harness/output/report/text_report.hpp"
#include "harness/output/report/wrap.hpp"
#include "tests/report/made_up_reports.hpp"
#include "tests/support/shell.hpp"

namespace gpuvet::analysis {
namespace {

/// The lines that are too wide, but for those that are one word.
Strings wider_than(std::size_t width, const std::string& text) {
  Strings lines = split(text, '\n');
  std::erase_if(lines, [&](const std::string& line) {
    return display_width(line) <= width ||
           (words(line).size() == 1 && display_width(trim(line)) > width);
  });
  return lines;
}

/// The words of `wide` that `narrow` lacks, timelines apart.
Strings lost_words(const std::string& wide, const std::string& narrow) {
  const Strings kept = words(narrow);
  const std::set<std::string> known(kept.begin(), kept.end());
  Strings lost = words(wide);
  std::erase_if(lost, [&](const std::string& word) {
    return known.contains(word) || word.find_first_not_of("#.") == std::string::npos;
  });
  return lost;
}

void expect_fit(const std::function<std::string(Style)>& render) {
  const std::string wide = render({});
  for (const std::size_t width : {40U, 80U, 120U}) {
    const std::string narrow = render({.width = width});
    EXPECT_THAT(wider_than(width, narrow), IsEmpty()) << width;
    EXPECT_THAT(lost_words(wide, narrow), IsEmpty()) << width;
  }
  EXPECT_THAT(wider_than(80, render({.colour = true, .width = 80})), IsEmpty());
}

TEST(Width, CountsColumnsAndNotBytesOrColourCodes) {
  EXPECT_EQ(display_width(""), 0);
  EXPECT_EQ(display_width("Zürich"), 6);
  EXPECT_EQ(display_width("東京1"), 5);
  EXPECT_EQ(display_width(Style{.colour = true}.paint(Status::fail, "fail") + "ed"), 6);
  EXPECT_EQ(in_columns({{}, {}}, {{{"東京"}, {"a"}}, {{"ü"}, {"b"}}}), "東京  a\nü     b\n");
}

TEST(Width, CommandsAndPathsStayWhole) {
  const Style style{.width = 40};
  EXPECT_EQ(wrapped("Fix: ", "When it is idle, run `nvidia-smi -r -i 3` as root.", style),
            "Fix: When it is idle, run\n     `nvidia-smi -r -i 3` as root.\n");
  const std::string path = "/" + std::string(38, 'a');
  EXPECT_EQ(wrapped("Fix: ", "Remove " + path + " now", style),
            "Fix: Remove\n " + path + "\n     now\n");
  EXPECT_THAT(fitted("see " + path + path, style), HasSubstr(path + path));
}

TEST(Width, RandomTablesFitAndKeepEveryWord) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the same tables each time.
  std::mt19937 random(1);
  for (int table = 0, serial = 0; table < 40; ++table) {
    std::vector<ColumnLayout> columns(1 + (random() % 12));
    for (ColumnLayout& column : columns) column.to_the_right = random() % 2 == 0;
    std::vector<TextRow> rows(3);
    for (TextRow& row : rows) {
      for (const ColumnLayout& column : columns) {
        Strings parts(random() % (column.to_the_right ? 3 : 9));
        for (std::string& part : parts)
          part = std::to_string(++serial) + "ü" + std::string(random() % 24, 'x');
        row.push_back({join(parts, " "), Status::warn});
      }
    }
    expect_fit([&](Style style) { return in_columns(columns, rows, style); });
  }
}

TEST(Width, ANodeWithEightGpusFits) {
  const Result node = made_up_eight_gpus();
  expect_fit([&](Style style) { return text_report(node, style); });
  EXPECT_THAT(text_report(node, {.width = 80}),
              testing::ContainsRegex("\nbandwidth.device_read +2,... GB/s +5.% +3 +4,... +fail\n"));
}

TEST(Width, EveryAnalysisFits) {
  Pool pool;
  const Corpus before = corpus_of({made_up_eight_gpus(false)}, pool);
  const Corpus after = corpus_of({made_up_eight_gpus()}, pool);
  const Corpus nodes = made_up_fleet(16, pool);
  for (const page::Page& each :
       {page::page_of(compare(before, after)), page::page_of(survey_fleet(nodes)),
        page::page_of(made_up_cluster(8, 32))})
    expect_fit([&](Style style) { return page::as_text(each, style); });
}

TEST(Width, TheCatalogueAndEveryExplanationFit) {
  const Catalogue checks = catalogue();
  const Policy policy = policy_of("{}");
  expect_fit([&](Style style) {
    std::string text = catalogue_text(checks, style);
    for (const Descriptor& check : checks) text += explanation(check, policy, style);
    for (const FindingKind& kind : finding_kinds()) text += explanation(kind, style);
    return text;
  });
}

using Columns = ShellTest;

TEST_F(Columns, EveryCommandObeysItInAPipe) {
  const Outcome outcome = shell(fmt::format(R"(export COLUMNS=60; cp {} r.json
gpuvet show r.json; gpuvet fleet r.json; gpuvet list; gpuvet run --help
gpuvet explain 802; gpuvet explain Xid 79; gpuvet explain memory.sweep; gpuvet wrong)",
                                            recorded_path));
  EXPECT_THAT(outcome.out,
              AllOf(HasSubstr("\nPASS: "), HasSubstr("--inject"), HasSubstr("Xid 79")));
  EXPECT_THAT(outcome.err, HasSubstr("validate"));
  EXPECT_THAT(wider_than(60, outcome.out + outcome.err), IsEmpty());
}

TEST_F(Columns, WhatProgramsReadIsNeverWrapped) {
  const auto shown = [&](const std::string& columns, const std::string& options = {}) {
    return shell(fmt::format("COLUMNS={} gpuvet show {} {}", columns, recorded_path, options)).out;
  };
  const std::string plain = shown("");
  EXPECT_THAT(plain, testing::ContainsRegex("\nPASS: [^\n]{70,}\n$"));
  for (const char* absurd : {"0", "-5", "wide", "99999999999999999999"})
    EXPECT_EQ(shown(absurd), plain) << absurd;
  EXPECT_EQ(shown("1"), shown("40"));
  EXPECT_EQ(shown("40", "--format csv"), shown("", "--format csv"));
  EXPECT_EQ(shown("40", "--format line"), shown("", "--format line"));
}

TEST_F(Columns, WithoutItTheTerminalGivesTheWidth) {
  const std::string out =
      shell("unset COLUMNS; script -qec 'stty cols 70; gpuvet list' /dev/null | tr -d '\\r'").out;
  EXPECT_THAT(out, HasSubstr("memory.sweep"));
  EXPECT_THAT(wider_than(70, out), IsEmpty());
}

}  // namespace
}  // namespace gpuvet::analysis
