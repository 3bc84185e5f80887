#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/analysis/cluster/cluster.hpp"
#include "harness/analysis/compare/comparison.hpp"
#include "harness/analysis/fleet/fleet.hpp"
#include "harness/output/report/actions.hpp"

namespace gpuvet::analysis {
struct Acceptance;
struct History;
}  // namespace gpuvet::analysis

/// A report for people, before it has a format. Every text is plain, and is escaped by the format.
namespace gpuvet::page {

/// Markup that this program made, with any text in it escaped already.
struct Drawing {
  std::string markup;
};

struct Cell {
  std::string text;
  /// What it sorts by, if not by its text.
  std::optional<double> order;
  /// Colours it.
  std::optional<Status> tone;
  Drawing drawing;
  /// HTML shows it under the pointer.
  std::string hint;
};

enum class Content : std::uint8_t { text, number, drawing };

struct Heading {
  std::string text;
  Content content = Content::text;
  Drawing drawing;
};

struct Row {
  std::vector<Cell> cells;
  /// It shows no problem, and HTML can hide it.
  bool quiet = false;
  /// Only HTML has room for it. Where many rows are quiet too, it folds those away on the screen.
  bool minor = false;
};

struct Table {
  std::string title;
  std::string remark;
  std::vector<Heading> headings;
  std::vector<Row> rows;
  Drawing legend;
  /// Its minor rows are for reference: HTML folds them all away, and prints them only if the reader
  /// has opened them.
  bool folds_minor_rows = false;
};

struct Page {
  std::string title;
  Verdict verdict = Verdict::incomplete;
  std::string outcome;
  Strings facts;
  Actions actions;
  std::vector<Table> tables;
  /// HTML then leaves out no finding, and ends in lines for signatures.
  bool is_for_signing = false;
};

Page page_of(const Result& result);
Page page_of(const analysis::Comparison& comparison);
Page page_of(const analysis::Fleet& fleet);
Page page_of(const analysis::Cluster& cluster);
Page page_of(const analysis::Acceptance& acceptance);
Page page_of(const analysis::History& history);

/// One file that needs no other, and no network.
std::string as_html(const Page& page);
std::string as_markdown(const Page& page);
/// With the verdict last, where a terminal leaves it in sight.
std::string as_text(const Page& page, Style style);

/// The verdict's name, in its colour, which sorts by gravity.
Cell cell_for(Verdict verdict);

/// "12 results of 3 nodes, from ... to ...".
std::string provenance_text(const analysis::Provenance& from);
/// "8 nodes with 64 GPUs: 1 fail, 7 pass.".
std::string nodes_outcome(const std::vector<Verdict>& verdicts, std::size_t gpus);
/// "96.2%"; empty for zero.
std::string share_text(double share);

}  // namespace gpuvet::page
