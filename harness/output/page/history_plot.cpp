#include "harness/output/page/history_plot.hpp"

#include <fmt/format.h>

#include <cmath>

#include "harness/base/escape.hpp"
#include "harness/output/report/history_text.hpp"

namespace gpuvet::page {
namespace {

struct MarkStyle {
  const char* name;
  const char* colour;
};
constexpr std::array<MarkStyle, 4> mark_styles{{{.name = "host", .colour = "#7a4bb3"},
                                                {.name = "driver", .colour = "#d97706"},
                                                {.name = "firmware", .colour = "#0d9488"},
                                                {.name = "other setting", .colour = "#98a3b3"}}};

std::size_t style_of_mark(const std::string& setting) {
  if (setting == analysis::host_setting) return 0;
  if (setting == "driver") return 1;
  return setting == "VBIOS" || setting.ends_with("firmware") ? 2 : 3;
}

class TimePlot {
 public:
  TimePlot(const analysis::Track& track, double low, double high, bool is_large)
      : track_(&track), low_(low), high_(high), is_large_(is_large), height_(is_large ? 64 : 26) {}

  void add_line(const std::vector<analysis::TimePoint>& points, bool in_steps, const char* colour) {
    std::string path;
    for (std::size_t i = 0; i < points.size(); ++i) {
      // Runs without dates that differ are spread evenly.
      const double x =
          has_dates() ? x_of(points[i].time)
                      : left + (across * static_cast<double>(i) /
                                static_cast<double>(std::max<std::size_t>(points.size() - 1, 1)));
      const double y = top + (height_ * (high_ - points[i].value) / (high_ - low_));
      path += in_steps && i > 0 ? fmt::format("H{:.0f}V{:.0f}", x, y)
                                : fmt::format("{}{:.0f} {:.1f}", i == 0 ? 'M' : 'L', x, y);
    }
    // The stroke of no length makes a single run a dot.
    line_ = fmt::format(
        R"(<path d="{}h0" fill="none" stroke="{}" stroke-width="{}" stroke-linecap="round" stroke-linejoin="round"/>)",
        path, colour, points.size() == 1 ? 4 : 1.5);
  }

  [[nodiscard]] Drawing drawing(const std::string& lowest, const std::string& highest,
                                const std::string& title) const {
    std::string shapes =
        fmt::format(R"(<title>{}</title><path d="M{} {}h{}v{}H{}z" fill="#f3f5f8"/>)",
                    markup_text(title), left, top, across, height_, left) +
        marks() + line_ + text_at(left - 4, top + 8, highest, "end") +
        text_at(left - 4, top + height_, lowest, "end");
    if (is_large_) {
      shapes +=
          text_at(left, top + height_ + 12, analysis::day_text(track_->first_seen), "start") +
          text_at(left + across, top + height_ + 12, analysis::day_text(track_->last_seen), "end");
    }
    return {
        fmt::format(R"(<svg role="img" width="{0}" height="{1}" viewBox="0 0 {0} {1}">{2}</svg>)",
                    left + across + 4, height_ + (is_large_ ? 20 : 6), shapes)};
  }

 private:
  static constexpr double left = 52;
  static constexpr double top = 3;
  static constexpr double across = 300;

  static std::string text_at(double x, double y, const std::string& text, const char* anchor) {
    return fmt::format(R"(<text x="{}" y="{}" text-anchor="{}">{}</text>)", x, y, anchor,
                       markup_text(text));
  }

  [[nodiscard]] bool has_dates() const { return track_->last_seen > track_->first_seen; }

  [[nodiscard]] double x_of(std::int64_t time) const {
    return left + (across * static_cast<double>(time - track_->first_seen) /
                   static_cast<double>(track_->last_seen - track_->first_seen));
  }

  /// Changes within a few pixels share a line, in the colour of the weightiest.
  [[nodiscard]] std::string marks() const {
    if (!has_dates()) return {};
    struct Line {
      double x = 0;
      std::size_t style = mark_styles.size() - 1;
      Strings changes;
    };
    std::vector<Line> lines;
    for (const analysis::StackMark& mark : track_->marks) {
      if (lines.empty() || x_of(mark.time) - lines.back().x > 8)
        lines.push_back({.x = x_of(mark.time)});
      lines.back().style = std::min(lines.back().style, style_of_mark(mark.setting));
      lines.back().changes.push_back(analysis::day_text(mark.time) + ": " + mark_text(mark));
    }
    std::string shapes;
    for (const Line& line : lines) {
      shapes += fmt::format(
          R"(<path d="M{:.0f} {}v{}" stroke="{}" stroke-width="2" stroke-dasharray="3 2"><title>{}</title></path>)",
          line.x, top, height_, mark_styles.at(line.style).colour,
          markup_text(some_of(line.changes, 3, "; ")));
    }
    return shapes;
  }

  const analysis::Track* track_;
  double low_;
  double high_;
  bool is_large_;
  double height_;
  std::string line_;
};

}  // namespace

Drawing figure_plot(const analysis::Track& track, const analysis::Trend& trend, bool is_large) {
  const auto [least, most] = std::ranges::minmax(trend.points, {}, &analysis::TimePoint::value);
  // The axis spans a change that matters, so that noise does not look like one.
  const double span = std::max(1e-9, most.value * 2 * trend.series->noise.run_least_difference);
  const double room = std::max(0.0, span - (most.value - least.value)) / 2;
  const double low = std::max(0.0, least.value - room);
  const double high = most.value + room;
  TimePlot plot(track, low, high, is_large);
  constexpr std::array colours{"#3667b5", "#a86500", "#a86500", "#c42b2b"};
  plot.add_line(trend.points, false,
                colours.at(static_cast<std::size_t>(verdict_for(trend.effect))));
  return plot.drawing(figure_text(low), figure_text(high),
                      fmt::format("{} in {}", count_text(trend.runs, "run"), trend.series->unit));
}

Drawing counter_plot(const analysis::Track& track, const analysis::CounterTrend& counter) {
  const double high = std::max(1.0, counter.points.back().value);
  TimePlot plot(track, 0, high, true);
  plot.add_line(counter.points, true, "#3667b5");
  return plot.drawing("0", fmt::format("{:.6g}", high), counter_text(counter.counter));
}

Drawing plot_legend() {
  std::string markup;
  for (const MarkStyle& style : mark_styles) {
    markup += fmt::format(
        R"(<svg class="key" width="4" height="12"><path d="M2 0v12" stroke="{}" stroke-width="2" stroke-dasharray="3 2"/></svg>{} changed)",
        style.colour, style.name);
  }
  return {markup};
}

}  // namespace gpuvet::page
