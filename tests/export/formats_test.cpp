#include "harness/output/export/formats.hpp"

#include <simdjson.h>

#include "harness/base/escape.hpp"
#include "tests/compare/made_up.hpp"
#include "tests/export/chromium.hpp"

namespace gpuvet::analysis {
namespace {

constexpr const char* hostile = "=1+1<script>alert(1)</script><img src=x>\"'\n|*`\\&\x1b[31m\xff";

/// A node, a comparison and a fleet, all failing, in which every text of a user's is hostile.
class Formats : public ShellTest {
 protected:
  [[nodiscard]] Strings reports(const std::string& format) {
    Result good = made_up_node(hostile, 2);
    good.run.labels[hostile] = good.node.kernel = hostile;
    for (Gpu& gpu : good.gpus) gpu.name = hostile;
    Result bad = judged(scaled(good, read, 0.5, 1));
    bad.node.kernel += "2";
    Result peer = good;
    peer.node.hostname = "peer";
    const Corpus all = corpus_of({bad, peer}, pool_);
    return {
        exports::rendered(bad, format, {}),
        exports::rendered(compare(corpus_of({good}, pool_), corpus_of({bad}, pool_)), format, {}),
        exports::rendered(survey_fleet(all), format, {})};
  }

  [[nodiscard]] Outcome through(const std::string& program, const std::string& text) const {
    folder().write("report", text);
    return shell(program + " <report");
  }

  [[nodiscard]] bool lacks(const std::string& program) const {
    return shell("command -v " + program).code != 0;
  }

  /// What browser_probe.js saw, after it typed `filter`.
  [[nodiscard]] std::string in_browser(const std::string& html, const std::string& filter) const {
    folder().write("r.html", html + "<script>" +
                                 read_file(SOURCE_FOLDER "/tests/export/browser_probe.js") +
                                 "</script>");
    return shell(title_in_chromium("r.html#" + filter)).out;
  }

  Pool& pool() { return pool_; }

 private:
  Pool pool_;
};

TEST_F(Formats, NoFormatLetsAUsersTextBecomeMarkupOrControl) {
  for (const std::string format : exports::formats) {
    for (const std::string& report : reports(format)) {
      EXPECT_THAT(report, AllOf(HasSubstr("1+1"), HasSubstr(read), Not(HasSubstr("\x1b"))))
          << format;
      EXPECT_TRUE(format == "text" || simdjson::validate_utf8(report)) << format;
      if (format == "html" || format == "junit" || format == "markdown") {
        EXPECT_THAT(report, AllOf(Not(HasSubstr("<img")), Not(HasSubstr("<script>alert"))));
      }
    }
  }
  EXPECT_EQ(markdown_text("a|b_c _d_ [e](f)\n"), R"(a\|b_c \_d\_ \[e\](f) )");
}

TEST_F(Formats, JunitAndCsvAreReadBackByOtherParsers) {
  if (lacks("python3")) GTEST_SKIP() << "python3 is not installed";
  for (const std::string& xml : reports("junit")) {
    EXPECT_EQ(through(R"(python3 -c 'import sys, xml.etree.ElementTree as T
root = T.parse(sys.stdin).getroot()
print(0 < len(root.findall(".//failure")) == int(root.get("failures")))')",
                      xml)
                  .out,
              "True\n");
  }
  for (const std::string& csv : reports("csv")) {
    EXPECT_EQ(through(R"(python3 -c 'import sys, csv
rows = list(csv.reader(sys.stdin))
print(len({len(row) for row in rows}), rows[1][0][:13], any(c[:1] == "=" for r in rows for c in r))')",
                      csv)
                  .out,
              "1 '=1+1<script> False\n");
  }
}

TEST_F(Formats, JunitCountsWhatWasNotMeasuredAsAnError) {
  Result result = made_up_node("a");
  record_of(result, read).stop = interrupted();
  record_of(result, "mps.overlap").stop = Stop{.code = "check.not_applicable"};
  EXPECT_THAT(exports::as_junit(judged(result)),
              HasSubstr(R"(<testsuites name="a" tests="23" failures="0" errors="2" skipped="3")"));
}

TEST_F(Formats, PromtoolAcceptsTheMetrics) {
  const Result node = made_up_node("a");
  EXPECT_THAT(exports::as_prometheus(node),
              AllOf(HasSubstr("gpuvet_verdict{hostname=\"a\",verdict=\"pass\"} 1\n"),
                    HasSubstr("gpuvet_verdict{hostname=\"a\",verdict=\"fail\"} 0\n"),
                    HasSubstr("uuid=\"GPU-a-0\",metric=\"width\",unit=\"lanes\"} 16\n")));
  if (lacks("promtool")) GTEST_SKIP() << "promtool is not installed";
  Strings texts = reports("prometheus");
  texts.push_back(exports::as_prometheus(recorded()));
  for (const std::string& text : texts) {
    const Outcome outcome = through("promtool check metrics", text);
    EXPECT_EQ(outcome.code, 0) << outcome.out << outcome.err;
  }
}

TEST_F(Formats, ChromiumRunsOnlyOurScriptAndFetchesNothing) {
  if (lacks("chromium")) GTEST_SKIP() << "chromium is not installed";
  for (const std::string& html : reports("html")) {
    EXPECT_LT(html.find("What to do"), html.find("<table"));
    EXPECT_THAT(in_browser(html, "x"), HasSubstr("scripts=2 images=0 fetched=0 shapes=true"));
  }
}

TEST_F(Formats, AThousandNodesSortAndFilterInChromium) {
  if (lacks("chromium")) GTEST_SKIP() << "chromium is not installed";
  Corpus corpus;
  for (int node = 1; node <= 1000; ++node) {
    const Result result = made_up_node("node" + std::to_string(node), 1, {read});
    corpus.runs.push_back(digest_of(scaled(result, read, node == 77 ? 0.8 : 1), "", pool()));
  }
  EXPECT_THAT(in_browser(exports::rendered(survey_fleet(corpus), "html", {}), "node99"),
              HasSubstr("rows=1 first=node77 opened=1000 ascending=node1 descending=node1000 "
                        "filtered=11 problems=1 "));
}

}  // namespace
}  // namespace gpuvet::analysis
