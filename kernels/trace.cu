#include <cuda_runtime.h>

#include "kernels/global_timer.cuh"
#include "kernels/trace.hpp"

namespace gpuvet::kernels {
namespace {

constexpr unsigned most_threads = 1024;
constexpr unsigned steps_a_round = 16;

/// Values that a thread keeps while it may be preempted: some changing, some at rest.
template <unsigned Count>
struct HeldState {
  static constexpr unsigned shared_count = 8;
  std::uint32_t registers[Count]{};

  __device__ static std::uint32_t initial(std::uint32_t seed, unsigned which) {
    return (seed + (((blockIdx.x * most_threads) + threadIdx.x) * 64) + which) * 0x9E3779B1U;
  }

  __device__ static volatile std::uint32_t& shared(unsigned which) {
    __shared__ std::uint32_t words[shared_count][most_threads];
    return words[which][threadIdx.x];
  }

  __device__ explicit HeldState(std::uint32_t seed) {
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) registers[i] = initial(seed, i);
    for (unsigned i = 0; i < shared_count; ++i) shared(i) = initial(seed, Count + i);
  }

  __device__ void step() {
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) registers[i] = (registers[i] * step_factor) + step_addend;
  }

  [[nodiscard]] __device__ unsigned wrong(std::uint32_t seed, std::uint64_t rounds) const {
    unsigned count = 0;
#pragma unroll
    for (unsigned i = 0; i < Count; ++i) {
      if (registers[i] != state_after(initial(seed, i), rounds)) ++count;
    }
    for (unsigned i = 0; i < shared_count; ++i) {
      if (shared(i) != initial(seed, Count + i)) ++count;
    }
    return count;
  }
};

struct NoState {
  __device__ explicit NoState(std::uint32_t /*seed*/) {}
  __device__ static void step() {}
  __device__ static unsigned wrong(std::uint32_t /*seed*/, std::uint64_t /*rounds*/) { return 0; }
};

/// Finds the gaps in a series of timer readings.
struct GapFinder {
  Gaps* gaps;
  std::uint64_t last_ns;
  std::uint64_t step_ns = 0xFFFFFFFF;
  std::uint32_t count = 0;

  __device__ void see(std::uint64_t now_ns) {
    if (now_ns <= last_ns) return;
    const std::uint64_t pause_ns = now_ns - last_ns;
    step_ns = min(step_ns, pause_ns);
    if (pause_ns > least_gap_ns && pause_ns > 3 * step_ns) {
      if (gaps != nullptr && count < Gaps::capacity) {
        gaps->edges_ns[std::size_t{2} * count] = last_ns;
        gaps->edges_ns[(std::size_t{2} * count) + 1] = now_ns;
      }
      ++count;
    }
    last_ns = now_ns;
  }
};

template <class State>
__global__ void __launch_bounds__(most_threads) work_kernel(Work what, Trace* trace, Gaps* gaps) {
  const bool is_first = blockIdx.x == 0 && threadIdx.x == 0;
  if (threadIdx.x == 0) {
    atomicMax(&trace->most_resident, atomicAdd(&trace->resident, 1U) + 1);
    atomicOr(&trace->sms[sm_id() / 32 % 8], 1U << (sm_id() % 32));
  }
  State held(what.seed);
  const std::uint64_t start_ns = global_time_ns();
  GapFinder finder{.gaps = is_first ? gaps : nullptr, .last_ns = start_ns};
  std::uint32_t state = what.seed;
  std::uint64_t rounds = 0;
  // A round takes many nanoseconds, so the count ends the loop only if the timer stands still.
  while (finder.last_ns - start_ns < what.duration_ns && rounds < what.duration_ns &&
         rounds * steps_a_round < what.steps) {
#pragma unroll
    for (unsigned i = 0; i < steps_a_round; ++i) state = (state * step_factor) + step_addend;
    held.step();
    ++rounds;
    finder.see(global_time_ns());
  }
  if (const unsigned wrong = held.wrong(what.seed, rounds); wrong > 0) {
    atomicAdd(&trace->wrong, wrong);
  }
  __syncthreads();
  if (threadIdx.x != 0) return;
  atomicSub(&trace->resident, 1U);
  atomicMax(&trace->end_ns, finder.last_ns);
  if (!is_first) return;
  trace->start_ns = start_ns;
  trace->steps = rounds * steps_a_round;
  trace->state = state;
  trace->timer_step_ns = static_cast<std::uint32_t>(finder.step_ns);
  trace->gap_count = finder.count;
}

/// A block for each word, because reading the host's takes microseconds.
__global__ void watch_kernel(Watch what, WatchTimes* watched) {
  const volatile std::uint32_t* word = what.word[blockIdx.x];
  const std::uint64_t start_ns = global_time_ns();
  watched->time_ns[blockIdx.x] = 0;
  for (std::uint64_t reads = 0; reads < what.duration_ns; ++reads) {
    const bool changed = *word == what.awaited[blockIdx.x];
    const std::uint64_t now_ns = global_time_ns();
    if (changed) watched->time_ns[blockIdx.x] = now_ns;
    if (changed || now_ns - start_ns > what.duration_ns) return;
  }
}

__global__ void count_kernel(std::uint32_t* counter) {
  ++*counter;
}

}  // namespace

cudaError_t work(const Work& what, Trace* trace, Gaps* gaps, cudaStream_t stream) {
  auto* kernel = what.hold_state ? work_kernel<HeldState<24>> : work_kernel<NoState>;
  kernel<<<what.blocks, what.threads, 0, stream>>>(what, trace, gaps);
  return cudaGetLastError();
}

cudaError_t watch(const Watch& what, WatchTimes* watched, cudaStream_t stream) {
  watch_kernel<<<Watch::places, 1, 0, stream>>>(what, watched);
  return cudaGetLastError();
}

cudaError_t count(std::uint32_t* counter, cudaStream_t stream) {
  count_kernel<<<1, 1, 0, stream>>>(counter);
  return cudaGetLastError();
}

}  // namespace gpuvet::kernels
