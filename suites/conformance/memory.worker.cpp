#include <bit>
#include <span>

#include "harness/worker/device/driver_call.hpp"
#include "harness/worker/sharing/participant.hpp"
#include "suites/conformance/assertions.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::conformance {
namespace {

constexpr std::size_t bytes = 2 * mib;

/// Undoes a step when the test ends, however it does.
class Undo {
 public:
  explicit Undo(std::function<void()> action) : action_(std::move(action)) {}
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo() { action_(); }

 private:
  std::function<void()> action_;
};

void test_managed(Assertions& assertions) {
  Assertions::need(cudaDevAttrManagedMemory, "managed memory");
  Context& context = assertions.context();
  // Managed memory that does not fit can hang a GPU.
  if (device_memory().free < 2 * bytes) stop_for_lack_of_memory(2 * bytes);
  Span managed{.bytes = bytes};
  assertions.must(cudaMallocManaged(&managed.data, bytes, cudaMemAttachGlobal),
                  "allocating managed memory");
  const Undo freeing([&] { cudaFree(managed.data); });
  // The pages go to the GPU, to the CPU and back, and each side changes them.
  const Pattern pattern{.seed = 1};
  assertions.expect_usable(managed, pattern.seed, "managed memory");
  for (std::uint64_t& word : std::span(managed.as<std::uint64_t>(), bytes / sizeof(std::uint64_t)))
    word = ~word;
  context.verifier().verify(managed, pattern.inverse(),
                            "managed memory that the CPU inverted, offset");
}

void test_stream_ordered(Assertions& assertions) {
  Assertions::need(cudaDevAttrMemoryPoolsSupported, "memory pools");
  const Context& context = assertions.context();
  const cudaStream_t queue = context.stream().get();
  // Nothing waits between a free and the next allocation, which may get the same memory.
  for (std::uint32_t round = 1; round <= 4; ++round) {
    Span memory{.bytes = bytes};
    assertions.must(cudaMallocAsync(&memory.data, bytes, queue), "allocating in a stream");
    if (round % 2 == 1) {
      context.device().fill(memory, {.seed = round});
    } else {
      assertions.expect_usable(memory, round, "memory allocated in a stream");
    }
    assertions.must(cudaFreeAsync(memory.data, queue), "freeing in a stream");
  }
  context.stream().wait();
}

void test_virtual(Assertions& assertions) {
  Context& context = assertions.context();
  const int device = current_device();
  int supported = 0;
  GPUVET_DRIVER(cuDeviceGetAttribute, &supported,
                CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, device);
  if (supported == 0)
    throw Stopped(
        {.code = "check.not_applicable", .summary = "This GPU has no virtual memory management."});
  const CUmemLocation gpu{.type = CU_MEM_LOCATION_TYPE_DEVICE, .id = device};
  const CUmemAllocationProp kind{.type = CU_MEM_ALLOCATION_TYPE_PINNED, .location = gpu};
  std::size_t size = 0;
  assertions.must(
      GPUVET_DRIVER(cuMemGetAllocationGranularity, &size, &kind, CU_MEM_ALLOC_GRANULARITY_MINIMUM),
      "asking for the granularity");
  size = std::max(size, bytes);
  CUmemGenericAllocationHandle memory = 0;
  assertions.must(GPUVET_DRIVER(cuMemCreate, &memory, size, &kind, 0ULL), "creating memory");
  const Undo releasing([&] { GPUVET_DRIVER(cuMemRelease, memory); });
  CUdeviceptr range = 0;
  assertions.must(GPUVET_DRIVER(cuMemAddressReserve, &range, 2 * size, 0UL, 0ULL, 0ULL),
                  "reserving addresses");
  const Undo freeing([&] { GPUVET_DRIVER(cuMemAddressFree, range, 2 * size); });

  const Pattern pattern{.seed = 1};
  for (const CUdeviceptr address : {range, range + size}) {
    assertions.must(GPUVET_DRIVER(cuMemMap, address, size, 0UL, memory, 0ULL), "mapping memory");
    const Undo unmapping([&] { GPUVET_DRIVER(cuMemUnmap, address, size); });
    const CUmemAccessDesc access{.location = gpu, .flags = CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
    assertions.must(GPUVET_DRIVER(cuMemSetAccess, address, size, &access, 1UL), "allowing access");
    const Span mapped{.data = std::bit_cast<void*>(address), .bytes = size};
    if (address == range) assertions.expect_usable(mapped, pattern.seed, "mapped memory");
    context.verifier().verify(mapped, pattern, "the same memory at another address, offset");
  }
}

void test_ipc(Assertions& assertions) {
  Context& context = assertions.context();
  Assertions::need(cudaDevAttrIpcEventSupport, "memory sharing between processes");
  const Buffer shared = Buffer::on_device(bytes);
  const Pattern pattern{.seed = 1};
  assertions.expect_usable(shared.span(), pattern.seed, "memory to share");
  cudaIpcMemHandle_t handle{};
  assertions.must(cudaIpcGetMemHandle(&handle, shared.span().data), "exporting memory");
  Participant other(context, current_environment());
  require(static_cast<cudaError_t>(other.finish().code), "creating a second process's context");
  const Report report =
      other.ask({.action = Action::invert_shared,
                 .seed = pattern.seed,
                 .bytes = bytes,
                 .handle = {std::begin(handle.reserved), std::end(handle.reserved)}});
  assertions.must(static_cast<cudaError_t>(report.code), "opening the memory in another process");
  context.verifier().verify(shared.span(), pattern.inverse(),
                            "memory that another process wrote, offset");
}

}  // namespace

void measure_managed_memory(Context& context) {
  run_test(context, test_managed);
}

void measure_stream_ordered_allocation(Context& context) {
  run_test(context, test_stream_ordered);
}

void measure_virtual_memory(Context& context) {
  run_test(context, test_virtual);
}

void measure_ipc(Context& context) {
  run_test(context, test_ipc);
}

}  // namespace gpuvet::conformance
