#include "batch/moment.h"

#include <array>
#include <chrono>

#include "base/text.h"

namespace drumlin {
namespace {

// Takes parts off the front of the text. After a failure it goes on, and says so at the end.
class Scanner {
 public:
  Scanner(std::string_view text, Spelling spelling)
      : rest_(text), strict_(spelling == Spelling::iso) {}

  bool strict() const { return strict_; }
  bool at_end() const { return rest_.empty(); }
  bool at_digit() const { return !at_end() && is_digit(rest_.front()); }
  bool succeeded() const { return sound_ && at_end(); }
  void require(bool condition) { sound_ = sound_ && condition; }

  bool take(std::string_view any_of) {
    if (at_end() || !any_of.contains(rest_.front())) return false;
    rest_.remove_prefix(1);
    return true;
  }

  bool take_word(std::string_view word) {
    if (strict_ || !equal_ignoring_case(rest_.substr(0, word.size()), word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  /// Two digits, of which people leave out a leading zero.
  int short_number(int most) {
    return number(!strict_ && (rest_.size() < 2 || !is_digit(rest_[1])) ? 1 : 2, most);
  }

  int number(int digits, int most) {
    int value = 0;
    for (; digits > 0 && at_digit(); --digits, rest_.remove_prefix(1)) {
      value = (value * 10) + (rest_.front() - '0');
    }
    require(digits == 0 && value <= most);
    return value;
  }

 private:
  std::string_view rest_;
  bool strict_;
  bool sound_ = true;
};

int take_month_name(Scanner& text) {
  constexpr std::array<std::string_view, 12> names{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
  int month = 1;
  for (const std::string_view name : names) {
    if (text.take_word(name) || text.take_word(name.substr(0, 3))) return month;
    ++month;
  }
  return 0;
}

int64_t take_date(Scanner& text, bool year_first) {
  int year = 0;
  int month = 0;
  int day = 0;
  if (year_first) {
    // With points, it is as likely a version.
    const std::string_view separators = text.strict() ? "-" : "-/";
    year = text.number(4, 9999);
    text.require(text.take(separators));
    month = text.short_number(12);
    text.require(text.take(separators));
    day = text.short_number(31);
  } else {
    const bool day_first = text.at_digit();
    if (day_first) day = text.short_number(31);
    text.require(!day_first || text.take(" -"));
    month = take_month_name(text);
    text.require(text.take(" -"));
    if (!day_first) day = text.short_number(31);
    text.require(day_first || text.take_word(", ") || text.take(" "));
    year = text.number(4, 9999);
  }
  const auto date = std::chrono::year(year) / month / day;
  text.require(year > 0 && date.ok());
  return date.ok() ? std::chrono::sys_days(date).time_since_epoch().count() : 0;
}

int64_t take_time(Scanner& text) {
  constexpr int64_t second = 1'000'000'000;
  int64_t nanoseconds = second * 3600 * text.short_number(23);
  text.require(text.take(":"));
  nanoseconds += second * 60 * text.number(2, 59);
  if (!text.take(":")) return nanoseconds;
  nanoseconds += second * text.number(2, 59);
  if (!text.take(".")) return nanoseconds;
  text.require(text.at_digit());
  for (int64_t unit = second / 10; text.at_digit(); unit /= 10) {
    nanoseconds += unit * text.number(1, unit > 0 ? 9 : 0);
  }
  return nanoseconds;
}

int64_t take_half_of_day(Scanner& text, int64_t nanoseconds) {
  constexpr int64_t hour = 3'600'000'000'000;
  const bool afternoon = text.take_word(" pm");
  if (!afternoon && !text.take_word(" am")) return nanoseconds;
  text.require(nanoseconds >= hour && nanoseconds < 13 * hour);
  return (nanoseconds % (12 * hour)) + (afternoon ? 12 * hour : 0);
}

std::optional<int64_t> take_offset(Scanner& text) {
  if (text.take_word(" utc")) return 0;
  if (text.take_word(" ")) text.require(!text.at_end());
  if (text.take("Zz")) return 0;
  const bool west = text.take("-");
  if (!west && !text.take("+")) return std::nullopt;
  int64_t minutes = int64_t{60} * text.number(2, 23);
  if (text.take(":") || text.at_digit()) minutes += text.number(2, 59);
  return minutes * (west ? -60 : 60);
}

}  // namespace

std::optional<Moment> parse_moment(std::string_view text, Spelling spelling) {
  Scanner scanner(text, spelling);
  Moment moment;
  const bool year_first = scanner.strict() || text.find_first_not_of("0123456789") == 4;
  if (!text.substr(0, 3).contains(':')) moment.days = take_date(scanner, year_first);
  if (!moment.days || scanner.take("Tt ")) {
    moment.nanoseconds = take_half_of_day(scanner, take_time(scanner));
    moment.offset_seconds = take_offset(scanner);
  }
  return scanner.succeeded() ? std::optional(moment) : std::nullopt;
}

}  // namespace drumlin
