#include "harness/run/cluster/host_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <set>

#include "harness/base/encoding.hpp"
#include "harness/base/escape.hpp"
#include "harness/base/files.hpp"
#include "harness/base/input_error.hpp"

namespace gpuvet {
namespace {

constexpr std::size_t longest_name = 240;

void require_room(std::size_t count) {
  if (count > most_hosts) throw InputError(fmt::format("it names more than {} hosts", most_hosts));
}

/// From "01-03,7".
Strings numbers_in(const std::string& ranges) {
  Strings numbers;
  for (const std::string& range : split(ranges, ',')) {
    const Strings ends = split(trim(range), '-');
    const auto is_number = [](const std::string& text) {
      return !text.empty() && text.size() <= 9 &&
             text.find_first_not_of("0123456789") == std::string::npos;
    };
    const std::int64_t first = parse_integer(ends.front()).value_or(0);
    const std::int64_t last = parse_integer(ends.back()).value_or(0);
    if (ends.size() > 2 || !std::ranges::all_of(ends, is_number) || last < first)
      throw InputError(fmt::format("'{}' is not a range such as 01-32", range.substr(0, 40)));
    require_room(numbers.size() + static_cast<std::size_t>(last - first) + 1);
    for (std::int64_t number = first; number <= last; ++number)
      numbers.push_back(fmt::format("{:0{}}", number, ends.front().size()));
  }
  return numbers;
}

Strings expanded(std::string_view pattern) {
  Strings names{""};
  for (auto open = pattern.find('['); open != std::string_view::npos; open = pattern.find('[')) {
    const auto close = pattern.find(']', open);
    if (close == std::string_view::npos) throw InputError("a bracket is not closed");
    const Strings numbers = numbers_in(std::string(pattern.substr(open + 1, close - open - 1)));
    require_room(names.size() * numbers.size());
    if (names.front().size() + open > longest_name) throw InputError("a name is too long");
    Strings longer;
    for (const std::string& start : names) {
      for (const std::string& number : numbers)
        longer.push_back(fmt::format("{}{}{}", start, pattern.substr(0, open), number));
    }
    names = std::move(longer);
    pattern.remove_prefix(close + 1);
  }
  if (pattern.size() > longest_name) throw InputError("a name is too long");
  for (std::string& name : names) name += pattern;
  return names;
}

/// The parts between the blanks and commas that are outside brackets.
Strings patterns_in(std::string_view line) {
  Strings patterns{""};
  bool in_brackets = false;
  for (const char letter : line.substr(0, line.find('#'))) {
    if (letter == '[' || letter == ']') in_brackets = letter == '[';
    if (in_brackets || !contains(" \t,", {&letter, 1})) {
      patterns.back() += letter;
    } else if (!patterns.back().empty()) {
      patterns.emplace_back();
    }
  }
  std::erase_if(patterns, [](const std::string& each) {
    return each.empty() || glob_matches("*slots=*", each);
  });
  return patterns;
}

}  // namespace

bool is_host_name(std::string_view name) {
  const auto is_letter = [](unsigned char each) { return each < 128 && std::isalnum(each) != 0; };
  return !name.empty() && name.size() <= longest_name &&
         is_letter(static_cast<unsigned char>(name.front())) &&
         std::ranges::all_of(name, [&](unsigned char each) {
           return is_letter(each) || each == '.' || each == '-' || each == '_';
         });
}

Strings expand_hosts(std::string_view text, const std::string& source) {
  Strings hosts;
  std::set<std::string> seen;
  std::size_t named = 0;
  const Strings lines = split(
      replaced(replaced(replaced(std::string(text), "\r\n", "\n"), "\r", "\n"), "\u00a0", " "),
      '\n');
  for (std::size_t number = 0; number < lines.size(); ++number) {
    try {
      for (const std::string& pattern : patterns_in(lines[number])) {
        for (std::string& name : expanded(pattern)) {
          if (!is_host_name(name)) {
            throw InputError(
                fmt::format("'{}' is not a host name, which may have only letters, digits, dots, "
                            "dashes and underscores{}",
                            name.substr(0, 60),
                            contains(name, "@") ? "; give a user with --via-option=-lUSER" : ""));
          }
          if (seen.insert(name).second) hosts.push_back(std::move(name));
          // Slurm's node files repeat a host for each of its tasks.
          require_room(std::max(hosts.size(), ++named / 100));
        }
      }
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}{}: {}", source,
                                   lines.size() > 1 ? fmt::format(", line {}", number + 1) : "",
                                   error.what()));
    }
  }
  if (hosts.empty()) throw InputError(source + ": lists no hosts");
  return hosts;
}

Strings hosts_from(const std::string& argument) {
  std::error_code ignored;
  if (contains(argument, "/") || std::filesystem::is_regular_file(argument, ignored))
    return expand_hosts(as_utf8(read_file(argument), argument), argument);
  return expand_hosts(argument, "--hosts");
}

}  // namespace gpuvet
