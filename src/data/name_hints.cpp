#include "data/name_hints.hpp"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <string_view>
#include <vector>

namespace kriga {
namespace {

/// In lower case, split at anything but letters and at inner capitals, up to any bracket.
std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words(1);
  unsigned char previous = 0;
  for (const unsigned char c : name.substr(0, name.find_first_of("([", 1))) {
    const bool is_letter = std::isalpha(c) != 0 || c >= 0x80;
    if (!is_letter || (std::isupper(c) != 0 && std::islower(previous) != 0)) words.emplace_back();
    if (is_letter) words.back() += static_cast<char>(std::tolower(c));
    previous = c;
  }
  std::erase(words, "");
  return words;
}

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

}  // namespace

bool is_placeholder(const std::string& name) {
  return name.size() > 1 && name.find_first_not_of("0123456789", 1) == std::string::npos;
}

CoordinateName as_coordinate(const std::string& name) {
  std::string flat = name;
  std::ranges::replace_if(
      flat, [](char c) { return c == '(' || c == '['; }, ' ');
  std::vector<std::string> words = words_of(flat);
  CoordinateName result;
  if (words.size() > 1 && is_among(words.back(), {"m", "km", "cm", "mm", "um", "µm", "nm", "ft",
                                                  "mi", "px", "metres", "meters", "feet"})) {
    result.unit = words.back();
    words.pop_back();
  }
  const auto is_filler = [](std::string_view word) {
    return is_among(word, {"coord", "coords", "coordinate", "loc", "location", "pos", "position",
                           "utm", "grid", "map", "point", "proj"});
  };
  bool filled = std::erase_if(words, is_filler) > 0;
  if (words.size() != 1) return result;
  std::string& word = words.front();
  if (is_filler(word.substr(1))) {
    word.resize(1);
    filled = true;
  }
  if (!filled && name.find_first_of("0123456789") != std::string::npos) return result;
  result.coordinate =
      is_among(word, {"x", "east", "easting", "eastings"}) || (filled && word == "e")
          ? Coordinate::east
      : is_among(word, {"y", "north", "northing", "northings"}) || (filled && word == "n")
          ? Coordinate::north
      : is_among(word, {"z", "depth"}) ? Coordinate::depth
                                       : Coordinate::none;
  result.style = is_among(word, {"x", "y", "z"}) ? "letter" : "compass";
  return result;
}

bool names_individuals(const std::string& name) {
  const std::vector<std::string> words = words_of(name);
  if (words.empty()) return false;
  const NameHint hint = hint_of(name);
  return hint == NameHint::identifier ||
         (is_among(words.front(), {"subject", "patient", "participant", "individual", "person"}) &&
          (words.size() == 1 || (words.size() == 2 && hint == NameHint::counter)));
}

NameHint hint_of(const std::string& name) {
  std::vector<std::string> words = words_of(name);
  if (words.empty()) return NameHint::identifier;
  if (is_placeholder(name)) return NameHint::counter;
  if (is_among(words.front(), {"id", "uid"})) return NameHint::identifier;
  while (words.size() > 1 && is_among(words.back(), {"s", "ms", "sec", "min", "h", "hr", "d", "utc",
                                                     "bp", "deg", "degrees", "dd", "wgs"})) {
    words.pop_back();
  }
  const std::string& noun = words.back();
  if (is_among(noun, {"id", "uid", "row", "rownames", "unnamed", "serial", "key"})) {
    return NameHint::identifier;
  }
  if (is_among(noun, {"i",    "n",     "no",          "nr",     "num",      "number", "index",
                      "idx",  "obs",   "observation", "sample", "specimen", "record", "run",
                      "case", "entry", "line",        "item",   "seq",      "test",   "trial"})) {
    return NameHint::counter;
  }
  // A capital T is a temperature.
  if ((noun == "t" && name.starts_with('t')) ||
      is_among(noun,
               {"time",    "timestamp", "date",    "year", "years", "yr",   "quarter", "month",
                "months",  "week",      "weeks",   "day",  "days",  "hour", "hours",   "minute",
                "minutes", "second",    "seconds", "step", "epoch", "cycle"})) {
    return NameHint::time;
  }
  if (is_among(noun, {"lat", "latitude"})) return NameHint::latitude;
  return is_among(noun, {"lon", "long", "lng", "longitude"}) ? NameHint::longitude : NameHint::none;
}

}  // namespace kriga
