#include "harness/node/survey/elf_file.hpp"

#include <fcntl.h>
#include <gelf.h>

#include <functional>
#include <set>

namespace gpuvet {
namespace {

struct Section {
  Elf* elf = nullptr;
  GElf_Shdr header{};
  Elf_Data* data = nullptr;

  /// From the string table that it is linked to.
  [[nodiscard]] std::string text(std::size_t offset) const {
    const char* found = elf_strptr(elf, header.sh_link, offset);
    return found == nullptr ? "" : found;
  }
};

Section find_section(Elf* elf, const std::function<bool(const GElf_Shdr&)>& fits) {
  for (Elf_Scn* each = elf_nextscn(elf, nullptr); each != nullptr; each = elf_nextscn(elf, each)) {
    GElf_Shdr header{};
    if (gelf_getshdr(each, &header) != nullptr && fits(header)) {
      return {.elf = elf, .header = header, .data = elf_getdata(each, nullptr)};
    }
  }
  return {};
}

Section section_of_type(Elf* elf, GElf_Word type) {
  return find_section(elf, [&](const GElf_Shdr& header) { return header.sh_type == type; });
}

Strings symbols_where(Elf* elf, const std::function<bool(const GElf_Sym&, int)>& fits) {
  const Section table = section_of_type(elf, SHT_DYNSYM);
  Strings names;
  GElf_Sym symbol{};
  for (int index = 1; gelf_getsym(table.data, index, &symbol) != nullptr; ++index) {
    if (fits(symbol, index)) names.push_back(table.text(symbol.st_name));
  }
  return names;
}

/// Each library that is needed at this version gives it a number of its own.
std::set<GElf_Half> numbers_of_version(Elf* elf, std::string_view version) {
  const Section needs = section_of_type(elf, SHT_GNU_verneed);
  // The entries are chained by offsets, which a damaged file can turn into a loop.
  int steps_left = 10'000;
  std::set<GElf_Half> numbers;
  GElf_Verneed library{};
  for (GElf_Word at = 0; gelf_getverneed(needs.data, static_cast<int>(at), &library) != nullptr;
       at += library.vn_next) {
    GElf_Vernaux need{};
    for (GElf_Word next = at + library.vn_aux;
         --steps_left > 0 && gelf_getvernaux(needs.data, static_cast<int>(next), &need) != nullptr;
         next += need.vna_next) {
      if (needs.text(need.vna_name) == version) numbers.insert(need.vna_other);
      if (need.vna_next == 0) break;
    }
    if (library.vn_next == 0 || steps_left <= 0) break;
  }
  return numbers;
}

}  // namespace

ElfFile::ElfFile(const std::string& path)
    : file_(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)), elf_(nullptr, elf_end) {
  elf_version(EV_CURRENT);
  if (file_) elf_.reset(elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr));
}

std::string_view ElfFile::bytes() const {
  std::size_t size = 0;
  const char* data = elf_rawfile(elf_.get(), &size);
  return data == nullptr ? std::string_view() : std::string_view(data, size);
}

std::string_view ElfFile::section(std::string_view name) const {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf_.get(), &names) != 0) return {};
  const Section found = find_section(elf_.get(), [&](const GElf_Shdr& header) {
    const char* text = elf_strptr(elf_.get(), names, header.sh_name);
    return text != nullptr && name == text;
  });
  if (found.data == nullptr || found.data->d_buf == nullptr) return {};
  return {static_cast<const char*>(found.data->d_buf), found.data->d_size};
}

Strings ElfFile::dynamic(int tag) const {
  const Section table = section_of_type(elf_.get(), SHT_DYNAMIC);
  Strings texts;
  GElf_Dyn entry{};
  for (int index = 0; gelf_getdyn(table.data, index, &entry) != nullptr; ++index) {
    if (entry.d_tag == tag) texts.push_back(table.text(entry.d_un.d_val));
  }
  return texts;
}

Strings ElfFile::exports() const {
  return symbols_where(elf_.get(),
                       [](const GElf_Sym& symbol, int) { return symbol.st_shndx != SHN_UNDEF; });
}

Strings ElfFile::imports_at(std::string_view version) const {
  const auto numbers = numbers_of_version(elf_.get(), version);
  if (numbers.empty()) return {};
  const Section versions = section_of_type(elf_.get(), SHT_GNU_versym);
  return symbols_where(elf_.get(), [&](const GElf_Sym& symbol, int index) {
    GElf_Versym number = 0;
    return symbol.st_shndx == SHN_UNDEF && GELF_ST_BIND(symbol.st_info) != STB_WEAK &&
           gelf_getversym(versions.data, index, &number) != nullptr && numbers.contains(number);
  });
}

}  // namespace gpuvet
