#include "check/mentions.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "tputopo/check/dump.hpp"
#include "tputopo/slice/parse.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Whether `matches` holds at any offset of `letter`. One memchr for each is far faster than a test of every
/// byte.
template <class Test>
bool at_any(std::string_view text, char letter, const Test& matches) {
  for (std::size_t at = text.find(letter); at != npos; at = text.find(letter, at + 1)) {
    if (matches(text.substr(0, at), text.substr(at + 1))) return true;
  }
  return false;
}

}  // namespace

bool may_mention_tpus(std::string_view text) {
  // "output" and "httputil" are not about TPUs.
  const auto in_tpu = [](std::string_view before, std::string_view after) {
    return !after.empty() && to_lower(after[0]) == 'u' && strip_suffix(before, "t") &&
           !strip_suffix(before, "ou") && !strip_suffix(before, "ht");
  };
  const auto in_name = [](std::string_view before, std::string_view after) {
    // Such a file may only say what another one refers to.
    if (starts_with(after, "topology") || ends_with(before, "kueue.x") ||
        starts_with(after, "groups managed") || starts_with(after, "pools create") ||
        (starts_with(after, "version") && ends_with(before, "--cluster")))
      return true;
    if (before.size() < 2 || after.empty() || !is_digit(after[0])) return false;
    std::size_t start = before.size();
    while (start > 0 && before.size() - start < 12 && is_word_char(before[start - 1])) --start;
    const std::string_view stem = before.substr(start);
    return (stem.size() > 1 && to_lower(stem[0]) == 'v' && is_digit(stem[1])) || stem == "standard";
  };
  const auto in_variable = [](std::string_view before, std::string_view after) {
    return ends_with(before, "MEGASCALE") || ends_with(before, "XRT") || starts_with(after, "BOUNDS") ||
           starts_with(after, "parallelism=") || starts_with(after, "topology") ||
           starts_with(after, "group_manager") || starts_with(after, "node_pool\"") ||
           starts_with(after, "type: XLA");
  };
  return at_any(text, 'p', in_tpu) || at_any(text, 'P', in_tpu) || at_any(text, '-', in_name) ||
         at_any(text, '_', in_variable);
}

bool looks_like_slice_name(std::string_view text) {
  const NameParts parts = split_name(text);
  std::string_view stem = parts.generation;
  const bool has_prefix = strip_prefix(stem, "tpu-") || strip_prefix(stem, "tpu");
  if (!(strip_prefix(stem, "v") || has_prefix) || stem.empty() || !is_digit(stem[0]) ||
      (stem.size() > 1 && is_digit(stem[1])))
    return false;
  return std::all_of(stem.begin(), stem.end(), is_word_char) &&
         (read_natural(parts.size) != not_a_number || looks_like_topology(parts.size));
}

bool looks_like_misspelt_slice(std::string_view text) {
  return looks_like_slice_name(text) && !starts_with(text, "v0") && !starts_with(text, "v1") &&
         (looks_like_topology(split_name(text).size) || split_name(text).size.size() <= 5);
}

bool looks_like_tpu_machine(std::string_view text) {
  strip_suffix(text, "-tpu");
  const bool family =
      (strip_prefix(text, "ct") || strip_prefix(text, "tpu")) && !text.empty() && is_digit(text[0]);
  return family && std::count(text.begin(), text.end(), '-') >= 2 && text.size() > 3 &&
         is_digit(text[text.size() - (to_lower(text.back()) == 't' ? 2 : 1)]);
}

bool looks_like_runtime_version(std::string_view text) {
  return starts_with(text, "v2-alpha-tpu") || starts_with(text, "v2-tpuv") ||
         starts_with(text, "tpu-ubuntu") || starts_with(text, "tpu-vm-");
}

bool looks_like_topology(std::string_view text) {
  return static_cast<bool>(read_extents(text.substr(0, text.find('_')), 'x'));
}

std::string_view first_tpu_statement(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::string_view word = next_word(rest);
    const std::size_t start = offset_in(text, word);
    if (word.size() < 3 || word.size() > 40) continue;
    const bool resource = word == "tpu" && ends_with(text.substr(0, start), "google.com/") &&
                          !ends_with(text.substr(0, start), ".google.com/");
    const bool set = starts_with(word, "TPU_") && !checked_variable(word).empty();
    const std::string_view key =
        text.substr(start - std::min<std::size_t>(start, 10), std::min<std::size_t>(start, 10));
    const bool after_type = contains(key, "type") || contains(key, "TYPE");
    if (resource || set || starts_with(word, "gke-tpu-") || looks_like_tpu_machine(word) ||
        find_gke_name(word) ||
        (looks_like_slice_name(word) && (parse(word) || (after_type && looks_like_misspelt_slice(word)))))
      return word;
  }
  return {};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
