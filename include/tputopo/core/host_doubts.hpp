// What is almost surely a mistake in a list of hosts that is valid in itself.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct HostDoubt {
  std::string_view code;
  /// An `odd-host` starts with "a host", and a `host-order` has a comma after what it found.
  std::string_view message;
  std::size_t index = 0;  ///< Of the odd host, or of the later of two that are out of order.
};

using HostDoubts = FixedList<HostDoubt, 4>;

/// A valid host with only digits and dots is an address.
constexpr bool is_numeric(std::string_view host) {
  for (const char c : host) {
    if (c > '9' || c < '.') return false;
  }
  return true;
}

constexpr bool is_loopback(std::string_view host) {
  return equal_ignoring_case(host, "localhost") || (starts_with(host, "127.") && is_ipv4(host));
}

constexpr bool is_missing_value(std::string_view host) {
  return host.size() <= 9 && is_one_of_any_case(host, "null,none,nil,nan,undefined,unknown");
}

/// Four parts, of which three are numbers.
constexpr bool is_almost_address(std::string_view host) {
  int parts = 0;
  int numbers = 0;
  for (Fields fields{host, '.'}; !fields.done(); ++parts)
    numbers += read_natural(fields.next()) == not_a_number ? 0 : 1;
  return parts == 4 && numbers == 3;
}

/// The number that starts at `start` of a name, unless letters follow it, as they do in a random suffix.
constexpr int whole_number_at(std::string_view name, std::size_t start) {
  std::size_t end = start;
  while (end < name.size() && is_digit(name[end])) ++end;
  return end < name.size() && is_letter(name[end]) ? not_a_number
                                                   : read_natural(name.substr(start, end - start));
}

/// Why `earlier` should not stand before `later` among `count` names; empty if nothing says so.
constexpr std::string_view order_doubt(std::string_view earlier, std::string_view later, std::size_t count) {
  std::size_t start = 0;
  while (start < earlier.size() && start < later.size() && earlier[start] == later[start]) ++start;
  while (start > 0 && is_digit(earlier[start - 1])) --start;
  const int before = whole_number_at(earlier, start);
  const int after = whole_number_at(later, start);
  if (after == not_a_number || before <= after || is_ipv4(earlier) || is_ipv4(later)) return {};
  if (earlier < later)
    return "the hosts look sorted as text, so worker ids will not match the names; sort them with `sort -V`";
  // Larger numbers, as in node417, are no worker ids.
  if (static_cast<std::size_t>(before) > count) return {};
  return "the names give another order, so worker ids will not match the names; sort them with `sort -V`";
}

/// The first doubt of each kind. It passes addresses quickly, to stay within the limits of constant
/// evaluation.
constexpr HostDoubts doubts_about(const std::string_view* hosts, std::size_t count) {
  HostDoubt missing;
  HostDoubt mistyped;
  HostDoubt loopback;
  HostDoubt order;
  bool has_remote = false;
  for (std::size_t i = count; i-- > 0;) {
    const std::string_view host = hosts[i];
    const bool is_name = !is_numeric(host);
    if ((is_name || (host.size() > 2 && host[2] == '7')) && is_loopback(host)) {
      loopback = {
          "odd-host",
          "a host is a loopback name or address, which means another machine on each worker, so its peers "
          "cannot reach it; give its address",
          i};
    } else {
      has_remote = true;
    }
    if (!is_name) continue;
    if (is_missing_value(host)) {
      missing = {
          "odd-host",
          "a host is what a program prints for a missing value; make the list again once every host is up",
          i};
    }
    if (is_almost_address(host))
      mistyped = {"odd-host", "a host is almost an IPv4 address; look for a typing mistake", i};
    const std::string_view disorder = i == 0 ? "" : order_doubt(hosts[i - 1], host, count);
    if (!disorder.empty()) order = {"host-order", disorder, i};
  }
  HostDoubts doubts;
  for (const HostDoubt& doubt : {missing, mistyped, has_remote ? loopback : HostDoubt{}, order}) {
    if (!doubt.code.empty()) doubts.push_back(doubt);
  }
  return doubts;
}

/// A doubt's message with the hosts that it is about.
constexpr Text<319> describe(const HostDoubt& doubt, const std::string_view* hosts) {
  std::string_view rest = doubt.message;
  if (strip_prefix(rest, "a host")) return {"host ", Quoted{hosts[doubt.index]}, rest};
  const std::size_t comma = find_char(rest, ',');
  return {rest.substr(0, comma),          ": ",
          Quoted{hosts[doubt.index - 1]}, " stands before ",
          Quoted{hosts[doubt.index]},     rest.substr(comma)};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
