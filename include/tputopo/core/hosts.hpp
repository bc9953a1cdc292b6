// What a host may be called, and finding one that is listed twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "tputopo/core/result.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

inline constexpr std::size_t longest_host_name = 253;
inline constexpr std::size_t longest_host_label = 63;
inline constexpr int highest_port = 65535;

constexpr bool is_port(int port) { return port >= 1 && port <= highest_port; }

constexpr bool is_ipv4(std::string_view text) {
  int count = 0;
  for (Fields fields{text, '.'}; !fields.done(); ++count) {
    const std::string_view field = fields.next();
    const int value = read_natural(field);
    // Some resolvers read a leading zero as octal.
    if (value == not_a_number || value > 255 || (field.size() > 1 && field[0] == '0')) return false;
  }
  return count == 4;
}

/// Why `host` is no name or IPv4 address, as the end of a sentence about it; empty if it is one.
constexpr std::string_view host_fault(std::string_view host) {
  if (host.empty()) return "is empty; look for a stray comma";
  if (host.size() > longest_host_name) return "is longer than the 253 bytes that a host name may have";
  int colons = 0;
  bool numeric = true;
  bool well_formed = true;
  std::size_t label = 0;
  for (const char c : host) {
    if (c == ':') ++colons;
    if (c == ' ') return "is not a host name: it has a space";
    if (c == '.') {
      well_formed = well_formed && label != 0;
      label = 0;
      continue;
    }
    if (++label > longest_host_label) return "has a part of over 63 bytes, which DNS does not allow";
    numeric = numeric && is_digit(c);
    well_formed = well_formed && (is_word_char(c) || (c == '-' && label > 1));
  }
  if (colons > 1)
    return "looks like IPv6, which JAX and torch_tpu cut at the first colon; use IPv4 or a name";
  if (colons == 1) return "has a port; give the host alone";
  if (!well_formed) return "is not a host name; use letters, digits and '-', with dots between the parts";
  if (numeric && !is_ipv4(host)) return "is not an IPv4 address; write four numbers from 0 to 255";
  return {};
}

/// How many slots first_duplicate() needs for `count` hosts.
constexpr std::size_t hash_slots(std::size_t count) {
  std::size_t table = 4;
  while (table < 2 * count) table *= 2;
  return table;
}

enum class LetterCase { matters, ignored };

/// Looks `names[index]` up in a hash table, which starts as zeros, and adds it if it is new. Gives the index
/// of the one in the table. Comparing pairs instead would exceed the compilers' constexpr limits.
constexpr std::size_t find_or_add(const std::string_view* names, std::size_t index, LetterCase letter_case,
                                  std::uint32_t* table, std::size_t slot_count) {
  const std::string_view name = names[index];
  const unsigned fold = letter_case == LetterCase::ignored ? 0x20U : 0;
  std::uint32_t hash = 2166136261U;  // FNV-1a
  for (const char c : name) hash = (hash ^ (static_cast<unsigned char>(c) | fold)) * 16777619U;
  std::size_t slot = (hash ^ (hash >> 15U)) & (slot_count - 1);
  for (; table[slot] != 0; slot = (slot + 1) & (slot_count - 1)) {
    const std::string_view other = names[table[slot] - 1];
    if (fold != 0 ? equal_ignoring_case(other, name) : other == name) return table[slot] - 1;
  }
  table[slot] = static_cast<std::uint32_t>(index + 1);
  return index;
}

/// The index of the first host that repeats an earlier one, in any letter case, or `npos`. `table` is
/// hash_slots(count) zeros.
constexpr std::size_t first_duplicate(const std::string_view* hosts, std::size_t count,
                                      std::uint32_t* table) {
  const std::size_t slot_count = hash_slots(count);
  for (std::size_t i = 0; i < count; ++i) {
    if (find_or_add(hosts, i, LetterCase::ignored, table, slot_count) != i) return i;
  }
  return npos;
}

/// The address of a name:id:address triple of `worker-network-endpoints`; any other entry as it is.
constexpr std::string_view address_of_endpoint(std::string_view entry) {
  Fields fields{entry, ':'};
  const bool named = !fields.next().empty() && !fields.done();
  fields.next();
  const std::string_view address = fields.next();
  return named && fields.done() && is_ipv4(address) ? address : entry;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
