// What the targets of `config` share.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/failure.hpp"
#include "tputopo/toolkit/config.hpp"
#include "tputopo/toolkit/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A shell script that brings the runtime up, says what this host sees, and fails unless that is all the TPU
/// devices of so many slices.
std::string smoke_test(const Slice& slice, int slices);

/// shellcheck would take the dollars and backticks of a user's quoted words for mistakes.
inline constexpr std::string_view literal_words_directive =
    "# shellcheck disable=SC1003,SC1111,SC1112,SC2016,SC2088\n";

/// Google Cloud and Kubernetes both want a DNS label.
inline void require_label(std::string_view name, std::string_view what = "the name",
                          std::size_t longest = longest_host_label) {
  bool valid = !name.empty() && name.size() <= longest && is_letter(name.front()) && name.back() != '-';
  for (const char c : name) valid = valid && (is_lower(c) || is_digit(c) || c == '-');
  if (!valid)
    fail(ErrorCode::invalid_option, {what, " ", Quoted{name}, " must be up to ", longest,
                                     " lower-case letters, digits and inner '-', with a letter first"});
}

inline void require_orderable(const Slice& slice, int slices) {
  require(validate_slice_count(slices));
  const std::string_view fault = multislice_fault(slice, slices);
  if (!fault.empty()) fail(ErrorCode::unsupported, {fault, "; use one larger slice"});
}

inline void require_no_nul(std::string_view text) {
  if (contains(text, '\0'))
    fail(ErrorCode::unrepresentable, {"a command cannot carry a NUL; remove it from ", Quoted{text}});
}

inline std::string yaml_string(std::string_view text) {
  if (!is_utf8(text))
    fail(ErrorCode::unrepresentable, {"YAML cannot carry bytes that are not UTF-8; change ", Quoted{text}});
  return json_string(text);
}

/// Validated, and each name once, with its last value.
inline ExtraVariables distinct_variables(const ExtraVariables& variables) {
  std::map<std::string_view, std::size_t> last;
  for (std::size_t i = 0; i < variables.size(); ++i) last[variables[i].first] = i;
  ExtraVariables distinct;
  for (std::size_t i = 0; i < variables.size(); ++i) {
    require(validate_variable({variables[i].first, variables[i].second}));
    if (last[variables[i].first] == i) distinct.push_back(variables[i]);
  }
  return distinct;
}

inline void require_command_for_variables(const ConfigOptions& options) {
  if (options.command.empty() && options.setup.empty() && !options.extra_variables.empty())
    fail(ErrorCode::invalid_option, {"extra variables need a command to apply to; add one"});
}

inline std::string indented(std::string_view text, std::size_t columns) {
  std::string shifted;
  for (Fields lines{trim(text), '\n'}; !lines.done();)
    shifted.append(columns, ' ').append(lines.next()).push_back('\n');
  return shifted;
}

inline void add_warning(Config& config, Pieces message) {
  config.notices.push_back({Severity::warning, concat(message)});
}

inline void add_note(Config& config, Pieces message) {
  config.notices.push_back({Severity::note, concat(message)});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
