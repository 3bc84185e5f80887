#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/check/descriptor.hpp"
#include "harness/device/device.hpp"
#include "harness/device/verifier.hpp"
#include "harness/result/messages.hpp"

namespace gpuvet {

class Monitor;

/// What a check is given: a GPU to work on, and a record to fill. To end early, throw Stopped.
class Context {
 public:
  /// `device` is null for a check in processes.
  Context(const Descriptor& check, const Request& request, Device* device, Monitor& monitor,
          Record& record);

  [[nodiscard]] const Gpu& gpu() const { return request_->gpu; }
  [[nodiscard]] bool is_quick() const { return request_->level == Level::quick; }
  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const Stream& stream() const { return device_->stream(); }
  [[nodiscard]] Verifier& verifier() { return *verifier_; }
  [[nodiscard]] double hang_seconds() const { return request_->hang_seconds; }
  [[nodiscard]] Conditions conditions() const;

  /// `wanted` bytes, or on a small GPU the largest power of two within 1/`parts` of its memory.
  /// It goes by the model and not by what is free, so that like GPUs measure alike.
  [[nodiscard]] std::size_t fitting(std::size_t wanted, std::size_t parts) const;

  /// One warm-up and `count` samples, as seconds. `sample` gets a number that is new each time,
  /// to seed its data. A very slow GPU gets fewer samples, and so a verdict before its deadline.
  static std::vector<double> sample(int count, const std::function<double(std::uint32_t)>& sample);

  /// Records the median of `bytes` over each of `seconds`, in GB/s.
  void rate(const std::string& name, double bytes, std::vector<double> seconds);
  /// Records the median of `seconds`, each multiplied by `scale`.
  void duration(const std::string& name, double scale, std::vector<double> seconds);
  /// The name must be one that the descriptor declares.
  void metric(const std::string& name, double value, std::vector<double> samples = {});

  /// For data that a check compared in a way of its own.
  void verified(std::uint64_t bytes, std::uint64_t wrong, const std::vector<WrongValue>& examples);
  void add_lane(TimelineLane lane);

  void parameter(const std::string& name, Value value);
  void parameter(const std::string& name, std::size_t value);
  void detail(const std::string& name, Value value);

 private:
  const Descriptor* check_;
  const Request* request_;
  Device* device_;
  Monitor* monitor_;
  Record* record_;
  Verification* account_;
  std::unique_ptr<Verifier> verifier_;
};

}  // namespace gpuvet
