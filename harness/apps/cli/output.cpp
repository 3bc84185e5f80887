#include "harness/apps/cli/output.hpp"

#include <cerrno>
#include <filesystem>

#include "harness/apps/cli/commands.hpp"
#include "harness/base/escape.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"
#include "harness/base/output_file.hpp"
#include "harness/base/process/blocking.hpp"
#include "harness/output/export/formats.hpp"
#include "harness/output/report/summary_line.hpp"
#include "harness/output/report/text_report.hpp"
#include "harness/output/report/wrap.hpp"

namespace gpuvet::cli {

void print(const std::string& text) {
  run_or_give_up("standard output", until_interrupted, [text] {
    if (!write_all(STDOUT_FILENO, text) && errno != EPIPE && errno != EIO) {
      throw InputError("standard output cannot be written: " + system_error_text());
    }
  });
}

void print_lines(const std::string& text) {
  print(fitted(text, Style::of(STDOUT_FILENO)));
}

void print_help(const std::string& text) {
  const Style style = Style::of(STDOUT_FILENO);
  Strings lines = split(text, '\n');
  for (std::string& line : lines) {
    // An option's choices are one word, as in {text,json}.
    if (style.width > 0 && line.size() > style.width && contains(line, ":{"))
      line = replaced(replaced(line, ",", ", "), ",  ", ", ");
  }
  print_lines(join(lines, "\n"));
}

bool succeeds(const std::function<void()>& writing) {
  try {
    writing();
    return true;
  } catch (const InputError& error) {
    tell(error.what());
    return false;
  }
}

void tell(const std::string& message) {
  Strings lines = split(message, '\n');
  for (std::string& line : lines) line = printable(line);
  constexpr double reader_seconds = 3;
  write_or_drop(STDERR_FILENO,
                fitted("gpuvet: " + join(lines, "\n") + '\n', Style::of(STDERR_FILENO)),
                reader_seconds);
}

void deliver(const std::string& text, const std::optional<std::string>& output) {
  if (output) {
    OutputFile(*output).write(text);
  } else {
    print(text);
  }
}

std::string result_text(const Result& result, const std::string& format, Style style) {
  if (format == "line") return summary_line(result) + '\n';
  return format == "text" ? text_report(result, style) : exports::rendered(result, format, style);
}

void print_result(const Result& result, const std::string& format) {
  print(result_text(result, format, Style::of(STDOUT_FILENO)));
}

void require_distinct(const std::optional<std::string>& output, const std::string& input) {
  if (std::error_code absent; output && std::filesystem::equivalent(*output, input, absent)) {
    throw InputError(input + ": is an input, and --output would overwrite it");
  }
}

int exit_code(Verdict verdict, bool is_delivered) {
  if (!is_delivered && verdict <= Verdict::warn) return exit_usage;
  constexpr std::array codes{exit_pass, exit_pass, exit_incomplete, exit_fail};
  return codes.at(static_cast<std::size_t>(verdict));
}

}  // namespace gpuvet::cli
