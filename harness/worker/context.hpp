#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/model/check/descriptor.hpp"
#include "harness/model/result/messages.hpp"
#include "harness/worker/burn_in_log.hpp"
#include "harness/worker/device/device.hpp"
#include "harness/worker/device/verifier.hpp"

namespace gpuvet {

/// What a check is given: a GPU to work on, and a record to fill. To end early, throw Stopped.
class Context {
 public:
  struct Parts {
    const Descriptor* check;
    const Request* request;
    const Gpu* gpu;
    /// Null for a check in processes.
    Device* device;
    Monitor* monitor;
    Record* record;
    std::string* under_way;
    /// The fault to inject on this GPU.
    std::string inject;
    const std::vector<Context*>* team;
    std::shared_ptr<void>* between_steps;
    std::optional<Handshake>* handshake;
  };
  explicit Context(Parts parts);

  [[nodiscard]] const Gpu& gpu() const { return *parts_.gpu; }
  [[nodiscard]] bool is_quick() const { return parts_.request->level == Level::quick; }
  [[nodiscard]] Device& device() const { return *parts_.device; }
  [[nodiscard]] const Stream& stream() const { return device().stream(); }
  [[nodiscard]] Verifier& verifier() { return *verifier_; }
  [[nodiscard]] double hang_seconds() const { return parts_.request->hang_seconds; }
  [[nodiscard]] Conditions conditions() const;
  /// The run's own, or that of --seed. It goes into the record.
  [[nodiscard]] std::uint32_t fresh_seed();
  /// For a check whose pace the host's CPUs set. Its figures count as steadied unless more threads
  /// want to run than there are CPUs.
  void note_free_cpus();
  /// See Execution::in_rounds.
  [[nodiscard]] int round() const { return parts_.request->round; }
  [[nodiscard]] int rounds() const { return parts_.request->rounds; }

  /// For a check across GPUs: the context of each, this one first. Activate a GPU's device before
  /// giving it work.
  [[nodiscard]] const std::vector<Context*>& team() const { return *parts_.team; }
  /// Completes "while ...", should the check end early. The GPUs of a team that have no such text
  /// are then not blamed.
  void under_way(std::string activity) const { *parts_.under_way = std::move(activity); }
  /// Ends the check for this GPU of a team alone.
  void stop(Stop stop) const { parts_.record->stop = std::move(stop); }

  /// For a check of the network.
  [[nodiscard]] const std::vector<InfinibandPort>& ports() const { return parts_.request->ports; }
  [[nodiscard]] NetworkExpectation network() const {
    return parts_.request->network.value_or(NetworkExpectation{});
  }
  /// For a check between nodes: what to do now, what lasts until the next step, and what the other
  /// nodes need for it.
  [[nodiscard]] NetworkStep step() const { return parts_.request->step.value_or(NetworkStep{}); }
  [[nodiscard]] std::shared_ptr<void>& between_steps() const { return *parts_.between_steps; }
  void hand_over(Handshake handshake) const { *parts_.handshake = std::move(handshake); }

  /// For the check that runs the user's program.
  [[nodiscard]] Workload workload() const { return parts_.request->workload.value_or(Workload{}); }
  /// Records a trial, and with it the throughput of each setup so far.
  void add_trial(Trial trial);
  /// Tells the supervisor what the record holds by now, and that the worker lives.
  void report_progress() const;

  /// For a check that is held for a time, which starts now.
  [[nodiscard]] BurnInLog start_burn_in() const;

  /// True until injected() is called.
  [[nodiscard]] bool is_to_inject(std::string_view fault) const { return parts_.inject == fault; }
  void injected(std::string place);
  /// Flips one bit of `target` on the device, in stream order. Gives the word's offset.
  [[nodiscard]] std::size_t inject_flip(Span target) const;

  /// `wanted` bytes, or on a small GPU the largest power of two within 1/`parts` of its memory.
  /// It goes by the model and not by what is free, so that GPUs of one model measure alike.
  [[nodiscard]] std::size_t fitting(std::size_t wanted, std::size_t parts) const;

  // All that is timed goes through one of these, and so through Google Benchmark. They do
  // not nest. Each call of `work` gives the seconds that it measured.

  /// Calls `work` `count` times, with the repetition's number.
  std::vector<double> repeat(int count, const std::function<double(int)>& work);
  /// One warm-up and `count` samples. `work` gets a number that is new each time, to seed its
  /// data. A very slow GPU gets fewer samples, and so a verdict before its deadline.
  std::vector<double> sample(int count, const std::function<double(std::uint32_t)>& work);
  /// One repetition, for a check that decides after each whether there is another.
  double timed(const std::function<double()>& work);
  /// The same for what `enqueue` puts into the stream.
  double timed_on_gpu(const std::function<void()>& enqueue) {
    return timed([&] { return device().time(enqueue); });
  }

  /// Records the median of `bytes` over each of `seconds`, in GB/s.
  void rate(const std::string& name, double bytes, std::vector<double> seconds);
  /// Records the median of `seconds`, each multiplied by `scale`.
  void duration(const std::string& name, double scale, std::vector<double> seconds);
  /// The name must be one that the descriptor declares, and a rate or a time must come from
  /// repetitions. A later figure replaces an earlier one.
  void metric(const std::string& name, double value, std::vector<double> samples = {});

  /// For data that a check compared in a way of its own.
  void verified(std::uint64_t bytes, std::uint64_t wrong, const std::vector<WrongValue>& examples);
  /// For one number, which is wrong data unless it is as expected.
  void verify_equal(const std::string& place, std::uint64_t expected, std::uint64_t found);
  void add_lane(TimelineLane lane);
  void add_path(PeerPath path);
  void add_transfer(Transfer transfer);
  void add_digest(const std::string& name, BitDigest digest) {
    record().digests[name] = std::move(digest);
  }
  [[nodiscard]] std::uint64_t wrong_so_far() const { return account_->wrong; }

  void parameter(const std::string& name, Value value);
  void parameter(const std::string& name, std::size_t value);
  void detail(const std::string& name, Value value);

 private:
  // NOLINTNEXTLINE(readability-make-member-function-const): what writes the record is not const.
  Record& record() { return *parts_.record; }

  Parts parts_;
  Verification* account_;
  std::unique_ptr<Verifier> verifier_;
  /// Kept by the first of a team.
  bool has_repeated_ = false;
};

/// A check's half in the worker. It only observes.
using Measure = void (*)(Context& context);

}  // namespace gpuvet
