#pragma once

#include <memory>
#include <string>
#include <vector>

#include "harness/analysis/digest/kinds.hpp"

/// What comparisons need of a result, in a twentieth of its size. Pointers lead into a Pool.
namespace gpuvet::analysis {

/// A node, or one GPU of it. All is empty for what concerns many nodes.
struct Place {
  std::string hostname;
  /// The UUID.
  std::string gpu;
  int gpu_index = -1;
};

struct Digest;
struct PackedRun;

/// A finding of a result, and where it was made.
struct Fault {
  Finding finding;
  Place place;
  /// Empty for one about the whole run.
  std::string check;
  /// In what stands of several runs, the one that it is from.
  const Digest* run = nullptr;
};

inline constexpr int cpu_reference_unit_ns = 10;

struct Figure {
  const Series* series = nullptr;
  double value = 0;
  /// Zero where there is none.
  float peak = 0;
  float floor = 0;
  /// See Sample::repeat_deviation.
  float repeat_deviation = 0;
  /// See cpu_reference_detail, in that unit; zero where there is none.
  std::uint16_t cpu_reference = 0;
  bool steadied = false;
};

struct CheckBits {
  const std::string* check = nullptr;
  /// Its version and parameters.
  const std::string* method = nullptr;
  const BitDigests* digests = nullptr;
};

/// How one check ended, and under what conditions. A reading of zero was not recorded.
struct CheckOutcome {
  const std::string* id = nullptr;
  /// The summary of a throttle or of a neighbour that held the GPU back; null if none did.
  const std::string* slowed_by = nullptr;
  /// For a check that is held for a time.
  float held_seconds = 0;
  std::uint16_t sm_clock_mhz = 0;
  std::uint16_t memory_clock_mhz = 0;
  std::uint16_t temperature_c = 0;
  /// Host memory was not on the GPU's NUMA node.
  bool remote_memory = false;
  Status status = Status::error;
  bool required = true;
  /// It put a load on the GPU.
  bool ran : 1 = false;
  /// The result should have had it, and has not.
  bool is_missing : 1 = false;
  /// See depth_of().
  std::uint8_t depth = 0;
  Sight sight = Sight::all;
};

inline Verdict verdict_of(const CheckOutcome& outcome) {
  return verdict_for(outcome.status, outcome.required);
}

/// It is skipped for what is hidden from here, but the run still heard what its own load brought.
inline bool only_listened(const CheckOutcome& outcome) {
  return outcome.status == Status::skip && outcome.depth > 0 && outcome.sight != Sight::all &&
         !outcome.required;
}

/// One part of the stack, such as the driver's version. What is unknown is left out.
struct Setting {
  const std::string* name = nullptr;
  const std::string* value = nullptr;
};

/// A GPU, or the node itself.
struct Card {
  Place place;
  /// What identifies it from one run to the next.
  std::string key;
  const std::string* bus_id = nullptr;
  const Model* model = nullptr;
  std::optional<HostLoad> host;
  std::vector<Setting> settings;
  std::vector<CheckOutcome> checks;
  std::vector<Figure> figures;
  std::vector<CheckBits> bits;
};

struct Digest {
  std::string source;
  std::string hostname;
  std::string started;
  /// Run::command, or "run".
  std::string command;
  /// See Run::injected.
  std::string injected;
  Verdict verdict = Verdict::incomplete;
  /// False for a table, which has only the GPUs that were measured.
  bool lists_all_gpus = true;
  /// See depth_of() and is_narrow().
  std::uint8_t depth = 0;
  bool narrow = false;
  /// It has each GPU of the PCI bus, by its UUID. A job's share of a node does not.
  bool sees_whole_bus = true;
  /// False where a fault was injected, or a check is unknown. Its passes then clear nothing.
  bool is_evidence = true;
  /// See Policy::equal_bits.
  bool demands_equal_bits = false;
  /// The node itself comes first.
  std::vector<Card> cards;
  /// The root causes of warnings and worse, the worst first.
  std::vector<Fault> faults;
  /// Those that a waiver keeps out of the verdict.
  std::vector<Fault> waived;
  /// Of its policy. The waivers are those in force on this host, and name a GPU by its index.
  std::map<std::string, Severity> severities;
  std::vector<Waiver> waivers;
  /// For `history`, in place of the cards and the faults.
  std::shared_ptr<const PackedRun> packed;
};

Digest digest_of(const Result& result, const std::string& source, Pool& pool);

/// What the GPU's checks say of its host. `in_hand` is one that is being judged.
std::optional<HostLoad> host_load_of(const Result& result, const Gpu& gpu,
                                     const Record* in_hand = nullptr);

/// Zero for a record that has none.
std::uint16_t cpu_reference_of(const Record& record);

std::vector<Setting> node_settings(const Result& result, Pool& pool);
std::vector<Setting> gpu_settings(const Result& result, const Gpu& gpu, Pool& pool);
/// What a card without that setting has: "unset" for a variable, and otherwise nothing known.
std::string value_when_absent(const std::string& setting);
/// Empty if unknown.
std::string setting_of(const Card& card, const std::string& name);

inline std::size_t gpu_count(const Digest& digest) {
  return digest.cards.size() - 1;
}

inline bool is_gpu(const Card& card) {
  return card.place.gpu_index >= 0;
}

/// Whether both have GPUs, and none in common.
bool has_other_gpus(const Digest& earlier, const Digest& later);

/// Null for a check that the card lacks.
const CheckOutcome* find_outcome(const Card& card, const std::string& id);

/// Whether a node with `count` GPUs has lost some, among nodes with `usual`. Half as many is a
/// smaller kind of node.
inline bool has_lost_gpus(std::size_t count, std::size_t usual) {
  return count < usual && 2 * count > usual;
}

}  // namespace gpuvet::analysis
