#include <fmt/format.h>

#include "harness/apps/cli/commands.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/base/input_error.hpp"
#include "harness/judge/selection.hpp"
#include "harness/model/check/policy_file.hpp"
#include "harness/output/report/catalogue_text.hpp"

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
