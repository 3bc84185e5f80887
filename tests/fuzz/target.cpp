#include <cstdint>

#include "tests/fuzz/properties.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  gpuvet::fuzz::properties().at(PROPERTY)({reinterpret_cast<const char*>(data), size});
  return 0;
}
