#pragma once

#include <optional>

#include "harness/check/descriptor.hpp"
#include "harness/device/device.hpp"
#include "harness/probe/nvml.hpp"
#include "harness/result/messages.hpp"
#include "harness/worker/neighbours.hpp"

namespace gpuvet {

/// Runs checks on one GPU, one after the other, in one context.
class Runner {
 public:
  /// `first` is the first request, which names the GPU.
  explicit Runner(const Request& first);

  Reply run(const Descriptor& check, const Request& request);

 private:
  Device& open_device(const Request& request);
  void measure(const Descriptor& check, const Request& request);
  [[noreturn]] void report_hang(double seconds);

  /// First: the driver's threads must start on the right node.
  std::string numa_error_;
  Nvml nvml_;
  Neighbours neighbours_;
  std::optional<Device> device_;
  Record record_;
};

}  // namespace gpuvet
