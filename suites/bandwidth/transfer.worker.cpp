#include "suites/bandwidth/transfer.hpp"

#include "harness/worker/context.hpp"
#include "kernels/memory.hpp"

namespace gpuvet::bandwidth {
namespace {

/// One direction of a transfer. Its data is made and verified on the GPU, which does in a
/// fraction of a millisecond what would take a CPU longer than the copy.
class Leg {
 public:
  Leg(Context& context, bool to_device, Span host)
      : context_(&context),
        to_device_(to_device),
        host_(host),
        device_(Buffer::on_device(host.bytes)) {
    if (!to_device_) return;
    context.device().fill(device_.span(), pattern_);
    context.stream().copy(host_, device_.span());
  }

  [[nodiscard]] Span source() const { return to_device_ ? host_ : device_.span(); }
  [[nodiscard]] Span target() const { return to_device_ ? device_.span() : host_; }

  /// Leaves the target differing from the source, so that a copy that does nothing is seen.
  void prepare(std::uint32_t number) {
    if (!to_device_) pattern_.seed = number + 2;
    context_->device().fill(device_.span(), to_device_ ? pattern_.inverse() : pattern_);
  }

  void verify() const {
    if (!to_device_) {
      context_->device().fill(device_.span(), pattern_.inverse());
      context_->stream().copy(device_.span(), host_);
    }
    context_->verifier().verify(device_.span(), pattern_,
                                to_device_ ? "to the device, offset" : "to the host, offset");
  }

 private:
  Context* context_;
  bool to_device_;
  Span host_;
  Buffer device_;
  Pattern pattern_{.seed = 1};
};

void enqueue_one_way(const Device& device, const Leg& leg, Means means) {
  if (means == Means::kernel) {
    require(kernels::copy(leg.target(), leg.source(), device.stream().get()), "copying");
  } else {
    device.stream().copy(leg.target(), leg.source());
  }
}

void enqueue_both_ways(const Device& device, const Leg& in, const Leg& out, Means means,
                       const Event& fork_and_join) {
  const Stream& first = device.stream();
  const Stream& second = device.second_stream();
  if (means == Means::kernel) {
    require(kernels::exchange(in.target(), in.source(), out.target(), out.source(), first.get()),
            "copying");
    return;
  }
  fork_and_join.record(first.get());
  fork_and_join.hold_back(second.get());
  first.copy(in.target(), in.source());
  second.copy(out.target(), out.source());
  fork_and_join.record(second.get());
  fork_and_join.hold_back(first.get());
}

/// The two figures that sites compare most get the most samples: a shared host is noisy.
int sample_count(const Context& context, Direction direction, Means means) {
  if (direction == Direction::both || means != Means::copy_engine) return 5;
  return context.is_quick() ? 7 : 49;
}

}  // namespace

void measure_transfer(Context& context, Direction direction, Means means) {
  Device& device = context.device();
  const std::size_t total =
      context.fitting(means == Means::pageable ? 64 * mib : pinned_copy_bytes, 8);
  const Buffer pageable = means == Means::pageable ? Buffer::pageable(total) : Buffer();
  const Span host = means == Means::pageable ? pageable.span() : device.pinned(total);
  const std::size_t bytes = direction == Direction::both ? total / 2 : total;
  context.parameter("copy_bytes", bytes);
  std::vector<Leg> legs;
  legs.emplace_back(context, direction != Direction::to_host, host.part(0, bytes));
  if (direction == Direction::both) legs.emplace_back(context, false, host.part(bytes, bytes));

  const Event fork_and_join;
  auto seconds =
      Context::sample(sample_count(context, direction, means), [&](std::uint32_t number) {
        for (Leg& leg : legs) leg.prepare(number);
        const double elapsed = device.time([&] {
          if (direction == Direction::both) {
            enqueue_both_ways(device, legs.front(), legs.back(), means, fork_and_join);
          } else {
            enqueue_one_way(device, legs.front(), means);
          }
        });
        for (const Leg& leg : legs) leg.verify();
        return elapsed;
      });
  context.rate("rate", static_cast<double>(total), std::move(seconds));
}

}  // namespace gpuvet::bandwidth
