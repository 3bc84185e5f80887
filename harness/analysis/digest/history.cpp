#include "harness/analysis/digest/history.hpp"

#include <set>

#include "harness/base/sorting.hpp"

namespace gpuvet::analysis {

std::vector<CardRuns> histories_of(const std::vector<Digest>& runs) {
  std::vector<CardRuns> histories;
  std::unordered_map<std::string, std::size_t> places;
  for (const Digest& run : runs) {
    for (const Card& card : run.cards) {
      const auto [place, is_new] = places.try_emplace(card.key, histories.size());
      if (is_new) histories.emplace_back();
      histories[place->second].push_back({.run = &run, .card = &card});
    }
  }
  return histories;
}

std::vector<Histories> by_model(const Histories& histories) {
  std::vector<Histories> groups;
  for (const CardRuns* history : histories) {
    const auto group = std::ranges::find(groups, newest_card(*history).model,
                                         [](const Histories& each) { return model_of(each); });
    (group == groups.end() ? groups.emplace_back() : *group).push_back(history);
  }
  sort_stably(groups, std::greater{}, &Histories::size);
  return groups;
}

std::size_t usual_gpu_count(const CardRuns& runs) {
  std::vector<std::size_t> counts;
  for (const CardRun& seen : runs) counts.push_back(gpu_count(*seen.run));
  std::ranges::sort(counts);
  return counts.at(counts.size() / 2);
}

std::map<std::string, BitsHolder> commonest_bits(const CardRuns& runs) {
  std::unordered_map<const BitDigests*, std::size_t> counts;
  std::map<std::string, BitsHolder> commonest;
  for (const CardRun& seen : runs) {
    for (const CheckBits& bits : seen.card->bits) {
      BitsHolder& holder = commonest[*bits.check];
      const std::size_t count = ++counts[bits.digests];
      if (holder.bits == nullptr || count >= counts[holder.bits->digests])
        holder = {.seen = seen, .bits = &bits};
    }
  }
  return commonest;
}

Provenance provenance_of(const std::vector<Digest>& runs) {
  std::set<std::string> hostnames;
  for (const Digest& run : runs) hostnames.insert(run.hostname);
  return {.results = runs.size(),
          .hostnames = {hostnames.begin(), hostnames.end()},
          .first_started = runs.front().started,
          .last_started = runs.back().started};
}

}  // namespace gpuvet::analysis
