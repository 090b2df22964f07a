// The charts are SVG, drawn here, so that the page also prints and mails.

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "display.hpp"
#include "simulated.hpp"

namespace filldown::cli {
namespace {

constexpr std::size_t most_charted_outputs = 50;
constexpr std::size_t most_tornado_bars = 20;

// Of a chart's plotting area.
constexpr double plot_left = 56;
constexpr double plot_width = 400;
constexpr double plot_top = 12;
constexpr double plot_height = 190;

constexpr std::string_view page_style = R"(
:root { color-scheme: light dark; --bar: #3b78b8; --against: #d2762d; --faint: #8884; }
body { font: 15px/1.4 system-ui, sans-serif; max-width: 1320px; margin: 2em auto; padding: 0 1em; }
h1, h2 { margin-bottom: .3em; overflow-wrap: anywhere; }
h2 { border-top: 1px solid var(--faint); padding-top: .8em; }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
section, .charts { display: flex; flex-wrap: wrap; gap: 1em 2em; align-items: flex-start; }
.charts { flex: 1 1 420px; }
table { border-collapse: collapse; width: 340px; }
th { text-align: left; font-weight: normal; white-space: nowrap; }
td { text-align: right; font-variant-numeric: tabular-nums; padding-left: 1em; }
td + td { text-align: left; font-size: 12px; opacity: .7; }
figure { flex: 1 1 400px; max-width: 560px; margin: 0; break-inside: avoid; }
figcaption { font-weight: 600; }
figcaption small { font-weight: normal; opacity: .7; }
text { font-size: 12px; fill: currentColor; }
line { stroke: var(--faint); }
line.mark { stroke: var(--against); stroke-dasharray: 4 3; }
rect { fill: var(--bar); }
rect.against { fill: var(--against); }
polyline { fill: none; stroke: var(--bar); stroke-width: 2; }
)";

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    const bool is_markup = c == '&' || c == '<' || c == '>' || c == '"' || c == '\'';
    html += is_markup ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return html;
}

std::string svg_text(double x, double y, std::string_view anchor, std::string_view text) {
  return fmt::format(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="{}">{}</text>)", x, y, anchor,
                     escaped(text));
}

std::string svg_line(double x1, double y1, double x2, double y2, std::string_view kind = "") {
  return fmt::format(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)", kind,
                     x1, y1, x2, y2);
}

std::string svg_bar(double x, double y, double width, double height, std::string_view tip,
                    std::string_view kind = "") {
  return fmt::format(
      R"(<rect class="{}" x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}"><title>{}</title></rect>)",
      kind, x, y, width, height, escaped(tip));
}

std::string chart(std::string_view title, std::string_view note, std::string_view shapes,
                  double height = plot_top + plot_height + 24) {
  return fmt::format(
      "<figure><figcaption>{0} <small>{1}</small></figcaption>"
      "<svg role=\"img\" aria-label=\"{0}\" viewBox=\"0 0 500 {2}\">{3}</svg></figure>\n",
      title, escaped(note), height, shapes);
}

/// 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double digit : {1, 2, 5}) {
    if (digit * power >= least) return digit * power;
  }
  return 10 * power;
}

/// An output's values across, and shares of its trials up.
class Axes {
 public:
  Axes(const OutputSummary& output, double most_share)
      : output_(output),
        low_(output.histogram.edges.front()),
        high_(output.histogram.edges.back()),
        most_share_(most_share) {}

  double x(double value) const {
    return plot_left + plot_width * ((value - low_) / (high_ - low_));
  }
  double y(double share) const { return plot_top + plot_height * (1 - share / most_share_); }
  double share(std::uint64_t count) const {
    return static_cast<double>(count) / static_cast<double>(output_.numbers);
  }

  std::string grid() const {
    std::string shapes;
    const double rise = round_step(most_share_ / 5);
    for (double i = 0; i * rise <= most_share_; ++i) {
      shapes += svg_line(plot_left, y(i * rise), plot_left + plot_width, y(i * rise)) +
                svg_text(plot_left - 6, y(i * rise) + 4, "end", show_figure(100 * i * rise) + '%');
    }
    const auto longest =
        std::max(show_figure(low_, high_ - low_).size(), show_figure(high_, high_ - low_).size());
    const double step = round_step((high_ - low_) / (longest > 9 ? 3.5 : 6));
    for (double i = std::ceil(low_ / step); i * step <= high_; ++i) {
      shapes += svg_line(x(i * step), plot_top, x(i * step), y(0) + 4) +
                svg_text(x(i * step), y(0) + 18, "middle", show_figure(i * step, step));
    }
    return shapes;
  }

  std::string thresholds() const {
    std::string shapes;
    for (const OutputSummary::Threshold& threshold : output_.thresholds) {
      if (threshold.value < low_ || threshold.value > high_) continue;
      shapes += svg_line(x(threshold.value), plot_top, x(threshold.value), y(0), "mark");
    }
    return shapes;
  }

 private:
  const OutputSummary& output_;
  double low_;
  double high_;
  double most_share_;
};

std::string histogram_chart(const OutputSummary& output) {
  const auto& [edges, counts, below, above] = output.histogram;
  const double tallest =
      Axes(output, 1).share(std::max<std::uint64_t>(std::ranges::max(counts), 1));
  const Axes axes(output, tallest * 1.05);
  std::string shapes = axes.grid();
  for (std::size_t bin = 0; bin < counts.size(); ++bin) {
    const double width = edges[bin + 1] - edges[bin];
    const double top = axes.y(axes.share(counts[bin]));
    shapes += svg_bar(
        axes.x(edges[bin]), top, axes.x(edges[bin + 1]) - axes.x(edges[bin]) - 0.5, axes.y(0) - top,
        fmt::format("{} to {}: {}", show_figure(edges[bin], width),
                    show_figure(edges[bin + 1], width), count_of(counts[bin], "trial")));
  }
  const std::string outside = show_share(below + above, output.numbers) + " lie further out";
  return chart("Histogram", below + above > 0 ? outside : "", shapes + axes.thresholds());
}

std::string cumulative_chart(const OutputSummary& output) {
  const auto& [edges, counts, below, above] = output.histogram;
  const Axes axes(output, 1);
  std::string points;
  std::uint64_t count = below;
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    points += fmt::format("{:.1f},{:.1f} ", axes.x(edges[edge]), axes.y(axes.share(count)));
    if (edge < counts.size()) count += counts[edge];
  }
  return chart("Cumulative curve", "the chance of less",
               axes.grid() + "<polyline points=\"" + points + "\"/>" + axes.thresholds());
}

std::string tornado_chart(const Simulated& simulated, const OutputSummary& output) {
  constexpr double middle = 330;
  constexpr double unit = 120;
  constexpr double line = 24;
  const std::vector<Driver> drivers = drivers_of(simulated, output, most_tornado_bars);
  if (drivers.empty()) return {};
  const double bottom = plot_top + line * static_cast<double>(drivers.size());
  std::string shapes;
  for (const double tick : {-1.0, -0.5, 0.0, 0.5, 1.0}) {
    shapes += svg_line(middle + unit * tick, plot_top, middle + unit * tick, bottom) +
              svg_text(middle + unit * tick, bottom + 16, "middle", show_figure(tick));
  }
  double y = plot_top;
  for (const auto& [caption, correlation] : drivers) {
    shapes +=
        svg_text(middle - unit - 8, y + 16, "end", one_line(caption, 26)) +
        svg_bar(middle + unit * std::min(correlation, 0.0), y + 4, unit * std::abs(correlation),
                line - 8, caption, correlation < 0 ? "against" : "") +
        svg_text(498, y + 16, "end", fmt::format("{:+.2f}", correlation));
    y += line;
  }
  return chart("Tornado",
               "rank correlation over " + count_of(simulated.summary.correlated_trials, "trial"),
               shapes, bottom + 22);
}

}  // namespace

std::string html_page(const Simulated& simulated, const std::string& title,
                      const std::string& edits) {
  std::string page = fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n<h1>{0}</h1>\n<p>{2}</p>\n<pre>{3}</pre>\n",
      escaped(title), page_style, headline_of(simulated), escaped(edits));
  for (std::size_t i = 0; i < simulated.outputs.size(); ++i) {
    const OutputSummary& output = simulated.summary.outputs[i];
    page += "<h2>" + escaped(simulated.outputs[i].caption()) + "</h2>\n<section><table>\n";
    for (const auto& [name, value, note] : figures_of(simulated, output)) {
      page += fmt::format("<tr><th>{}<td>{}<td>{}\n", name, value, note);
    }
    page += "</table><div class=\"charts\">\n";
    if (output.numbers > 0 && i < most_charted_outputs) {
      page += histogram_chart(output) + cumulative_chart(output) + tornado_chart(simulated, output);
    }
    page += "</div></section>\n";
  }
  return page + "</html>\n";
}

}  // namespace filldown::cli
