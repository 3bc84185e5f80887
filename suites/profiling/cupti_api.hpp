#pragma once

#include <cstddef>
#include <cstdint>

/// The part of CUPTI's ABI that gpuvet uses. Its headers are an optional part of the toolkit;
/// where they are there, tests/probe/cupti_api_test.cpp holds this against them.
namespace gpuvet::profiling::cupti {

/// Every struct of parameters begins so.
struct Header {
  std::size_t size = 0;
  void* reserved = nullptr;
};

struct Availability {
  Header header;
  /// Null for the current one.
  void* context = nullptr;
  std::size_t bytes = 0;
  std::uint8_t* image = nullptr;
};

}  // namespace gpuvet::profiling::cupti
