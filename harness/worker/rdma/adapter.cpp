#include "harness/worker/rdma/adapter.hpp"

#include <span>

#include "harness/base/file_descriptor.hpp"
#include "harness/base/files.hpp"
#include "harness/model/result/transfer.hpp"
#include "harness/worker/device/driver_call.hpp"
#include "harness/worker/device/stopped.hpp"

namespace gpuvet::rdma {
namespace {

constexpr int all_access =
    IBV_ACCESS_LOCAL_WRITE | IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ;
constexpr int relaxed_access = all_access | IBV_ACCESS_RELAXED_ORDERING;

Owned<ibv_context> open_device(const std::string& name) {
  int count = 0;
  const std::unique_ptr<ibv_device*, void (*)(ibv_device**)> devices(
      GPUVET_VERB(ibv_get_device_list)(&count), GPUVET_VERB(ibv_free_device_list));
  std::string why = "libibverbs does not list " + name;
  // NOLINTNEXTLINE(misc-const-correctness): the verbs take no pointer to const.
  for (ibv_device* device :
       std::span(devices.get(), devices ? static_cast<std::size_t>(count) : 0)) {
    if (name != GPUVET_VERB(ibv_get_device_name)(device)) continue;
    if (ibv_context* context = GPUVET_VERB(ibv_open_device)(device))
      return {context, GPUVET_VERB(ibv_close_device)};
    why = "opening " + name + ": " + system_error_text();
  }
  throw Stopped({.code = "network.no_device",
                 .summary = "Needs permission to open an RDMA verbs device.",
                 .evidence = {why}});
}

}  // namespace

Adapter::Adapter(const InfinibandPort& port)
    : port_number_(static_cast<std::uint8_t>(leading_number(split(port.name, '/').back()))),
      context_(open_device(split(port.name, '/').front())),
      domain_(own(GPUVET_VERB(ibv_alloc_pd)(context_.get()), "ibv_alloc_pd",
                  GPUVET_VERB(ibv_dealloc_pd))) {}

ibv_port_attr Adapter::attributes() const {
  // The exported function fills an older, shorter structure.
  ibv_port_attr found{.max_mtu = IBV_MTU_256, .active_mtu = IBV_MTU_256};
  if (const int error = require_verb<int(ibv_context*, std::uint8_t, ibv_port_attr*)>(
          "ibv_query_port")(context_.get(), port_number_, &found))
    fail("ibv_query_port", error);
  if (found.state != IBV_PORT_ACTIVE)
    throw Stopped({.code = port_down_code, .summary = "The port went down during the run."});
  return found;
}

ibv_gid Adapter::gid(int index) const {
  ibv_gid found{};
  if (GPUVET_VERB(ibv_query_gid)(context_.get(), port_number_, index, &found) != 0)
    fail("ibv_query_gid", errno);
  return found;
}

Owned<ibv_mr> Adapter::register_ordered(Span host) const {
  return own(GPUVET_VERB(ibv_reg_mr)(domain(), host.data, host.bytes, all_access), "ibv_reg_mr",
             GPUVET_VERB(ibv_dereg_mr));
}

ibv_mr* Adapter::try_relaxed(Span span) const {
  if (auto* newer = find_verb<decltype(ibv_reg_mr_iova2)>("ibv_reg_mr_iova2", "IBVERBS_1.8"))
    return newer(domain(), span.data, span.bytes, reinterpret_cast<std::uintptr_t>(span.data),
                 relaxed_access);
  return GPUVET_VERB(ibv_reg_mr)(domain(), span.data, span.bytes, all_access);
}

Owned<ibv_mr> Adapter::register_host(Span host) const {
  return own(try_relaxed(host), "ibv_reg_mr", GPUVET_VERB(ibv_dereg_mr));
}

Owned<ibv_mr> Adapter::register_gpu(Span device) const {
  if (ibv_mr* by_peermem = try_relaxed(device)) return {by_peermem, GPUVET_VERB(ibv_dereg_mr)};
  Strings refusals{"by nvidia-peermem: " + system_error_text()};
  const auto address = reinterpret_cast<std::uintptr_t>(device.data);
  int number = -1;
  const cudaError_t exported =
      GPUVET_DRIVER(cuMemGetHandleForAddressRange, &number, CUdeviceptr{address}, device.bytes,
                    CU_MEM_RANGE_HANDLE_TYPE_DMA_BUF_FD, 0ULL);
  const FileDescriptor dma_buf(exported == cudaSuccess ? number : -1);
  auto* registrar = find_verb<decltype(ibv_reg_dmabuf_mr)>("ibv_reg_dmabuf_mr", "IBVERBS_1.12");
  if (!dma_buf) {
    refusals.push_back("by dma-buf: the driver does not export one (error " +
                       std::to_string(exported) + ")");
  } else if (registrar == nullptr) {
    refusals.emplace_back("by dma-buf: libibverbs is too old");
  } else if (ibv_mr* made =
                 registrar(domain(), 0, device.bytes, address, dma_buf.get(), relaxed_access)) {
    return {made, GPUVET_VERB(ibv_dereg_mr)};
  } else {
    refusals.push_back("by dma-buf: " + system_error_text());
  }
  throw Stopped(
      {.code = "network.no_gpu_memory", .summary = "Needs GPUDirect RDMA.", .evidence = refusals});
}

}  // namespace gpuvet::rdma
