#include <fmt/format.h>

#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"

/// What the GPU has recorded of its memory.
namespace gpuvet::health {
namespace {

using enum Reading;

/// DCGM's limit. The table of retired pages holds 64.
constexpr std::int64_t most_retired_pages = 62;

Findings judge_ecc(const Evidence& evidence, const Readings& values) {
  const Strings lines{
      identity(evidence.gpu),
      fmt::format("since the driver loaded: {} corrected, {} uncorrected",
                  values.most(ecc_corrected), values.most(ecc_uncorrected)),
      fmt::format("over the GPU's lifetime: {} corrected, {} uncorrected",
                  values.most(ecc_lifetime_corrected), values.most(ecc_lifetime_uncorrected))};
  if (values.most(sram_threshold_exceeded) > 0) {
    return {finding("health.sram_failing", "The GPU has had more SRAM errors than NVIDIA allows.",
                    lines)};
  }
  // Either count may be cleared in between, and then the other still grows.
  const auto grown = [&](Reading recent, Reading lifetime) {
    return static_cast<std::size_t>(
        std::max({values.growth(recent), values.growth(lifetime), std::int64_t{0}}));
  };
  if (const auto count = grown(ecc_uncorrected, ecc_lifetime_uncorrected); count > 0) {
    return {finding("health.ecc_uncorrected",
                    fmt::format("The GPU had {} during the run.",
                                count_text(count, "uncorrected memory error")),
                    lines)};
  }
  if (const auto count = grown(ecc_corrected, ecc_lifetime_corrected);
      count > 0 && !limits_of(evidence).corrected_errors) {
    return {finding(
        "health.ecc_corrected",
        fmt::format("The GPU had {} during the run.", count_text(count, "corrected memory error")),
        lines)};
  }
  if (values.most(ecc_uncorrected) == 0) return {};
  return {finding("health.ecc_earlier",
                  "The GPU has had uncorrected memory errors since the driver loaded.", lines)};
}

std::string retirements(const Readings& values) {
  if (values.has(rows_corrected) || values.has(rows_uncorrected)) {
    return count_text(static_cast<std::size_t>(values.most(rows_corrected) +
                                               values.most(rows_uncorrected)),
                      "row") +
           " remapped";
  }
  if (!values.has(pages_single_bit)) return {};
  return count_text(static_cast<std::size_t>(values.most(pages_single_bit) +
                                             values.most(pages_double_bit)),
                    "page") +
         " retired";
}

Findings judge_remapping(const Evidence& evidence, const Readings& values) {
  const Strings lines{identity(evidence.gpu),
                      fmt::format("{}, {} of them for uncorrected errors", retirements(values),
                                  values.most(rows_uncorrected) + values.most(pages_double_bit))};
  if (values.most(rows_failed) > 0 || values.most(unrepairable) > 0) {
    return {finding("health.remap_failed", "Faulty memory could not be remapped.", lines)};
  }
  if (values.most(pages_single_bit) + values.most(pages_double_bit) > most_retired_pages) {
    return {finding("health.remap_failed", "The GPU has reached its limit of retired memory pages.",
                    lines)};
  }
  if (values.most(rows_pending) + values.most(pages_pending) + values.most(repair_pending) == 0)
    return {};
  const Finding pending =
      finding("health.remap_pending",
              "A remap is pending: faulty memory stays in use until the GPU is reset.", lines);
  // ECC still corrects such a row, so no job is at risk meanwhile.
  const bool only_corrected =
      values.most(rows_corrected) + values.most(pages_single_bit) > 0 &&
      values.most(rows_uncorrected) + values.most(pages_double_bit) + values.most(repair_pending) ==
          0;
  return {only_corrected ? with_effect(pending, Effect::warn) : pending};
}

// The site's limits stand beside the other rules, so that a waiver of one hides none of the rest.

Findings judge_ecc_and_limit(const Evidence& evidence, const Readings& values) {
  Findings findings =
      over_limit(evidence, values.most(ecc_corrected), limits_of(evidence).corrected_errors,
                 "corrected memory errors since the driver loaded");
  std::ranges::move(judge_ecc(evidence, values), std::back_inserter(findings));
  return findings;
}

Findings judge_remapping_and_limit(const Evidence& evidence, const Readings& values) {
  Findings findings =
      over_limit(evidence,
                 values.most(rows_corrected) + values.most(rows_uncorrected) +
                     values.most(pages_single_bit) + values.most(pages_double_bit),
                 limits_of(evidence).remapped_rows, "remapped rows or retired pages");
  std::ranges::move(judge_remapping(evidence, values), std::back_inserter(findings));
  return findings;
}

Findings judge_inforom(const Evidence& evidence, const Readings& values) {
  if (values.most(inforom_corrupt) == 0) return {};
  return {finding("health.inforom_corrupt",
                  fmt::format("The infoROM of {} is corrupted. It holds the GPU's record of faulty "
                              "memory, which may now be in use again.",
                              evidence.gpu.pci_bus_id),
                  {identity(evidence.gpu)})};
}

Findings judge_recovery(const Evidence& evidence, const Readings& values) {
  const std::int64_t action = values.most(recovery_action);
  if (action == 0) return {};
  return {asked_recovery(
      action, {identity(evidence.gpu), fmt::format("NVML's recovery action is {}", action)})};
}

}  // namespace

Descriptor ecc() {
  return of_readings(
      {.purpose = "No memory error occurs during the run.",
       .method = "Reads the ECC counters before and after the measurements. Only an increase "
                 "counts, as does the flag for too many SRAM errors.",
       .note = [](const Evidence& seen) -> std::string {
         if (!Readings(seen.gpu).has(ecc_corrected)) return {};
         return seen.gpu.health_after ? "read before and after the run"
                                      : "read once; `gpuvet run` looks for new errors";
       }},
      {ecc_corrected, ecc_uncorrected, sram_threshold_exceeded}, judge_ecc_and_limit);
}

Descriptor row_remapping() {
  return of_readings(
      {.purpose = "Faulty memory has been taken out of use.",
       .method = "Reads the remapped rows, or before Ampere the retired pages. A count alone is "
                 "not a fault, but a pending or failed remap is.",
       .note = [](const Evidence& seen) { return retirements(Readings(seen.gpu)); }},
      {rows_pending, rows_failed, pages_single_bit, pages_double_bit, pages_pending, unrepairable},
      judge_remapping_and_limit);
}

Descriptor inforom() {
  return of_readings(
      {.purpose = "The GPU's infoROM is intact.", .method = "Asks NVML to verify its checksum."},
      {inforom_corrupt}, judge_inforom);
}

Descriptor recovery() {
  return of_readings({.purpose = "The driver does not request a GPU reset or a reboot.",
                      .method = "Reads NVML's recovery action, which drivers have from R565."},
                     {recovery_action}, judge_recovery);
}

}  // namespace gpuvet::health
