#include "harness/worker/rdma/queue_pairs.hpp"

#include <fmt/format.h>

#include <bit>
#include <random>
#include <span>
#include <system_error>
#include <thread>

#include "harness/base/stopwatch.hpp"
#include "harness/worker/device/stopped.hpp"

namespace gpuvet::rdma {
namespace {

/// For the steps that do not set it. The type has no zero.
constexpr ibv_mtu unread_mtu = IBV_MTU_256;
constexpr std::size_t message_bytes = mib;
constexpr int queue_depth = QueuePairs::most_bytes / message_bytes;
/// Each try waits 4.096 us times 2 to this power, so a dead link shows within 4 s. Soft-RoCE takes
/// seven retries for no limit.
constexpr std::uint8_t timeout_exponent = 17;
constexpr std::uint8_t retries = 6;

[[noreturn]] void stop_unreachable(std::string why) {
  throw Stopped({.code = unreachable_code,
                 .summary = "The remote port does not respond.",
                 .evidence = {std::move(why)}});
}

void modify(ibv_qp* queue, ibv_qp_attr attributes, int mask) {
  const int error = GPUVET_VERB(ibv_modify_qp)(queue, &attributes, mask | IBV_QP_STATE);
  if (error == 0) return;
  // RoCE resolves the other end's address in this step.
  if (attributes.qp_state == IBV_QPS_RTR && error != ENOMEM)
    stop_unreachable("connecting: " + std::generic_category().message(error));
  fail("ibv_modify_qp", error);
}

}  // namespace

bool spin_until(double seconds, const std::function<bool()>& holds) {
  constexpr double spin_seconds = 2e-3;
  for (const Stopwatch waiting;;) {
    // Read first, so that being descheduled is not taken for a time-out.
    const double waited = waiting.seconds();
    if (holds()) return true;
    if (waited > seconds) return false;
    if (waited > spin_seconds)
      std::this_thread::sleep_for(std::chrono::duration<double>(waited / 100));
  }
}

QueuePairs::QueuePairs(const Adapter& adapter, int gid_index, std::size_t count,
                       double patience_seconds)
    : adapter_(&adapter),
      gid_index_(gid_index),
      patience_seconds_(patience_seconds),
      completions_(own(GPUVET_VERB(ibv_create_cq)(adapter.domain()->context, 2 * queue_depth,
                                                  nullptr, nullptr, 0),
                       "ibv_create_cq", GPUVET_VERB(ibv_destroy_cq))) {
  const ibv_port_attr port = adapter.attributes();
  needs_global_route_ =
      port.link_layer == IBV_LINK_LAYER_ETHERNET || (port.flags & IBV_QPF_GRH_REQUIRED) != 0;
  const ibv_gid gid = adapter.gid(gid_index);
  // By chance, so that packets of an earlier connection, or of one on another rail, are dropped.
  own_ = {.gid = {std::begin(gid.raw), std::end(gid.raw)},
          .lid = port.lid,
          .mtu = 128 << port.active_mtu,
          .first_packet = std::random_device()() & 0xFF'FFFFU};
  for (std::size_t i = 0; i < count; ++i) {
    ibv_qp_init_attr wanted{.send_cq = completions_.get(),
                            .recv_cq = completions_.get(),
                            .cap = {.max_send_wr = static_cast<std::uint32_t>(queue_depth / count),
                                    .max_recv_wr = 1,
                                    .max_send_sge = 1,
                                    .max_recv_sge = 1},
                            .qp_type = IBV_QPT_RC,
                            .sq_sig_all = 1};
    ibv_qp* queue = queues_
                        .emplace_back(own(GPUVET_VERB(ibv_create_qp)(adapter.domain(), &wanted),
                                          "ibv_create_qp", GPUVET_VERB(ibv_destroy_qp)))
                        .get();
    modify(queue,
           {.qp_state = IBV_QPS_INIT,
            .path_mtu = unread_mtu,
            .qp_access_flags = IBV_ACCESS_REMOTE_WRITE | IBV_ACCESS_REMOTE_READ,
            .port_num = adapter.port_number()},
           IBV_QP_PKEY_INDEX | IBV_QP_PORT | IBV_QP_ACCESS_FLAGS);
    own_.queue_pairs.push_back(queue->qp_num);
  }
}

void QueuePairs::connect(const Endpoint& peer, const NetworkExpectation& site) {
  mtu_ = std::clamp(std::min(own_.mtu, peer.mtu), 256, 4096);
  ibv_ah_attr route{
      .grh = {.sgid_index = static_cast<std::uint8_t>(gid_index_),
              .hop_limit = 255,
              .traffic_class = static_cast<std::uint8_t>(site.traffic_class.value_or(0))},
      .dlid = static_cast<std::uint16_t>(peer.lid),
      .sl = static_cast<std::uint8_t>(site.service_level.value_or(0)),
      .is_global = static_cast<std::uint8_t>(needs_global_route_),
      .port_num = adapter_->port_number()};
  for (std::size_t i = 0; i < sizeof route.grh.dgid; ++i)
    route.grh.dgid.raw[i] = static_cast<std::uint8_t>(peer.gid.at(i));
  for (std::size_t i = 0; i < queues_.size(); ++i) {
    modify(queues_[i].get(),
           {.qp_state = IBV_QPS_RTR,
            .path_mtu = static_cast<ibv_mtu>(std::countr_zero(static_cast<unsigned>(mtu_ / 128))),
            .rq_psn = peer.first_packet,
            .dest_qp_num = peer.queue_pairs.at(i),
            .ah_attr = route,
            .max_dest_rd_atomic = 1,
            .min_rnr_timer = 12},
           IBV_QP_AV | IBV_QP_PATH_MTU | IBV_QP_DEST_QPN | IBV_QP_RQ_PSN |
               IBV_QP_MAX_DEST_RD_ATOMIC | IBV_QP_MIN_RNR_TIMER);
    modify(queues_[i].get(),
           {.qp_state = IBV_QPS_RTS,
            .path_mtu = unread_mtu,
            .sq_psn = own_.first_packet,
            .max_rd_atomic = 1,
            .timeout = timeout_exponent,
            .retry_cnt = retries,
            .rnr_retry = retries},
           IBV_QP_TIMEOUT | IBV_QP_RETRY_CNT | IBV_QP_RNR_RETRY | IBV_QP_SQ_PSN |
               IBV_QP_MAX_QP_RD_ATOMIC);
  }
}

void QueuePairs::post(std::size_t queue, ibv_wr_opcode operation, LocalMemory local,
                      const RemoteMemory& remote, std::size_t local_offset,
                      std::size_t remote_offset, std::size_t bytes) {
  ibv_sge piece{.addr = reinterpret_cast<std::uintptr_t>(local.data) + local_offset,
                .length = static_cast<std::uint32_t>(bytes),
                .lkey = local.key};
  ibv_send_wr request{};
  request.sg_list = &piece;
  request.num_sge = 1;
  request.opcode = operation;
  request.wr.rdma = {.remote_addr = remote.address + remote_offset, .rkey = remote.key};
  ibv_send_wr* refused = nullptr;
  if (const int error = ibv_post_send(queues_.at(queue).get(), &request, &refused))
    fail("ibv_post_send", error);
  ++outstanding_;
  packets_ += (static_cast<std::int64_t>(bytes) + mtu_ - 1) / mtu_;
}

void QueuePairs::await_all() {
  const auto is_done = [this] {
    std::array<ibv_wc, 16> done;  // Not cleared: this loop is timed.
    const int count = ibv_poll_cq(completions_.get(), done.size(), done.data());
    if (count < 0) fail("ibv_poll_cq", EIO);
    for (const ibv_wc& each : std::span(done).first(static_cast<std::size_t>(count))) {
      if (each.status != IBV_WC_SUCCESS) {
        stop_unreachable(fmt::format("an RDMA write failed with status {}, {}",
                                     static_cast<int>(each.status),
                                     GPUVET_VERB(ibv_wc_status_str)(each.status)));
      }
    }
    outstanding_ -= count;
    return outstanding_ == 0;
  };
  if (!spin_until(patience_seconds_, is_done))
    stop_unreachable(fmt::format("an RDMA write timed out after {:g} s", patience_seconds_));
}

double QueuePairs::write(LocalMemory source, const RemoteMemory& target, std::size_t bytes) {
  const std::size_t each = std::min(message_bytes, bytes / queues_.size());
  const Stopwatch watch;
  for (std::size_t i = 0; i * each < bytes; ++i)
    post(i % queues_.size(), IBV_WR_RDMA_WRITE, source, target, i * each, i * each, each);
  await_all();
  return watch.seconds();
}

void QueuePairs::post_word(LocalMemory source, const RemoteMemory& target, std::size_t offset) {
  post(0, IBV_WR_RDMA_WRITE, source, target, 0, offset, sizeof(std::uint64_t));
}

double QueuePairs::write_word(LocalMemory source, const RemoteMemory& target, std::size_t offset) {
  const Stopwatch watch;
  post_word(source, target, offset);
  await_all();
  return watch.seconds();
}

void QueuePairs::flush(LocalMemory scratch, const RemoteMemory& target) {
  for (std::size_t i = 0; i < queues_.size(); ++i)
    post(i, IBV_WR_RDMA_READ, scratch, target, 0, 0, sizeof(std::uint64_t));
  await_all();
}

}  // namespace gpuvet::rdma
