#pragma once

#include <driver_types.h>

#include <cstdint>

#include "kernels/host_device.hpp"
#include "kernels/span.hpp"

/// A chain of dependent loads. Each link has a cache line of its own, and holds the number of
/// the next. The chain's size must be a power of two.
namespace gpuvet::kernels {

inline constexpr std::size_t link_bytes = 128;

inline std::uint32_t link_count(Span chain) {
  return static_cast<std::uint32_t>(chain.bytes / link_bytes);
}

/// A congruential generator of full period: it visits every link before it returns.
GPUVET_HOST_DEVICE std::uint32_t next_link(std::uint32_t link, std::uint32_t links) {
  return ((link * 1664525U) + 1013904223U) & (links - 1);
}

[[nodiscard]] cudaError_t build_chain(Span chain, cudaStream_t stream);

/// One thread follows `hops` links from `*position`, past L1, and stores where it ended.
[[nodiscard]] cudaError_t chase(Span chain, unsigned hops, std::uint32_t* position,
                                cudaStream_t stream);

}  // namespace gpuvet::kernels
