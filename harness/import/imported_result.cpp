#include "harness/import/imported_result.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <cctype>
#include <filesystem>
#include <utility>

#include "harness/base/input_error.hpp"
#include "harness/node/host.hpp"

namespace gpuvet {

Result imported_result(const std::string& source, std::optional<Content> content) {
  // The file's age is the nearest thing to the time of measuring.
  struct stat file{};
  const bool dated = stat(source.c_str(), &file) == 0 && S_ISREG(file.st_mode);
  Result result{.tool = this_tool(), .run = new_run(dated ? file.st_mtime : std::time(nullptr))};
  result.run.level = import_command;
  result.run.command = import_command;
  result.run.source = source;
  if (content) add_content(result, *content);
  return result;
}

void add_content(Result& result, Content content) {
  Strings& contents = result.run.contents;
  if (std::ranges::count(contents, name_of(content)) == 0) contents.emplace_back(name_of(content));
}

std::string name_after_file(const std::string& path) {
  std::filesystem::path file(path);
  if (file.extension() == ".gz") file = file.stem();
  return file.stem();
}

std::string short_name(std::string_view host) {
  const bool is_address = host.find_first_not_of("0123456789.") == std::string_view::npos;
  return std::string(is_address ? host : host.substr(0, host.find('.')));
}

bool is_plausible_date(std::time_t time) {
  constexpr std::time_t year_2000 = 946'684'800;
  return time >= year_2000;
}

std::string imported_id(const std::string& name) {
  std::string id = lower_case(name);
  std::ranges::replace_if(id, [](unsigned char each) { return std::isalnum(each) == 0; }, ' ');
  return "imported." + (trim(id).empty() ? "table" : join(words(id), "_"));
}

Record imported_record(const std::string& tool, const std::string& test) {
  return {.id = imported_id(tool + " " + test),
          .version = 1,
          .parameters = {{"tool", tool}},
          .status = Status::pass};
}

void mark_as_missing(Record& record, const std::string& summary, Strings evidence) {
  record.status = Status::error;
  record.findings.push_back(finding("import.no_figure", summary, std::move(evidence)));
}

void note_missing(Result& result, const Strings& reasons) {
  if (reasons.empty()) return;
  std::optional<Stop>& stop = result.node.probe_stop;
  if (!stop) stop = {.code = "inventory.report_partial", .summary = "The report is incomplete."};
  std::ranges::copy(reasons, std::back_inserter(stop->evidence));
}

Gpu& gpu_at(Result& result, std::int64_t index) {
  if (index < 0 || std::cmp_greater_equal(index, most_imported_gpus)) {
    throw InputError(fmt::format("{}: it names GPU {}; a node has at most {}", result.run.source,
                                 index, most_imported_gpus));
  }
  while (std::ssize(result.gpus) <= index) {
    result.gpus.push_back(
        {.index = static_cast<int>(result.gpus.size()), .described_by = Describer::report});
  }
  return result.gpus[static_cast<std::size_t>(index)];
}

}  // namespace gpuvet
