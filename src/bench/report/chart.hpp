#pragma once

// Charts as SVG, which style.css colours.

#include <string>
#include <vector>

namespace stoker::bench {

struct Axis {
  enum Scale { linear, powers_of_two, powers_of_ten };

  /// Covers `least` to `most`. A linear axis starts at 0, and the others need positive ends.
  Axis(Scale kind, double least, double most, std::string name);

  /// From 0 at the low end to 1 at the high one.
  double place(double value) const;
  std::string tick_text(double value) const;

  Scale scale;
  std::string title;
  double low = 0;
  double high = 1;
  std::vector<double> ticks;
};

struct Point {
  double x;
  double y;
  std::string tip{};  ///< Shown under the pointer.
};

class Chart {
 public:
  Chart(Axis x, Axis y);

  /// Points in the order of x. The highest has its figure, and the first curve is shaded.
  void add_curve(std::size_t series, const std::vector<Point>& points);
  void add_dots(std::size_t series, const std::vector<Point>& points);
  /// A dashed line, with its label above its start.
  void add_limit(const Point& from, const Point& to, const std::string& label);

  const Axis& x() const { return x_; }
  const Axis& y() const { return y_; }
  /// `kind` is its class, and `description` its name for a screen reader.
  std::string svg(std::string_view kind, std::string_view description) const;

 private:
  double left_of(double x) const;
  double top_of(double y) const;
  std::string corners_of(const std::vector<Point>& points) const;

  Axis x_;
  Axis y_;
  std::string marks_;
  std::string labels_;
  std::vector<Point> figures_;  ///< Where they stand, in pixels.
};

}  // namespace stoker::bench
