#include <fmt/format.h>

#include <filesystem>

#include "harness/analysis/baseline/baseline.hpp"
#include "harness/apps/cli/baselines.hpp"
#include "harness/apps/cli/commands.hpp"
#include "harness/apps/cli/conclusion.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/dates.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/model/result/codec.hpp"
#include "harness/model/result/journal.hpp"
#include "harness/output/report/progress.hpp"
#include "harness/run/run.hpp"

namespace gpuvet::cli {
namespace {

namespace fs = std::filesystem;

double duration_seconds(const Arguments& arguments, const Catalogue& catalogue) {
  std::string text = arguments.duration;
  if (text.empty()) return RunOptions{}.duration_seconds;
  const bool adds_long_check = std::ranges::any_of(catalogue, [&](const Descriptor& check) {
    return check.duration_weight > 0 && std::ranges::count(arguments.opt_ins, check.opt_in) > 0;
  });
  if (from_name<Level>(arguments.level) != Level::burn_in && !adds_long_check) {
    throw InputError("--duration needs --level burn-in or --fuzz-compiler");
  }
  const std::map<char, double> units{{'s', 1}, {'m', 60}, {'h', 3600}};
  const auto unit = units.find(text.back());
  if (unit != units.end()) text.pop_back();
  const double seconds = static_cast<double>(parse_integer(text).value_or(0)) *
                         (unit == units.end() ? 1 : unit->second);
  if (seconds < 1 || seconds > 720 * 3600) {
    throw InputError(
        fmt::format("--duration '{}' is not a whole number of seconds, minutes or hours from 1s to "
                    "720h, such as 90s, 30m or 8h",
                    arguments.duration));
  }
  return seconds;
}

WaitLimits wait_limits(const Arguments& arguments) {
  if (!arguments.wait_seconds) return RunOptions{}.waits;
  const double seconds = *arguments.wait_seconds;
  return {.total_seconds = seconds, .stay_seconds = seconds};
}

/// With the host and the pid, so that runs in a shared folder cannot collide.
std::string fresh_name() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("gpuvet-{}-{}-{}.json", split(host.data(), '.').front(),
                     utc_text(std::time(nullptr), "%Y%m%dT%H%M%SZ"), getpid());
}

std::string temporary_path() {
  return fs::temp_directory_path() / fresh_name();
}

OutputFile choose_output(const Arguments& arguments) {
  require_distinct(arguments.output, arguments.policy);
  require_distinct(arguments.output, arguments.baseline);
  if (arguments.output) return OutputFile(*arguments.output);
  try {
    return OutputFile(fresh_name());
  } catch (const InputError&) {
    return OutputFile(temporary_path());
  }
}

}  // namespace

std::map<std::string, std::string> parse_labels(const Strings& assignments) {
  std::map<std::string, std::string> labels;
  for (const std::string& text : assignments) {
    const auto equals = text.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw InputError(fmt::format("--label '{}' is not KEY=VALUE", text));
    }
    if (!labels.emplace(text.substr(0, equals), text.substr(equals + 1)).second) {
      throw InputError(fmt::format("--label '{}' is given twice", text.substr(0, equals)));
    }
  }
  return labels;
}

RunOptions run_options(const Arguments& arguments, const Catalogue& catalogue) {
  return {
      .level = from_name<Level>(arguments.level).value_or(Level::standard),
      .only = arguments.only,
      .skip = arguments.skip,
      .opt_ins = arguments.opt_ins,
      .gpu = arguments.gpu,
      .expected_gpus = arguments.expected_gpus,
      .duration_seconds = duration_seconds(arguments, catalogue),
      .waits = wait_limits(arguments),
      .hostname = arguments.hostname,
      .inject = arguments.inject,
      .loopback = arguments.loopback,
      .seed = arguments.seed,
      .labels = parse_labels(arguments.labels),
      .policy = load_policy(arguments.policy, catalogue),
      .workers = {.program = default_worker_program(), .timeout_scale = arguments.timeout_scale}};
}

int run(const Arguments& arguments, const Catalogue& catalogue) {
  RunOptions options = run_options(arguments, catalogue);
  if (!arguments.baseline.empty()) {
    options.policy.baseline = load_baseline(arguments.baseline, catalogue);
  }
  return run_and_report(options, arguments, catalogue);
}

int run_and_report(const RunOptions& options, const Arguments& arguments,
                   const Catalogue& catalogue) {
  const Conclusion conclusion(arguments);
  const OutputFile output = choose_output(arguments);
  const Interrupts interrupts;
  Journal journal(journal_path(output.is_stream() ? temporary_path() : output.path()));
  if (!journal.moved_aside().empty()) {
    tell("an earlier run was killed and left a partial result; `gpuvet show " +
         journal.moved_aside() + "` reads it");
  }

  Progress progress;
  RunObserver observer{.waiting = tell};
  observer.planned = [&](const Result& planned) {
    journal.begin(planned);
    progress.plan(planned);
  };
  observer.started = [&](const Record& record) { progress.started(record); };
  observer.advanced = [&](const Record& record) {
    journal.add_interim(record);
    if (options.workload) {
      progress.tried(record);
    } else {
      progress.advanced(record, find_check(catalogue, record.id)->metrics.at(0).unit);
    }
  };
  observer.finished = [&](const Record& record) {
    journal.add(record);
    progress.finished(record);
  };
  const Result result = run_node(options, catalogue, interrupts, observer);
  progress.clear();

  try {
    output.write(to_json_document(result));
    journal.remove();
    if (!output.is_stream()) tell("the result is in " + output.path());
  } catch (const InputError& error) {
    tell(fmt::format("{}; the partial result is kept in {}", error.what(), journal.path()));
    return conclusion.reach(result, false);
  }
  return conclusion.reach(result);
}

}  // namespace gpuvet::cli
