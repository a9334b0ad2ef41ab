#include "report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "report/html.hpp"
#include "report/warped_axis.hpp"

namespace kriga::report {
namespace {

constexpr int pixels_per_character = 8;

bool starts_character(char byte) { return (byte & 0xC0) != 0x80; }

int longest_text(const std::vector<Tick>& ticks) {
  Index longest = 1;
  for (const Tick& tick : ticks) {
    longest = std::max(longest, std::ranges::count_if(tick.text, starts_character));
  }
  return static_cast<int>(longest);
}

std::string shortened(const std::string& text, Index characters) {
  const auto end = std::ranges::find_if(
      text, [&](char byte) { return starts_character(byte) && characters-- == 0; });
  return end == text.end() ? text : std::string(text.begin(), end) + "…";
}

std::vector<Tick> ticks_for(const Column& column, const Range& range, int most) {
  if (column.kind == ColumnKind::time) return time_ticks(range.low, range.high, most);
  if (column.kind != ColumnKind::label) return number_ticks(range.low, range.high, most);
  std::vector<Tick> ticks;
  const Index room = std::max<Index>(28 / std::max<Index>(std::ssize(column.labels), 1), 3);
  for (const std::string& label : column.labels) {
    ticks.push_back({static_cast<double>(ticks.size()), shortened(label, room)});
  }
  return ticks;
}

/// A narrow frame has room for some thirty characters, and a small panel for half as many; past
/// that it shows every other label.
std::string bottom_labels(const std::vector<Tick>& ticks,
                          const std::function<double(double)>& share, bool may_thin) {
  const Index characters = may_thin ? std::ssize(ticks) * (longest_text(ticks) + 1) : 0;
  const std::string_view thinned = characters > 34   ? " class=\"crowded\""
                                   : characters > 18 ? " class=\"tight\""
                                                     : "";
  std::string svg;
  for (std::size_t k = 0; k < ticks.size(); ++k) {
    const double percent = 100 * share(ticks[k].value);
    const bool overhangs = percent > 92 && ticks[k].text.size() > 5;
    svg += fmt::format(R"(<text x="{:.2f}%" y="100%" dy="17" text-anchor="{}"{}>{}</text>)",
                       percent, overhangs ? "end" : "middle", k % 2 == 1 ? thinned : "",
                       escaped(ticks[k].text));
  }
  return svg;
}

std::string axis_title(const Column& column, char axis) {
  if (column.name.empty()) return "";
  const std::string_view unit = column.kind == ColumnKind::latitude    ? " (°N)"
                                : column.kind == ColumnKind::longitude ? " (°E)"
                                                                       : "";
  return fmt::format("<div class=\"axis-title {}\">{}{}</div>\n", axis, escaped(column.name), unit);
}

}  // namespace

Column axis_of(const Provenance& provenance, Column column) {
  const auto unit = provenance.units.find(column.name);
  const auto time = provenance.times.find(column.name);
  if (unit != provenance.units.end()) column.name += " (" + unit->second + ")";
  if (time != provenance.times.end() &&
      (time->second == TimeSpelling::utc || time->second == TimeSpelling::offset)) {
    column.name += " (UTC)";
  }
  return column;
}

Plot::Plot(Column x, Column y, Shape shape, Warp warp)
    : x_(std::move(x)), y_(std::move(y)), shape_(shape), warp_(warp) {}

Plot& Plot::add(Mark mark, const std::string& legend, const std::string& style,
                std::string_view key) {
  marks_.emplace_back([mark = std::move(mark), pen = pen_](const Frame& frame) {
    return pen.empty() ? mark(frame) : fmt::format("<g{}>{}</g>", pen, mark(frame));
  });
  if (!legend.empty()) {
    legend_html_ += fmt::format(R"(<span><svg{}><path class="{}" d="{}"/></svg>{}</span>)", pen_,
                                style, key, escaped(legend));
  }
  return *this;
}

Plot& Plot::line(const Vector& along, const Vector& y, const std::string& legend,
                 const std::string& style) {
  const Vector x = warp_.apply(along);
  covered_.x.cover(x);
  covered_.y.cover(y);
  return add([=](const Frame& frame) { return line_mark(frame, x, y, style); }, legend, style,
             "M1 5h18");
}

Plot& Plot::band(const Vector& along, const Vector& lower, const Vector& upper,
                 const std::string& legend) {
  const Vector x = warp_.apply(along);
  covered_.x.cover(x);
  covered_.y.cover(lower).cover(upper);
  return add([=](const Frame& frame) { return band_mark(frame, x, lower, upper); }, legend, "band",
             "M0 0h20v10h-20z");
}

Plot& Plot::strokes(const Vector& along, const Vector& lower, const Vector& upper,
                    const std::string& legend, const std::string& style) {
  const Vector x = warp_.apply(along);
  covered_.x.cover(x);
  covered_.y.cover(lower).cover(upper);
  return add([=](const Frame& frame) { return strokes_mark(frame, x, lower, upper, style); },
             legend, style, "M4 5h12");
}

Plot& Plot::points(const Vector& along, const Vector& y, const std::string& legend,
                   const std::string& style) {
  const Vector x = warp_.apply(along);
  covered_.x.cover(x);
  covered_.y.cover(y);
  return add([=](const Frame& frame) { return points_mark(frame, x, y, style); }, legend, style,
             "M14 5h0");
}

Plot& Plot::limits(const Vector& along, const Vector& y, bool at_most, const std::string& legend) {
  const Vector x = warp_.apply(along);
  covered_.x.cover(x);
  covered_.y.cover(y);
  return add([=](const Frame& frame) { return limits_mark(frame, x, y, at_most); }, legend, "limit",
             "M14 5h0");
}

Plot& Plot::strays(const Vector& along, const Vector& y, const std::string& legend) {
  const Vector x = warp_.apply(along);
  return add([=](const Frame& frame) { return strays_mark(frame, x, y); }, legend, "stray",
             "M14 5h0");
}

Plot& Plot::names(const Vector& x, const Vector& y, const std::vector<std::string>& texts) {
  constexpr double narrowest = 280;  // The frame's pixels on a phone.
  std::vector<Eigen::Array3d> placed;
  for (Index k = 0; k < x.size(); ++k) {
    const std::string text = shortened(texts[k], 16);
    const Eigen::Array3d box(
        fixed_x_.value().share(x[k]), 1 - fixed_y_.value().share(y[k]),
        pixels_per_character * (longest_text({{0, text}}) + 1) / narrowest / 2);
    if (std::ranges::any_of(placed, [&](const Eigen::Array3d& other) {
          return std::abs(box[0] - other[0]) < box[2] + other[2] &&
                 std::abs(box[1] - other[1]) < 14 * aspect_ / narrowest;
        })) {
      continue;
    }
    placed.push_back(box);
    names_svg_ += fmt::format(R"(<text class="name" x="{:.2f}%" y="{:.2f}%" dy="-9">{}</text>)",
                              100 * std::max(std::min(box[0], 1 - box[2]), box[2]), 100 * box[1],
                              escaped(text));
  }
  return *this;
}

Plot& Plot::pen(const Color& color) {
  pen_ = fmt::format(" stroke=\"{}\"", css_color(color));
  return *this;
}

Plot& Plot::picture(Index width, Index height, std::function<Color(Index, Index)> pixel) {
  marks_.emplace_back(
      [=, pixel = std::move(pixel)](const Frame&) { return image_mark(width, height, pixel); });
  return *this;
}

Plot& Plot::rug(const Vector& along) {
  const Vector x = warp_.apply(along);
  marks_.emplace_back([=](const Frame& frame) { return rug_mark(frame, x); });
  return *this;
}

Plot& Plot::field(const Matrix& values, const ColorScale& colors, const Matrix& opacity) {
  colors_ = colors;
  marks_.emplace_back([=](const Frame&) { return field_mark(values, colors, opacity); });
  return *this;
}

Plot& Plot::tinted_points(const Vector& x, const Vector& y, const Vector& values,
                          const ColorScale& colors) {
  colors_ = colors;
  covered_.x.cover(x);
  covered_.y.cover(y);
  marks_.emplace_back(
      [=](const Frame& frame) { return tinted_points_mark(frame, x, y, values, colors); });
  return *this;
}

Plot& Plot::fix_x(const Range& range) {
  fixed_x_ = Range().cover(warp_.apply(Eigen::Vector2d(range.low, range.high))).padded(0);
  return *this;
}

Plot& Plot::fix_y(const Range& range) {
  fixed_y_ = range.padded(0);
  return *this;
}

Plot& Plot::without_y_ticks() {
  y_.kind = ColumnKind::label;
  y_.labels.clear();
  return *this;
}

Plot& Plot::without_ticks() {
  x_ = y_ = {"", ColumnKind::label};
  return *this;
}

Plot& Plot::aspect(double ratio) {
  aspect_ = ratio;
  return *this;
}

std::string Plot::color_bar() const {
  if (!colors_) return "";
  constexpr int most_steps = 12;
  const int steps = std::min(colors_->shades(), most_steps);
  std::string gradient;
  for (int k = 0; k < steps; ++k) {
    gradient += "," + css_color(colors_->at(1.0 * k / (steps - 1)));
    if (steps < most_steps) gradient += fmt::format(" 0 {}%", 100 * (k + 1) / steps);
  }
  const auto share = [&](double value) { return colors_->position(value); };
  return fmt::format(
      "<div class=\"frame\"><svg class=\"colors\" style=\"background:linear-gradient(90deg{})\">"
      "{}</svg></div>\n",
      gradient, bottom_labels(colors_->ticks(), share, true));
}

std::string Plot::html(std::string_view title, std::string_view caption) const {
  const Frame frame = {fixed_x_.value_or(covered_.x.padded(0.02)),
                       fixed_y_.value_or(covered_.y.padded(0.04))};
  const bool is_long = shape_ == Shape::wide || shape_ == Shape::strip;
  const bool is_low = shape_ == Shape::strip || aspect_ > 1.5;
  const auto ticks_across = [&](int most) {
    return warp_ ? warped_ticks(frame.x, most, warp_) : ticks_for(x_, frame.x, most);
  };
  std::vector<Tick> x_ticks = ticks_across(is_long ? 10 : 6);
  // Halved on a phone, the labels must still fit.
  if (std::ssize(x_ticks) * (longest_text(x_ticks) + 1) > 68) x_ticks = ticks_across(5);
  const std::vector<Tick> y_ticks = ticks_for(y_, frame.y, is_low ? 5 : 7);

  std::string svg;
  for (const Tick& tick : x_ticks) {
    svg += fmt::format(R"(<line x1="{0:.2f}%" x2="{0:.2f}%" y2="100%"/>)",
                       100 * frame.x.share(tick.value));
  }
  for (const Tick& tick : y_ticks) {
    svg += fmt::format(R"(<line y1="{0:.2f}%" y2="{0:.2f}%" x2="100%"/>)"
                       R"(<text y="{0:.2f}%" dx="-6" dy="4" text-anchor="end">{1}</text>)",
                       100 - 100 * frame.y.share(tick.value), escaped(tick.text));
  }
  svg += bottom_labels(
      x_ticks, [&](double value) { return frame.x.share(value); }, x_.kind != ColumnKind::label);
  svg += fmt::format(
      "\n<rect width=\"100%\" height=\"100%\"/>"
      "<svg viewBox=\"0 0 {0} {0}\" preserveAspectRatio=\"none\">\n",
      frame_units);
  for (const Mark& mark : marks_) svg += mark(frame);

  constexpr std::array<std::string_view, 5> shape_names = {"wide", "half", "strip", "panel",
                                                           "square"};
  // Wide enough for most labels, so that neighbouring plots line up.
  const bool is_bare = x_ticks.empty() && y_ticks.empty();
  const int gutter = is_bare ? 0 : pixels_per_character * std::max(longest_text(y_ticks), 4) + 6;
  std::string html =
      fmt::format("<figure style=\"--gutter:{}px{}\">\n", gutter, is_bare ? ";--foot:0" : "");
  if (!title.empty()) html += fmt::format("<h3>{}</h3>\n", escaped(title));
  if (!legend_html_.empty()) html += fmt::format("<div class=\"legend\">{}</div>\n", legend_html_);
  html += axis_title(y_, 'y');
  html += fmt::format(
      "<div class=\"frame\"><svg role=\"img\" aria-label=\"{}\" "
      "class=\"{}\"{}>\n{}</svg>{}</svg></div>\n",
      escaped(title.empty() ? fmt::format("{} against {}", y_.name, x_.name) : title),
      shape_names.at(static_cast<std::size_t>(shape_)),
      shape_ == Shape::square ? fmt::format(" style=\"aspect-ratio:{:.4f}\"", aspect_) : "", svg,
      names_svg_);
  html += axis_title(x_, 'x') + color_bar();
  if (!caption.empty()) html += fmt::format("<figcaption>{}</figcaption>\n", escaped(caption));
  return html + "</figure>\n";
}

}  // namespace kriga::report
