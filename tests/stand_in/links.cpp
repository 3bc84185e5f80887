#include <cuda_runtime_api.h>

#include <cstring>
#include <set>

#include "tests/stand_in/machine.hpp"
#include "tests/stand_in/settings.hpp"

/// What carries data: the memory's bus, the links to the host, and those between GPUs.
namespace stand_in {
namespace {

std::set<int>& gpus_copying_with_host() {
  static std::set<int> gpus;
  return gpus;
}

double host_bytes_a_second(int gpu) {
  gpus_copying_with_host().insert(gpu);
  const int sharers = gpus_copying_with_host().size() > 1 ? number("sharers", 1) : 1;
  return 52e9 * number("width", 16) / 16 / sharers;
}

double peer_bytes_a_second(int one, int other) {
  const int slow_gpu = number("slow_gpu", -1);
  const bool slow = names_link("slow_link", one, other) || one == slow_gpu || other == slow_gpu;
  return 370e9 * (slow ? number("slow_percent", 75) : 100) / 100;
}

}  // namespace

void end_host_copies() {
  gpus_copying_with_host().clear();
}

double memory_seconds(std::size_t bytes) {
  return static_cast<double>(bytes) /
         (number("memory_percent", 93) * 2e4 * memory_clock_mhz * bus_bits / 8);
}

double transfer(void* target, const void* source, std::size_t bytes) {
  const int to = owner_of(target);
  const int from = owner_of(source);
  const bool between_gpus = to >= 0 && from >= 0 && to != from;
  if (!between_gpus || !names_link("dead_link", from, to)) std::memcpy(target, source, bytes);
  if (to >= 0 && to == from) return memory_seconds(2 * bytes);
  return static_cast<double>(bytes) /
         (between_gpus ? peer_bytes_a_second(from, to) : host_bytes_a_second(std::max(from, to)));
}

}  // namespace stand_in

cudaError_t cudaDeviceCanAccessPeer(int* canAccessPeer, int device, int peerDevice) {
  *canAccessPeer = stand_in::names_link("no_access", device, peerDevice) ? 0 : 1;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peerDevice, unsigned int /*flags*/) {
  static std::set<std::pair<int, int>> enabled;
  int device = 0;
  cudaGetDevice(&device);
  return enabled.emplace(device, peerDevice).second ? cudaSuccess
                                                    : cudaErrorPeerAccessAlreadyEnabled;
}
