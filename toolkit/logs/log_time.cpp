#include <algorithm>

#include "logs/log_time.hpp"
#include "tputopo/core/ascii.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

using std::chrono::hours;
using std::chrono::nanoseconds;

constexpr int days_before_month[] = {0, 31, 60, 91, 121, 152, 182, 213, 244, 274, 305, 335, 366};
constexpr nanoseconds year_length = hours{24} * days_before_month[12];

/// The day of the year that a text ends in, from 0. "2026-12-25" and "E1225" both end in the month and the
/// day.
int day_ending(std::string_view text) {
  int date = 0;
  for (int scale = 1; scale < 10'000; text.remove_suffix(1)) {
    if (text.empty() || !(is_digit(text.back()) || contains("-/", text.back()))) return not_a_number;
    if (!is_digit(text.back())) continue;
    date += scale * (text.back() - '0');
    scale *= 10;
  }
  const int month = date / 100;
  return month < 1 || month > 12 || date % 100 == 0 ? not_a_number
                                                    : days_before_month[month - 1] + date % 100 - 1;
}

}  // namespace

nanoseconds LogTime::since(LogTime earlier) const {
  return (in_year - earlier.in_year + year_length * 5 / 2) % year_length - year_length / 2;
}

std::optional<LogTime> time_of_line(std::string_view line, std::string_view* rest) {
  const std::string_view start = line.substr(0, 200);
  for (std::size_t colon = start.find(':', 7); colon != npos; colon = start.find(':', colon + 1)) {
    const std::string_view clock = line.substr(colon - 2, 8);
    if (clock.size() < 8 || clock[5] != ':') continue;
    const int fields[] = {day_ending(line.substr(0, colon - 3)), read_natural(clock.substr(0, 2)),
                          read_natural(clock.substr(3, 2)), read_natural(clock.substr(6, 2))};
    if (std::count(std::begin(fields), std::end(fields), not_a_number) != 0) continue;
    nanoseconds time = std::chrono::seconds{((fields[0] * 24 + fields[1]) * 60 + fields[2]) * 60 + fields[3]};
    std::string_view after = line.substr(colon + 6);
    if (strip_prefix(after, ".") || strip_prefix(after, ",")) {
      for (int unit = 100'000'000; !after.empty() && is_digit(after[0]); unit /= 10, after.remove_prefix(1))
        time += nanoseconds{unit} * (after[0] - '0');
    }
    if (rest != nullptr) *rest = after;
    return LogTime{time};
  }
  return std::nullopt;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
