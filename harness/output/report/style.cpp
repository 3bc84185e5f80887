#include "harness/output/report/style.hpp"

#include <sys/ioctl.h>

#include <algorithm>

namespace gpuvet {

Style Style::of(int descriptor) {
  std::int64_t columns = parse_integer(variable("COLUMNS")).value_or(0);
  if (winsize window{}; columns <= 0 && ioctl(descriptor, TIOCGWINSZ, &window) == 0)
    columns = window.ws_col;
  // A UUID has 40 characters, and is never split.
  constexpr std::int64_t narrowest = 40;
  return {.colour =
              isatty(descriptor) == 1 && variable("TERM") != "dumb" && variable("NO_COLOR").empty(),
          .width = columns <= 0 ? 0 : static_cast<std::size_t>(std::max(columns, narrowest))};
}

}  // namespace gpuvet
