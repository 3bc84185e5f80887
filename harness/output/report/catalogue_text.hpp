#pragma once

#include <string>

#include "harness/model/check/descriptor.hpp"
#include "harness/model/knowledge/error_search.hpp"
#include "harness/output/report/style.hpp"

/// The checks and finding codes, as `list` and `explain` print them.
namespace gpuvet {

std::string catalogue_text(const Catalogue& catalogue, Style style = {});
std::string catalogue_json(const Catalogue& catalogue);
/// docs/checks.md.
std::string catalogue_markdown(const Catalogue& catalogue);

std::string explanation(const Descriptor& check, const Policy& policy, Style style = {});
std::string explanation(const FindingKind& kind, Style style = {});
std::string explanation(const LibraryError& error, Style style = {});
std::string explanation(NamedXid xid, Style style = {});

}  // namespace gpuvet
