#include "harness/base/encoding.hpp"

#include <iconv.h>
#include <magic.h>

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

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
  // Its names that need no iconv, that iconv does not know, or that keep the byte-order mark.
  const std::map<std::string, std::string> for_iconv{
      {"binary", ""},         {"us-ascii", ""},      {"utf-8", ""}, {"unknown-8bit", "iso-8859-1"},
      {"utf-16le", "utf-16"}, {"utf-16be", "utf-16"}};
  return for_iconv.contains(name) ? for_iconv.at(name) : name;
}

}  // namespace

struct Utf8Decoder::Converter {
  std::string encoding;
  iconv_t handle;
  /// The start of a character whose end is still to come.
  std::string rest;

  explicit Converter(std::string name)
      : encoding(std::move(name)), handle(iconv_open("UTF-8", encoding.c_str())) {}
  Converter(const Converter&) = delete;
  Converter& operator=(const Converter&) = delete;
  ~Converter() {
    if (is_open()) iconv_close(handle);
  }
  [[nodiscard]] bool is_open() const { return reinterpret_cast<std::intptr_t>(handle) != -1; }
};

Utf8Decoder::Utf8Decoder(std::string source) : source_(std::move(source)) {}
Utf8Decoder::~Utf8Decoder() = default;

std::string Utf8Decoder::decode(std::string_view bytes) {
  if (!std::exchange(has_begun_, true)) {
    if (bytes.starts_with("\uFEFF")) bytes.remove_prefix(3);
    const std::string encoding = encoding_of(bytes);
    if (!encoding.empty()) converter_ = std::make_unique<Converter>(encoding);
  }
  if (!converter_) return std::string(bytes);
  std::string input = converter_->rest.append(bytes);
  std::string text(input.size() * 3, '\0');
  char* from = input.data();
  char* to = text.data();
  std::size_t from_left = input.size();
  std::size_t to_left = text.size();
  if (converter_->is_open()) iconv(converter_->handle, &from, &from_left, &to, &to_left);
  if (constexpr std::size_t longest_character = 4; from_left >= longest_character) {
    throw InputError(source_ + ": cannot be read as " + converter_->encoding +
                     "; save the file as UTF-8");
  }
  converter_->rest.assign(from, from_left);
  text.resize(text.size() - to_left);
  return text;
}

std::string as_utf8(std::string_view bytes, const std::string& source) {
  Utf8Decoder decoder(source);
  std::string text = decoder.decode(bytes);
  if (decoder.is_within_character())
    throw InputError(
        source + ": cannot be read: it ends in the middle of a character; save the file as UTF-8");
  return text;
}

bool Utf8Decoder::is_within_character() const {
  return converter_ && !converter_->rest.empty();
}

}  // namespace gpuvet
