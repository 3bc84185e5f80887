#include "suites/concurrency/traced_launches.hpp"

#include <fmt/format.h>

#include "harness/worker/device/traces.hpp"

namespace gpuvet::concurrency {

TracedLaunches::TracedLaunches(Context& context, std::size_t capacity)
    : context_(&context), slots_(Buffer::on_device(capacity * sizeof(kernels::Trace))) {
  // Loading a kernel at its first launch would wait for those that are running.
  const Stream& stream = context.stream();
  require(kernels::work({}, slots_.span().as<kernels::Trace>(), nullptr, stream.get()),
          "launching");
  stream.zero(slots_.span());
  stream.wait();
}

void TracedLaunches::launch(cudaStream_t stream, kernels::Work work) {
  const std::size_t slot = launched_.size();
  if ((slot + 1) * sizeof(kernels::Trace) > slots_.span().bytes)
    throw std::length_error("more launches than traces");
  work.seed = static_cast<std::uint32_t>(slot);
  launched_.push_back(work);
  streams_.insert(stream);
  require(kernels::work(work, slots_.span().as<kernels::Trace>() + slot, nullptr, stream),
          "launching");
}

std::vector<timeline::Stretch> TracedLaunches::finish() {
  const Stream& own = context_->stream();
  for (cudaStream_t stream : streams_) own.wait_for(stream);
  own.wait();
  traces_.resize(launched_.size());
  const std::size_t bytes = traces_.size() * sizeof(kernels::Trace);
  own.copy({.data = traces_.data(), .bytes = bytes}, slots_.span().part(0, bytes));
  own.wait();

  const auto origin_ns = std::ranges::min(traces_, {}, &kernels::Trace::start_ns).start_ns;
  std::vector<timeline::Stretch> stretches;
  for (std::size_t i = 0; i < traces_.size(); ++i) {
    const kernels::Trace& trace = traces_[i];
    std::vector<WrongValue> wrong;
    if (wrong_values(launched_[i], trace) > 0) {
      wrong.push_back(
          {.place = fmt::format("kernel {}", i),
           .expected = std::to_string(kernels::state_after(launched_[i].seed, trace.steps)),
           .found = trace.start_ns == 0 ? "that it never ran" : std::to_string(trace.state)});
    }
    context_->verified(verified_bytes(launched_[i]), wrong.size(), wrong);
    stretches.push_back({.start = static_cast<double>(trace.start_ns - origin_ns) / 1e3,
                         .end = static_cast<double>(trace.end_ns - origin_ns) / 1e3});
  }
  return stretches;
}

int best_of_three(const std::function<int()>& count) {
  return std::max({count(), count(), count()});
}

}  // namespace gpuvet::concurrency
