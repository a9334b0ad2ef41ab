#include "data/time.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

namespace kriga {
namespace {

constexpr double no_day = std::numeric_limits<double>::quiet_NaN();

constexpr std::array<std::string_view, 12> month_names = {
    "january", "february", "march",     "april",   "may",      "june",
    "july",    "august",   "september", "october", "november", "december"};
constexpr std::array<std::string_view, 7> weekday_names = {
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"};
constexpr std::array<std::string_view, 6> filler_words = {"st", "nd", "rd", "th", "of", "at"};
constexpr std::array<std::string_view, 9> date_punctuation = {"-",  "/",  ".",  "年", "月",
                                                              "日", "년", "월", "일"};

/// The position from 1 of the name that `word` abbreviates, or 0.
template <std::size_t count>
int abbreviated(std::string_view word, const std::array<std::string_view, count>& names) {
  const auto found = std::ranges::find_if(
      names, [&](std::string_view name) { return word.size() >= 3 && name.starts_with(word); });
  return found == names.end() ? 0 : static_cast<int>(found - names.begin()) + 1;
}

std::chrono::year_month_day calendar_date(double whole_days) {
  return std::chrono::sys_days(std::chrono::days(static_cast<long>(whole_days)));
}

double day_count(const std::chrono::year_month_day& date) {
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

struct Digits {
  int value = 0;
  int count = 0;
};

double date_from(Digits year, Digits month, Digits day) {
  if ((year.count != 2 && year.count != 4) || month.count > 2 || day.count > 2) return no_day;
  if (year.count == 2) year.value += year.value < 69 ? 2000 : 1900;
  const auto date = std::chrono::year(year.value) / month.value / day.value;
  return date.ok() ? day_count(date) : no_day;
}

double ordinal_date(Digits year, Digits day) {
  const double date = date_from(year, {1, 1}, {1, 1}) + day.value - 1;
  return day.value > 0 && date <= date_from(year, {12, 2}, {31, 2}) ? date : no_day;
}

/// An ISO week belongs to the year of its Thursday.
double monday_of(int year, int week) {
  using namespace std::chrono;
  const sys_days thursday =
      sys_days(std::chrono::year(year) / January / Thursday[1]) + weeks(week - 1);
  return year_month_day(thursday).year() == std::chrono::year(year) ? day_count(thursday) - 3
                                                                    : no_day;
}

/// Takes a spelling apart into up to three numbers, a month's name, a clock and a zone, in
/// whatever order they come, and then asks which dates those can be.
class TimeReader {
 public:
  explicit TimeReader(std::string_view text) : rest_(text) {}

  std::optional<WrittenTime> read() {
    while (!rest_.empty()) {
      if (!(at_digit() ? take_number() : at_letter() ? take_word() : take_punctuation())) return {};
    }
    WrittenTime time = dates();
    if (std::ranges::all_of(time.days, [](double day) { return std::isnan(day); })) return {};
    for (double& day : time.days) day += (clock_.value_or(0) - offset_) / seconds_per_day;
    time.zoned = zoned_;
    time.offset = offset_ != 0;
    time.dated = count_ > 0;
    time.ordinal = is_ordinal();
    time.clocked = clock_.value_or(0) != 0;
    return time;
  }

 private:
  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool at_letter() const { return !rest_.empty() && lower() >= 'a' && lower() <= 'z'; }
  char lower() const { return static_cast<char>(rest_[0] | 0x20); }

  bool is_ordinal() const {
    return count_ == 2 && month_ == 0 && numbers_[0].count == 4 && numbers_[1].count == 3 &&
           hyphened_;
  }

  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }

  Digits take_digits(int most) {
    Digits digits;
    for (; at_digit() && digits.count < most; ++digits.count, rest_.remove_prefix(1)) {
      digits.value = 10 * digits.value + (rest_[0] - '0');
    }
    return digits;
  }

  bool take_number() {
    const Digits number = take_digits(9);
    if (take(":")) return take_clock(number);
    if (number.count == 8 && count_ == 0) {
      numbers_ = {
          {{number.value / 10000, 4}, {number.value / 100 % 100, 2}, {number.value % 100, 2}}};
      count_ = 3;
      return punctuated_ = true;
    }
    if (count_ == 3) return false;
    numbers_.at(count_++) = number;
    return true;
  }

  bool take_clock(Digits hour) {
    const Digits minute = take_digits(2);
    const bool has_seconds = take(":") || at_digit();
    const Digits second = take_digits(2);
    double seconds = 3600.0 * hour.value + 60 * minute.value + second.value;
    if (has_seconds && (take(".") || take(","))) {
      const Digits fraction = take_digits(9);
      seconds += fraction.value / std::pow(10.0, fraction.count);
    }
    if (clock_ || hour.count > 2 || minute.count != 2 || (has_seconds && second.count != 2) ||
        minute.value > 59 || second.value > 60 || seconds > seconds_per_day + 1 || at_digit()) {
      return false;
    }
    clock_ = seconds;
    return true;
  }

  bool take_offset(int sign) {
    const Digits hours = take_digits(2);
    take(":");
    const Digits minutes = take_digits(2);
    offset_ = sign * (3600.0 * hours.value + 60 * minutes.value);
    zoned_ = true;
    // After a clock time with no date, "-11:00" more likely ends a range.
    return count_ > 0 && hours.count > 0 && hours.value <= 14 && minutes.value <= 59;
  }

  bool take_word() {
    std::string word;
    for (; at_letter() && word.size() < 10; rest_.remove_prefix(1)) word += lower();
    if (word == "t" && (count_ == 3 || is_ordinal())) {
      const Digits hour = take_digits(2);
      take(":");
      return take_clock(hour);
    }
    if (word == "z" || word == "utc" || word == "gmt") return zoned_ = clock_.has_value();
    if (word == "w" && count_ == 1 && numbers_[0].count == 4) {
      week_ = take_digits(2).value;
      return week_ > 0;
    }
    if ((word == "a" || word == "p") && (take(".m.") || take(". m.") || take(".M."))) word += 'm';
    if (word == "am" || word == "pm") {
      constexpr double noon = seconds_per_day / 2;
      if (!clock_ || *clock_ >= noon + 3600) return false;
      clock_ = std::fmod(*clock_, noon) + (word == "pm" ? noon : 0);
      return true;
    }
    if (month_ != 0 && !abbreviated(word, month_names)) return is_filler(word);
    if (month_ != 0) return false;
    if (word == "q" || word == "m") {
      const int period = take_digits(2).value;
      month_ = word == "q" ? 3 * period - 2 : period;
      numbered_period_ = true;
      return month_ >= 1 && month_ <= 12;
    }
    month_ = abbreviated(word, month_names);
    month_position_ = count_;
    return month_ != 0 || is_filler(word);
  }

  static bool is_filler(std::string_view word) {
    return abbreviated(word, weekday_names) != 0 ||
           std::ranges::find(filler_words, word) != filler_words.end();
  }

  bool take_punctuation() {
    if (clock_ && take("+")) return take_offset(1);
    if (clock_ && count_ > 0 && take("-")) return take_offset(-1);
    // Current systems put a narrow no-break space before AM and PM.
    if (take(" ") || take(",") || take("_") || take("\u202F") || take("\u00A0")) return true;
    if (count_ == 0 && month_ == 0) return take(".");
    hyphened_ = hyphened_ || rest_[0] == '-';
    dotted_ = dotted_ || rest_[0] == '.';
    return punctuated_ = std::ranges::any_of(date_punctuation,
                                             [&](std::string_view mark) { return take(mark); });
  }

  WrittenTime dates() const {
    const auto [a, b, c] = numbers_;
    const Digits month = {month_, 2};
    const Digits first = {1, 1};
    const bool short_year = count_ > 0 && a.count != 4 && b.count != 4 && c.count != 4;
    const auto only = [&](double day) { return WrittenTime{{day, day, day}, short_year}; };

    if (week_ != 0)
      return only(count_ == 1 && month_ == 0 && !clock_ ? monday_of(a.value, week_) : no_day);
    if (is_ordinal()) return only(ordinal_date(a, b));
    if (month_ == 0 && count_ == 0) return only(clock_ ? 0 : no_day);
    if (month_ == 0 && count_ == 3 && punctuated_) {
      if (a.count == 4) return only(date_from(a, b, c));
      return {{date_from(c, b, a), date_from(c, a, b), date_from(a, b, c)}, short_year};
    }
    if (month_ != 0 && count_ == 2 && !numbered_period_) {
      if (a.count == 4) return only(month_position_ == 1 ? date_from(a, month, b) : no_day);
      return only(month_position_ < 2 ? date_from(b, month, a) : no_day);
    }
    if (clock_) return only(no_day);
    if (month_ == 0 && count_ == 2 && punctuated_ && !dotted_ && !short_year) {
      return only(a.count == 4 ? date_from(a, b, first) : date_from(b, a, first));
    }
    // Spreadsheets write a month as Mar-58, and a day with no year as 24-Mar.
    const bool spreadsheet_month = punctuated_ && month_position_ == 0 && !numbered_period_;
    if (month_ != 0 && count_ == 1 && (!short_year || spreadsheet_month)) {
      WrittenTime time = only(date_from(a, month, first));
      constexpr Digits leap_year = {2000, 4};
      if (!std::isnan(date_from(leap_year, month, a))) time.month_and_day = {month_, a.value};
      return time;
    }
    return only(no_day);
  }

  std::string_view rest_;
  std::array<Digits, 3> numbers_{};
  std::size_t count_ = 0;
  int month_ = 0;
  int week_ = 0;
  std::size_t month_position_ = 0;  ///< How many numbers came before the month's name.
  bool numbered_period_ = false;    ///< Q1 or M01.
  bool punctuated_ = false;
  bool hyphened_ = false;
  bool dotted_ = false;
  std::optional<double> clock_;  ///< Seconds after midnight.
  double offset_ = 0;            ///< Seconds ahead of UTC.
  bool zoned_ = false;
};

std::string capitalized(std::string_view name) {
  return static_cast<char>(name[0] - 'a' + 'A') + std::string(name.substr(1));
}

auto count_marks(std::string_view text) {
  return std::ranges::count_if(text, [](char c) { return c < '0' || c > '9'; });
}

}  // namespace

std::optional<WrittenTime> read_time(std::string_view text) { return TimeReader(text).read(); }

std::optional<WrittenTime> read_compact_time(std::string_view text) {
  const bool dotted = text.size() == 7 && text[2] == '.';
  if (!dotted && (text.size() < 6 || text.size() > 14 || text.size() % 2 != 0)) return {};
  const std::string_view year = text.substr(dotted ? 3 : 0, 4);
  // Older dates are known only to the day, and 17… with ten digits is a Unix time.
  if (year < (text.size() == 8 ? "1700" : "1900") || year > "2100") return {};
  if (count_marks(text) != (dotted ? 1 : 0)) return {};
  if (text.size() < 8) return read_time(fmt::format("{}-{}", year, text.substr(dotted ? 0 : 4, 2)));
  if (text.size() == 8) return read_time(text);
  return read_time(fmt::format("{}T{:0<4}", text.substr(0, 8), text.substr(8)));
}

std::optional<WrittenTime> read_terse_time(std::string_view text) {
  if (text.size() != 6 && text.size() != 7) return {};
  const bool dotted = text[4] == '.';
  if (count_marks(text) != (dotted ? 1 : 0)) return {};
  if (text.size() == 6 && !dotted) {
    return read_time(fmt::format("{}-{}-{}", text.substr(0, 2), text.substr(2, 2), text.substr(4)));
  }
  const std::string_view year = text.substr(0, 4);
  if (year < "1700" || year > "2100") return {};
  // A spreadsheet saves 2024.10 as 2024.1.
  return read_time(fmt::format("{}-{:0<2}", year, text.substr(dotted ? 5 : 4)));
}

std::string format_time(double days) {
  if (!(std::abs(days) < calendar_reach)) return fmt::format("day {}", days);

  // Far from 1970 a double no longer resolves a microsecond.
  const double ticks_per_second = std::abs(days) < 32768 ? 1e6 : 1e3;
  double day = std::floor(days);
  double ticks = std::round((days - day) * seconds_per_day * ticks_per_second);
  if (ticks == seconds_per_day * ticks_per_second) {
    ticks = 0;
    ++day;
  }
  const auto date = calendar_date(day);
  std::string text =
      fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                  static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
  const auto minutes = static_cast<int>(ticks / (60 * ticks_per_second));
  const double seconds = (ticks - minutes * 60 * ticks_per_second) / ticks_per_second;
  if (ticks > 0) text += fmt::format("T{:02}:{:02}", minutes / 60, minutes % 60);
  if (seconds > 0) {
    text += fmt::format(":{:09.6f}", seconds);
    text.erase(text.find_last_not_of('0') + 1);
    if (text.back() == '.') text.pop_back();
  }
  return text;
}

std::string format_clock(double days) {
  const std::string text = format_time(days);
  const std::size_t clock = text.find('T');
  return clock != std::string::npos ? text.substr(clock + 1) : days < 0.5 ? "00:00" : "24:00";
}

std::string CalendarTime::month_name() const { return capitalized(month_names.at(month - 1)); }
std::string CalendarTime::weekday_name() const {
  return capitalized(weekday_names.at(weekday - 1));
}

CalendarTime calendar_time(double days) {
  const double seconds =
      std::round(std::clamp(days, -calendar_reach, calendar_reach) * seconds_per_day);
  const double day = std::floor(seconds / seconds_per_day);
  const auto clock = static_cast<int>(seconds - day * seconds_per_day);
  const auto date = calendar_date(day);
  return {.year = static_cast<int>(date.year()),
          .month = static_cast<int>(static_cast<unsigned>(date.month())),
          .day = static_cast<int>(static_cast<unsigned>(date.day())),
          .weekday = static_cast<int>(std::chrono::weekday(date).iso_encoding()),
          .day_of_year = static_cast<int>(day - day_count(date.year() / 1 / 1)) + 1,
          .hour = clock / 3600,
          .minute = clock / 60 % 60,
          .second = clock % 60};
}

double add_months(double days, int months) {
  const double day = std::floor(days);
  auto date = calendar_date(day) + std::chrono::months(months);
  if (!date.ok()) date = date.year() / date.month() / std::chrono::last;
  return day_count(date) + (days - day);
}

}  // namespace kriga
