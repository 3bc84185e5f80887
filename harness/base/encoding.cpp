#include "harness/base/encoding.hpp"

#include <iconv.h>
#include <magic.h>

#include <cstdint>
#include <map>
#include <memory>

#include "harness/base/input_error.hpp"

namespace gpuvet {
namespace {

/// Not uchardet, which guesses by letter frequencies, and takes UTF-8's "Zürich" for IBM852.
std::string encoding_of(std::string_view bytes) {
  const std::unique_ptr<magic_set, decltype(&magic_close)> magic(
      magic_open(MAGIC_MIME_ENCODING | (MAGIC_NO_CHECK_BUILTIN & ~MAGIC_NO_CHECK_ENCODING) |
                 MAGIC_NO_CHECK_SOFT),
      magic_close);
  const std::size_t whole = bytes.size();
  magic_setparam(magic.get(), MAGIC_PARAM_ENCODING_MAX, &whole);
  // An encoding needs no database of file types.
  magic_load(magic.get(), "/dev/null");
  const char* name = magic_buffer(magic.get(), bytes.data(), bytes.size());
  if (name == nullptr) throw std::runtime_error("libmagic could not examine a text");
  // Its names that iconv does not know, or that would keep the byte-order mark.
  const std::map<std::string, std::string> for_iconv{{"binary", ""},
                                                     {"unknown-8bit", "iso-8859-1"},
                                                     {"utf-16le", "utf-16"},
                                                     {"utf-16be", "utf-16"}};
  return for_iconv.contains(name) ? for_iconv.at(name) : name;
}

}  // namespace

std::string as_utf8(std::string_view bytes, const std::string& source) {
  if (bytes.starts_with("\uFEFF")) bytes.remove_prefix(3);
  const std::string encoding = encoding_of(bytes);
  std::string input(bytes);
  if (encoding.empty()) return input;
  std::string text(input.size() * 3, '\0');
  char* from = input.data();
  char* to = text.data();
  std::size_t from_left = input.size();
  std::size_t to_left = text.size();
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) != -1) {
    iconv(converter, &from, &from_left, &to, &to_left);
    iconv_close(converter);
  }
  if (from_left != 0) {
    throw InputError(source + ": cannot be read as " + encoding + "; save the file as UTF-8");
  }
  text.resize(text.size() - to_left);
  return text;
}

}  // namespace gpuvet
