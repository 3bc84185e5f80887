#include <fmt/format.h>

#include "harness/output/report/text_report.hpp"
#include "harness/output/report/trials_text.hpp"
#include "harness/output/report/wrap.hpp"

namespace gpuvet {
namespace {

/// A column is marked when the lane ran for most of it.
std::string strip(const TimelineLane& lane, double length_us, int columns) {
  const double column_us = length_us / columns;
  std::string text;
  for (int column = 0; column < columns; ++column) {
    double running_us = 0;
    for (std::size_t i = 0; i + 1 < lane.edges_us.size(); i += 2) {
      running_us += std::max(0.0, std::min(lane.edges_us[i + 1], (column + 1) * column_us) -
                                      std::max(lane.edges_us[i], column * column_us));
    }
    text += running_us > column_us / 2 ? '#' : '.';
  }
  return text;
}

std::string drawing(const std::vector<TimelineLane>& lanes, Style style) {
  double length_us = 0;
  std::size_t width = 0;
  for (const TimelineLane& lane : lanes) {
    if (!lane.edges_us.empty()) length_us = std::max(length_us, lane.edges_us.back());
    width = std::max(width, display_width(printable(lane.name)));
  }
  if (length_us <= 0) return {};
  constexpr int widest = 72;
  constexpr int narrowest = 16;
  const auto room = static_cast<std::int64_t>(style.width) - static_cast<std::int64_t>(width) - 4;
  const int columns = style.width == 0
                          ? widest
                          : static_cast<int>(std::clamp<std::int64_t>(room, narrowest, widest));
  std::string text;
  for (const TimelineLane& lane : lanes) {
    text +=
        fmt::format("  {:<{}}  {}\n", printable(lane.name), width, strip(lane, length_us, columns));
  }
  return text + fmt::format("  {:<{}}  0{:>{}}\n", "", width, figure_text(length_us / 1e3) + " ms",
                            columns - 1);
}

}  // namespace

std::string timelines_text(const Result& result, Style style) {
  std::string text;
  Strings drawn;
  for (const Record& record : result.checks) {
    text += trials_text(record, style);
    if (record.description.empty()) continue;
    // Of several GPUs, the first stands for those that pass.
    if (record.status == Status::pass && std::ranges::count(drawn, record.id) > 0) continue;
    drawn.push_back(record.id);
    text += printable(record.id);
    for (const int gpu : record.gpus) text += fmt::format(", GPU {}", gpu);
    text +=
        '\n' + wrapped("  ", record.description, style) + drawing(record.timeline, style) + '\n';
  }
  return fitted(text, style);
}

}  // namespace gpuvet
