#include "harness/output/page/drawings.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/enum_names.hpp"
#include "harness/base/escape.hpp"

namespace gpuvet::page {
namespace {

using analysis::Heat;

constexpr double width = 200;
constexpr double heat_cell = 12;

std::string box(const std::string& style, double x, double y, double across, double down) {
  return fmt::format(R"(<rect class="{}" x="{:.5g}" y="{:.4g}" width="{:.4g}" height="{:.4g}"/>)",
                     style, x, y, across, down);
}

std::string label(double x, double y, const std::string& text, const char* anchor = "start") {
  return fmt::format(R"(<text x="{:.5g}" y="{:.4g}" text-anchor="{}">{}</text>)", x, y, anchor,
                     markup_text(text));
}

Drawing picture(const char* style, double across, double down, const std::string& shapes) {
  return {fmt::format(
      R"(<svg class="{0}" width="{1:g}" height="{2:g}" viewBox="0 0 {1:g} {2:g}" preserveAspectRatio="none">{3}</svg>)",
      style, across, down, shapes)};
}

/// Where a share of the width lies; what is not a number lies at the start.
double at(double share) {
  return std::isnan(share) ? 0 : width * std::clamp(share, 0.0, 1.0);
}

/// A sign in each cell that is not fine, for readers and printers that lack the colours.
std::string heat_signs(const std::vector<Heat>& heat) {
  constexpr std::array signs{"-", "", "~", "W", "?", "S", "F"};
  std::string text;
  std::string places;
  for (std::size_t i = 0; i < heat.size(); ++i) {
    if (heat[i] == Heat::fine) continue;
    text += signs.at(static_cast<std::size_t>(heat[i]));
    places += fmt::format("{:g} ", heat_cell * (static_cast<double>(i) + 0.46));
  }
  if (text.empty()) return {};
  return fmt::format(R"(<text class="signs" x="{}" y="10.5">{}</text>)", trim(places), text);
}

}  // namespace

Drawing bar(double share, double floor, Status tone) {
  return picture("bar", width, 14,
                 box("track", 0, 2, width, 10) + box(name_of(tone), 0, 2, at(share), 10) +
                     (floor > 0 ? box("mark", at(floor) - 1, 0, 2, 14) : ""));
}

Drawing paired_bars(double before, double after) {
  return picture("bar", width, 14,
                 box("track", 0, 0, width, 14) + box("earlier", 0, 1, at(before), 5) +
                     box("later", 0, 8, at(after), 5));
}

Drawing interval(const analysis::Estimate& estimate, Status tone) {
  const double reach =
      1.1 * std::max(std::abs(estimate.change) + estimate.margin, 2 * estimate.least_difference);
  const auto x = [&](double change) { return at(0.5 + (change / reach / 2)); };
  const auto span = [&](const std::string& style, double middle, double half, double down) {
    return box(style, x(middle - half), 7 - (down / 2), x(middle + half) - x(middle - half), down);
  };
  return picture("interval", width, 14,
                 span("track", 0, estimate.least_difference, 14) +
                     box("mark", x(0) - 0.5, 0, 1, 14) +
                     span(name_of(tone), estimate.change, estimate.margin, 2) +
                     box(name_of(tone), x(estimate.change) - 3, 3, 6, 8));
}

Drawing ranges(const analysis::Change& change) {
  const double low = std::min(change.before.low, change.after.low);
  const double high = std::max(change.before.high, change.after.high);
  // No closer than the least difference, or a steady figure would look as wide as a wild one.
  const double size =
      1.06 * std::max(high - low, 2 * change.estimate.least_difference * change.estimate.before);
  const auto x = [&](double value) { return at(0.5 + ((value - ((low + high) / 2)) / size)); };
  const auto side = [&](const char* style, const analysis::ValueRange& range, double centre,
                        double y) {
    return box(style, x(range.low), y + 2, x(range.high) - x(range.low), 3) +
           box(style, x(centre), y, 3, 7);
  };
  return picture("ranges", width, 16,
                 side("earlier", change.before, change.estimate.before, 0) +
                     side("later", change.after, change.estimate.after, 9));
}

Drawing throughput_bar(const Setup& setup, double alone, double most) {
  if (!has_figures(setup)) return {};
  const auto [least_seen, most_seen] = std::ranges::minmax(setup.throughputs);
  return picture(
      "bar", width, 14,
      box("track", 0, 2, width, 10) +
          box(uses_mps(setup.mode) ? "later" : "earlier", 0, 2, at(setup.throughput / most), 10) +
          box("mark", at(least_seen / most), 6, at(most_seen / most) - at(least_seen / most), 2) +
          box("mark", std::min(at(alone / most), width - 1), 0, 1, 14));
}

Drawing histogram(const analysis::Distribution& figure) {
  constexpr double height = 26;
  const double start = std::min(figure.lowest, figure.threshold);
  const double end = std::max(figure.highest, figure.threshold);
  const double step = width / static_cast<double>(figure.histogram.size());
  const double threshold_at = at((figure.threshold - start) / (end - start));
  std::string shapes = box("track", 0, height, width, 1);
  for (double x = 0; const int count : figure.histogram) {
    // On a scale of logarithms, or one slow GPU among thousands would not show.
    const double tall = height * std::log1p(count) / std::log1p(std::ranges::max(figure.histogram));
    const bool slow =
        figure.series->better == Better::lower ? x >= threshold_at : x + step <= threshold_at;
    if (count > 0) shapes += box(slow ? "fail" : "later", x, height - tall, step - 1, tall);
    x += step;
  }
  shapes += box("mark", std::min(threshold_at, width - 1), 0, 1, height) +
            label(0, height + 11, figure_text(start)) +
            label(width, height + 11, figure_text(end), "end");
  return picture("histogram", width, height + 13, shapes);
}

Drawing timeline(const std::vector<TimelineLane>& lanes) {
  constexpr double left = 80;
  constexpr double across = 440;
  double length_us = 0;
  for (const TimelineLane& lane : lanes) {
    if (!lane.edges_us.empty()) length_us = std::max(length_us, lane.edges_us.back());
  }
  if (length_us <= 0) return {};
  std::string shapes;
  double y = 0;
  for (const TimelineLane& lane : lanes) {
    shapes += label(0, y + 10, lane.name) + box("track", left, y, across, 12);
    for (std::size_t i = 0; i + 1 < lane.edges_us.size(); i += 2) {
      const double ran_us = std::max(0.0, lane.edges_us[i + 1] - lane.edges_us[i]);
      shapes += box("later", left + (across * lane.edges_us[i] / length_us), y,
                    across * ran_us / length_us, 12);
    }
    y += 16;
  }
  shapes += label(left, y + 9, "0") +
            label(left + across, y + 9, figure_text(length_us / 1e3) + " ms", "end");
  return picture("timeline", left + across, y + 12, shapes);
}

Drawing chart(const std::vector<double>& values, const std::vector<bool>& shaded) {
  constexpr double height = 36;
  if (values.empty()) return {};
  const double step = width / static_cast<double>(values.size());
  const double top = 1.05 * std::ranges::max(values);
  std::string shapes = box("absent", 0, 0, width, height);
  std::string points;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double x = step * static_cast<double>(i);
    if (i < shaded.size() && shaded[i]) shapes += box("slow", x, 0, std::max(1.0, step), height);
    points +=
        fmt::format("{:.1f},{:.1f} ", x + (step / 2), height * (1 - (at(values[i] / top) / width)));
  }
  return picture("chart", width, height + 12,
                 shapes + fmt::format(R"(<polyline points="{}"/>)", points) +
                     label(0, height + 10,
                           figure_text(std::ranges::min(values)) + " to " +
                               figure_text(std::ranges::max(values))));
}

Drawing heat_row(const std::vector<Heat>& heat) {
  // Only what is not fine gets a shape, which keeps a thousand rows light.
  const double across = heat_cell * static_cast<double>(heat.size());
  std::string shapes = box("fine", 0, 0, across, 14);
  for (auto first = heat.begin(); first != heat.end();) {
    const auto end = std::find_if(first, heat.end(), [&](Heat each) { return each != *first; });
    if (*first != Heat::fine) {
      shapes += box(name_of(*first), heat_cell * static_cast<double>(first - heat.begin()), 0,
                    heat_cell * static_cast<double>(end - first), 14);
    }
    first = end;
  }
  shapes += fmt::format(R"(<path class="grid" d="M11 7H{:g}"/>)", across);
  return picture("heat", across, 14, shapes + heat_signs(heat));
}

Drawing heat_titles(const Strings& checks) {
  std::size_t longest = 0;
  for (const std::string& check : checks) longest = std::max(longest, check.size());
  const double height = 6.5 * static_cast<double>(std::min<std::size_t>(longest, 64));
  std::string shapes;
  double x = 0;
  for (const std::string& check : checks) {
    x += heat_cell;
    // The style sheet turns them, since Chromium drops a transform in a heading that it repeats on
    // each printed page.
    shapes += label(x - (heat_cell / 2), height - 2, check, "end");
  }
  return picture("heat titles", x, height, shapes);
}

Drawing heat_legend() {
  std::string markup;
  for (std::size_t i = 0; i < names(Heat{}).size(); ++i) {
    const auto heat = static_cast<Heat>(i);
    markup += fmt::format("<span>{}{}</span> ",
                          picture("key heat", heat_cell, 14,
                                  box(name_of(heat), 0, 0, heat_cell - 1, 14) + heat_signs({heat}))
                              .markup,
                          heat_text(heat));
  }
  return {markup + "<br>A column of several checks shows the worst of them."};
}

const char* heat_text(Heat heat) {
  constexpr std::array meanings{"not run", "passed",     "over halfway to the threshold",
                                "warning", "incomplete", "slower than the fleet",
                                "failed"};
  return meanings.at(static_cast<std::size_t>(heat));
}

}  // namespace gpuvet::page
