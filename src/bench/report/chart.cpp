#include "bench/report/chart.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "bench/report/html.hpp"
#include "support/text.hpp"

namespace stoker::bench {
namespace {

// In the units of the view box.
constexpr double chart_width = 560;
constexpr double chart_height = 290;
constexpr double plot_left = 52;
constexpr double plot_right = chart_width - 20;
constexpr double plot_top = 30;
constexpr double plot_bottom = chart_height - 42;

// The least of 1, 2 and 5 times a power of ten that is not below `least`.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

}  // namespace

Axis::Axis(Scale kind, double least, double most, std::string name)
    : scale(kind), title(std::move(name)) {
  if (scale == linear) {
    high = most > 0 ? most : 1;
    const double step = round_step(high / 7);
    for (int i = 0; i * step <= high; ++i) ticks.push_back(i * step);
    return;
  }
  const double base = scale == powers_of_two ? 2 : 10;
  const auto exponent = [&](double value) { return std::log2(value) / std::log2(base); };
  const bool narrow = most < 2 * least;
  low = narrow ? least / 2 : least;
  high = narrow ? most * 2 : most;
  const int first = static_cast<int>(std::ceil(exponent(low) - 1e-9));
  const int last = static_cast<int>(std::floor(exponent(high) + 1e-9));
  for (int power = first; power <= last; power += (last - first) / 9 + 1)
    ticks.push_back(std::pow(base, power));
}

double Axis::place(double value) const {
  return scale == linear ? value / high : std::log(value / low) / std::log(high / low);
}

std::string Axis::tick_text(double value) const {
  if (scale == powers_of_two && high > 65536)
    return fmt::format(R"(2<tspan dy="-5" font-size="9">{:.0f}</tspan>)", std::log2(value));
  return value >= 1000 && scale != powers_of_two ? figure_text(value) : fmt::format("{:g}", value);
}

Chart::Chart(Axis x, Axis y) : x_(std::move(x)), y_(std::move(y)) {}

double Chart::left_of(double x) const {
  return std::lerp(plot_left + 8, plot_right - 8, x_.place(x));
}
double Chart::top_of(double y) const { return std::lerp(plot_bottom, plot_top, y_.place(y)); }

std::string Chart::corners_of(const std::vector<Point>& points) const {
  return join(points, " ", [&](const Point& point) {
    return fmt::format("{:.1f},{:.1f}", left_of(point.x), top_of(point.y));
  });
}

void Chart::add_dots(std::size_t series, const std::vector<Point>& points) {
  for (const Point& point : points) {
    marks_ += fmt::format(
        "<circle class=\"{}\" cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"{}\"><title>{}</title></circle>\n",
        html::colour(series), left_of(point.x), top_of(point.y), points.size() > 24 ? 2.6 : 4,
        html::escaped(point.tip));
  }
}

void Chart::add_curve(std::size_t series, const std::vector<Point>& points) {
  if (points.empty()) return;
  const std::string colour = html::colour(series);
  if (figures_.empty()) {
    marks_ +=
        fmt::format("<polygon class=\"area {}\" points=\"{} {}\"/>\n", colour, corners_of(points),
                    corners_of({{points.back().x, 0}, {points.front().x, 0}}));
  }
  marks_ +=
      fmt::format("<polyline class=\"line {}\" points=\"{}\"/>\n", colour, corners_of(points));
  add_dots(series, points);

  const Point& best = *std::ranges::max_element(points, {}, &Point::y);
  Point at{left_of(best.x), top_of(best.y) - 10};
  const auto collides = [&](const Point& other) {
    return std::abs(other.x - at.x) < 40 && std::abs(other.y - at.y) < 13;
  };
  if (std::ranges::any_of(figures_, collides)) at.y += 29;
  if (std::ranges::any_of(figures_, collides)) return;
  figures_.push_back(at);
  labels_ += fmt::format(
      "<text class=\"label best {}\" x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"middle\">{}</text>\n",
      colour, at.x, at.y, figure_text(best.y));
}

void Chart::add_limit(const Point& from, const Point& to, const std::string& label) {
  marks_ += fmt::format("<polyline class=\"limit\" points=\"{}\"/>\n", corners_of({from, to}));
  const double x = left_of(from.x);
  const double y = top_of(from.y);
  const double slope = (top_of(to.y) - y) / (left_of(to.x) - x);
  labels_ += fmt::format(
      "<text class=\"label\" y=\"-6\" text-anchor=\"{}\" "
      "transform=\"translate({:.1f} {:.1f}) rotate({:.1f})\">{}</text>\n",
      from.x < to.x ? "start" : "end", x, y, std::atan(slope) * 180 / std::numbers::pi,
      html::escaped(label));
}

std::string Chart::svg(std::string_view kind, std::string_view description) const {
  std::string frame;
  for (const double tick : y_.ticks) {
    frame += fmt::format(
        "<path class=\"grid\" d=\"M{0},{1:.1f}H{2}\"/>"
        "<text x=\"{0}\" y=\"{1:.1f}\" dx=\"-8\" dy=\"4\" text-anchor=\"end\">{3}</text>\n",
        plot_left, top_of(tick), plot_right, y_.tick_text(tick));
  }
  for (const double tick : x_.ticks) {
    frame += fmt::format(
        "<path class=\"grid\" d=\"M{0:.1f},{1}v5\"/>"
        "<text x=\"{0:.1f}\" y=\"{1}\" dy=\"20\" text-anchor=\"middle\">{2}</text>\n",
        left_of(tick), plot_bottom, x_.tick_text(tick));
  }
  frame += fmt::format(
      "<text x=\"0\" y=\"16\">{}</text><text x=\"{}\" y=\"{}\" text-anchor=\"middle\">{}</text>\n",
      html::escaped(y_.title), (plot_left + plot_right) / 2, chart_height - 4,
      html::escaped(x_.title));
  return fmt::format(
      "<svg class=\"{}\" viewBox=\"0 0 {} {}\" role=\"img\" aria-label=\"{}\">\n{}{}{}</svg>\n",
      kind, chart_width, chart_height, html::escaped(description), frame, marks_, labels_);
}

}  // namespace stoker::bench
