#include "harness/analysis/history/packing.hpp"

#include <limits>
#include <utility>

#include "harness/base/dates.hpp"

namespace gpuvet::analysis {
namespace {

/// For numbers, and for pointers into a Pool. Each by itself, since a struct has padding.
template <class... Parts>
void add_to_key(std::string& key, Parts... parts) {
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a pointer's own bytes are meant.
  (key.append(reinterpret_cast<const char*>(&parts), sizeof(Parts)), ...);
}

std::string key_of(const std::vector<Setting>& settings) {
  std::string key;
  for (const Setting& each : settings) add_to_key(key, each.name, each.value);
  return key;
}

std::string key_of(const std::vector<CheckOutcome>& checks) {
  std::string key;
  for (const CheckOutcome& each : checks) {
    add_to_key(key, each.id, each.held_seconds, each.memory_clock_mhz, each.remote_memory,
               each.status, each.required, each.ran, each.is_missing, each.depth, each.sight);
  }
  return key;
}

std::string key_of(const std::vector<FigureSlot>& slots) {
  std::string key;
  for (const FigureSlot& each : slots)
    add_to_key(key, each.series, each.has_cpu_reference, each.steadied, each.has_limit);
  return key;
}

template <class T>
const T* kept_once(std::unordered_map<std::string, T>& known, const T& value) {
  return &known.try_emplace(key_of(value), value).first->second;
}

Card unpacked_card(const PackedCard& packed, const std::string& hostname) {
  Card card{.place = {.hostname = hostname, .gpu = *packed.uuid, .gpu_index = packed.gpu_index},
            .key = *packed.key,
            .bus_id = packed.bus_id,
            .model = packed.model,
            .host = packed.host,
            .settings = *packed.settings,
            .checks = *packed.checks};
  for (const PackedCard::Readings& each : packed.readings) {
    card.checks[each.check].sm_clock_mhz = each.sm_clock_mhz;
    card.checks[each.check].temperature_c = each.temperature_c;
  }
  for (const auto& [check, cause] : packed.slowed_by) card.checks[check].slowed_by = cause;
  return card;
}

}  // namespace

PackedCard Packer::pack_card(const Card& card, Pool& pool) {
  PackedCard packed{.key = pool.text(card.key),
                    .uuid = pool.text(card.place.gpu),
                    .bus_id = card.bus_id,
                    .model = card.model,
                    .gpu_index = card.place.gpu_index,
                    .host = card.host,
                    .settings = kept_once(settings_, card.settings)};
  std::vector<CheckOutcome> checks = card.checks;
  for (std::size_t i = 0; i < checks.size(); ++i) {
    CheckOutcome& check = checks[i];
    if (check.slowed_by != nullptr) packed.slowed_by.emplace_back(i, check.slowed_by);
    if (i <= UINT8_MAX && (check.sm_clock_mhz > 0 || check.temperature_c > 0)) {
      packed.readings.push_back({.check = static_cast<std::uint8_t>(i),
                                 .temperature_c = static_cast<std::uint8_t>(
                                     std::min<int>(check.temperature_c, UINT8_MAX)),
                                 .sm_clock_mhz = check.sm_clock_mhz});
    }
    check.slowed_by = nullptr;
    check.sm_clock_mhz = check.temperature_c = 0;
  }
  packed.checks = kept_once(checks_, checks);
  std::vector<FigureSlot> slots;
  for (const Figure& figure : card.figures) {
    slots.push_back({.series = figure.series,
                     .at = static_cast<std::uint32_t>(packed.values.size()),
                     .has_cpu_reference = figure.cpu_reference > 0,
                     .steadied = figure.steadied,
                     .has_limit = figure.peak > 0});
    packed.values.push_back(
        static_cast<float>(std::min<double>(figure.value, std::numeric_limits<float>::max())));
    if (figure.cpu_reference > 0) packed.values.push_back(figure.cpu_reference);
  }
  packed.slots = kept_once(slots_, slots);
  return packed;
}

const Fault* Packer::kept(Fault fault) {
  Finding& found = fault.finding;
  if (!fault.check.empty()) found.evidence = Strings{};
  std::string key;
  add_to_key(key, effect_of(found), found.during_run, fault.place.gpu_index);
  key += join({fault.place.hostname, fault.place.gpu, fault.check, found.code, found.summary,
               join(found.evidence, "\n"), found.waived ? found.waived->reason : "",
               found.waived ? found.waived->until : ""},
              "\n");
  return &faults_.try_emplace(std::move(key), std::move(fault)).first->second;
}

Digest Packer::pack(const Result& result, const std::string& source, Pool& pool) {
  Digest digest = digest_of(result, source, pool);
  PackedRun run{.time = parse_date(result.run.started, iso_date).value_or(Date{}).time,
                .boot_id = pool.text(result.node.boot_id)};
  for (const Card& card : std::exchange(digest.cards, {}))
    run.cards.push_back(pack_card(card, pool));
  run.cards.front().counters = node_counters(result.node);
  for (std::size_t i = 0; i < result.gpus.size(); ++i)
    run.cards[i + 1].counters = gpu_counters(result, result.gpus[i]);
  for (auto* faults : {&digest.faults, &digest.waived}) {
    for (Fault& fault : std::exchange(*faults, {})) run.faults.push_back(kept(std::move(fault)));
  }
  // Copied, since a copy's lists have no spare room.
  digest.packed = std::make_shared<PackedRun>(run);
  return digest;
}

Digest unpacked(const Digest& run) {
  Digest digest = run;
  for (const PackedCard& card : run.packed->cards)
    digest.cards.push_back(unpacked_card(card, run.hostname));
  for (const Fault* fault : run.packed->faults)
    (fault->finding.waived ? digest.waived : digest.faults).push_back(*fault);
  return digest;
}

Digest unpacked(const Digest& run, const PackedCard& only) {
  Digest digest = run;
  digest.cards.push_back(unpacked_card(run.packed->cards.front(), run.hostname));
  if (only.gpu_index >= 0) {
    digest.cards.front().checks.clear();
    digest.cards.push_back(unpacked_card(only, run.hostname));
  }
  for (const Fault* fault : run.packed->faults) {
    if (!fault->finding.waived && fault->place.gpu_index == only.gpu_index)
      digest.faults.push_back(*fault);
  }
  return digest;
}

}  // namespace gpuvet::analysis
