#pragma once

#include <optional>
#include <string>

#include "harness/import/figures.hpp"
#include "harness/run/cluster/engine.hpp"
#include "harness/run/run.hpp"

/// Each command returns the exit code, and throws InputError for a wrong call.
namespace gpuvet::cli {

inline constexpr int exit_pass = 0;
inline constexpr int exit_fail = 1;
inline constexpr int exit_usage = 2;
inline constexpr int exit_incomplete = 3;

/// What the command line held. Each command reads its own part.
struct Arguments {
  /// Empty for the command's default.
  std::string level;
  std::string duration;
  std::string inject;
  bool loopback = false;
  std::optional<std::uint32_t> seed;
  Strings only;
  Strings skip;
  Strings opt_ins;
  Strings gpu;
  Strings labels;
  std::optional<int> expected_gpus;
  double timeout_scale = 1;
  std::string policy;
  std::string baseline;
  std::optional<std::string> output;
  std::string format = "text";
  bool has_format = false;
  std::string exit_codes;
  std::string textfile;
  std::string hostname;
  std::string expected_nodes;
  std::optional<int> wait_seconds;
  bool redact = false;
  bool order = false;
  std::string before;
  std::string file;
  Strings files;
  Strings topic;
  std::string root;
  std::string application;
  TableOptions table;
  EngineSettings engine;
  std::string hosts;
  std::optional<int> queue_minutes;
  std::optional<int> limit_minutes;
  std::size_t parallel = 200;
  bool again = false;
  /// What follows "--": the options of `run` on each node, or the command to share.
  Strings run_options;
  Strings clients;
  Workload workload;
};

int run(const Arguments& arguments, const Catalogue& catalogue);
int doctor(const Arguments& arguments, const Catalogue& catalogue);
int share_gpu(const Arguments& arguments, const Catalogue& catalogue);
/// What they have in common.
RunOptions run_options(const Arguments& arguments, const Catalogue& catalogue);
std::map<std::string, std::string> parse_labels(const Strings& assignments);
/// Measures, with progress and a journal, and stores and prints the result.
int run_and_report(const RunOptions& options, const Arguments& arguments,
                   const Catalogue& catalogue);

int check_cluster(const Arguments& arguments, const Catalogue& catalogue);
int agent(const Arguments& arguments, const Catalogue& catalogue);

int import_files(const Arguments& arguments, const Catalogue& catalogue);

int show(const Arguments& arguments, const Catalogue& catalogue);
int judge(const Arguments& arguments, const Catalogue& catalogue);
int policy(const Arguments& arguments, const Catalogue& catalogue);
int validate(const Arguments& arguments, const Catalogue& catalogue);
int evidence(const Arguments& arguments, const Catalogue& catalogue);
int merge(const Arguments& arguments, const Catalogue& catalogue);

int accept_delivery(const Arguments& arguments, const Catalogue& catalogue);
int compare(const Arguments& arguments, const Catalogue& catalogue);
int fleet(const Arguments& arguments, const Catalogue& catalogue);
int history(const Arguments& arguments, const Catalogue& catalogue);
int baseline(const Arguments& arguments, const Catalogue& catalogue);

int list(const Arguments& arguments, const Catalogue& catalogue);
int explain(const Arguments& arguments, const Catalogue& catalogue);

}  // namespace gpuvet::cli
