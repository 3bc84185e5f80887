#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "harness/apps/cli/commands.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/encoding.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/import/import_file.hpp"
#include "harness/import/nodes.hpp"
#include "harness/judge/judge.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/result_file.hpp"

namespace gpuvet::cli {
namespace {

namespace fs = std::filesystem;

/// The results of all nodes. `refused` is set if some file, or a part of one, could not be read.
std::vector<Result> read_results(const Arguments& arguments, const Catalogue& catalogue,
                                 bool& refused) {
  std::vector<Result> parts;
  for (const std::string& path : arguments.files) {
    ImportedFile file;
    if (arguments.table.value.empty()) {
      file = import_file(path);
    } else {
      try {
        TableImport table = read_table(as_utf8(read_file(path), path), arguments.table, path);
        file.parts = std::move(table.results);
        for (const std::string& remark : table.remarks)
          file.remarks.push_back(fmt::format("{}: {}", path, remark));
      } catch (const InputError& error) {
        file.errors.emplace_back(error.what());
      }
    }
    std::ranges::for_each(file.remarks, tell);
    std::ranges::for_each(file.errors, tell);
    refused = refused || !file.errors.empty();
    std::ranges::move(file.parts, std::back_inserter(parts));
  }
  return arguments.table.value.empty() ? results_by_node(std::move(parts), catalogue) : parts;
}

/// A folder of results, each named after its node.
class Folder {
 public:
  Folder(std::string path, Strings inputs) : path_(std::move(path)), inputs_(std::move(inputs)) {
    std::error_code error;
    fs::create_directories(path_, error);
    if (error) throw InputError(fmt::format("{}: cannot be a folder: {}", path_, error.message()));
  }

  void store(const Result& result) {
    std::string stem = result.node.hostname.substr(0, 200);
    std::ranges::replace_if(
        stem,
        [](unsigned char each) { return std::isalnum(each) == 0 && each != '-' && each != '.'; },
        '_');
    if (stem.empty() || stem.front() == '.' || stem.front() == '-') stem.insert(0, "node");
    std::string file = fs::path(path_) / (stem + ".json");
    for (int number = 2; !is_free_for(file, result); ++number) {
      file = fs::path(path_) / fmt::format("{}-{}.json", stem, number);
    }
    taken_.insert(file);
    for (const std::string& input : inputs_) require_distinct(file, input);
    OutputFile(file).write(to_json_document(result));
  }

  [[nodiscard]] std::size_t count() const { return taken_.size(); }

 private:
  /// Only an earlier import of the same file is replaced, never a run or anything else.
  [[nodiscard]] bool is_free_for(const std::string& file, const Result& result) const {
    if (taken_.contains(file)) return false;
    if (std::error_code absent; !fs::exists(file, absent)) return true;
    try {
      const Result stored = parse_result(read_file(file), file);
      return is_import(stored.run) && stored.run.source == result.run.source &&
             stored.node.hostname == result.node.hostname;
    } catch (const InputError&) {
      return false;
    }
  }

  std::string path_;
  Strings inputs_;
  std::set<std::string> taken_;
};

/// Figures alone have no verdict to give; `fleet` and `compare` are for that.
Verdict tell_of_findings(const Result& result) {
  Verdict verdict = Verdict::pass;
  for (const Record& record : result.checks) {
    for (const Finding& each : record.findings) {
      const Gpu* gpu = gpu_of(result, record);
      tell(fmt::format("{}: {}: {}{}", result.run.source,
                       gpu != nullptr && !gpu->uuid.empty() ? gpu->uuid : result.node.hostname,
                       each.summary,
                       each.evidence.empty() ? "" : " (" + join(each.evidence, "; ") + ")"));
      verdict = std::max(verdict, verdict_for(effect_of(each)));
    }
  }
  return verdict;
}

}  // namespace

int import_files(const Arguments& arguments, const Catalogue& catalogue) {
  Policy policy = load_policy(arguments.policy, catalogue);
  if (arguments.expected_gpus) policy.gpu_count = arguments.expected_gpus;
  Strings inputs = arguments.files;
  inputs.push_back(arguments.policy);
  std::optional<Folder> folder;
  if (arguments.output) folder.emplace(*arguments.output, inputs);
  Verdict worst = Verdict::pass;
  bool refused = false;
  bool is_printing = true;
  for (Result& unjudged : read_results(arguments, catalogue, refused)) {
    unjudged.run.expected_gpus = arguments.expected_gpus;
    const Result result = gpuvet::judge(std::move(unjudged), policy, catalogue);
    const bool only_figures = has_only_figures(result);
    worst = std::max(worst, only_figures ? tell_of_findings(result) : result.verdict);
    if (folder && !succeeds([&] { folder->store(result); })) refused = true;
    if (is_printing && (!only_figures || !folder || arguments.format != "text"))
      is_printing = succeeds([&] { print_result(result, arguments.format); });
  }
  if (folder) tell(count_text(folder->count(), "result") + " in " + arguments.output.value_or(""));
  return refused && worst != Verdict::fail ? exit_usage : exit_code(worst, is_printing);
}

}  // namespace gpuvet::cli
