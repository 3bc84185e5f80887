#include "harness/base/escape.hpp"
#include "harness/output/page/heat_columns.hpp"
#include "harness/output/page/page.hpp"
#include "tests/export/chromium.hpp"
#include "tests/report/made_up_reports.hpp"

namespace gpuvet::analysis {
namespace {

class Layout : public ShellTest {
 protected:
  /// What layout_probe.js saw. To look at the pages, name a folder for them in GPUVET_KEEP_PAGES.
  [[nodiscard]] std::string measured(const std::map<std::string, page::Page>& pages) const {
    std::string frames = "<!DOCTYPE html><meta charset=utf-8><title></title>";
    for (const auto& [name, each] : pages) {
      const std::string html = page::as_html(each);
      frames +=
          fmt::format(R"(<iframe name="{}" width="1280" scrolling="no" srcdoc="{}"></iframe>)",
                      name, markup_text(html));
      if (const std::string kept = variable("GPUVET_KEEP_PAGES"); !kept.empty())
        std::ofstream(fmt::format("{}/{}.html", kept, name)) << html;
    }
    folder().write("r.html", frames + "<script>" +
                                 read_file(SOURCE_FOLDER "/tests/export/layout_probe.js") +
                                 "</script>");
    return shell(title_in_chromium("r.html") + " | head -1").out;
  }

  static int number_after(const std::string& key, const std::string& seen) {
    return contains(seen, key) ? leading_number(seen.substr(seen.find(key) + key.size())) : -1;
  }
};

TEST_F(Layout, NothingOverflowsOnADesktopAPhoneOrPaper) {
  if (shell("command -v chromium").code != 0) GTEST_SKIP() << "chromium is not installed";
  const int nodes = variable("GPUVET_LONG_TESTS").empty() ? 48 : 512;
  Pool pool;
  const Result node = made_up_eight_gpus();
  const Corpus before = corpus_of({made_up_eight_gpus(false)}, pool);
  const Corpus after = corpus_of({node}, pool);
  const Corpus fleet = made_up_fleet(nodes, pool);
  const std::string word(200, 'w');
  const std::string seen = measured(
      {{"node", page::page_of(node)},
       {"compare", page::page_of(compare(before, after))},
       {"fleet", page::page_of(survey_fleet(fleet))},
       {"cluster", page::page_of(made_up_cluster(static_cast<std::size_t>(nodes), 32))},
       {"words",
        {.title = word,
         .outcome = word,
         .facts = {word},
         .tables = {{.title = word, .headings = {{"A"}, {"B"}}, .rows = {{{{word}, {word}}}}}}}}});
  EXPECT_THAT(seen, AllOf(HasSubstr("words:printed=1 "), Not(HasSubstr("overflow"))));
  // A row for each check and each GPU, and a few timelines.
  std::set<std::string> checks;
  for (const Record& record : node.checks) checks.insert(record.id);
  EXPECT_THAT(number_after("node:rows=", seen),
              AllOf(testing::Ge(checks.size() + 8), testing::Le(checks.size() + 16)));
  EXPECT_EQ(number_after("node:printed=", seen), number_after("node:rows=", seen));
  // The nodes that pass are folded on the screen, and listed on paper.
  EXPECT_EQ(number_after("cluster:rows=", seen), 2 * ((nodes + 96) / 100));
  EXPECT_EQ(number_after("cluster:printed=", seen), 2 * nodes);
}

TEST(NodePage, LeadsWithTheVerdictAndKeepsEveryFigure) {
  const Result node = made_up_eight_gpus();
  const page::Page made = page::page_of(node);
  const std::string html = page::as_html(made);
  EXPECT_LT(html.find(R"(id="verdict">FAIL)"), html.find("<article"));
  EXPECT_LT(html.find("<article"), html.find("<table"));
  const page::Row& first =
      std::ranges::find(made.tables, "Checks by GPU", &page::Table::title)->rows.at(0);
  EXPECT_EQ(first.cells.at(0).text, read);
  EXPECT_THAT(first.cells.at(1 + 3).text, testing::MatchesRegex("2,... fail"));
  EXPECT_THAT(first.cells.at(1 + 4).hint, HasSubstr("% of the limit"));
  std::size_t figures = 0;
  for (const Record& record : node.checks) figures += record.metrics.size();
  EXPECT_EQ(made.tables.back().rows.size(), figures);
}

TEST(NodePage, ManyGpusTakeSeveralGrids) {
  const std::string text =
      page::as_markdown(page::page_of(judged(scaled(made_up_node("a", 10), read, 0.5, 9))));
  EXPECT_THAT(text, AllOf(HasSubstr("Checks of GPUs 0 to 7"), HasSubstr("| GPU 8 | GPU 9 | Unit"),
                          HasSubstr("fail | GB/s | GPU 9 |")));
}

TEST(HeatMap, KeepsAColumnForEachWorstCheckAndHidesNone) {
  Pool pool;
  const Corpus corpus = made_up_fleet(16, pool);
  const Fleet fleet = survey_fleet(corpus);
  ASSERT_GT(fleet.checks.size(), 100);
  const std::vector<page::HeatColumn> columns = page::heat_columns(fleet);
  EXPECT_LE(columns.size(), 44);
  std::size_t checks = 0;
  for (const page::HeatColumn& column : columns) checks += column.checks.size();
  EXPECT_EQ(checks, fleet.checks.size());
  EXPECT_EQ(std::ranges::count(columns, read, &page::HeatColumn::title), 1);
  for (const FleetNode& node : fleet.nodes)
    EXPECT_EQ(std::ranges::max(page::heat_by_column(node, columns)), std::ranges::max(node.heat));
}

}  // namespace
}  // namespace gpuvet::analysis
