#include "suites/compute/gemm_workload.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <span>

#include "harness/base/statistics.hpp"
#include "kernels/memory.hpp"

namespace gpuvet::compute {
namespace {

/// Halved until a matrix of floats takes at most a sixteenth of the memory, which is so from 4 GiB.
unsigned order_for(const Context& context, const Precision& precision) {
  unsigned order = precision.order;
  while (order > 2 * kernels::order_multiple &&
         std::size_t{order} * order * sizeof(float) > context.gpu().memory_bytes / 16) {
    order /= 2;
  }
  return order;
}

/// The same for an operand.
unsigned depth_for(const Context& context, const Precision& precision, unsigned order) {
  unsigned depth = order * precision.depth_factor;
  while (depth > order &&
         std::size_t{order} * depth * sizeof(float) > context.gpu().memory_bytes / 16)
    depth /= 2;
  return depth;
}

Buffer matrix(unsigned rows, unsigned columns, NumberFormat format) {
  return Buffer::on_device(kernels::bytes_for(std::size_t{rows} * columns, format));
}

double clock_mhz_between(const kernels::ClockStamps& before, const kernels::ClockStamps& after) {
  std::vector<double> clocks;
  for (unsigned sm = 0; sm < kernels::ClockStamps::capacity; ++sm) {
    if (before.time_ns[sm] == 0 || after.time_ns[sm] <= before.time_ns[sm]) continue;
    clocks.push_back(1e3 * static_cast<double>(after.cycles[sm] - before.cycles[sm]) /
                     static_cast<double>(after.time_ns[sm] - before.time_ns[sm]));
  }
  return median(clocks);
}

}  // namespace

GemmWorkload::GemmWorkload(Context& context, const Precision& precision)
    : context_(&context),
      precision_(precision),
      order_(order_for(context, precision)),
      depth_(depth_for(context, precision, order_)),
      a_(matrix(depth_, order_, precision.input)),
      b_(matrix(depth_, order_, precision.input)),
      first_(matrix(order_, order_, precision.output)),
      repeat_(matrix(order_, order_, precision.output)),
      gemm_{.order = order_,
            .depth = depth_,
            .input = precision.input,
            .output = precision.output,
            .a = a_.span(),
            .b = b_.span(),
            .d = first_.span()},
      matmul_(gemm_),
      stamps_before_(context.stream()),
      stamps_after_(context.stream()) {
  context.parameter("order", std::size_t{order_});
  if (depth_ != order_) context.parameter("depth", std::size_t{depth_});
  context.detail("cublaslt_version", matmul_.library_version());
  context.detail("cublaslt_path", matmul_.library_path());
  const Stream& stream = context.stream();
  require(kernels::fill_matrix(a_.span(), precision.input, precision.operands, 1, stream.get()),
          "generating the input matrices");
  require(kernels::fill_matrix(b_.span(), precision.input, precision.operands, 2, stream.get()),
          "generating the input matrices");
  // Memory that was freed may still hold a right answer.
  context.device().fill(first_.span(), {.seed = 3});
  context.device().fill(repeat_.span(), {.seed = 4});
  matmul_.enqueue(first_.span(), stream);
}

double GemmWorkload::operations() const {
  return 2.0 * order_ * order_ * depth_;
}

void GemmWorkload::verify_first() {
  const kernels::ErrorBound bound{
      .relative = precision_.relative_error,
      .absolute = precision_.spread_error * std::sqrt(depth_) * precision_.deviation};
  const DeviceValue<kernels::GemmLog> device_log(context_->stream());
  require(kernels::check_gemm(gemm_, bound, device_log.get(), context_->stream().get()),
          "verifying the first GEMM");
  const kernels::GemmLog log = device_log.read();
  std::vector<WrongValue> examples;
  for (const kernels::WrongElement& wrong :
       std::span(log.first, std::min<std::size_t>(log.count, kernels::GemmLog::capacity))) {
    examples.push_back(
        {.place = fmt::format("first GEMM, row {}, column {}", wrong.row, wrong.column),
         .expected = fmt::format("{}", wrong.expected),
         .found = fmt::format("{}", wrong.found)});
  }
  context_->verified(first_.span().bytes, log.count, examples);
  context_->detail("error_bound_relative", bound.relative);
  context_->detail("error_bound_absolute", bound.absolute);
  context_->detail("worst_error_share_of_bound", log.worst_millionths / 1e6);
}

std::string GemmWorkload::place_of(std::uint64_t position) const {
  const std::size_t bytes = first_.span().bytes;
  const std::uint64_t element = position % bytes / kernels::size_of(precision_.output);
  return fmt::format("repeat {}, row {}, column {}", (position / bytes) + 1, element % order_,
                     element / order_);
}

void GemmWorkload::inject_wrong_element(std::size_t number) {
  const bool is_wanted =
      context_->is_to_inject("wrong-product") || context_->is_to_inject("changed-bits");
  if (number + 1 != spoiled_repeat || !is_wanted) return;
  context_->injected(
      place_of((number * first_.span().bytes) + context_->inject_flip(repeat_.span())));
}

std::vector<Batch> GemmWorkload::repeat(std::size_t gemms, int batches) {
  std::vector<Batch> done;
  context_->repeat(batches,
                   [&](int) { return done.emplace_back(run_batch(gemms)).elapsed_seconds; });
  return done;
}

Batch GemmWorkload::run_batch(std::size_t gemms) {
  const Stream& stream = context_->stream();
  Verifier& verifier = context_->verifier();
  const auto sms = static_cast<unsigned>(context_->gpu().sm_count);
  events_.resize(std::max(events_.size(), 2 * gemms));
  stamps_before_.clear();
  stamps_after_.clear();

  const std::size_t bytes = first_.span().bytes;
  const double began = since_start_.seconds();
  Batch batch;
  batch.elapsed_seconds = context_->device().time([&] {
    require(kernels::stamp_clocks(stamps_before_.get(), sms, stream.get()), "reading the clocks");
    for (std::size_t i = 0; i < gemms; ++i) {
      events_[2 * i].record(stream.get());
      matmul_.enqueue(repeat_.span(), stream);
      events_[(2 * i) + 1].record(stream.get());
      inject_wrong_element(repeats_done_ + i);
      require(kernels::compare_and_spoil(repeat_.span(), first_.span(), (repeats_done_ + i) * bytes,
                                         verifier.log(), stream.get()),
              "comparing a repeat");
    }
    require(kernels::stamp_clocks(stamps_after_.get(), sms, stream.get()), "reading the clocks");
  });
  for (std::size_t i = 0; i < gemms; ++i) {
    batch.gemm_seconds.push_back(events_[(2 * i) + 1].seconds_since(events_[2 * i]));
  }
  batch.clock_mhz = clock_mhz_between(stamps_before_.read(), stamps_after_.read());
  verifier.collect(gemms * bytes, [&](const kernels::Mismatch& wrong) {
    const std::size_t i =
        std::min<std::size_t>((wrong.position / bytes) - repeats_done_, gemms - 1);
    // A word holds several elements, and the first wrong bit says which.
    const auto byte = static_cast<unsigned>(std::countr_zero(wrong.expected ^ wrong.found) / 8);
    return fmt::format("{}, {:.3f} s into the check", place_of(wrong.position + byte),
                       began + events_[(2 * i) + 1].seconds_since(events_.front()));
  });
  repeats_done_ += gemms;
  return batch;
}

}  // namespace gpuvet::compute
