#include "harness/model/result/incomparable.hpp"

#include <fmt/format.h>

#include <array>

namespace gpuvet {

std::string reason_text(const std::optional<Incomparable>& reason) {
  if (!reason) return {};
  constexpr std::array texts{"the model",
                             "the SM count",
                             "the memory size",
                             "the method version",
                             "the set of parameters",
                             "the unit",
                             "which direction is better",
                             "MIG is on now",
                             "MIG was on before",
                             "it ran under MPS, which may have capped it",
                             "it was not measured",
                             "it was not measured before",
                             "it was not measured now"};
  const char* text = texts.at(static_cast<std::size_t>(reason->why));
  if (reason->why >= Incomparable::Why::mig_now) return text;
  return fmt::format("{} is {}, not {}", text, reason->after, reason->before);
}

}  // namespace gpuvet
