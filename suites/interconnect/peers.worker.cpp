#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include "kernels/chase.hpp"
#include "kernels/memory.hpp"
#include "suites/interconnect/team.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::interconnect {
namespace {

enum class CopyMethod : std::uint8_t { copy_engine, kernel };

struct Peer {
  Context* context;
  Buffer outbox;
  Buffer inbox;
  /// By the other GPU.
  std::map<const Peer*, PeerPath> paths;
};

/// Lets `gpu` address the memory of `other`, if CUDA allows it.
bool open_access(Context* gpu, const Context* other) {
  const int own = at(gpu).device().ordinal();
  const int theirs = other->device().ordinal();
  if (own == theirs) return true;
  int possible = 0;
  require(cudaDeviceCanAccessPeer(&possible, own, theirs), "asking for peer access");
  if (possible == 0) return false;
  const cudaError_t result = cudaDeviceEnablePeerAccess(theirs, 0);
  cudaGetLastError();
  // Without NVSwitch, a GPU can have eight peers.
  if (result == cudaErrorTooManyPeers) return false;
  if (result != cudaErrorPeerAccessAlreadyEnabled) require(result, "enabling peer access");
  return true;
}

/// New data in one GPU's outbox, on its way to another's inbox. Each GPU writes and verifies only
/// its own memory, so a path that loses data cannot vouch for itself.
class PeerTransfer {
 public:
  PeerTransfer(Peer& sender, Peer& receiver, std::size_t bytes, std::uint32_t seed)
      : sender_(&sender),
        receiver_(&receiver),
        source_(sender.outbox.span().part(0, bytes)),
        target_(receiver.inbox.span().part(0, bytes)),
        pattern_{.seed = seed} {
    at(sender.context).device().fill(source_, pattern_);
    at(receiver.context).device().fill(target_, pattern_.inverse());
    sender.context->stream().wait();
    receiver.context->stream().wait();
  }

  /// In the stream of `worker`, which may be either end.
  void enqueue(const Peer& worker, CopyMethod method, std::size_t pieces = 1) const {
    const Stream& stream = at(worker.context).stream();
    if (method == CopyMethod::kernel) {
      require(kernels::copy(target_, source_, stream.get()), "copying between GPUs");
      return;
    }
    const std::size_t size = source_.bytes / pieces;
    for (std::size_t i = 0; i < pieces; ++i)
      stream.copy(target_.part(i * size, size), source_.part(i * size, size));
  }

  void verify() const {
    Context& receiver = at(receiver_->context);
    const int sender = sender_->context->gpu().index;
    if (receiver.is_to_inject("copy-corruption")) {
      receiver.injected(
          fmt::format("from GPU {}, offset {:#x}", sender, receiver.inject_flip(target_)));
    }
    const std::uint64_t before = receiver.wrong_so_far();
    receiver.verifier().verify(target_, pattern_, fmt::format("from GPU {}, offset", sender));
    if (receiver.wrong_so_far() - before == target_.bytes / sizeof(std::uint64_t))
      receiver_->paths.at(sender_).lost = true;
  }

 private:
  Peer* sender_;
  Peer* receiver_;
  Span source_;
  Span target_;
  Pattern pattern_;
};

class PairTest {
 public:
  PairTest(std::size_t bytes, CopyMethod method) : bytes_(bytes), method_(method) {}

  void measure(Peer& one, Peer& other) {
    for (const auto& [own, theirs] : {std::pair(&one, &other), std::pair(&other, &one)}) {
      auto& figures = own->paths.at(theirs).figures;
      figures["rate"] = one_way(*own, *own, *theirs);
      figures["fetch"] = one_way(*own, *theirs, *own);
      figures["latency"] = 1e6 * (method_ == CopyMethod::kernel ? load_seconds(*own, *theirs)
                                                                : copy_seconds(*own, *theirs));
    }
    one.paths.at(&other).figures["both_ways"] = other.paths.at(&one).figures["both_ways"] =
        both_ways(one, other);
  }

 private:
  [[nodiscard]] double gigabytes() const { return static_cast<double>(bytes_) / 1e9; }

  double one_way(Peer& worker, Peer& sender, Peer& receiver) {
    const auto transfer_seconds = [&] {
      const PeerTransfer transfer(sender, receiver, bytes_, ++seed_);
      const double seconds =
          at(worker.context).device().time([&] { transfer.enqueue(worker, method_); });
      transfer.verify();
      return seconds;
    };
    return gigabytes() / median_of_three(*worker.context, transfer_seconds);
  }

  double both_ways(Peer& one, Peer& other) {
    const auto transfer_seconds = [&] {
      const PeerTransfer there(one, other, bytes_, ++seed_);
      const PeerTransfer back(other, one, bytes_, ++seed_);
      const std::vector<double> seconds = time_together({one.context, other.context}, [&] {
        there.enqueue(one, method_);
        back.enqueue(other, method_);
      });
      there.verify();
      back.verify();
      return std::ranges::max(seconds);
    };
    return 2 * gigabytes() / median_of_three(*one.context, transfer_seconds);
  }

  double copy_seconds(Peer& sender, Peer& receiver) {
    constexpr std::size_t copies = 64;
    constexpr std::uint64_t head_start_ns = 1'000'000;
    return median_of_three(*sender.context, [&] {
      const PeerTransfer transfer(sender, receiver, kernels::granule_bytes, ++seed_);
      const Device& device = at(sender.context).device();
      device.start_timer(head_start_ns);
      transfer.enqueue(sender, method_, copies);
      device.stop_timer();
      const double seconds = device.timed_seconds();
      transfer.verify();
      return seconds / copies;
    });
  }

  static double load_seconds(const Peer& reader, const Peer& owner) {
    constexpr unsigned hops = 500;
    const Span chain = owner.outbox.span();
    require(kernels::build_chain(chain, at(owner.context).stream().get()), "building a chain");
    owner.context->stream().wait();
    Context& context = at(reader.context);
    const DeviceValue<std::uint32_t> position(context.stream());
    std::uint32_t expected = 0;
    return median_of_three(context, [&] {
      const double seconds = context.device().time([&] {
        require(kernels::chase(chain, hops, position.get(), context.stream().get()),
                "following a chain");
      });
      for (unsigned hop = 0; hop < hops; ++hop)
        expected = kernels::next_link(expected, kernels::link_count(chain));
      if (const std::uint32_t found = position.read(); found != expected) {
        context.verified(
            0, 1,
            {{.place = fmt::format("from GPU {}, the end of a chain", owner.context->gpu().index),
              .expected = std::to_string(expected),
              .found = std::to_string(found)}});
      }
      return seconds / hops;
    });
  }

  std::size_t bytes_;
  CopyMethod method_;
  std::uint32_t seed_ = 0;
};

void record_paths(const Peer& peer) {
  std::map<std::string, std::vector<double>> by_metric;
  for (const auto& [other, path] : peer.paths) {
    peer.context->add_path(path);
    for (const auto& [name, value] : path.figures) by_metric[name].push_back(value);
  }
  for (const auto& [name, values] : by_metric) peer.context->metric(name, median(values));
  if (!by_metric.empty()) return;
  peer.context->stop(
      {.code = "check.not_applicable", .summary = "CUDA gives this GPU no peer access."});
}

void measure_peers(Context& context, CopyMethod method) {
  const std::size_t bytes = fitting_all(context, 256 * mib, 32);
  std::vector<Peer> peers;
  for (Context* gpu : context.team()) {
    at(gpu).under_way("allocating memory");
    gpu->parameter("copy_bytes", bytes);
    peers.push_back(
        {.context = gpu, .outbox = Buffer::on_device(bytes), .inbox = Buffer::on_device(bytes)});
    gpu->under_way("");
  }
  PairTest test(bytes, method);
  for (auto one = peers.begin(); one != peers.end(); ++one) {
    for (auto other = one + 1; other != peers.end(); ++other) {
      const std::string activity =
          fmt::format("moving data between GPU {} and GPU {}", one->context->gpu().index,
                      other->context->gpu().index);
      for (const Context* gpu : {one->context, other->context}) gpu->under_way(activity);
      const bool direct =
          open_access(one->context, other->context) && open_access(other->context, one->context);
      one->paths[&*other] = {.pci_bus_id = other->context->gpu().pci_bus_id, .direct = direct};
      other->paths[&*one] = {.pci_bus_id = one->context->gpu().pci_bus_id, .direct = direct};
      if (direct || method == CopyMethod::copy_engine) test.measure(*one, *other);
      for (const Context* gpu : {one->context, other->context}) gpu->under_way("");
    }
  }
  for (const Peer& peer : peers) record_paths(peer);
}

}  // namespace

void measure_peer_copy(Context& context) {
  measure_peers(context, CopyMethod::copy_engine);
}

void measure_peer_kernel(Context& context) {
  measure_peers(context, CopyMethod::kernel);
}

}  // namespace gpuvet::interconnect
