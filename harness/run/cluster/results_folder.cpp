#include "harness/run/cluster/results_folder.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/analysis/digest/corpus.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/run/cluster/host_list.hpp"

namespace gpuvet {

namespace fs = std::filesystem;

std::string ResultsFolder::results() const {
  return path_ / analysis::results_folder_name;
}

std::string ResultsFolder::nodes_file() const {
  return path_ / analysis::nodes_file_name;
}

void ResultsFolder::move_aside(const fs::path& file) const {
  std::error_code error;
  if (!fs::exists(file, error)) return;
  const fs::path first_choice = path_ / "earlier" / file.filename();
  fs::path place = first_choice;
  for (int number = 1; fs::exists(place, error); ++number)
    place = fmt::format("{}.~{}~", first_choice.string(), number);
  fs::rename(file, place, error);
  if (error)
    throw InputError(fmt::format("{}: cannot be moved aside: {}", file.string(), error.message()));
}

void ResultsFolder::expect(const RemoteHosts& hosts) const {
  for (const RemoteHost& host : hosts) {
    if (!is_host_name(host.name))
      throw InputError(fmt::format("'{}' is not a valid node name", host.name));
  }
  run_or_give_up(path(), file_system_seconds, [top = path_] {
    for (const char* name : {analysis::results_folder_name, "logs", "earlier"}) {
      std::error_code error;
      fs::create_directories(top / name, error);
      if (error)
        throw InputError(fmt::format("{}: cannot be written: {}", top.string(), error.message()));
    }
  });
  Strings names = asked();
  std::set<std::string> known(names.begin(), names.end());
  for (const RemoteHost& host : hosts) {
    if (known.insert(host.name).second) names.push_back(host.name);
  }
  OutputFile(nodes_file()).write(join(names, "\n") + '\n');
  for (const RemoteHost& host : hosts) {
    move_aside(result_of(host.name));
    std::error_code ignored;
    fs::remove(log_of(host.name), ignored);
  }
  for (const char* format : {"json", "html"}) move_aside(report(format));
}

Strings ResultsFolder::asked() const {
  std::error_code ignored;
  const std::string text = fs::exists(nodes_file(), ignored) ? read_file(nodes_file()) : "";
  return trim(text).empty() ? Strings{} : expand_hosts(text, nodes_file());
}

Strings ResultsFolder::unanswered() const {
  Strings names = asked();
  std::error_code ignored;
  std::erase_if(names,
                [&](const std::string& name) { return fs::exists(result_of(name), ignored); });
  return names;
}

}  // namespace gpuvet
