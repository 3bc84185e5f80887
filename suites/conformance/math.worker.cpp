#include <fmt/format.h>

#include "suites/conformance/math_runner.hpp"
#include "suites/measurements.hpp"

namespace gpuvet::conformance {
namespace {

/// An A100 tries all inputs in that time.
constexpr double math_budget_seconds = 8;

/// Both checks need these, and the first to run makes them.
struct BuiltMath {
  MathPlan plan;
  MathOutcomes outcomes;
};

const BuiltMath& built_math(Context& context, const std::function<void()>& meanwhile = [] {}) {
  auto& built = context.device().kept<BuiltMath>();
  const std::uint32_t seed = context.fresh_seed();
  if (built.outcomes.empty()) {
    const MathRunner runner(context);
    built.plan = runner.plan_within(math_budget_seconds);
    built.plan.seed = seed;
    built.outcomes = runner.judged(jobs_for(built.plan), meanwhile);
  }
  return built;
}

std::string input_text(const kernels::MathJob& job, std::uint32_t number) {
  const kernels::InputSet& set = job.function.inputs;
  const auto [first, second] = arguments_at(set, number, job.seed);
  const std::string x = fmt::format("{:a}", value_of(set, first));
  const bool has_two = set.kind >= kernels::Inputs::f16_pair && set.kind != kernels::Inputs::f64;
  return has_two ? fmt::format("{}, {:a}", x, value_of(set, second)) : x;
}

std::string error_text(const kernels::MathError& error) {
  if (error.bound.is_absolute)
    return fmt::format("{:.3g} of {:.3g}", error.error, error.bound.most);
  return fmt::format("{:g} of {:g} ULP", error.error, std::floor(error.bound.most));
}

/// A sine that is certain to be among those tried.
void inject_fault(Context& context, const std::string& fault, const MathRunner& runner,
                  MathOutcomes& outcomes) {
  if (!context.is_to_inject(fault)) return;
  const auto sine = std::ranges::find_if(outcomes, [](const MathOutcome& each) {
    return std::string_view(each.job.function.name) == "sinf";
  });
  kernels::MathJob job = sine->job;
  job.spoiled = job.count / 3;
  while (std::isnan(std::sin(value_of(
      job.function.inputs,
      arguments_at(job.function.inputs, static_cast<std::uint32_t>(job.spoiled), job.seed).first))))
    job.spoiled += 32;
  context.injected(
      fmt::format("sinf({})", input_text(job, static_cast<std::uint32_t>(job.spoiled))));
  *sine = runner.held_against({job}, outcomes).front();
}

/// `is_listed` picks the functions whose own worst error is kept.
void record_math(Context& context, const MathPlan& plan, const MathOutcomes& outcomes,
                 const std::function<bool(const MathOutcome&)>& is_listed) {
  float highest_rank = 0;
  std::int64_t results = 0;
  for (const MathOutcome& outcome : outcomes) {
    const kernels::MathFunction& function = outcome.job.function;
    results += static_cast<std::int64_t>(outcome.job.count);
    context.verified(outcome.job.count * function.result.bits / 8, 0, {});
    if (!outcome.worst) continue;
    const kernels::MathError& error = outcome.worst->error;
    const std::string call =
        fmt::format("{}({})", function.name, input_text(outcome.job, outcome.worst_number()));
    const std::string line = fmt::format("{} at {}", error_text(error), call);
    if (is_listed(outcome)) context.detail(fmt::format("worst of {}", function.name), line);
    // Of those that reach their bound, the one that is furthest off.
    if (const float rank = error.rank() + (1e-6F * error.error); rank > highest_rank) {
      highest_rank = rank;
      context.detail("worst", line);
    }
    if (outcome.report.wrong == 0) continue;
    context.verified(
        0, outcome.report.wrong,
        {{.place = fmt::format("{}, off by {}; {} in all", call, error_text(error),
                               count_text(outcome.report.wrong, "input")),
          .expected = fmt::format("{:a}", decoded(function.result, error.expected)),
          .found = fmt::format("{:a}", decoded(function.result, outcome.worst->found))}});
  }
  context.detail("functions", std::int64_t{std::ssize(outcomes)});
  context.detail("results", results);
  context.detail("covered_percent", 100 * static_cast<double>(plan.most_inputs) / 0x1p32);
}

}  // namespace

void measure_math_jit(Context& context) {
  // The driver compiles while the GPU tries the functions as they were built.
  const BuiltMath& built = built_math(context, [&] { compiled_math(context); });
  const MathRunner runner(context, &compiled_math(context));
  MathOutcomes outcomes = runner.held_against(jobs_for(built.plan), built.outcomes);
  inject_fault(context, "miscompile", runner, outcomes);
  const auto differs = [&](const MathOutcome& each) {
    return each.report.digest != built.outcomes.at(each.job.function.id).report.digest;
  };
  Strings others;
  for (const MathOutcome& each : outcomes) {
    if (differs(each)) others.emplace_back(each.job.function.name);
  }
  context.detail("differ_from_built", join(others, ", "));
  record_math(context, built.plan, outcomes, differs);
}

void measure_math(Context& context) {
  const BuiltMath& built = built_math(context);
  MathOutcomes outcomes = built.outcomes;
  inject_fault(context, "wrong-math", MathRunner(context), outcomes);
  record_math(context, built.plan, outcomes, [](const MathOutcome&) { return true; });
}

}  // namespace gpuvet::conformance
