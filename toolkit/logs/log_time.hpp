// When a line of a log was written.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// From the start of a year, which glog does not print, and by the clock of whoever wrote the line.
struct LogTime {
  std::chrono::nanoseconds in_year;
  /// It may be negative. Times are taken to be less than half a year apart.
  [[nodiscard]] std::chrono::nanoseconds since(LogTime earlier) const;
};

/// A smaller gap between the times of two hosts says nothing of which came first.
inline constexpr std::chrono::seconds most_clock_skew{10};

/// The first near the start of a line, as in "2026-12-25 18:45:22,4" or glog's "E1225 18:45:22.4". `rest`
/// gets what follows it.
std::optional<LogTime> time_of_line(std::string_view line, std::string_view* rest = nullptr);

}  // namespace detail
TPUTOPO_END_NAMESPACE
