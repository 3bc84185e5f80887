#include "harness/base/json/json_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>

#include "harness/base/input_error.hpp"

namespace gpuvet {
namespace {

constexpr auto not_found = std::string_view::npos;

/// Just past the string or the comment that starts at `at`, or else past that letter. One that
/// never ends reaches to the end of the text.
std::size_t end_of_token(std::string_view text, std::size_t at) {
  if (text[at] == '"') {
    for (++at; at < text.size() && text[at] != '"'; ++at) at += text[at] == '\\' ? 1U : 0U;
  } else if (text.substr(at, 2) == "//") {
    at = text.find('\n', at);
  } else if (text.substr(at, 2) == "/*") {
    at = std::min(text.find("*/", at + 2), text.size()) + 1;
  }
  return std::min(at, text.size() - 1) + 1;
}

/// Just past the brace that closes the one at `at`.
std::size_t end_of_object(std::string_view text, std::size_t at) {
  for (std::size_t depth = 0; at < text.size(); at = end_of_token(text, at)) {
    if (text[at] == '{') ++depth;
    if (text[at] == '}' && --depth == 0) return at + 1;
  }
  return not_found;
}

}  // namespace

std::string json_among_lines(std::string whole, const std::string& key, const std::string& source) {
  const std::string quoted = '"' + key + '"';
  const auto found = whole.find(quoted);
  if (found == not_found) return whole;
  const auto line_break = whole.rfind("\n{", found);
  if (line_break == not_found && !whole.starts_with('{')) return whole;
  const std::size_t start = line_break == not_found ? 0 : line_break + 1;
  const std::size_t end = std::min(end_of_object(whole, start), whole.size());
  if (end < found) return whole;
  if (whole.find(quoted, end) != not_found) {
    throw InputError(fmt::format("{}: contains two documents with {}; put each in its own file",
                                 source, quoted));
  }
  const auto lines = std::ranges::count(std::string_view(whole).substr(0, start), '\n');
  return std::string(static_cast<std::size_t>(lines), '\n') + whole.substr(start, end - start);
}

JsonPrefix leading_object(std::string_view text) {
  std::string closers;
  std::size_t whole_up_to = 0;
  char previous = ' ';
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = end_of_token(text, at);
    const char token = text[at];
    // No string of JSON holds a line's end, so one that does was cut there.
    if (token == '"' && text.substr(at, end - at).find('\n') != not_found) break;
    if (token == '{' || token == '[') {
      closers += token == '{' ? '}' : ']';
      whole_up_to = end;
    } else if (token == '}' || token == ']') {
      if (closers.size() <= 1) return {.text = std::string(text.substr(0, end))};
      closers.pop_back();
      whole_up_to = end;
    } else if (token == ',') {
      whole_up_to = at;
    } else if (token == '"' && previous == ':' && end < text.size()) {
      whole_up_to = end;
    }
    if (std::isspace(static_cast<unsigned char>(token)) == 0) previous = token;
  }
  return {.text = std::string(text.substr(0, whole_up_to)).append(closers.rbegin(), closers.rend()),
          .is_cut = true};
}

std::string without_comments(std::string text) {
  for (std::size_t at = 0, end = 0; at < text.size(); at = end) {
    end = end_of_token(text, at);
    const std::string_view token = std::string_view(text).substr(at, end - at);
    // One that is never closed is left for the parser to refuse.
    if (token.starts_with("//") || (token.starts_with("/*") && token.substr(2).ends_with("*/"))) {
      std::ranges::replace_if(
          std::span(text).subspan(at, end - at), [](char each) { return each != '\n'; }, ' ');
    }
  }
  return text;
}

}  // namespace gpuvet
