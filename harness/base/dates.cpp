#include "harness/base/dates.hpp"

#include <array>
#include <cstring>

namespace gpuvet {

std::string utc_text(std::time_t time, const char* format) {
  std::tm parts{};
  gmtime_r(&time, &parts);
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

std::optional<Date> parse_date(const std::string& text, const char* format) {
  std::tm parts{};
  const char* rest = strptime(text.c_str(), format, &parts);
  if (rest == nullptr) return std::nullopt;
  const char* zone = std::strpbrk(rest, "+-Z");
  std::tm offset{};
  const bool has_zone = zone != nullptr && strptime(zone, "%z", &offset) != nullptr;
  return Date{.time = timegm(&parts) - offset.tm_gmtoff, .has_zone = has_zone};
}

}  // namespace gpuvet
