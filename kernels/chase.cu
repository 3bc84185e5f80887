#include "kernels/chase.hpp"
#include "kernels/tiling.cuh"

namespace gpuvet::kernels {
namespace {

constexpr std::size_t link_words = link_bytes / sizeof(std::uint32_t);
using Tile = Tiling<256, 1>;

__global__ void build_kernel(uint4* chain, std::uint32_t links) {
  const std::uint64_t i = Tile::index(0);
  const auto link = static_cast<std::uint32_t>(i * sizeof(uint4) / link_bytes);
  const std::uint32_t next = next_link(link, links);
  chain[i] = {next, next, next, next};
}

__global__ void chase_kernel(const std::uint32_t* chain, std::uint32_t links, unsigned hops,
                             std::uint32_t* position) {
  std::uint32_t link = *position;
  // Masked, so that a corrupt link gives a wrong end and not an illegal address.
  for (unsigned hop = 0; hop < hops; ++hop) {
    link = __ldcg(chain + ((link & (links - 1)) * link_words));
  }
  *position = link;
}

}  // namespace

cudaError_t build_chain(Span chain, cudaStream_t stream) {
  return Tile::launch(build_kernel, chain, stream, chain.as<uint4>(), link_count(chain));
}

cudaError_t chase(Span chain, unsigned hops, std::uint32_t* position, cudaStream_t stream) {
  chase_kernel<<<1, 1, 0, stream>>>(chain.as<std::uint32_t>(), link_count(chain), hops, position);
  return cudaGetLastError();
}

}  // namespace gpuvet::kernels
