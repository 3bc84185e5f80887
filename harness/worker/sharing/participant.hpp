#pragma once

#include <list>
#include <vector>

#include "harness/model/result/orders.hpp"
#include "harness/worker/context.hpp"
#include "harness/worker/sharing/helper.hpp"

namespace gpuvet {

/// A process with a context of its own, which does as it is told. Its work is verified, and is
/// counted in the check's record.
class Participant {
 public:
  /// Returns at once, so that several can start together. finish() gives the outcome.
  Participant(Context& context, const Environment& environment);

  void begin(const Order& order) const;
  /// Throws Stopped if the order failed, but not for a refusal in Report::code.
  Report finish();
  Report ask(const Order& order);

  void release() { helper_.release(); }
  [[nodiscard]] int pid() const { return helper_.pid(); }

 private:
  Context* context_;
  Helper helper_;
};

/// Participants whose contexts are open.
class Participants {
 public:
  /// One for each environment. Throws Stopped if any is refused, or meets a hidden neighbour.
  Participants(Context& context, const std::vector<Environment>& environments);
  Participants(Context& context, std::size_t count,
               const Environment& environment = current_environment())
      : Participants(context, std::vector(count, environment)) {}
  Participants(const Participants&) = delete;
  Participants& operator=(const Participants&) = delete;
  ~Participants();

  /// Gives the first participants an order each, to begin at one moment. If the host holds one of
  /// them up, which would look like taking turns, it tries again.
  std::vector<Report> together(std::vector<Order> orders);

  [[nodiscard]] Participant& at(std::size_t index);
  /// What each said when it opened.
  [[nodiscard]] const std::vector<Report>& openings() const { return openings_; }

 private:
  std::vector<Report> start_together(std::vector<Order>& orders);

  Context* context_;
  std::list<Participant> members_;
  std::vector<Report> openings_;
};

/// The participant's side: `gpuvet-worker participant`.
void serve_participant();

}  // namespace gpuvet
