#pragma once

#include "tests/support/shell.hpp"

namespace gpuvet {

/// The command that opens a file of the test's folder, with no network, and prints its title once
/// its scripts have run.
inline std::string title_in_chromium(const std::string& file) {
  return "unset LD_LIBRARY_PATH; HOME=$PWD timeout 100 chromium --headless --no-sandbox "
         "--disable-gpu --disable-background-networking --disable-component-update "
         "--host-resolver-rules='MAP * ~NOTFOUND' --dump-dom \"file://$PWD/" +
         file + "\" | grep -o '<title>[^<]*</title>'";
}

}  // namespace gpuvet
