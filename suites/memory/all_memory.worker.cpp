#include "suites/memory/all_memory.hpp"

#include <fmt/format.h>

#include <utility>

namespace gpuvet::memory {
namespace {

/// With less, a pass would say too little about the GPU.
constexpr double least_free_share = 0.75;

/// The driver's page tables come out of the same memory, so the last pieces are small.
std::vector<Buffer> take_memory(std::size_t bytes) {
  constexpr std::size_t page = 2 * mib;
  std::vector<Buffer> buffers;
  for (std::size_t pages = bytes / page; pages > 0; pages = std::min(pages, bytes / page)) {
    Buffer buffer = Buffer::try_on_device(pages * page);
    if (buffer.span().bytes == 0) {
      pages -= std::max<std::size_t>(1, pages / 16);
      continue;
    }
    bytes -= buffer.span().bytes;
    buffers.push_back(std::move(buffer));
  }
  return buffers;
}

Pattern at(Span span, Pattern pattern) {
  pattern.origin = reinterpret_cast<std::uintptr_t>(span.data);
  return pattern;
}

}  // namespace

AllMemory::AllMemory(Context& context) : context_(&context) {
  load_kernels();
  const MemoryInfo memory = device_memory();
  const auto total = static_cast<double>(memory.total);
  const auto needed = static_cast<std::size_t>(least_free_share * total);
  if (memory.free < needed) stop_for_lack_of_memory(needed);
  // A desktop that cannot allocate crashes.
  const std::size_t spared = context.gpu().watchdog ? std::min(256 * mib, memory.free / 16) : 0;
  buffers_ = take_memory(memory.free - spared);
  for (const Buffer& each : buffers_) bytes_ += each.span().bytes;
  if (bytes_ + spared < needed) {
    buffers_.clear();
    stop_for_lack_of_memory(needed);
  }
  context.detail("bytes_covered", static_cast<std::int64_t>(bytes_));
  context.metric("covered", 100 * bytes() / total);
  context.metric("covered_of_free", 100 * bytes() / static_cast<double>(memory.free));
}

/// The driver needs memory to load a kernel, so each is run once while there still is some.
void AllMemory::load_kernels() {
  const Buffer small = Buffer::on_device(kernels::granule_bytes);
  const Stream& stream = context_->stream();
  Verifier& verifier = context_->verifier();
  for (const PatternKind kind : {PatternKind::address, PatternKind::random, PatternKind::solid}) {
    const Pattern pattern = at(small.span(), {.kind = kind});
    context_->device().fill(small.span(), pattern);
    require(kernels::invert(small.span(), pattern, kernels::Sweep::upwards, verifier.log(),
                            stream.get()),
            "verifying memory");
    verifier.verify(small.span(), pattern.inverse(), "first piece, address");
  }
  require(kernels::flip_bits(small.span().as<std::uint64_t>(), 0, stream.get()), "loading kernels");
  stream.wait();
}

void AllMemory::fill(Pattern pattern) const {
  for (const Buffer& each : buffers_)
    context_->device().fill(each.span(), at(each.span(), pattern));
  if (!context_->is_to_inject("memory-bit-flip")) return;
  const Span first = buffers_.front().span();
  context_->injected(
      fmt::format("address {:#x}", at(first, {}).origin + context_->inject_flip(first)));
}

void AllMemory::verify(Pattern pattern) {
  for (const Buffer& each : buffers_) {
    require(kernels::verify(each.span(), at(each.span(), pattern), context_->verifier().log(),
                            context_->stream().get()),
            "verifying memory");
  }
  verified_bytes_ += bytes_;
}

void AllMemory::invert(Pattern pattern, kernels::Sweep sweep) {
  for (std::size_t i = 0; i < buffers_.size(); ++i) {
    const Span span =
        buffers_[sweep == kernels::Sweep::upwards ? i : buffers_.size() - 1 - i].span();
    require(kernels::invert(span, at(span, pattern), sweep, context_->verifier().log(),
                            context_->stream().get()),
            "verifying memory");
  }
  verified_bytes_ += bytes_;
}

void AllMemory::collect(const std::string& pass) {
  context_->verifier().collect(std::exchange(verified_bytes_, 0), pass + ", address");
}

}  // namespace gpuvet::memory
