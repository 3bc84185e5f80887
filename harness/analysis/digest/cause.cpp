#include "harness/analysis/digest/cause.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "harness/analysis/noise/robust.hpp"

namespace gpuvet::analysis {
namespace {

/// A few dozen, evenly spread, say what is usual as well as thousands do.
Sightings thinned(const Sightings& all) {
  Sightings some;
  for (std::size_t i = 0; i < all.size(); i += (all.size() / 48) + 1) some.push_back(all[i]);
  return some;
}

/// NaN where none recorded it.
double usual(const Sightings& others, const std::string& check, std::uint16_t Checked::* reading) {
  Numbers values;
  for (const Sighting& other : others) {
    const Checked* checked = find_checked(*other.card, check);
    if (checked != nullptr && checked->*reading > 0) values.push_back(checked->*reading);
  }
  return quantile(std::move(values), 0.5);
}

Strings conditions_that_differ(const Checked& slow, const Sightings& others,
                               const std::string& whose) {
  Strings causes;
  if (slow.hindrance != nullptr) causes.push_back(*slow.hindrance);
  const auto compare_clock = [&](const char* name, std::uint16_t Checked::* clock) {
    const double expected = usual(others, *slow.id, clock);
    if (slow.*clock > 0 && slow.*clock < 0.98 * expected) {
      causes.push_back(fmt::format("The {} clock was {} MHz; {} it was {}.", name,
                                   figure_text(slow.*clock), whose, figure_text(expected)));
    }
  };
  compare_clock("memory", &Checked::memory_clock_mhz);
  compare_clock("SM", &Checked::sm_clock_mhz);
  const double temperature = usual(others, *slow.id, &Checked::temperature_c);
  if (slow.temperature_c >= temperature + 10) {
    causes.push_back(fmt::format("The GPU was at {} C; {} it was at {:.0f}.", slow.temperature_c,
                                 whose, temperature));
  }
  return causes;
}

void add_settings_that_differ(Strings& causes, const Card& card,
                              const std::vector<const Card*>& others, const std::string& whose) {
  for (const Setting& setting : card.settings) {
    std::map<std::string, std::size_t> counts;
    for (const Card* other : others) ++counts[setting_of(*other, *setting.name)];
    for (const auto& [value, count] : counts) {
      if (2 * count <= others.size() || value.empty() || value == *setting.value) continue;
      causes.push_back(
          fmt::format("{}: {} here, {} {}.", *setting.name, *setting.value, value, whose));
    }
  }
}

}  // namespace

Strings likely_causes(const Sighting& slow, const Sightings& others, const std::string& check,
                      const std::string& whose) {
  const Sightings some = thinned(others);
  const Checked* checked = find_checked(*slow.card, check);
  Strings causes = checked == nullptr ? Strings{} : conditions_that_differ(*checked, some, whose);
  std::vector<const Card*> cards;
  std::vector<const Card*> nodes;
  for (const Sighting& other : some) {
    cards.push_back(other.card);
    nodes.push_back(&other.run->cards.front());
  }
  if (is_gpu(*slow.card)) add_settings_that_differ(causes, *slow.card, cards, whose);
  add_settings_that_differ(causes, slow.run->cards.front(), nodes, whose);
  if (causes.empty()) return {"nothing that was recorded explains it"};
  for (std::string& cause : causes) cause.insert(0, "likely cause: ");
  return causes;
}

}  // namespace gpuvet::analysis
