#include "report/html.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "kriga/execution.hpp"
#include "report/style.hpp"

namespace kriga::report {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      html += fmt::format("&#{};", int{c});
    } else {
      html += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
  }
  return html;
}

std::string rounded(double value, int digits) {
  if (!std::isfinite(value)) return "–";
  if (value < 0) return "−" + rounded(-value, digits);
  const std::string scientific = fmt::format("{:.{}e}", value + 0.0, digits - 1);
  const std::size_t e = scientific.find('e');
  const int power = std::stoi(scientific.substr(e + 1));
  const auto trimmed = [](std::string text) {
    if (text.find('.') == std::string::npos) return text;
    text.erase(text.find_last_not_of('0') + 1);
    if (text.ends_with('.')) text.pop_back();
    return text;
  };
  if (power < -6 || power > 11) {
    constexpr std::array<std::string_view, 10> raised = {"⁰", "¹", "²", "³", "⁴",
                                                         "⁵", "⁶", "⁷", "⁸", "⁹"};
    std::string text = trimmed(scientific.substr(0, e)) + (power < 0 ? " × 10⁻" : " × 10");
    for (const char digit : std::to_string(std::abs(power))) text += raised.at(digit - '0');
    return text;
  }
  if (power >= 4 && power >= digits - 1)
    return counted(std::lround(power < 7 ? value : std::stod(scientific)));
  return trimmed(fmt::format("{:.{}f}", value + 0.0, std::max(digits - 1 - power, 0)));
}

std::string counted(long count) { return fmt::to_string(fmt::group_digits(count)); }

std::string paragraph(std::string_view text) { return fmt::format("<p>{}</p>\n", escaped(text)); }

std::string bullets(const std::vector<std::string>& texts) {
  std::string html;
  for (const std::string& text : texts) html += fmt::format("<li>{}.</li>\n", escaped(text));
  return html.empty() ? html : fmt::format("<ul>\n{}</ul>\n", html);
}

std::string section(std::string_view heading, std::string_view html) {
  if (html.empty()) return "";
  return fmt::format("<section>\n<h2>{}</h2>\n{}</section>\n", escaped(heading), html);
}

std::string side_by_side(std::string_view html, int least_width) {
  return fmt::format("<div class=\"side-by-side\" style=\"--least:{}rem\">\n{}</div>\n",
                     least_width, html);
}

std::string in_pairs(std::string_view html) {
  return fmt::format("<div class=\"pairs\">\n{}</div>\n", html);
}

std::string folded_away(std::string_view title, std::string_view html) {
  return fmt::format("<details>\n<summary>{}</summary>\n{}</details>\n", escaped(title), html);
}

std::string card(std::string_view value, std::string_view meaning, std::string_view name) {
  return fmt::format("<div>{}<b>{}</b>{}</div>\n",
                     name.empty() ? "" : fmt::format("<strong>{}</strong>", escaped(name)),
                     escaped(value), escaped(meaning));
}

std::string cards(std::string_view html) {
  return html.empty() ? "" : fmt::format("<div class=\"cards\">\n{}</div>\n", html);
}

namespace {

/// A narrow screen may break a parameter's path at its dots.
std::string breakable(std::string_view text) {
  std::string html;
  for (const char c : escaped(text)) html += c == '.' ? std::string(".<wbr>") : std::string(1, c);
  return html;
}

}  // namespace

std::string text_table(const std::vector<std::vector<std::string>>& rows) {
  std::string html = "<div class=\"scrolls\"><table>\n";
  for (const auto& row : rows) {
    html += "<tr>";
    for (const std::string& cell : row) {
      html += fmt::format("<{0}>{1}</{0}>", &row == rows.data() ? "th" : "td",
                          &cell == row.data() ? breakable(cell) : escaped(cell));
    }
    html += "</tr>\n";
  }
  return html + "</table></div>\n";
}

std::string bar_chart(const std::vector<std::string>& labels, const std::vector<double>& values,
                      const std::vector<std::string>& value_texts) {
  if (values.empty()) return "";
  const double largest = std::ranges::max(values);
  std::string html = "<div class=\"bars\">\n";
  for (std::size_t i = 0; i < values.size(); ++i) {
    html += fmt::format("<span>{}</span><i style=\"width:{:.1f}%\"></i><span>{}</span>\n",
                        escaped(labels[i]), largest > 0 ? 100 * values[i] / largest : 0.0,
                        escaped(value_texts[i]));
  }
  return html + "</div>\n";
}

std::string document(std::string_view title, std::string_view html) {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>{}</title>
<link rel="icon" href="data:,">
<style>{}</style>
</head>
<body>
<main>
{}</main>
<footer>Made by kriga {}</footer>
</body>
</html>
)",
                     escaped(title), style_sheet, html, escaped(build_info().version));
}

}  // namespace kriga::report
