#include <cuda_runtime.h>

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 700
#include <mma.h>
#define GPUVET_HAS_TENSOR_CORES
#endif

#include "kernels/global_timer.cuh"
#include "kernels/unit_problems.hpp"

namespace gpuvet::kernels {
namespace {

/// A solver adds `weight` times one round's answer to its own, with `flip` XORed into an operand.
template <class Number>
struct ChainSolver {
  __device__ ChainSolver(const UnitWork& work, std::uint32_t* /*shared*/) : seed(work.seed) {}
  __device__ void solve(std::uint32_t flip, std::uint32_t weight) {
    answer.bits += weight * solve_chains<Number>(threadIdx.x, seed, flip);
  }
  [[nodiscard]] __device__ UnitAnswer finish() const { return answer; }

  std::uint32_t seed;
  UnitAnswer answer{};
};

struct SpecialSolver {
  __device__ SpecialSolver(const UnitWork& work, std::uint32_t* /*shared*/)
      : start(random_element(threadIdx.x, work.seed).x) {}

  __device__ void solve(std::uint32_t flip, std::uint32_t weight) {
    std::uint32_t bits = 0;
    float total = 0;
#pragma unroll 4
    for (unsigned step = 0; step < special_steps; ++step) {
      const float x = special_argument(start ^ (flip << 16U), step);
      float y[5] = {};  // NOLINT(misc-const-correctness): the assembly writes it.
      asm("sin.approx.ftz.f32 %0, %5; ex2.approx.ftz.f32 %1, %5; lg2.approx.ftz.f32 %2, %5;"
          "rsqrt.approx.ftz.f32 %3, %5; rcp.approx.ftz.f32 %4, %5;"
          : "=&f"(y[0]), "=&f"(y[1]), "=&f"(y[2]), "=&f"(y[3]), "=&f"(y[4])
          : "f"(x));
      total += y[0] + y[1] + y[2] + y[3] + y[4];
      for (const float each : y) bits += folded(each);
    }
    if (answer.approximate == 0) answer.approximate = total;
    answer.bits += weight * bits;
  }
  [[nodiscard]] __device__ UnitAnswer finish() const { return answer; }

  std::uint32_t start;
  UnitAnswer answer{};
};

struct SharedSolver {
  __device__ SharedSolver(const UnitWork& work, std::uint32_t* shared)
      : seed(work.seed), words(work.shared_bytes / sizeof *shared), memory(shared) {}

  /// Each word is read by another thread than wrote it.
  __device__ void solve(std::uint32_t flip, std::uint32_t weight) {
    std::uint32_t bits = 0;
    for (unsigned pass = 0; pass < 2; ++pass) {
      for (unsigned i = threadIdx.x; i < words; i += unit_threads) {
        memory[i] = shared_word(i, pass, seed);
      }
      if (pass == 0) memory[threadIdx.x] ^= flip;
      __syncthreads();
      for (unsigned i = threadIdx.x; i < words; i += unit_threads) {
        bits = (33 * bits) + memory[words - 1 - i];
      }
      __syncthreads();
    }
    answer.bits += weight * bits;
  }
  [[nodiscard]] __device__ UnitAnswer finish() const { return answer; }

  std::uint32_t seed;
  unsigned words;
  std::uint32_t* memory;
  UnitAnswer answer{};
};

#ifdef GPUVET_HAS_TENSOR_CORES
namespace wmma = nvcuda::wmma;

struct TensorSolver {
  static constexpr unsigned side = tensor_side;
  using Sums = wmma::fragment<wmma::accumulator, side, side, side, float>;

  __device__ TensorSolver(const UnitWork& work, std::uint32_t* shared)
      : own(shared + (threadIdx.x / warp_lanes * 2 * tensor_elements)) {
    auto* operands = reinterpret_cast<__half*>(own);
    for (unsigned i = threadIdx.x % warp_lanes; i < 3 * tensor_elements; i += warp_lanes) {
      operands[i] = __int2half_rn(tensor_operand(threadIdx.x / warp_lanes, i / tensor_elements,
                                                 i % tensor_elements, work.seed));
    }
    __syncwarp();
    wmma::load_matrix_sync(left[0], operands, side);
    wmma::load_matrix_sync(left[1], operands + tensor_elements, side);
    wmma::load_matrix_sync(right, operands + (2 * tensor_elements), side);
  }

  __device__ void solve(std::uint32_t flip, std::uint32_t weight) {
    Sums sums[2];
    for (Sums& each : sums) wmma::fill_fragment(each, 0.0F);
    sums[0].x[0] = static_cast<float>(flip);
#pragma unroll 4
    for (unsigned step = 0; step < tensor_steps; ++step) {
      wmma::mma_sync(sums[0], left[0], right, sums[0]);
      wmma::mma_sync(sums[1], left[1], right, sums[1]);
    }
    for (int i = 0; i < Sums::num_elements; ++i) {
      totals[i] += weight * (folded(sums[0].x[i]) + (3 * folded(sums[1].x[i])));
    }
  }

  /// Which lane holds which element is not documented, so the totals pass through memory.
  __device__ UnitAnswer finish() {
    Sums carrier;
    for (int i = 0; i < Sums::num_elements; ++i) carrier.x[i] = __uint_as_float(totals[i]);
    auto* stored = reinterpret_cast<float*>(own);
    __syncwarp();
    wmma::store_matrix_sync(stored, carrier, side, wmma::mem_row_major);
    __syncwarp();
    constexpr unsigned share = tensor_elements / warp_lanes;
    UnitAnswer answer{};
    for (unsigned i = 0; i < share; ++i) {
      answer.bits += ((2 * i) + 1) * folded(stored[(threadIdx.x % warp_lanes * share) + i]);
    }
    return answer;
  }

  std::uint32_t* own;
  wmma::fragment<wmma::matrix_a, side, side, side, __half, wmma::row_major> left[2];
  wmma::fragment<wmma::matrix_b, side, side, side, __half, wmma::col_major> right;
  std::uint32_t totals[Sums::num_elements] = {};
};
#else
/// Its answers are wrong, so it cannot pass for a tensor core.
struct TensorSolver : ChainSolver<std::uint32_t> {
  using ChainSolver::ChainSolver;
};
#endif

template <class Solver>
__global__ void __launch_bounds__(unit_threads) unit_kernel(UnitWork work, BlockReport* reports) {
  extern __shared__ __align__(32) std::uint32_t shared[];
  const auto sm = static_cast<int>(sm_id());
  const unsigned spoiled_round = sm == work.wrong_sm && threadIdx.x == 37 ? work.rounds / 2 : ~0U;
  const unsigned rounds = work.rounds + (sm == work.slow_sm ? work.rounds / 4 : 0);
  Solver solver(work, shared);
  __syncthreads();
  const std::uint64_t start_ns = global_time_ns();
  const long long start_cycle = clock64();
  // A round's operands depend on its number, so the compiler cannot compute them only once.
  for (unsigned round = 0; round < rounds; ++round) {
    solver.solve(round == spoiled_round ? 1 : 0, round < work.rounds ? 1 : 0);
  }
  BlockReport& report = reports[blockIdx.x];
  report.answers[threadIdx.x] = solver.finish();
  __syncthreads();
  if (threadIdx.x != 0) return;
  report.sm = static_cast<unsigned>(sm);
  report.cycles = static_cast<std::uint64_t>(clock64() - start_cycle);
  report.elapsed_ns = global_time_ns() - start_ns;
}

}  // namespace

cudaError_t exercise_unit(const UnitWork& work, BlockReport* reports, unsigned blocks,
                          cudaStream_t stream) {
  // In the order of Unit.
  void (*const kernels[])(UnitWork, BlockReport*) = {unit_kernel<ChainSolver<std::uint32_t>>,
                                                     unit_kernel<ChainSolver<float>>,
                                                     unit_kernel<ChainSolver<double>>,
                                                     unit_kernel<SpecialSolver>,
                                                     unit_kernel<TensorSolver>,
                                                     unit_kernel<SharedSolver>};
  const auto kernel = kernels[static_cast<unsigned>(work.unit)];
  const cudaError_t allowed = cudaFuncSetAttribute(
      kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(work.shared_bytes));
  if (allowed != cudaSuccess) return allowed;
  kernel<<<blocks, unit_threads, work.shared_bytes, stream>>>(work, reports);
  return cudaGetLastError();
}

}  // namespace gpuvet::kernels
