#include "harness/base/bus_id.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/base/text.hpp"

namespace gpuvet {

std::string sysfs_bus_id(std::string_view text) {
  const auto dot = std::min(text.find('.'), text.size());
  Strings parts = split(text.substr(0, dot), ':');
  if (parts.size() == 2) parts.insert(parts.begin(), "0");
  parts.emplace_back(dot < text.size() ? text.substr(dot + 1) : "0");
  std::vector<std::int64_t> numbers;
  for (const std::string& part : parts) numbers.push_back(parse_integer(part, 16).value_or(-1));
  if (numbers.size() != 4 || std::ranges::min(numbers) < 0) return {};
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", numbers[0], numbers[1], numbers[2], numbers[3]);
}

std::string first_bus_id_in(std::string_view text) {
  const auto is_hex = [&](std::size_t from, std::size_t count) {
    return std::ranges::all_of(text.substr(from, count),
                               [](unsigned char each) { return std::isxdigit(each) != 0; });
  };
  // The colon after the domain, whose last four digits serve.
  for (auto at = text.find(':', 4); at != std::string_view::npos && at + 6 <= text.size();
       at = text.find(':', at + 1)) {
    if (!is_hex(at - 4, 4) || !is_hex(at + 1, 2) || text[at + 3] != ':' || !is_hex(at + 4, 2))
      continue;
    const bool has_function = at + 8 <= text.size() && text[at + 6] == '.' && is_hex(at + 7, 1);
    return sysfs_bus_id(text.substr(at - 4, has_function ? 12 : 10));
  }
  return {};
}

}  // namespace gpuvet
