#include <algorithm>

#include "kernels/trace.hpp"
#include "tests/stand_in/machine.hpp"
#include "tests/stand_in/settings.hpp"

/// The traced kernels, with made-up timestamps.
namespace gpuvet::kernels {
namespace {

using stand_in::setting;

constexpr std::uint64_t epoch_ns = 1'700'000'000'000'000'000;
constexpr std::uint64_t ns_a_step = 4;
constexpr std::uint64_t switch_ns = 150'000;

std::uint64_t slice_ns(unsigned process) {
  return process == 0 && setting("sharing") == "unfair" ? 6'000'000 : 2'090'000;
}

/// A participant's seed tells how many there are, and which it is. Gives the time that it ran.
std::uint64_t share(const Work& what, std::uint64_t needed_ns, Trace& trace, Gaps& gaps) {
  const unsigned processes = what.seed / 16;
  const unsigned own = what.seed % 16;
  const char* under_mps = what.hold_state ? "serial" : "concurrent";
  const std::string sharing = setting("sharing", stand_in::is_mps_client() ? under_mps : "sliced");
  trace.start_ns = epoch_ns + (sharing == "serial" ? own * needed_ns : 0);
  if (processes < 2 || sharing == "concurrent" || sharing == "serial") {
    trace.end_ns = trace.start_ns + needed_ns;
    return needed_ns;
  }
  std::uint64_t away_ns = switch_ns;
  for (unsigned other = 0; other < processes; ++other) {
    if (other < own) trace.start_ns += slice_ns(other) + switch_ns;
    if (other != own) away_ns += slice_ns(other) + switch_ns;
  }
  std::uint64_t ran_ns = 0;
  for (trace.end_ns = trace.start_ns;; trace.end_ns += away_ns) {
    const std::uint64_t now_ns = std::min(slice_ns(own), needed_ns - ran_ns);
    ran_ns += now_ns;
    trace.end_ns += now_ns;
    if (ran_ns == needed_ns || trace.end_ns - trace.start_ns >= what.duration_ns) return ran_ns;
    gaps.edges_ns[std::size_t{2} * trace.gap_count] = trace.end_ns;
    gaps.edges_ns[(std::size_t{2} * trace.gap_count++) + 1] = trace.end_ns + away_ns;
  }
}

cudaError_t run(const Work& what, Trace* trace, Gaps* gaps, cudaStream_t stream) {
  std::uint64_t ran_ns = std::min(what.duration_ns / ns_a_step, what.steps) * ns_a_step;
  // One block of 1,024 threads fits at a time.
  const std::uint64_t waves = what.threads == 1024 ? what.blocks : 1;
  const double start =
      stand_in::occupy(stream, static_cast<double>(ran_ns * waves) * 1e-9, waves > 2);
  trace->start_ns = epoch_ns + static_cast<std::uint64_t>(start * 1e9);
  trace->end_ns = trace->start_ns + (ran_ns * waves);
  if (gaps != nullptr) ran_ns = share(what, ran_ns, *trace, *gaps);
  trace->steps = ran_ns / ns_a_step;
  trace->state = state_after(what.seed, trace->steps) ^ (setting("corrupt") == "work" ? 1U : 0U);
  trace->wrong = what.hold_state && setting("corrupt") == "held_state" ? 1 : 0;
  trace->timer_step_ns = static_cast<std::uint32_t>(stand_in::number("timer_step", 32));
  trace->most_resident = std::getenv("CUDA_MPS_ACTIVE_THREAD_PERCENTAGE") != nullptr &&
                                 setting("ignore") != "thread_limit"
                             ? 1
                             : 4;
  return what.duration_ns == 0 ? cudaSuccess
                               : stand_in::perform(gaps != nullptr ? "shared_work" : "work",
                                                   stand_in::resolve(stream), 0);
}

}  // namespace

cudaError_t work(const Work& what, Trace* trace, Gaps* gaps, cudaStream_t stream) {
  return stand_in::submit([=] { return run(what, trace, gaps, stream); });
}

cudaError_t watch(const Watch& /*what*/, WatchTimes* watched, cudaStream_t stream) {
  *watched = {{epoch_ns, epoch_ns + 600'000, epoch_ns + 5'000, epoch_ns + 610'000}};
  if (stand_in::is_serial()) *watched = {};
  return stand_in::perform("watch", stream, 1e-3);
}

cudaError_t count(std::uint32_t* counter, cudaStream_t stream) {
  if (counter == nullptr) return cudaErrorIllegalAddress;
  const stand_in::CallTime time(3e-6);
  return stand_in::submit([=] {
    *counter += setting("corrupt") == "count" ? 2U : 1U;
    stream->seconds += 2e-6;
    return cudaSuccess;
  });
}

}  // namespace gpuvet::kernels
