#pragma once

#include <string_view>

/// Data compiled into the programs, so that a copied binary is complete.
/// scripts/cmake/embed.cmake writes the definitions.
namespace gpuvet::embedded {

extern const std::string_view result_schema;
extern const std::string_view policy_schema;
extern const std::string_view default_policy;
extern const std::string_view findings;
extern const std::string_view version;
extern const std::string_view commit;

}  // namespace gpuvet::embedded
