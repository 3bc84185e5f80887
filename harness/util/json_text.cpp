#include "harness/util/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/util/files.hpp"
#include "harness/util/input_error.hpp"

namespace gpuvet {
namespace {

constexpr auto nowhere = std::string_view::npos;

/// Just past the brace that closes the one at `at`.
std::size_t end_of_object(std::string_view text, std::size_t at) {
  for (std::size_t depth = 0; at < text.size(); ++at) {
    if (text[at] == '"') {
      for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
    } else if (text.substr(at, 2) == "//" || text.substr(at, 2) == "/*") {
      at = text.find(text[at + 1] == '/' ? "\n" : "*/", at + 2);
      if (at == nowhere) break;
    } else if (text[at] == '{') {
      ++depth;
    } else if (text[at] == '}' && --depth == 0) {
      return at + 1;
    }
  }
  return nowhere;
}

}  // namespace

std::string json_among_lines(std::string_view text, const std::string& key,
                             const std::string& source) {
  std::string whole = as_utf8(text, source);
  const std::string quoted = '"' + key + '"';
  const auto found = whole.find(quoted);
  if (found == nowhere) return whole;
  const auto line_break = whole.rfind("\n{", found);
  if (line_break == nowhere && !whole.starts_with('{')) return whole;
  const std::size_t start = line_break == nowhere ? 0 : line_break + 1;
  const std::size_t end = std::min(end_of_object(whole, start), whole.size());
  if (end < found) return whole;
  if (whole.find(quoted, end) != nowhere) {
    throw InputError(
        fmt::format("{}: holds two documents with {}; give each a file", source, quoted));
  }
  const auto lines = std::ranges::count(std::string_view(whole).substr(0, start), '\n');
  return std::string(static_cast<std::size_t>(lines), '\n') + whole.substr(start, end - start);
}

}  // namespace gpuvet
