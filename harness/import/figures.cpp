#include "harness/import/figures.hpp"

#include <sys/stat.h>

#include <cctype>
#include <filesystem>

#include "harness/node/host.hpp"

namespace gpuvet {

Result imported_result(const std::string& source) {
  // The file's age is the nearest thing to the time of measuring.
  struct stat file{};
  const bool dated = stat(source.c_str(), &file) == 0 && S_ISREG(file.st_mode);
  Result result{.tool = this_tool(), .run = new_run(dated ? file.st_mtime : std::time(nullptr))};
  result.run.level = import_command;
  result.run.command = import_command;
  result.run.source = source;
  result.node.hostname = std::filesystem::path(source).stem();
  return result;
}

std::string imported_id(const std::string& name) {
  std::string id = lower_case(name);
  std::ranges::replace_if(id, [](unsigned char each) { return std::isalnum(each) == 0; }, ' ');
  return "imported." + (trim(id).empty() ? "table" : join(words(id), "_"));
}

void mark_as_missing(Record& record, const std::string& summary, Strings evidence) {
  record.status = Status::error;
  record.findings = {finding("import.no_figure", summary, std::move(evidence))};
}

}  // namespace gpuvet
