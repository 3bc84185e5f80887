#include "harness/node/survey/binary_formats.hpp"

#include <fmt/format.h>

namespace gpuvet {
namespace {

/// Zero beyond the end. All three formats are little-endian, like every host that CUDA runs on.
template <class Number>
std::size_t number_at(std::string_view bytes, std::size_t offset) {
  Number value = 0;
  if (offset <= bytes.size() && bytes.size() - offset >= sizeof value) {
    bytes.copy(reinterpret_cast<char*>(&value), sizeof value, offset);
  }
  return value;
}

std::string_view from(std::string_view bytes, std::size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

std::string_view text_at(std::string_view bytes, std::size_t offset) {
  const std::string_view rest = from(bytes, offset).substr(0, 4096);
  return rest.substr(0, rest.find('\0'));
}

/// Each has a header: u16 kind at 0, u32 header size at 4, u64 payload size at 8, u16 minor and
/// major version at 24, and u32 architecture at 28.
void add_entries(std::string_view entries, DeviceCode& code) {
  constexpr std::size_t ptx_kind = 1;
  constexpr std::size_t machine_code_kind = 2;
  for (std::size_t header = 0; (header = number_at<std::uint32_t>(entries, 4)) >= 32;
       entries = from(from(entries, header), number_at<std::uint64_t>(entries, 8))) {
    const std::size_t kind = number_at<std::uint16_t>(entries, 0);
    const std::size_t architecture = number_at<std::uint32_t>(entries, 28);
    if (architecture < 10 || architecture > 999) continue;
    if (kind == machine_code_kind) code.machine_code.insert(static_cast<int>(architecture));
    if (kind != ptx_kind) continue;
    code.ptx.insert(static_cast<int>(architecture));
    const std::string version = fmt::format("{}.{}", number_at<std::uint16_t>(entries, 26),
                                            number_at<std::uint16_t>(entries, 24));
    if (code.ptx_version.empty() || compare_versions(version, code.ptx_version) > 0)
      code.ptx_version = version;
  }
}

}  // namespace

DeviceCode device_code_in(std::string_view fatbin) {
  // One container for each source file: the magic, u16 header size at 6, u64 size at 8.
  constexpr std::string_view magic = "\x50\xED\x55\xBA";
  DeviceCode code;
  while (!(fatbin = from(fatbin, fatbin.find(magic))).empty()) {
    const std::size_t size = number_at<std::uint64_t>(fatbin, 8);
    fatbin = from(fatbin, std::max<std::size_t>(16, number_at<std::uint16_t>(fatbin, 6)));
    add_entries(fatbin.substr(0, size), code);
    fatbin = from(fatbin, size);
  }
  return code;
}

Strings cached_paths(std::string_view cache, std::string_view name) {
  // Before glibc 2.32 a table in an older format comes first. Offsets count from this one.
  cache = from(cache, cache.find("glibc-ld.so.cache1.1"));
  constexpr std::size_t header_bytes = 48;
  constexpr std::size_t entry_bytes = 24;
  const std::size_t count =
      std::min(number_at<std::uint32_t>(cache, 20), cache.size() / entry_bytes);
  Strings paths;
  for (std::size_t i = 0; i < count && paths.size() < 100; ++i) {
    const std::string_view entry = from(cache, header_bytes + (i * entry_bytes));
    if (text_at(cache, number_at<std::uint32_t>(entry, 4)) == name) {
      paths.emplace_back(text_at(cache, number_at<std::uint32_t>(entry, 8)));
    }
  }
  return paths;
}

std::optional<bool> acs_redirects(std::string_view configuration) {
  constexpr std::size_t first_extended = 0x100;
  constexpr std::size_t acs_id = 0x000D;
  constexpr std::size_t request_and_completion_redirect = 0x4U | 0x8U;
  if (configuration.size() < first_extended) return std::nullopt;
  std::size_t at = first_extended;
  // The list has room for fewer entries than this; a damaged one may loop.
  for (int step = 0; step < 1000 && at >= first_extended; ++step) {
    const std::size_t header = number_at<std::uint32_t>(configuration, at);
    if ((header & 0xFFFFU) == acs_id) {
      return (number_at<std::uint16_t>(configuration, at + 6) & request_and_completion_redirect) !=
             0;
    }
    at = header >> 20U & 0xFFCU;
  }
  return false;
}

}  // namespace gpuvet
