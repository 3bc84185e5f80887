#pragma once

#include <vector>

#include "harness/model/check/descriptor.hpp"

namespace gpuvet {

/// The level's checks that `only` and `skip` leave, and the gates, which always run. An opt-in
/// check needs its flag among `opt_ins`. Throws InputError for a glob that matches nothing and for
/// a selection that leaves nothing.
Catalogue select_checks(const Catalogue& catalogue, Level level, const Strings& only,
                        const Strings& skip, const Strings& opt_ins = {});

/// The flags that opt-in checks ask for.
Strings opt_in_flags(const Catalogue& catalogue);

Strings injectable_faults(const Catalogue& catalogue, bool across_nodes = false);
/// Throws InputError unless one of `selected` injects the fault.
void require_catcher(const Catalogue& catalogue, const Catalogue& selected,
                     const std::string& fault);

/// The indices of the GPUs named by index, UUID, a unique start of a UUID, or bus id; all of
/// them for no names. Throws InputError, listing the GPUs, for a name that fits none or several.
std::vector<int> select_gpus(const std::vector<Gpu>& gpus, const Strings& names);

}  // namespace gpuvet
