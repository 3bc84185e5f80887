#include <fmt/format.h>

#include <filesystem>
#include <set>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/import/nvidia_smi.hpp"
#include "harness/judge/judge.hpp"
#include "harness/policy/policy_file.hpp"
#include "harness/result/codec.hpp"
#include "harness/util/files.hpp"
#include "harness/util/input_error.hpp"

namespace gpuvet::cli {
namespace {

namespace fs = std::filesystem;

struct Reader {
  const char* format;
  std::function<bool(std::string_view text)> recognises;
  /// One unjudged result for each node.
  std::function<std::vector<Result>(std::string_view text, const std::string& path)> read;
};

std::vector<Result> read_results(const std::string& path, const Catalogue& catalogue) {
  const std::vector<Reader> readers{{.format = "nvidia-smi -q, as text or XML",
                                     .recognises = is_nvidia_smi_output,
                                     .read = [&](std::string_view text, const std::string& source) {
                                       return std::vector{read_nvidia_smi(text, source, catalogue)};
                                     }}};
  const std::string text = as_utf8(read_file(path), path);
  Strings formats;
  for (const Reader& reader : readers) {
    if (reader.recognises(text)) return reader.read(text, path);
    formats.emplace_back(reader.format);
  }
  throw InputError(fmt::format("{}: {}; import reads {}", path,
                               trim(text).empty() ? "the file is empty" : "the format is unknown",
                               join(formats, "; ")));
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
    std::string name = stem + ".json";
    for (int number = 2; !taken_.insert(name).second; ++number) {
      name = fmt::format("{}-{}.json", stem, number);
    }
    const std::string file = fs::path(path_) / name;
    for (const std::string& input : inputs_) require_distinct(file, input);
    OutputFile(file).write(to_json_document(result));
  }

  [[nodiscard]] std::size_t count() const { return taken_.size(); }

 private:
  std::string path_;
  Strings inputs_;
  std::set<std::string> taken_;
};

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
  for (const std::string& path : arguments.files) {
    try {
      for (Result& result : read_results(path, catalogue)) {
        result.run.expected_gpus = arguments.expected_gpus;
        result = gpuvet::judge(std::move(result), policy, catalogue);
        worst = std::max(worst, result.verdict);
        if (folder) folder->store(result);
        print_result(result, arguments.format);
      }
    } catch (const InputError& error) {
      tell(error.what());
      refused = true;
    }
  }
  if (folder) tell(count_text(folder->count(), "result") + " in " + arguments.output.value_or(""));
  return refused && worst != Verdict::fail ? exit_usage : exit_code(worst);
}

}  // namespace gpuvet::cli
