#include "harness/analysis/digest/coverage.hpp"

#include <algorithm>

#include "harness/base/sorting.hpp"

namespace gpuvet::analysis {
namespace {

bool is_open(const CheckOutcome& outcome) {
  return verdict_of(outcome) > Verdict::warn;
}

bool is_about(const Fault& fault, const Card& card) {
  return !fault.check.empty() && fault.place.gpu == card.place.gpu &&
         fault.place.gpu_index == card.place.gpu_index;
}

/// The same GPU in `later`, or else a new one in its slot. Null if there is neither.
const Card* successor(const Card& card, const Digest& earlier, const Digest& later) {
  const auto same = std::ranges::find(later.cards, card.key, &Card::key);
  if (same != later.cards.end()) return &*same;
  // MIG instances share a slot.
  if (card.bus_id == nullptr || card.bus_id->empty() || card.model->mig) return nullptr;
  const auto in_slot = std::ranges::find_if(later.cards, [&](const Card& each) {
    return each.bus_id == card.bus_id &&
           std::ranges::count(earlier.cards, each.key, &Card::key) == 0;
  });
  return in_slot == later.cards.end() ? nullptr : &*in_slot;
}

bool looked_as_hard(const CheckOutcome& later, const CheckOutcome& earlier) {
  // --duration is divided a little differently among fewer checks.
  return later.depth >= earlier.depth && later.held_seconds >= 0.9F * earlier.held_seconds;
}

/// Whether `later` did all the work again that `fault` arose under.
bool repeats_load(const Fault& fault, const Digest& later) {
  return std::ranges::all_of(fault.run->cards, [&](const Card& card) {
    if (!fault.place.gpu.empty() && card.place.gpu != fault.place.gpu) return true;
    const Card* now = successor(card, *fault.run, later);
    return std::ranges::all_of(card.checks, [&](const CheckOutcome& load) {
      const CheckOutcome* again =
          load.ran && now != nullptr ? find_outcome(*now, *load.id) : nullptr;
      return !load.ran ||
             (again != nullptr && again->ran && !is_open(*again) && looked_as_hard(*again, load));
    });
  });
}

bool has_passed(const Digest& digest, const std::string& check) {
  return std::ranges::any_of(digest.cards, [&](const Card& card) {
    const CheckOutcome* outcome = find_outcome(card, check);
    return outcome != nullptr && outcome->status <= Status::warn;
  });
}

/// For a finding about a whole run: whether `later` is at least that run again.
bool is_as_wide(const Digest& later, const Digest& earlier) {
  if (!later.is_evidence || later.depth < earlier.depth || (later.narrow && !earlier.narrow))
    return false;
  return std::ranges::all_of(earlier.cards, [&](const Card& card) {
    return std::ranges::all_of(card.checks, [&](const CheckOutcome& outcome) {
      return std::ranges::any_of(later.cards, [&](const Card& each) {
        return find_outcome(each, *outcome.id) != nullptr;
      });
    });
  });
}

/// Lays a later run over what stood before it.
class Overlay {
 public:
  Overlay(const Digest& earlier, const Digest& later)
      : earlier_(&earlier),
        later_(&later),
        whole_(later),
        only_looks_(later.depth == 0 && earlier.depth > 0) {
    const std::string before = setting_of(earlier.cards.front(), "driver");
    const std::string now = setting_of(later.cards.front(), "driver");
    passes_last_ = only_looks_ || before.empty() || now.empty() || before == now;
    for (Fault& fault : whole_.faults) fault.run = &later;
  }

  Digest result() && {
    for (const Card& card : earlier_->cards) carry_over(card);
    if (only_looks_) keep_earlier_heading();
    if (passes_last_ && earlier_->depth > 0)
      whole_.narrow = earlier_->narrow && (only_looks_ || later_->narrow);
    whole_.depth = std::max(earlier_->depth, later_->depth);
    whole_.sees_whole_bus = earlier_->sees_whole_bus || later_->sees_whole_bus;
    for (const Fault& fault : earlier_->faults) {
      if (fault.check.empty() && !is_as_wide(*later_, *fault.run)) whole_.faults.push_back(fault);
    }
    std::ranges::copy_if(earlier_->waived, std::back_inserter(whole_.waived),
                         [&](const Fault& fault) {
                           return std::ranges::none_of(later_->cards, [&](const Card& card) {
                             return find_outcome(card, fault.check) != nullptr;
                           });
                         });
    // One run may have what the policy missed in another.
    std::erase_if(whole_.faults, [&](const Fault& fault) {
      return fault.check.empty() && fault.finding.code == "policy.required_check" &&
             std::ranges::all_of(fault.finding.evidence,
                                 [&](const std::string& id) { return has_passed(whole_, id); });
    });
    sort_stably(whole_.faults, std::greater{},
                [](const Fault& each) { return effect_of(each.finding); });
    whole_.verdict = whole_.faults.empty() ? Verdict::pass
                                           : verdict_for(effect_of(whole_.faults.front().finding));
    for (const Card& card : whole_.cards) {
      for (const CheckOutcome& outcome : card.checks)
        whole_.verdict = std::max(whole_.verdict, verdict_of(outcome));
    }
    return std::move(whole_);
  }

 private:
  /// Whether `now` takes the place of `was`, which is of `card`.
  [[nodiscard]] bool replaces(const CheckOutcome& now, const CheckOutcome& was,
                              const Card& card) const {
    if (verdict_of(now) > verdict_of(was)) return true;
    if (!is_open(was)) return now.depth > 0 || was.depth == 0;
    if (!later_->is_evidence || !looked_as_hard(now, was)) return false;
    if (was.status != Status::fail) return true;
    const bool looked = now.status != Status::skip || only_listened(now);
    if (!looked || now.status == Status::error || now.sight < was.sight) return false;
    return std::ranges::all_of(earlier_->faults, [&](const Fault& fault) {
      return !is_about(fault, card) || fault.check != *was.id || !fault.finding.during_run ||
             repeats_load(fault, *later_);
    });
  }

  /// A run that found no GPU has their checks on the node's card.
  [[nodiscard]] bool has_moved_to_gpus(const CheckOutcome& was, const Card& card) const {
    return !is_gpu(card) && gpu_count(*later_) > 0 &&
           std::all_of(later_->cards.begin() + 1, later_->cards.end(), [&](const Card& gpu) {
             const CheckOutcome* now = find_outcome(gpu, *was.id);
             return now != nullptr && replaces(*now, was, card);
           });
  }

  void keep_faults(const Card& from, const Card& to, const std::string& check) {
    std::erase_if(whole_.faults,
                  [&](const Fault& each) { return is_about(each, to) && each.check == check; });
    for (const Fault& fault : earlier_->faults) {
      if (is_about(fault, from) && fault.check == check)
        whole_.faults.emplace_back(fault).place = to.place;
    }
  }

  void carry_checks(const Card& from, Card& to, bool passes_too) {
    for (const CheckOutcome& was : from.checks) {
      if (!is_open(was) && !passes_too) continue;
      const auto now = std::ranges::find(to.checks, was.id, &CheckOutcome::id);
      if (now == to.checks.end()) {
        if (has_moved_to_gpus(was, from)) continue;
        to.checks.push_back(was);
      } else if (replaces(*now, was, from)) {
        if (is_open(was) == is_open(*now)) now->depth = std::max(now->depth, was.depth);
        continue;
      } else {
        *now = was;
      }
      keep_faults(from, to, *was.id);
    }
  }

  /// A shallower run may measure in another way, and then the deeper one's figure stays beside it.
  void carry_figures(const Card& from, Card& to, const Card& later) const {
    for (const Figure& figure : from.figures) {
      const CheckOutcome* was = find_outcome(from, figure.series->check);
      const CheckOutcome* now = find_outcome(later, figure.series->check);
      if (std::ranges::count(later.figures, figure.series, &Figure::series) == 0 &&
          (now == nullptr || (was != nullptr && now->depth < was->depth))) {
        to.figures.push_back(figure);
      }
    }
    for (const CheckBits& bits : from.bits) {
      if (std::ranges::count(to.bits, bits.check, &CheckBits::check) == 0) to.bits.push_back(bits);
    }
    if (!to.host) to.host = from.host;
    if (only_looks_) to.settings.clear();
    for (const Setting& setting : from.settings) {
      const bool can_be_absent = !only_looks_ && !value_when_absent(*setting.name).empty();
      if (!can_be_absent && std::ranges::count(to.settings, setting.name, &Setting::name) == 0)
        to.settings.push_back(setting);
    }
  }

  void carry_over(const Card& card) {
    const Card* next = successor(card, *earlier_, *later_);
    if (next == nullptr) {
      const bool is_gone = later_->sees_whole_bus && !only_looks_;
      if (is_gone && std::ranges::none_of(card.checks, is_open)) return;
      whole_.cards.push_back(card);
      for (const Fault& fault : earlier_->faults) {
        if (is_about(fault, card)) whole_.faults.push_back(fault);
      }
      return;
    }
    Card& merged = whole_.cards.at(static_cast<std::size_t>(next - later_->cards.data()));
    const bool is_same = next->key == card.key || (only_looks_ && next->place.gpu.empty());
    // `doctor` may know less of a GPU than a run did.
    if (is_same && only_looks_) merged.model = card.model;
    const bool passes_too = is_same && passes_last_ && merged.model == card.model;
    carry_checks(card, merged, passes_too);
    if (passes_too) carry_figures(card, merged, *next);
  }

  void keep_earlier_heading() {
    whole_.source = earlier_->source;
    whole_.started = earlier_->started;
    whole_.command = earlier_->command;
  }

  const Digest* earlier_;
  const Digest* later_;
  Digest whole_;
  /// `doctor` or a report, after a run.
  bool only_looks_;
  /// What passed under another driver says nothing of this one.
  bool passes_last_ = true;
};

}  // namespace

Digest what_stands_after(const Digest& standing, const Digest& later) {
  return Overlay(standing, later).result();
}

Digest what_stands(const std::vector<const Digest*>& runs) {
  Digest standing = *runs.front();
  for (Fault& fault : standing.faults) fault.run = runs.front();
  for (std::size_t i = 1; i < runs.size(); ++i) standing = what_stands_after(standing, *runs[i]);
  return standing;
}

}  // namespace gpuvet::analysis
