#pragma once

#include <string>

#include "harness/output/export/writers.hpp"
#include "harness/output/page/page.hpp"

/// A result, and each analysis of many results, in each format.
namespace gpuvet::exports {

inline constexpr std::array formats{"text",       "json", "html",    "junit",
                                    "prometheus", "csv",  "markdown"};

std::string as_json(const Result& result);
std::string as_json(const analysis::Comparison& comparison);
std::string as_json(const analysis::Fleet& fleet);
std::string as_json(const analysis::Cluster& cluster);
std::string as_json(const analysis::Acceptance& acceptance);
std::string as_json(const analysis::History& history);

std::string as_junit(const Result& result);
std::string as_junit(const analysis::Comparison& comparison);
std::string as_junit(const analysis::Fleet& fleet);
std::string as_junit(const analysis::Cluster& cluster);
std::string as_junit(const analysis::Acceptance& acceptance);
std::string as_junit(const analysis::History& history);

std::string as_prometheus(const Result& result);
std::string as_prometheus(const analysis::Comparison& comparison);
std::string as_prometheus(const analysis::Fleet& fleet);
std::string as_prometheus(const analysis::Cluster& cluster);
std::string as_prometheus(const analysis::Acceptance& acceptance);
std::string as_prometheus(const analysis::History& history);

std::string as_csv(const Result& result);
std::string as_csv(const analysis::Comparison& comparison);
std::string as_csv(const analysis::Fleet& fleet);
std::string as_csv(const analysis::Cluster& cluster);
std::string as_csv(const analysis::Acceptance& acceptance);
std::string as_csv(const analysis::History& history);

/// `format` is one of `formats`.
template <class Subject>
std::string rendered(const Subject& subject, const std::string& format, Style style) {
  if (format == "json") return as_json(subject);
  if (format == "junit") return as_junit(subject);
  if (format == "prometheus") return as_prometheus(subject);
  if (format == "csv") return as_csv(subject);
  if (format == "html") return as_html(page::page_of(subject));
  if (format == "markdown") return as_markdown(page::page_of(subject));
  return as_text(page::page_of(subject), style);
}

}  // namespace gpuvet::exports
