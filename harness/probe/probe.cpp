#include "harness/probe/probe.hpp"

#include <cuda.h>
#include <fmt/format.h>

#include <algorithm>

#include "harness/facts/host.hpp"
#include "harness/facts/pci.hpp"
#include "harness/probe/cuda_driver.hpp"
#include "harness/probe/nvml.hpp"
#include "harness/util/files.hpp"

namespace gpuvet {
namespace {

void add_nvml_facts(Gpu& gpu, const Nvml& library) {
  const nvml::Device device = library.device(gpu.pci_bus_id);
  gpu.serial = library.text(nvml::serial, device);
  gpu.vbios = library.text(nvml::vbios, device);
  gpu.nvml_compute_mode = library.compute_mode(device);
  gpu.max_sm_clock_mhz = library.number(nvml::max_clock, device, nvml::clock_sm).value_or(0);
  gpu.max_memory_clock_mhz =
      library.number(nvml::max_clock, device, nvml::clock_memory).value_or(0);
  gpu.rated_power_w = library.number(nvml::rated_power_mw, device).value_or(0) / 1000;
  gpu.power_limit_w = library.number(nvml::power_limit_mw, device).value_or(0) / 1000;
  gpu.pci_path = {{.bus_id = gpu.pci_bus_id,
                   .generation = library.number(nvml::max_link_generation, device).value_or(0),
                   .width = library.number(nvml::max_link_width, device).value_or(0)}};
}

void add_pci_facts(Gpu& gpu, const Node& node) {
  const PciBus bus;
  gpu.pci_device_id = bus.attribute(gpu.pci_bus_id, "device");
  gpu.numa_node =
      static_cast<int>(parse_integer(bus.attribute(gpu.pci_bus_id, "numa_node")).value_or(-1));
  gpu.local_cpus = bus.attribute(gpu.pci_bus_id, "local_cpulist");
  // Either source can understate: NVML by heeding the slot, sysfs while the GPU is idle.
  const PciPort listed = bus.best(gpu.pci_bus_id);
  PciPort& own = gpu.pci_path.front();
  own.generation = std::max(own.generation, listed.generation);
  own.width = std::max(own.width, listed.width);
  // A hypervisor's bridges are made up.
  if (node.virtual_machine) return;
  std::ranges::copy(bus.ports_above(gpu.pci_bus_id), std::back_inserter(gpu.pci_path));
}

std::vector<Gpu> describe_gpus(const CudaDriver& cuda, const Nvml& library, const Node& node) {
  std::vector<Gpu> gpus = cuda.gpus();
  std::ranges::sort(gpus, {}, [](const Gpu& gpu) { return gpu.pci_bus_id + gpu.uuid; });
  int index = 0;
  for (Gpu& gpu : gpus) {
    gpu.index = index++;
    add_nvml_facts(gpu, library);
    add_pci_facts(gpu, node);
  }
  return gpus;
}

}  // namespace

void probe(const std::function<void(const Facts&)>& report,
           const std::function<Strings(const Nvml&)>& clear_leftovers) {
  Facts facts = host_facts();
  facts.tool.cuda_toolkit = fmt::format("{}.{}", CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
  facts.tool.architectures = {GPUVET_ARCHITECTURES};
  facts.tool.ptx_architectures = {GPUVET_PTX_ARCHITECTURES};
  Node& node = facts.node;
  const auto begin = [&](ProbeStep step) {
    node.probe_step = step;
    report(facts);
  };

  // First, because loading the libraries can load a missing module.
  begin(ProbeStep::driver_files);
  node.kernel_module_version =
      first_version_in(split(read_system_file("/proc/driver/nvidia/version"), '\n').front());
  node.driver_version = node.kernel_module_version;

  begin(ProbeStep::libcuda);
  CudaDriver cuda;
  node.libcuda = cuda.facts();
  node.driver_cuda_version = cuda.cuda_version();

  begin(ProbeStep::nvml);
  const Nvml library;
  node.nvml = library.facts();
  node.lost_gpus = library.lost_gpus();
  node.leftovers = clear_leftovers(library);
  // NVML starts only on a module of its own version.
  if (node.nvml.init_code == nvml::success) node.driver_version = node.nvml.version;
  if (node.driver_version.empty()) node.driver_version = node.libcuda.version;

  begin(ProbeStep::cuda_init);
  const bool started = cuda.start();
  node.libcuda = cuda.facts();

  if (started) {
    begin(ProbeStep::gpus);
    try {
      facts.gpus = describe_gpus(cuda, library, node);
    } catch (const std::runtime_error& error) {
      node.libcuda.error = error.what();
    }
  }
  begin(ProbeStep::done);
}

}  // namespace gpuvet
