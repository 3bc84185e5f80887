#include "harness/apps/cli/commands.hpp"
#include "harness/apps/cli/output.hpp"
#include "harness/base/enum_names.hpp"
#include "harness/judge/selection.hpp"
#include "harness/output/report/catalogue_text.hpp"

namespace gpuvet::cli {

int list(const Arguments& arguments, const Catalogue& catalogue) {
  const Catalogue checks =
      select_checks(catalogue, from_name<Level>(arguments.level).value_or(Level::burn_in),
                    arguments.only, arguments.skip, opt_in_flags(catalogue));
  if (arguments.format == "json") {
    print(catalogue_json(checks));
  } else {
    print(arguments.format == "markdown" ? catalogue_markdown(checks)
                                         : catalogue_text(checks, Style::of(STDOUT_FILENO)));
  }
  return exit_pass;
}

}  // namespace gpuvet::cli
