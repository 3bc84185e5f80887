#pragma once

#include <unordered_map>

#include "harness/analysis/digest/counters.hpp"
#include "harness/analysis/digest/digest.hpp"

/// Digests in a sixth of their size, so that years of a cluster's results fit in memory. What
/// repeats from run to run is kept once.
namespace gpuvet::analysis {

struct FigureSlot {
  const Series* series = nullptr;
  /// Its place in PackedCard::values. A CPU reference comes right after it.
  std::uint32_t at = 0;
  bool has_cpu_reference = false;
  bool steadied = false;
  bool has_limit = false;
};

struct PackedCard {
  struct Readings {
    std::uint8_t check = 0;
    std::uint8_t temperature_c = 0;
    std::uint16_t sm_clock_mhz = 0;
  };

  /// As in Card and Place.
  const std::string* key = nullptr;
  const std::string* uuid = nullptr;
  const std::string* bus_id = nullptr;
  const Model* model = nullptr;
  int gpu_index = -1;
  std::optional<HostLoad> host;
  const std::vector<Setting>* settings = nullptr;
  /// Without what `readings` and `slowed_by` have, which name a check by its place here.
  const std::vector<CheckOutcome>* checks = nullptr;
  std::vector<Readings> readings;
  std::vector<std::pair<std::size_t, const std::string*>> slowed_by;
  const std::vector<FigureSlot>* slots = nullptr;
  std::vector<float> values;
  CounterValues counters;
};

struct PackedRun {
  /// Seconds since 1970.
  std::int64_t time = 0;
  const std::string* boot_id = nullptr;
  /// The node itself comes first.
  std::vector<PackedCard> cards;
  std::vector<const Fault*> faults;
};

/// It must outlive its digests, as their Pool must.
class Packer {
 public:
  /// The digest has Digest::packed in place of its cards and faults.
  Digest pack(const Result& result, const std::string& source, Pool& pool);

 private:
  PackedCard pack_card(const Card& card, Pool& pool);
  const Fault* kept(Fault fault);

  template <class T>
  using Once = std::unordered_map<std::string, T>;
  Once<std::vector<Setting>> settings_;
  Once<std::vector<CheckOutcome>> checks_;
  Once<std::vector<FigureSlot>> slots_;
  Once<Fault> faults_;
};

/// Without figures and result bits, and without the evidence of the checks' findings.
Digest unpacked(const Digest& run);
/// The same, with the node's settings and one card, and nothing else.
Digest unpacked(const Digest& run, const PackedCard& only);

}  // namespace gpuvet::analysis
