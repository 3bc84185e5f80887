#include "harness/worker/rdma/test_memory.hpp"

#include <fmt/format.h>

#include <utility>

#include "kernels/host_memory.hpp"

namespace gpuvet::rdma {
namespace {

std::span<std::uint64_t> words_of(Span span) {
  return {span.as<std::uint64_t>(), span.bytes / sizeof(std::uint64_t)};
}

void verify_on_host(Span span, std::uint64_t seed, const std::string& place,
                    Verification& account) {
  const std::span<const std::uint64_t> words = words_of(span);
  account.bytes += span.bytes;
  if (kernels::wrong_host_bits(words, seed) == 0) return;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const std::uint64_t expected = (seed + i) * kernels::host_pattern_step;
    if (words[i] == expected || ++account.wrong > 4) continue;
    account.examples.push_back({.place = fmt::format("{} {:#x}", place, sizeof expected * i),
                                .expected = fmt::format("{:#018x}", expected),
                                .found = fmt::format("{:#018x}", words[i])});
  }
  // A word that came late.
  account.wrong = std::max<std::uint64_t>(1, account.wrong);
}

}  // namespace

TestMemory::TestMemory(const Adapter& adapter, const Device* device, std::size_t half_bytes,
                       std::uint32_t seed)
    : device_(device),
      half_bytes_(half_bytes),
      buffer_(is_on_gpu() ? Buffer::on_device(2 * half_bytes) : Buffer::pageable(2 * half_bytes)),
      region_(is_on_gpu() ? adapter.register_gpu(buffer_.span())
                          : adapter.register_host(buffer_.span())) {
  const Span source = buffer_.span().part(0, half_bytes);
  if (!is_on_gpu()) {
    kernels::write_host_pattern(words_of(source), seed);
    return;
  }
  verifier_.emplace(device_->stream(), account_);
  device_->fill(source, {.seed = seed});
  device_->stream().wait();
}

RemoteMemory TestMemory::target() const {
  return {.address = reinterpret_cast<std::uintptr_t>(target_span(half_bytes_).data),
          .key = region_->rkey,
          .bytes = half_bytes_};
}

void TestMemory::spoil(std::size_t bytes, std::uint32_t seed) const {
  if (!is_on_gpu()) {
    kernels::write_host_pattern(words_of(target_span(bytes)), ~std::uint64_t{seed});
    return;
  }
  device_->fill(target_span(bytes), Pattern{.seed = seed}.inverse());
  device_->stream().wait();
}

Verification TestMemory::verify(std::size_t bytes, std::uint32_t seed, const std::string& port) {
  if (bytes > half_bytes_)
    throw std::out_of_range("the sender reports more bytes than the target buffer holds");
  if (verifier_) {
    verifier_->verify(target_span(bytes), {.seed = seed}, port + ", GPU memory, offset");
  } else {
    verify_on_host(target_span(bytes), seed, port + ", host memory, offset", account_);
  }
  spoil(bytes, seed);
  return std::exchange(account_, {});
}

}  // namespace gpuvet::rdma
