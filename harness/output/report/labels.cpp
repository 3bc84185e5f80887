#include "harness/output/report/labels.hpp"

#include <fmt/format.h>

namespace gpuvet {

std::string place_text(const analysis::Place& place) {
  if (place.gpu_index < 0 || place.gpu == place.hostname) return place.hostname;
  // An imported GPU is known by the name that its table gave it, and not by a position.
  const bool named =
      !place.gpu.empty() && !place.gpu.starts_with("GPU-") && !place.gpu.starts_with("MIG-");
  std::string name = named ? place.gpu : std::to_string(place.gpu_index);
  if (name.starts_with(place.hostname + ":")) name.erase(0, place.hostname.size() + 1);
  return fmt::format("{}, GPU {}", place.hostname, name);
}

Strings places_text(const std::vector<analysis::Place>& places) {
  Strings texts;
  for (const analysis::Place& place : places) texts.push_back(place_text(place));
  return texts;
}

std::string figure_name(const analysis::Series& series) {
  return series.headline ? series.check : series.check + " " + series.metric;
}

std::string values_text(const analysis::StackChange& change, const analysis::SettingValues& side) {
  Strings parts;
  for (const auto& [value, cards] : side)
    parts.push_back(cards > 0 ? fmt::format("{} ({})", value, cards) : value);
  return some_of(parts, change.setting == analysis::gpu_setting ? 8 : 4);
}

}  // namespace gpuvet
