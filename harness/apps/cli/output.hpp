#pragma once

#include <functional>
#include <string>

#include "harness/model/result/result.hpp"
#include "harness/output/report/style.hpp"

namespace gpuvet::cli {

/// To standard output. Throws InputError if it is lost, unless the reader has left, as `head` does.
void print(const std::string& text);

/// The same for lines that people read, wrapped to the terminal's width.
void print_lines(const std::string& text);
void print_help(const std::string& text);

/// A line on standard error, wrapped likewise.
void tell(const std::string& message);

/// Into the file, or else to standard output.
void deliver(const std::string& text, const std::optional<std::string>& output);

std::string result_text(const Result& result, const std::string& format, Style style);
void print_result(const Result& result, const std::string& format);

/// Throws InputError if `output` is the same file as `input`.
void require_distinct(const std::optional<std::string>& output, const std::string& input);

/// Tells of the InputError that `writing` throws, if it does.
bool succeeds(const std::function<void()>& writing);

/// An output that was lost spoils a pass, but hides no fault.
int exit_code(Verdict verdict, bool is_delivered = true);

}  // namespace gpuvet::cli
