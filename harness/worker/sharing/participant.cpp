#include "harness/worker/sharing/participant.hpp"

#include <fmt/format.h>

#include "harness/base/stopwatch.hpp"
#include "harness/model/result/codec.hpp"

namespace gpuvet {

Participant::Participant(Context& context, const Environment& environment)
    : context_(&context), helper_("participant", environment) {
  begin({.action = Action::open,
         .gpu = context.gpu(),
         .duration_ns = static_cast<std::uint64_t>(context.hang_seconds() * 1e9)});
}

void Participant::begin(const Order& order) const {
  helper_.send(to_json_line(order));
}

Report Participant::finish() {
  auto report = from_json_text<Report>(helper_.receive(), "a participant's report");
  std::vector<WrongValue> examples;
  if (report.wrong > 0) {
    examples.push_back({.place = fmt::format("the kernel of process {}", pid()),
                        .expected = "the values that the host computes",
                        .found = count_text(report.wrong, "other")});
  }
  context_->verified(report.verified_bytes, report.wrong, examples);
  if (report.stop) throw Stopped(*report.stop);
  return report;
}

Report Participant::ask(const Order& order) {
  begin(order);
  return finish();
}

Participants::Participants(Context& context, const std::vector<Environment>& environments)
    : context_(&context) {
  for (const Environment& environment : environments) members_.emplace_back(context, environment);
  Conditions seen{.time_lost_percent = 100};
  for (Participant& member : members_) {
    openings_.push_back(member.finish());
    require(static_cast<cudaError_t>(openings_.back().code), "creating a context");
    // One that opens may lose time to another that does; a neighbour takes time from all.
    seen.time_lost_percent = std::min(seen.time_lost_percent, openings_.back().time_lost_percent);
  }
  if (members_.size() > 1 && sharing(seen)) {
    seen.time_lost_percent = at(0).ask({.action = Action::open}).time_lost_percent;
  }
  if (const auto busy = sharing(seen)) throw Stopped(*busy);
}

Participants::~Participants() {
  for (Participant& member : members_) member.release();
}

Participant& Participants::at(std::size_t index) {
  return *std::next(members_.begin(), static_cast<std::ptrdiff_t>(index));
}

std::vector<Report> Participants::together(std::vector<Order> orders) {
  std::vector<Report> reports;
  context_->timed([&] {
    const Stopwatch watch;
    reports = start_together(orders);
    return watch.seconds();
  });
  return reports;
}

std::vector<Report> Participants::start_together(std::vector<Order>& orders) {
  constexpr std::int64_t notice_ns = 5'000'000;
  constexpr std::int64_t most_delay_ns = 2'000'000;
  for (int attempt = 1;; ++attempt) {
    const std::int64_t moment = monotonic_ns() + (attempt * notice_ns);
    for (std::size_t i = 0; i < orders.size(); ++i) {
      orders[i].begin_at_ns = moment;
      // New data for each process, and for each size of group.
      orders[i].seed = static_cast<std::uint32_t>((16 * orders.size()) + i);
      at(i).begin(orders[i]);
    }
    std::vector<Report> reports;
    bool on_time = true;
    for (std::size_t i = 0; i < orders.size(); ++i) {
      reports.push_back(at(i).finish());
      on_time = on_time && reports.back().began_at_ns - moment < attempt * most_delay_ns;
    }
    if (on_time) return reports;
    if (attempt == 8) {
      throw Stopped({.code = "sharing.late_start",
                     .summary = "The host was too busy to start the processes together."});
    }
  }
}

}  // namespace gpuvet
