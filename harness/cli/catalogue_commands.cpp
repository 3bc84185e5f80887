#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/output.hpp"
#include "harness/plan/selection.hpp"
#include "harness/policy/policy_file.hpp"
#include "harness/report/catalogue_text.hpp"
#include "harness/util/enum_names.hpp"
#include "harness/util/input_error.hpp"

namespace gpuvet::cli {

int list(const Arguments& arguments, const Catalogue& catalogue) {
  const Catalogue checks =
      select_checks(catalogue, from_name<Level>(arguments.level).value_or(Level::burn_in),
                    arguments.only, arguments.skip, opt_in_flags(catalogue));
  if (arguments.format == "json") {
    print(catalogue_json(checks));
  } else {
    print(arguments.format == "markdown" ? catalogue_markdown(checks) : catalogue_text(checks));
  }
  return exit_pass;
}

int explain(const Arguments& arguments, const Catalogue& catalogue) {
  if (const Descriptor* check = find_check(catalogue, arguments.topic)) {
    print(explanation(*check, with_defaults()));
    return exit_pass;
  }
  if (const FindingKind* kind = find_finding_kind(arguments.topic)) {
    print(explanation(*kind));
    return exit_pass;
  }
  Strings topics = ids_of(catalogue);
  for (const FindingKind& kind : finding_kinds()) topics.push_back(kind.code);
  throw InputError(fmt::format("'{}' is neither a check nor a finding code; did you mean {}?",
                               arguments.topic, nearest(arguments.topic, topics)));
}

}  // namespace gpuvet::cli
