#include <fmt/format.h>

#include "suites/catalogue.hpp"

namespace gpuvet::conformance {
namespace {

Finding blame_compiler(const Evidence& evidence, Finding wrong) {
  const auto seed = detail_of<std::int64_t>(evidence.record, "failing_seed");
  wrong.evidence.push_back(
      fmt::format("the result has its PTX in details.program; to reproduce it, run `gpuvet run "
                  "--fuzz-compiler --only conformance.compiler_long --seed {}`",
                  seed));
  return finding("conformance.miscompiled",
                 fmt::format("The driver miscompiles the random test program of seed {}.", seed),
                 std::move(wrong.evidence));
}

}  // namespace

Descriptor compiler() {
  return {.purpose = "The driver's PTX compiler generates correct code.",
          .method =
              "Compiles 32 fixed random programs, with and without optimisation, and compares each "
              "thread's results with an interpreter on the host. The programs use integer and bit "
              "operations, predicates, loops, divergence, shared memory, shuffles and votes.",
          .deadline_seconds = 60,
          .injects = {"miscompile"},
          .explain_wrong = blame_compiler};
}

Descriptor compiler_long() {
  Descriptor check = compiler();
  check.purpose = "The driver's PTX compiler generates correct code for new random programs.";
  check.method =
      "As conformance.compiler, starting at the run's seed, for --duration or until a program is "
      "miscompiled.";
  check.opt_in = "fuzz-compiler";
  check.duration_weight = 1;
  check.metrics = {{.name = "programs",
                    .unit = "programs",
                    .better = Better::none,
                    .counts = "programs, each compiled with and without optimisation",
                    .assessed = true}};
  return check;
}

}  // namespace gpuvet::conformance
