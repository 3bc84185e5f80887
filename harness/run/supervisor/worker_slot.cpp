#include "harness/run/supervisor/worker_slot.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/input_error.hpp"
#include "harness/model/result/codec.hpp"

namespace gpuvet {
namespace {

/// No single wait takes a tenth of this on the slowest GPU that CUDA supports.
constexpr double hang_seconds = 20;
/// Waiting out every deadline on a wedged GPU would take a quarter of an hour.
constexpr int most_stalls_in_a_row = 3;

std::string uuids_of(const std::vector<Gpu>& gpus) {
  Strings uuids;
  for (const Gpu& gpu : gpus) {
    if (std::ranges::count(uuids, gpu.uuid) == 0) uuids.push_back(gpu.uuid);
  }
  return join(uuids, ",");
}

bool has_stalled(const Record* record) {
  return record->stop &&
         (record->stop->code == "worker.timeout" || record->stop->code == "gpu.hang");
}

}  // namespace

void WorkerSlot::start(Job job) {
  const bool needs_context = job.check->execution.worker_context;
  // A worker that spoke or died while idle must not cost the next check.
  if (worker_ && !std::holds_alternative<std::monostate>(worker_->news())) worker_.reset();
  // A context in the worker would be one process too many, and would take an exclusive GPU.
  if (!needs_context && worker_has_context_) worker_.reset();
  worker_has_context_ = needs_context;
  // Seeing only its own GPUs, CUDA starts faster and holds nothing on the others.
  const std::string visible = uuids_of(job.request.gpus);
  if (std::exchange(visible_gpus_, visible) != visible) worker_.reset();
  if (!worker_)
    worker_ = std::make_unique<WorkerProcess>(settings_, "measure", visible,
                                              job.request.workload.has_value());
  job_ = std::move(job);
  handshake_.reset();
  job_.request.hang_seconds = hang_seconds * settings_.timeout_scale;
  is_busy_ = true;
  since_start_ = since_news_ = {};
  worker_->send(to_json_line(job_.request));
}

Reply WorkerSlot::take_reply(const std::string& line) {
  auto reply = from_json_text<Reply>(line, "the reply");
  if (!std::ranges::equal(reply.records, job_.records, [&](const Record& got, const Record* asked) {
        return got.id == asked->id && got.version == job_.check->version && got.gpus == asked->gpus;
      })) {
    throw InputError("it is for another check, method version or GPU");
  }
  for (std::size_t i = 0; i < job_.records.size(); ++i) {
    Record& record = *job_.records[i] = std::move(reply.records[i]);
    record.seconds = std::round(since_start_.seconds() * 1e3) / 1e3;
    // So it stays, unless a last reply comes.
    if (reply.interim) record.stop = interrupted();
  }
  handshake_ = reply.handshake;
  return reply;
}

WorkerSlot::Step WorkerSlot::poll() {
  if (!is_busy_) return Step::none;
  const double deadline = job_.deadline_seconds * settings_.timeout_scale;
  const double whole = deadline + job_.request.duration_seconds;
  const auto news = worker_->news();
  if (const auto* line = std::get_if<std::string>(&news)) {
    try {
      const Reply reply = take_reply(*line);
      since_news_ = {};
      if (!reply.interim) {
        finish(std::nullopt, reply.reusable);
        return Step::finished;
      }
      if (since_start_.seconds() <= whole) return Step::advanced;
    } catch (const InputError& error) {
      finish(invalid_output(*line, error.what()), false);
      return Step::finished;
    }
  }
  if (const auto* stop = std::get_if<Stop>(&news)) {
    finish(*stop, false);
  } else if (since_start_.seconds() > whole || since_news_.seconds() > deadline) {
    finish(Stop{.code = "worker.timeout",
                .summary = since_start_.seconds() > whole
                               ? fmt::format("The check timed out after {:g} s.", whole)
                               : fmt::format("The check made no progress for {:g} s.", deadline),
                .evidence = worker_->last_output()},
           false);
  }
  return is_busy_ ? Step::none : Step::finished;
}

void WorkerSlot::finish(const std::optional<Stop>& stop, bool reusable) {
  is_busy_ = false;
  for (Record* record : job_.records) {
    record->seconds = std::round(since_start_.seconds() * 1e3) / 1e3;
    if (stop) record->stop = stop;
  }
  stalls_in_a_row_ = std::ranges::any_of(job_.records, has_stalled) ? stalls_in_a_row_ + 1 : 0;
  if (stalls_in_a_row_ >= most_stalls_in_a_row) {
    given_up_ = Stop{.code = "check.blocked",
                     .summary = "Not run, because several checks in a row hung on this GPU.",
                     .caused_by = job_.check->id};
  }
  if (!reusable) discard_worker();
}

void WorkerSlot::discard_worker() {
  if (!worker_->kill()) {
    for (Record* record : job_.records) {
      Strings evidence{fmt::format("pid {} is still there after SIGKILL", worker_->pid())};
      if (record->stop) evidence.push_back(record->stop->summary);
      record->stop =
          Stop{.code = "worker.unkillable",
               .summary =
                   "A worker process is stuck in the Linux kernel, so testing of this GPU stopped.",
               .evidence = std::move(evidence)};
    }
    given_up_ = Stop{.code = "check.blocked",
                     .summary = "Not run, because a worker process is stuck on this GPU.",
                     .caused_by = job_.check->id};
  }
  worker_.reset();
}

void WorkerSlot::cancel(const Stop& stop) {
  if (is_busy_) finish(stop, false);
  worker_.reset();
}

void WorkerSlot::release() {
  if (worker_) worker_->release();
}

void WorkerSlot::dismiss() {
  release();
  worker_.reset();
}

}  // namespace gpuvet
