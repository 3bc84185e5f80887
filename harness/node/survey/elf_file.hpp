#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "harness/base/file_descriptor.hpp"
#include "harness/base/text.hpp"

struct Elf;

namespace gpuvet {

/// A program or a library, mapped and never run. Of a file that is none, or cannot be opened,
/// every query comes back empty.
class ElfFile {
 public:
  explicit ElfFile(const std::string& path);

  [[nodiscard]] bool is_readable() const { return static_cast<bool>(file_); }
  [[nodiscard]] std::string_view bytes() const;
  [[nodiscard]] bool is_elf() const { return bytes().starts_with("\177ELF"); }
  [[nodiscard]] bool is_32_bit() const { return bytes().starts_with("\177ELF\1"); }

  [[nodiscard]] std::string_view section(std::string_view name) const;
  /// The dynamic section's texts of one tag, such as DT_NEEDED.
  [[nodiscard]] Strings dynamic(int tag) const;
  [[nodiscard]] Strings exports() const;
  /// The symbols that it imports at this symbol version.
  [[nodiscard]] Strings imports_at(std::string_view version) const;

 private:
  FileDescriptor file_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
};

}  // namespace gpuvet
