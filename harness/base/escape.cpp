#include "harness/base/escape.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "harness/base/text.hpp"

namespace gpuvet {
namespace {

/// The length of the character that the text starts with; zero if it is not UTF-8.
std::size_t character_size(std::string_view text) {
  const auto byte = [&](std::size_t at) -> unsigned {
    return at < text.size() ? static_cast<unsigned char>(text[at]) : 0;
  };
  const unsigned lead = byte(0);
  if (lead < 0x80) return 1;
  if (lead < 0xC2 || lead > 0xF4) return 0;
  const std::size_t size = 2U + (lead >= 0xE0 ? 1U : 0U) + (lead >= 0xF0 ? 1U : 0U);
  unsigned code = lead & (0x7FU >> size);
  for (std::size_t at = 1; at < size; ++at) {
    if ((byte(at) & 0xC0U) != 0x80) return 0;
    code = (code << 6U) | (byte(at) & 0x3FU);
  }
  const bool overlong = (size == 3 && code < 0x800) || (size == 4 && code < 0x10000);
  // XML has no U+FFFE and U+FFFF.
  const bool unassignable =
      (code >= 0xD800 && code < 0xE000) || code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
  return overlong || unassignable ? 0 : size;
}

/// Without broken characters, and without controls other than newline.
std::string sanitised(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    const std::size_t size = character_size(text);
    valid += size == 0 ? "\uFFFD" : text.substr(0, size);
    text.remove_prefix(std::max<std::size_t>(size, 1));
  }
  Strings lines = split(valid, '\n');
  for (std::string& line : lines) line = printable(line);
  return join(lines, "\n");
}

}  // namespace

std::string replaced(std::string text, std::string_view part, std::string_view by) {
  if (!contains(text, part)) return text;
  std::string result;
  std::size_t from = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, from)) {
    result.append(text, from, at - from).append(by);
    from = at + part.size();
  }
  return result.append(text, from);
}

std::string markup_text(std::string_view text) {
  std::string safe;
  for (const char letter : sanitised(text)) {
    constexpr std::array entities{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;", "&#10;"};
    const auto special = std::string_view("<>&\"'\n").find(letter);
    if (special == std::string_view::npos) {
      safe += letter;
    } else {
      safe += entities.at(special);
    }
  }
  return safe;
}

std::string markdown_text(std::string_view text) {
  const std::string plain = replaced(sanitised(text), "\n", " ");
  const auto is_letter = [&](std::size_t at) {
    return at < plain.size() && std::isalnum(static_cast<unsigned char>(plain[at])) != 0;
  };
  std::string safe;
  for (std::size_t at = 0; at < plain.size(); ++at) {
    const char letter = plain[at];
    // As entities, since not every renderer takes a backslash before these.
    if (contains("<>&", {&letter, 1})) {
      safe += markup_text({&letter, 1});
      continue;
    }
    const bool marks = contains("\\`*[]|~$#", {&letter, 1}) ||
                       (letter == '_' && (at == 0 || !is_letter(at - 1) || !is_letter(at + 1)));
    if (marks) safe += '\\';
    safe += letter;
  }
  return safe;
}

std::string csv_text(std::string_view text) {
  std::string field = sanitised(text);
  if (const std::string first = trim(field).substr(0, 1);
      !first.empty() && contains("=+-@", first)) {
    field.insert(0, "'");
  }
  // Quoted at a semicolon too, which is the delimiter of many spreadsheets.
  if (field.find_first_of(",;\"\n") == std::string::npos) return field;
  return '"' + replaced(field, "\"", "\"\"") + '"';
}

std::string label_text(std::string_view text) {
  return replaced(replaced(replaced(sanitised(text), "\\", "\\\\"), "\"", "\\\""), "\n", "\\n");
}

std::string shell_word(std::string_view text) {
  const bool is_plain = !text.empty() && std::ranges::all_of(text, [](unsigned char each) {
    return std::isalnum(each) != 0 || contains("-_./", std::string(1, static_cast<char>(each)));
  });
  return is_plain ? std::string(text) : "'" + replaced(std::string(text), "'", R"('\'')") + "'";
}

}  // namespace gpuvet
