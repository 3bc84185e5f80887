#include "harness/worker/device/driver_call.hpp"
#include "harness/worker/probe/nvml.hpp"
#include "suites/conformance/assertions.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::conformance {
namespace {

struct Attribute {
  const char* name;
  /// The runtime and the driver have the same numbers.
  cudaDeviceAttr id;
  /// Where cudaDeviceProp has it too, in every toolkit.
  std::optional<std::int64_t> property;
};

/// What deviceQuery prints.
std::vector<Attribute> attributes_of(const cudaDeviceProp& it) {
  const auto size = [](std::size_t bytes) { return static_cast<std::int64_t>(bytes); };
  return {
      {"compute_capability_major", cudaDevAttrComputeCapabilityMajor, it.major},
      {"compute_capability_minor", cudaDevAttrComputeCapabilityMinor, it.minor},
      {"multiprocessors", cudaDevAttrMultiProcessorCount, it.multiProcessorCount},
      {"clock_khz", cudaDevAttrClockRate},
      {"memory_clock_khz", cudaDevAttrMemoryClockRate},
      {"memory_bus_bits", cudaDevAttrGlobalMemoryBusWidth, it.memoryBusWidth},
      {"l2_bytes", cudaDevAttrL2CacheSize, it.l2CacheSize},
      {"max_texture_1d", cudaDevAttrMaxTexture1DWidth, it.maxTexture1D},
      {"max_texture_2d_width", cudaDevAttrMaxTexture2DWidth, it.maxTexture2D[0]},
      {"max_texture_2d_height", cudaDevAttrMaxTexture2DHeight, it.maxTexture2D[1]},
      {"max_texture_3d_width", cudaDevAttrMaxTexture3DWidth, it.maxTexture3D[0]},
      {"max_texture_3d_height", cudaDevAttrMaxTexture3DHeight, it.maxTexture3D[1]},
      {"max_texture_3d_depth", cudaDevAttrMaxTexture3DDepth, it.maxTexture3D[2]},
      {"max_layered_1d_width", cudaDevAttrMaxTexture1DLayeredWidth, it.maxTexture1DLayered[0]},
      {"max_layered_1d_layers", cudaDevAttrMaxTexture1DLayeredLayers, it.maxTexture1DLayered[1]},
      {"max_layered_2d_width", cudaDevAttrMaxTexture2DLayeredWidth, it.maxTexture2DLayered[0]},
      {"max_layered_2d_height", cudaDevAttrMaxTexture2DLayeredHeight, it.maxTexture2DLayered[1]},
      {"max_layered_2d_layers", cudaDevAttrMaxTexture2DLayeredLayers, it.maxTexture2DLayered[2]},
      {"constant_bytes", cudaDevAttrTotalConstantMemory, size(it.totalConstMem)},
      {"shared_bytes_per_block", cudaDevAttrMaxSharedMemoryPerBlock, size(it.sharedMemPerBlock)},
      {"shared_bytes_per_sm", cudaDevAttrMaxSharedMemoryPerMultiprocessor,
       size(it.sharedMemPerMultiprocessor)},
      {"registers_per_block", cudaDevAttrMaxRegistersPerBlock, it.regsPerBlock},
      {"warp_size", cudaDevAttrWarpSize, it.warpSize},
      {"threads_per_sm", cudaDevAttrMaxThreadsPerMultiProcessor, it.maxThreadsPerMultiProcessor},
      {"threads_per_block", cudaDevAttrMaxThreadsPerBlock, it.maxThreadsPerBlock},
      {"max_block_x", cudaDevAttrMaxBlockDimX, it.maxThreadsDim[0]},
      {"max_block_y", cudaDevAttrMaxBlockDimY, it.maxThreadsDim[1]},
      {"max_block_z", cudaDevAttrMaxBlockDimZ, it.maxThreadsDim[2]},
      {"max_grid_x", cudaDevAttrMaxGridDimX, it.maxGridSize[0]},
      {"max_grid_y", cudaDevAttrMaxGridDimY, it.maxGridSize[1]},
      {"max_grid_z", cudaDevAttrMaxGridDimZ, it.maxGridSize[2]},
      {"max_pitch_bytes", cudaDevAttrMaxPitch, size(it.memPitch)},
      {"texture_alignment_bytes", cudaDevAttrTextureAlignment, size(it.textureAlignment)},
      {"surface_alignment_bytes", cudaDevAttrSurfaceAlignment, size(it.surfaceAlignment)},
      {"copy_engines", cudaDevAttrAsyncEngineCount, it.asyncEngineCount},
      {"kernel_time_limit", cudaDevAttrKernelExecTimeout},
      {"integrated", cudaDevAttrIntegrated, it.integrated},
      {"maps_host_memory", cudaDevAttrCanMapHostMemory, it.canMapHostMemory},
      {"ecc", cudaDevAttrEccEnabled, it.ECCEnabled},
      {"unified_addressing", cudaDevAttrUnifiedAddressing, it.unifiedAddressing},
      {"managed_memory", cudaDevAttrManagedMemory, it.managedMemory},
      {"compute_preemption", cudaDevAttrComputePreemptionSupported, it.computePreemptionSupported},
      {"cooperative_launch", cudaDevAttrCooperativeLaunch, it.cooperativeLaunch},
      {"pci_domain", cudaDevAttrPciDomainId, it.pciDomainID},
      {"pci_bus", cudaDevAttrPciBusId, it.pciBusID},
      {"pci_device", cudaDevAttrPciDeviceId, it.pciDeviceID},
      {"compute_mode", cudaDevAttrComputeMode}};
}

void compare_with_nvml(Assertions& assertions, const cudaDeviceProp& properties) {
  const Gpu& gpu = assertions.context().gpu();
  const Nvml library;
  const nvml::Device device = library.device(gpu.pci_bus_id);
  // NVML describes the whole GPU, and CUDA the instance.
  assertions.context().detail("compared_with_nvml", device != nullptr && !gpu.mig);
  if (device == nullptr || gpu.mig) return;
  const Gpu listed = library.describe(device);
  if (!listed.uuid.empty()) assertions.expect("NVML's UUID", listed.uuid, gpu.uuid);
  if (!listed.compute_capability.empty()) {
    assertions.expect("NVML's compute capability", listed.compute_capability,
                      fmt::format("{}.{}", properties.major, properties.minor));
  }
  if (listed.ecc)
    assertions.expect("CUDA's ECC mode, compared with NVML's", properties.ECCEnabled, 1);
  // NVML counts the memory that the driver keeps for itself.
  if (listed.memory_bytes > 0) {
    assertions.expect(fmt::format("CUDA's {} bytes are within NVML's {}", properties.totalGlobalMem,
                                  listed.memory_bytes),
                      properties.totalGlobalMem <= listed.memory_bytes, true);
  }
}

void test_attributes(Assertions& assertions) {
  Context& context = assertions.context();
  const int device = current_device();
  cudaDeviceProp properties{};
  assertions.must(cudaGetDeviceProperties(&properties, device), "reading the properties");
  for (const Attribute& each : attributes_of(properties)) {
    int by_runtime = 0;
    int by_driver = 0;
    assertions.must(cudaDeviceGetAttribute(&by_runtime, each.id, device), each.name);
    assertions.must(GPUVET_DRIVER(cuDeviceGetAttribute, &by_driver,
                                  static_cast<CUdevice_attribute>(each.id), device),
                    each.name);
    assertions.expect(std::string("the runtime's ") + each.name, by_runtime, by_driver);
    if (each.property)
      assertions.expect(std::string("cudaDeviceProp's ") + each.name, *each.property, by_driver);
    context.detail(each.name, std::int64_t{by_driver});
  }
  assertions.expect("the runtime's name", std::string(properties.name), context.gpu().name);
  assertions.expect("the runtime's memory", properties.totalGlobalMem, context.gpu().memory_bytes);
  context.detail("memory_bytes", static_cast<std::int64_t>(properties.totalGlobalMem));
  compare_with_nvml(assertions, properties);
}

}  // namespace

void measure_attributes(Context& context) {
  run_test(context, test_attributes);
}

}  // namespace gpuvet::conformance
