#include "harness/supervisor/lane.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/result/codec.hpp"
#include "harness/result/messages.hpp"
#include "harness/util/input_error.hpp"

namespace gpuvet {
namespace {

/// No single wait takes a tenth of this on the slowest GPU that CUDA supports.
constexpr double hang_seconds = 20;
/// Waiting out every deadline on a wedged GPU would take a quarter of an hour.
constexpr int most_stalls_in_a_row = 3;

}  // namespace

void Lane::start(const Descriptor& check) {
  // A worker that spoke or died while idle must not cost the next check.
  if (worker_ && !std::holds_alternative<std::monostate>(worker_->news())) worker_.reset();
  // A context in the worker would be one process too many, and would take an exclusive GPU.
  if (check.kind == Kind::in_processes && worker_has_context_) worker_.reset();
  worker_has_context_ = check.kind != Kind::in_processes;
  if (!worker_) {
    // Seeing one GPU, CUDA starts faster and holds nothing on the others.
    worker_ = std::make_unique<WorkerProcess>(settings_, "measure", gpu_->uuid);
  }
  running_ = &check;
  since_start_ = {};
  worker_->send(to_json_line(Request{.check = check.id,
                                     .level = level_,
                                     .gpu = *gpu_,
                                     .hang_seconds = hang_seconds * settings_.timeout_scale}));
}

Record Lane::stopped(Stop stop) const {
  return {.id = running_->id,
          .version = running_->version,
          .gpus = {gpu_->index},
          .stop = std::move(stop)};
}

Record Lane::read_reply(const std::string& line, bool& reusable) const {
  try {
    auto reply = from_json_text<Reply>(line, "the reply");
    const Record& record = reply.record;
    if (record.id != running_->id || record.version != running_->version ||
        record.gpus != std::vector{gpu_->index}) {
      return stopped(rubbish(line, "it is for another check, method version or GPU"));
    }
    reusable = reply.reusable;
    return std::move(reply.record);
  } catch (const InputError& error) {
    return stopped(rubbish(line, error.what()));
  }
}

std::optional<Record> Lane::finished() {
  if (running_ == nullptr) return std::nullopt;
  const double seconds = since_start_.seconds();
  const double deadline = running_->deadline_seconds * settings_.timeout_scale;
  const auto news = worker_->news();
  bool reusable = false;
  Record record;
  if (const auto* line = std::get_if<std::string>(&news)) {
    record = read_reply(*line, reusable);
  } else if (const auto* stop = std::get_if<Stop>(&news)) {
    record = stopped(*stop);
  } else if (seconds > deadline) {
    record = stopped({.code = "worker.timeout",
                      .summary = fmt::format("The check had not ended after {:g} s.", deadline),
                      .evidence = worker_->last_words()});
  } else {
    return std::nullopt;
  }
  record.seconds = std::round(seconds * 1e3) / 1e3;
  running_ = nullptr;

  const bool stalled =
      record.stop && (record.stop->code == "worker.timeout" || record.stop->code == "gpu.hang");
  stalls_in_a_row_ = stalled ? stalls_in_a_row_ + 1 : 0;
  if (stalls_in_a_row_ >= most_stalls_in_a_row) {
    given_up_ = Stop{.code = "check.blocked",
                     .summary = "Not run, because several checks in a row hung on this GPU.",
                     .caused_by = record.id};
  }
  if (!reusable) discard_worker(record);
  return record;
}

void Lane::discard_worker(Record& record) {
  if (!worker_->kill()) {
    Strings evidence{fmt::format("pid {} outlives SIGKILL", worker_->pid())};
    if (record.stop) evidence.push_back(record.stop->summary);
    record.stop = Stop{.code = "worker.unkillable",
                       .summary = "A worker is stuck in the kernel, so this GPU was given up.",
                       .evidence = std::move(evidence)};
    given_up_ = Stop{.code = "check.blocked",
                     .summary = "Not run, because a worker is stuck on this GPU.",
                     .caused_by = record.id};
  }
  worker_.reset();
}

void Lane::release() {
  if (worker_) worker_->release();
}

}  // namespace gpuvet
