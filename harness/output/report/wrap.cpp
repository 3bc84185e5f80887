#include "harness/output/report/wrap.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuvet {
namespace {

/// What must stay on one line: each word, and each quoted command of at most `room` columns.
/// Between two blanks is an empty word.
Strings unbreakable_parts(const std::string& text, std::size_t room) {
  const Strings all = split(text, ' ');
  const auto has_one_quote = [](const std::string& word) {
    return std::ranges::count(word, '`') % 2 == 1;
  };
  Strings parts;
  for (auto word = all.begin(); word != all.end(); ++word) {
    const auto last =
        has_one_quote(*word) ? std::find_if(word + 1, all.end(), has_one_quote) : all.end();
    if (last == all.end()) {
      parts.push_back(*word);
      continue;
    }
    std::string command = join({word, last + 1}, " ");
    if (display_width(command) <= room) {
      parts.push_back(std::move(command));
    } else {
      parts.insert(parts.end(), word, last + 1);
    }
    word = last;
  }
  return parts;
}

/// `lead` and `text`, with the later lines indented. A long word gives up as much of the indent as
/// it needs.
Strings hanging(const std::string& lead, const std::string& text, std::size_t indent,
                std::size_t width) {
  Strings lines{lead};
  std::size_t column = display_width(lead);
  bool is_first = true;
  for (const std::string& part : unbreakable_parts(text, width)) {
    const std::size_t size = display_width(part);
    const std::size_t blank = is_first ? 0 : 1;
    const bool gains_nothing = is_first && (size > width || column == 0);
    is_first = false;
    if (column + blank + size <= width || gains_nothing) {
      lines.back() += std::string(blank, ' ') + part;
      column += blank + size;
    } else if (!part.empty()) {
      lines.back().erase(lines.back().find_last_not_of(' ') + 1);
      if (lines.back().empty()) lines.pop_back();
      column = size > width ? indent : std::min(indent, width - size);
      lines.push_back(std::string(column, ' ') + part);
      column += size;
    }
  }
  return lines;
}

std::string fitted_line(const std::string& line, std::size_t width) {
  const std::size_t start = line.find_first_not_of(' ');
  if (start == std::string::npos || display_width(line) <= width) return line;
  const std::size_t blanks = line.rfind("  ", line.find_last_not_of(' '));
  const std::size_t last_column = blanks == std::string::npos ? 0 : blanks + 2;
  const std::size_t column = display_width(line.substr(0, last_column));
  const bool has_column = last_column > 2 && column <= width / 2;
  const std::size_t lead = has_column ? last_column : start;
  return join(hanging(line.substr(0, lead), line.substr(lead),
                      has_column ? column : std::min(start + 2, width / 2), width),
              "\n");
}

}  // namespace

std::size_t display_width(std::string_view text) {
  if (const std::size_t code = text.find("\x1b["); code != std::string_view::npos) {
    const std::size_t end = text.find('m', code);
    if (end != std::string_view::npos)
      return display_width(text.substr(0, code)) + display_width(text.substr(end + 1));
  }
  // fmt knows the widths of characters, and shows them only in how much it pads.
  const std::size_t padded = text.size() + 1;
  return padded + text.size() - fmt::formatted_size("{:{}}", text, padded);
}

Strings broken(const std::string& text, std::size_t width) {
  return hanging("", text, 0, width);
}

std::string wrapped(const std::string& lead, const std::string& text, Style style) {
  constexpr std::size_t readable = 100;
  const std::size_t width = style.width == 0 ? readable : std::min(style.width, readable);
  const std::size_t indent = display_width(lead);
  return join(hanging(lead, printable(text), indent <= width / 2 ? indent : 2, width), "\n") + '\n';
}

std::string fitted(const std::string& text, Style style) {
  if (style.width == 0) return text;
  Strings lines = split(text, '\n');
  for (std::string& line : lines) line = fitted_line(line, style.width);
  return join(lines, "\n");
}

}  // namespace gpuvet
