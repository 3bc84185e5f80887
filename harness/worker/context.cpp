#include "harness/worker/context.hpp"

#include <fmt/format.h>

#include <bit>
#include <stdexcept>

#include "harness/util/statistics.hpp"
#include "harness/worker/monitor.hpp"
#include "harness/worker/repetitions.hpp"

namespace gpuvet {
namespace {

/// Events time to about half a microsecond; more digits would be noise.
double rounded(double value) {
  return std::stod(fmt::format("{:.6g}", value));
}

}  // namespace

Context::Context(const Descriptor& check, const Request& request, Device* device, Monitor& monitor,
                 Record& record)
    : check_(&check),
      request_(&request),
      device_(device),
      monitor_(&monitor),
      record_(&record),
      account_(&record.verification.emplace()) {
  if (device != nullptr) verifier_ = std::make_unique<Verifier>(device->stream(), *account_);
}

void Context::verified(std::uint64_t bytes, std::uint64_t wrong,
                       const std::vector<WrongValue>& examples) {
  add_to(*account_, bytes, wrong, examples);
}

void Context::add_lane(TimelineLane lane) {
  record_->timeline.push_back(std::move(lane));
}

Conditions Context::conditions() const {
  return monitor_->conditions();
}

std::size_t Context::fitting(std::size_t wanted, std::size_t parts) const {
  return std::min(wanted, std::bit_floor(gpu().memory_bytes / parts));
}

std::vector<double> Context::sample(int count, const std::function<double(std::uint32_t)>& sample) {
  constexpr double budget_seconds = 2;
  constexpr int least_count = 3;
  // The first call also loads the kernels, so one that seems slow is made again.
  double seconds = sample(0);
  if (seconds * count > budget_seconds) seconds = sample(1);
  if (seconds * count > budget_seconds) {
    count = std::max(least_count, static_cast<int>(budget_seconds / seconds));
  }
  return repeat(count, [&](int number) { return sample(static_cast<std::uint32_t>(number) + 2); });
}

void Context::rate(const std::string& name, double bytes, std::vector<double> seconds) {
  for (double& each : seconds) each = bytes / each / 1e9;
  const double value = median(seconds);
  metric(name, value, std::move(seconds));
}

void Context::duration(const std::string& name, double scale, std::vector<double> seconds) {
  for (double& each : seconds) each *= scale;
  const double value = median(seconds);
  metric(name, value, std::move(seconds));
}

void Context::metric(const std::string& name, double value, std::vector<double> samples) {
  const auto position = [&](const std::string& wanted) {
    return std::ranges::find(check_->metrics, wanted, &MetricSpec::name);
  };
  const auto spec = position(name);
  if (spec == check_->metrics.end()) throw std::logic_error("undeclared metric " + name);
  for (double& each : samples) each = rounded(each);
  record_->metrics.push_back({.name = name,
                              .unit = spec->unit,
                              .better = spec->better,
                              .value = rounded(value),
                              .samples = std::move(samples),
                              .counts = spec->counts});
  // The headline comes first, whenever it was measured.
  std::ranges::sort(record_->metrics, {}, [&](const Metric& each) { return position(each.name); });
}

void Context::parameter(const std::string& name, Value value) {
  record_->parameters[name] = std::move(value);
}

void Context::parameter(const std::string& name, std::size_t value) {
  parameter(name, Value(static_cast<std::int64_t>(value)));
}

void Context::detail(const std::string& name, Value value) {
  record_->details[name] = std::move(value);
}

}  // namespace gpuvet
