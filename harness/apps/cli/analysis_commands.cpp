#include <fmt/format.h>

#include <mutex>

#include "harness/analysis/acceptance/acceptance.hpp"
#include "harness/analysis/baseline/baseline.hpp"
#include "harness/analysis/history/history.hpp"
#include "harness/apps/cli/baselines.hpp"
#include "harness/apps/cli/inputs.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/encoding.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/sha256.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/model/policy/waivers.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/output/export/formats.hpp"
#include "harness/run/cluster/host_list.hpp"

/// The commands that read many results.
namespace gpuvet::cli {
namespace {

std::optional<Policy> site_policy(const Arguments& arguments, const Catalogue& catalogue) {
  if (arguments.policy.empty()) return std::nullopt;
  require_distinct(arguments.output, arguments.policy);
  return load_policy(arguments.policy, catalogue);
}

Strings expected_nodes(const Arguments& arguments) {
  const std::string& path = arguments.expected_nodes;
  if (path.empty()) return {};
  require_distinct(arguments.output, path);
  std::string text = as_utf8(read_file(path), path);
  // Plain names are taken as they are, since a result's may be any text.
  if (text.find_first_of("[#") != std::string::npos || contains(text, " slots="))
    return expand_hosts(text, path);
  std::ranges::replace_if(text, [](char each) { return contains("\r\n\t,", {&each, 1}); }, ' ');
  Strings names = words(text);
  if (names.empty()) throw InputError(path + ": names no node");
  return names;
}

void warn_of_unused_waivers(const std::optional<Policy>& site, const analysis::Corpus& corpus,
                            const Arguments& arguments) {
  if (!site || arguments.redact) return;
  for (const Waiver& waiver : site->waivers) {
    const auto is_its_host = [&](const analysis::Digest& run) {
      return is_for_host(waiver, run.hostname);
    };
    if (std::ranges::none_of(corpus.runs, is_its_host))
      tell(fmt::format("{}: warning: no result is of the host of the waiver for {}",
                       arguments.policy, waiver_text(waiver)));
  }
}

int report(const auto& subject, const Arguments& arguments) {
  const Style style = arguments.output ? Style{} : Style::of(STDOUT_FILENO);
  const bool is_delivered = succeeds(
      [&] { deliver(exports::rendered(subject, arguments.format, style), arguments.output); });
  return exit_code(subject.verdict, is_delivered);
}

}  // namespace

int accept_delivery(const Arguments& arguments, const Catalogue& catalogue) {
  analysis::AcceptanceTerms terms{
      .level = from_name<Level>(arguments.level).value_or(Level::standard),
      .expected_nodes = expected_nodes(arguments),
      .policy_path = arguments.policy,
      .labels = parse_labels(arguments.labels),
      .date = utc_text(std::time(nullptr), day_date)};
  std::optional<Policy> site;
  if (!arguments.policy.empty()) {
    require_distinct(arguments.output, arguments.policy);
    // Read once, so that the digest is of the bytes that were applied.
    const std::string text = read_file(arguments.policy);
    site = with_defaults(parse_policy(text, arguments.policy, catalogue));
    terms.policy_sha256 = sha256(text);
  }
  analysis::RunSummaries summaries;
  std::mutex mutex;
  const auto summarize = [&](const Result& result, const std::string& text,
                             const std::string& path) {
    analysis::RunSummary summary = analysis::summarize(result, text);
    const std::scoped_lock lock(mutex);
    summaries[path] = std::move(summary);
  };
  analysis::Pool pool(site.value_or(Policy{}).noise);
  const analysis::Corpus corpus =
      load_corpus(arguments.files, site, arguments, catalogue, pool, {.observe = summarize});
  warn_of_unused_waivers(site, corpus, arguments);
  return report(analysis::decide_acceptance(corpus, summaries, std::move(terms), catalogue),
                arguments);
}

int compare(const Arguments& arguments, const Catalogue& catalogue) {
  const auto site = site_policy(arguments, catalogue);
  analysis::Pool pool(site.value_or(Policy{}).noise);
  const analysis::Corpus before = load_corpus({arguments.before}, site, arguments, catalogue, pool);
  refuse_injected(before);
  const analysis::Corpus after = load_corpus({arguments.file}, site, arguments, catalogue, pool);
  return report(analysis::compare(before, after), arguments);
}

int fleet(const Arguments& arguments, const Catalogue& catalogue) {
  const auto site = site_policy(arguments, catalogue);
  analysis::Pool pool(site.value_or(Policy{}).noise);
  const Strings expected = expected_nodes(arguments);
  const analysis::Corpus corpus = load_corpus(arguments.files, site, arguments, catalogue, pool);
  warn_of_unused_waivers(site, corpus, arguments);
  return report(analysis::survey_fleet(corpus, expected), arguments);
}

int history(const Arguments& arguments, const Catalogue& catalogue) {
  const auto site = site_policy(arguments, catalogue);
  analysis::Pool pool(site.value_or(Policy{}).noise);
  analysis::Packer packer;
  const analysis::Corpus corpus =
      load_corpus(arguments.files, site, arguments, catalogue, pool,
                  {.digest = std::bind_front(&analysis::Packer::pack, &packer)});
  warn_of_unused_waivers(site, corpus, arguments);
  return report(analysis::follow_history(corpus), arguments);
}

int baseline(const Arguments& arguments, const Catalogue& catalogue) {
  const auto site = site_policy(arguments, catalogue);
  analysis::Pool pool(site.value_or(Policy{}).noise);
  const analysis::Corpus corpus = load_corpus(arguments.files, site, arguments, catalogue, pool);
  const Baseline made = baseline_of(corpus);
  deliver(to_json_document(made), arguments.output);
  const BaselineOrigin& origin = made.origin;
  if (!origin.left_out.empty()) tell("left out:\n  " + some_of(origin.left_out, 10, "\n  "));
  for (const BaselineModel& model : made.models) {
    tell(fmt::format("the baseline has {} of {}", count_text(model.figures.size(), "figure"),
                     model.name == analysis::whole_node().name ? "the node itself" : model.name));
  }
  return corpus.unread.empty() ? exit_pass : exit_incomplete;
}

}  // namespace gpuvet::cli
