// One source of platform values, and the slice that it describes.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tputopo/check/notice.hpp"
#include "tputopo/core/concat.hpp"
#include "tputopo/slice/parse.hpp"

namespace tputopo::detail {

/// The environment, `tpu-env`, or the other metadata keys, all under the names of the variables.
struct Source {
  std::string label;
  std::map<std::string, std::string, std::less<>> values = {};

  /// Each dialect writes a name with or without "TPU_". An empty value counts as none.
  [[nodiscard]] std::string_view operator[](std::string_view name) const {
    for (const std::string& key : {concat({"TPU_", name}), std::string{name}}) {
      const auto found = values.find(key);
      if (found != values.end() && !trim(found->second).empty()) return trim(found->second);
    }
    return {};
  }

  /// Adds "KEY=value" or "KEY: 'value'".
  void add(std::string_view entry) {
    const std::size_t end = entry.find_first_of("=:");
    if (end == npos) return;
    std::string_view value = trim(entry.substr(end + 1));
    if (value.size() > 1 && contains("'\"", value.front()) && value.back() == value.front())
      value = value.substr(1, value.size() - 2);
    values.emplace(trim(entry.substr(0, end)), value);
  }

  static Source of_list(std::string_view label, std::string_view text, char separator) {
    Source source{std::string{label}};
    for (Fields entries{text, separator}; !entries.done();) source.add(entries.next());
    return source;
  }
};

struct SourcedSlice {
  Slice slice;
  bool has_shape = false;   ///< The source states it, so it is not just the name's default.
  bool has_layout = false;  ///< Likewise for the chips of a host.
  bool half_hosts = false;  ///< GKE has given this container one NUMA node.
};

/// None if the source names no slice. An error if it names one that its other values contradict.
inline Result<Maybe<SourcedSlice>> slice_of_source(const Source& source, Notices& notices) {
  const std::string_view name = source["ACCELERATOR_TYPE"];
  if (name.empty()) return Maybe<SourcedSlice>{};
  const Maybe<Extents> hosts = read_extents(source["HOST_BOUNDS"], ',');
  const Maybe<Extents> chips = read_extents(source["CHIPS_PER_HOST_BOUNDS"], ',');
  const Result<Slice> named = parse(name);
  Result<Slice> shaped = parse(name, {source["TOPOLOGY"]});
  if (!named && !shaped) {
    notices.push_back({Severity::warning, concat({"passed over the accelerator type in ", source.label, ": ",
                                                  shaped.error().message()})});
    return Maybe<SourcedSlice>{};
  }
  const long long bounded = hosts && chips ? 1LL * hosts->bounds.product() * chips->bounds.product() : 0;
  bool has_shape = shaped && !source["TOPOLOGY"].empty();
  if (!has_shape && bounded == named->chips()) {
    if (!shaped)
      notices.push_back({Severity::warning, concat({"passed over the topology in ", source.label, ": ",
                                                    shaped.error().message()})});
    const Result<Slice> from_bounds =
        parse(name, {topology_text(hosts->bounds * chips->bounds, row_of(*named).axes)});
    has_shape = static_cast<bool>(from_bounds);
    shaped = from_bounds ? from_bounds : named;
  }
  if (!shaped)
    return Error{ErrorCode::not_detected, {source.label, " contradicts itself: ", shaped.error().message()}};

  const GenerationRow& row = row_of(*shaped);
  int per_host = chips ? chips->bounds.product() : 0;
  if (hosts && !chips) per_host = shaped->chips() / hosts->bounds.product();
  const bool half_hosts = row.has(Feature::chiplets) && 2 * per_host == shaped->chips_per_host();
  const bool twisted = shaped->twisted() || equal_ignoring_case(source["TOPOLOGY_ALT"], "true") ||
                       equal_ignoring_case(source["ALT"], "true");
  const Result<Slice> slice =
      slice_of_shape(row, shaped->chip_bounds(), half_hosts ? 0 : per_host, twisted ? Twist::yes : Twist::no);
  if (slice && (bounded == 0 || bounded == slice->chips()))
    return Maybe<SourcedSlice>{{*slice, has_shape, per_host != 0, half_hosts}};
  return Error{
      ErrorCode::not_detected,
      {source.label, " contradicts itself: its host bounds, chip bounds or twist do not fit ", shaped->name(),
       " (", shaped->topology(), "); unset what is left over from another launch, or name the slice"}};
}

}  // namespace tputopo::detail
