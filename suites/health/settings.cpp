#include "suites/catalogue.hpp"
#include "suites/health/rules.hpp"

namespace gpuvet::health {
namespace {

Findings judge_settings(const Evidence& evidence, const Readings& values) {
  Findings findings;
  for (const auto& [reading, mode] :
       {std::pair(Reading::mig_pending, "MIG"), std::pair(Reading::ecc_pending, "ECC")}) {
    if (values.most(reading) == 0) continue;
    findings.push_back(
        finding("health.mode_pending",
                std::string("The pending ") + mode +
                    " mode differs from the current one, so the next reset changes the GPU."));
  }
  // A display keeps the driver up too.
  if (values.has(Reading::persistence) && values.most(Reading::persistence) == 0 &&
      !evidence.gpu.watchdog)
    findings.push_back(finding("health.persistence_off",
                               "Persistence mode is off, so the driver reinitialises an idle GPU "
                               "each time a program starts."));
  return findings;
}

}  // namespace

Descriptor settings() {
  return of_readings({.purpose = "No MIG or ECC mode change is waiting for a GPU reset.",
                      .method = "Compares the current MIG and ECC modes with the pending ones, and "
                                "notes whether persistence mode is on."},
                     {Reading::mig_pending, Reading::ecc_pending, Reading::persistence},
                     judge_settings);
}

}  // namespace gpuvet::health
