#pragma once

#include "harness/model/check/descriptor.hpp"
#include "harness/model/policy/rails.hpp"
#include "suites/driver/node_evidence.hpp"

/// What the checks of the network share.
namespace gpuvet::network {

Rails rails_in(const Evidence& evidence);

/// Completes a passive check of the rails, which does not apply to a node that has none.
Descriptor of_rails(Descriptor check, Findings (*rule)(const Evidence&, const Rails&));

/// Its summary begins with the port's name.
Finding about_port(const std::string& code, const std::string& port, const std::string& predicate,
                   Strings evidence = {});

/// It fails where most rails do better. Otherwise the node may be built that way, and it warns.
Finding against_siblings(Finding found, std::ptrdiff_t better, const Rails& rails);

/// Whether its counters since the boot are beyond what a healthy link collects.
bool is_unstable(const InfinibandPort& port);
/// "link_downed 3, symbol_error 20".
std::string counters_text(const Counters& counters);

}  // namespace gpuvet::network
