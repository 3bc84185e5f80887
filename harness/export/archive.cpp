#include "harness/export/archive.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <ctime>
#include <stdexcept>

namespace gpuvet::exports {
namespace {

constexpr std::size_t tar_block = 512;

/// POSIX's ustar header, for a plain file.
std::string tar_header(const std::string& path, std::size_t bytes) {
  std::string header(tar_block, '\0');
  const auto put = [&](std::size_t at, const std::string& text) {
    header.replace(at, text.size(), text);
  };
  put(0, path);
  put(100, path.ends_with(".sh") ? "0000755" : "0000644");
  put(108, "0000000");
  put(116, "0000000");
  put(124, fmt::format("{:011o}", bytes));
  put(136, fmt::format("{:011o}", std::time(nullptr)));
  // The sum is taken with blanks in its own place, and the type of a plain file follows it.
  put(148, "        0");
  put(257, "ustar");
  put(263, "00");
  unsigned sum = 0;
  for (const char byte : header) sum += static_cast<unsigned char>(byte);
  put(148, fmt::format("{:06o}", sum) + '\0');
  return header;
}

std::string gzipped(std::string text) {
  constexpr int window_with_gzip_header = 15 + 16;
  z_stream stream{};
  deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, window_with_gzip_header, 8,
               Z_DEFAULT_STRATEGY);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  const int status = deflate(&stream, Z_FINISH);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != Z_STREAM_END) throw std::runtime_error("zlib could not compress the archive");
  return packed;
}

}  // namespace

std::string tar_gz(const std::string& folder, const Files& files) {
  std::string tar;
  for (const auto& [name, contents] : files) {
    tar += tar_header(fmt::format("{}/{}", folder, name), contents.size());
    tar += contents;
    tar.append((tar_block - (contents.size() % tar_block)) % tar_block, '\0');
  }
  return gzipped(tar + std::string(2 * tar_block, '\0'));
}

}  // namespace gpuvet::exports
