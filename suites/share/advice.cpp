#include "suites/share/advice.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace gpuvet::share {
namespace {

/// A client that starts early or ends late has more of the GPU for a while, and prints too high a
/// rate. With starts and ends spread alike, each ran for this share of the whole time.
double share_to_trust(const Setup& setup, bool is_printed) {
  return is_printed && setup.clients > 1 ? (1 + setup.overlap) / 2 : 1;
}

/// By a margin that is worth having, and in every trial. One trial shows no spread.
bool beats(const Setup& winner, const Setup& loser, bool is_printed) {
  const bool has_spread = winner.throughputs.size() > 1 && loser.throughputs.size() > 1;
  return share_to_trust(winner, is_printed) * winner.throughput >
             (has_spread ? 1.05 : 1.10) * loser.throughput &&
         std::ranges::min(winner.throughputs) > std::ranges::max(loser.throughputs);
}

std::string settings_for(const Setup& setup) {
  if (setup.mode == SharingMode::time_sliced)
    return fmt::format("Start {} copies on the GPU. It needs no setting.", setup.clients);
  std::string text =
      fmt::format("Run nvidia-cuda-mps-control -d, then start {} copies", setup.clients);
  if (setup.mode == SharingMode::mps_equal)
    text += fmt::format(", each with CUDA_MPS_ACTIVE_THREAD_PERCENTAGE={}",
                        equal_share_percent(setup.clients));
  return text + ". Under MPS, one client's GPU fault can end the others.";
}

std::string held_against(const Setup& other, const Setup& chosen, bool is_printed) {
  return fmt::format("{}: {:.2f} times the throughput of one alone{}",
                     setup_text(other.mode, other.clients), other.gain,
                     beats(chosen, other, is_printed) ? "" : ", a difference within the noise");
}

}  // namespace

std::optional<Advice> advise(const std::vector<Setup>& setups, bool is_printed) {
  std::vector<Setup> trusted = setups;
  std::erase_if(trusted, [&](const Setup& each) {
    return !has_figures(each) || (is_printed && each.overlap < least_overlap);
  });
  if (trusted.size() < 2 || trusted.front().mode != SharingMode::alone) return std::nullopt;
  const Setup& chosen = *std::ranges::find_if(trusted, [&](const Setup& each) {
    return std::ranges::none_of(trusted,
                                [&](const Setup& other) { return beats(other, each, is_printed); });
  });
  if (chosen.mode == SharingMode::alone) {
    const Setup& best =
        *std::ranges::max_element(trusted.begin() + 1, trusted.end(), {}, &Setup::throughput);
    return Advice{
        .note = "no sharing",
        .finding = finding("share.no_gain",
                           beats(chosen, best, is_printed)
                               ? "Do not share the GPU: every way of sharing it is slower."
                               : "Do not share the GPU: the difference is within the noise.",
                           {"at best, " + held_against(best, chosen, is_printed)})};
  }
  // A report leaves out the fix of a note.
  Strings lines{settings_for(chosen),
                fmt::format("each client is {:.2f} to {:.2f} times slower than alone",
                            chosen.least_slowdown, chosen.most_slowdown)};
  for (const Setup& other : trusted) {
    if (other.clients == chosen.clients && other.mode != chosen.mode)
      lines.push_back(held_against(other, chosen, is_printed));
  }
  if (chosen.clients == setups.back().clients)
    lines.emplace_back("more clients were not tried, and may give more");
  if (const double share = share_to_trust(chosen, is_printed); share < 0.95) {
    lines.push_back(
        fmt::format("the clients ran together for {:.0f}% of the time, so the total may be {:.0f}% "
                    "too high; let "
                    "each work longer",
                    100 * chosen.overlap, 100 * ((1 / share) - 1)));
  }
  const std::string text = setup_text(chosen.mode, chosen.clients);
  Finding found = finding(
      "share.recommended",
      fmt::format("Run {}, for {:.2f} times the throughput of one alone.", text, chosen.gain),
      lines);
  found.fix = settings_for(chosen);
  return Advice{.note = text, .finding = found};
}

}  // namespace gpuvet::share
