#include "harness/survey/decompress.hpp"

#include <lzma.h>
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include <functional>
#include <memory>
#include <span>

namespace gpuvet {
namespace {

/// Twice the largest of NVIDIA's modules.
constexpr std::size_t most_bytes = std::size_t{256} << 20U;

/// `fill` gives the number of bytes that it wrote, and zero at the end or on an error.
std::string gather(const std::function<std::size_t(std::span<std::uint8_t>)>& fill) {
  std::string whole;
  std::vector<std::uint8_t> block(std::size_t{1} << 18U);
  for (std::size_t count = 0; whole.size() < most_bytes && (count = fill(block)) > 0;) {
    whole.append(reinterpret_cast<const char*>(block.data()), count);
  }
  return whole;
}

std::string from_xz(std::string_view packed) {
  lzma_stream stream = LZMA_STREAM_INIT;
  lzma_ret state = lzma_stream_decoder(&stream, most_bytes, 0);
  const std::unique_ptr<lzma_stream, decltype(&lzma_end)> owner(&stream, lzma_end);
  stream.next_in = reinterpret_cast<const std::uint8_t*>(packed.data());
  stream.avail_in = packed.size();
  return gather([&](std::span<std::uint8_t> block) {
    stream.next_out = block.data();
    stream.avail_out = block.size();
    if (state == LZMA_OK) state = lzma_code(&stream, LZMA_FINISH);
    return block.size() - stream.avail_out;
  });
}

std::string from_gzip(std::string_view packed) {
  constexpr int gzip_window = MAX_WBITS + 16;
  z_stream stream{};
  int state = inflateInit2(&stream, gzip_window);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> owner(&stream, inflateEnd);
  stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(std::min(packed.size(), most_bytes));
  return gather([&](std::span<std::uint8_t> block) {
    stream.next_out = block.data();
    stream.avail_out = static_cast<uInt>(block.size());
    if (state == Z_OK) state = inflate(&stream, Z_NO_FLUSH);
    return block.size() - stream.avail_out;
  });
}

std::string from_zstd(std::string_view packed) {
  const std::unique_ptr<ZSTD_DStream, decltype(&ZSTD_freeDStream)> stream(ZSTD_createDStream(),
                                                                          ZSTD_freeDStream);
  ZSTD_inBuffer input{.src = packed.data(), .size = packed.size(), .pos = 0};
  return gather([&](std::span<std::uint8_t> block) {
    ZSTD_outBuffer output{.dst = block.data(), .size = block.size(), .pos = 0};
    return ZSTD_isError(ZSTD_decompressStream(stream.get(), &output, &input)) != 0 ? 0 : output.pos;
  });
}

}  // namespace

std::string decompressed(std::string_view packed) {
  if (packed.starts_with("\3757zXZ")) return from_xz(packed);
  if (packed.starts_with("\x1F\x8B")) return from_gzip(packed);
  if (packed.starts_with("\x28\xB5\x2F\xFD")) return from_zstd(packed);
  return {};
}

}  // namespace gpuvet
