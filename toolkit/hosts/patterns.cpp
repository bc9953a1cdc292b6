// Many hosts from one name: ranges in brackets, and {slice} and {worker}.
#include <algorithm>

#include "base/failure.hpp"
#include "hosts/table.hpp"
#include "tputopo/env.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::string fill_pattern(std::string_view pattern, int slice, int worker) {
  std::string host;
  host.reserve(pattern.size());
  for (std::size_t brace = 0; (brace = pattern.find('{')) != npos;) {
    host += pattern.substr(0, brace);
    pattern.remove_prefix(brace);
    const bool is_slice = strip_prefix(pattern, "{slice}");
    if (!is_slice && !strip_prefix(pattern, "{worker}"))
      fail(ErrorCode::invalid_host, {"a host pattern knows {slice} and {worker}, not ",
                                     Quoted{pattern.substr(0, pattern.find('}') + 1)}});
    host += std::to_string(is_slice ? slice : worker);
  }
  host += pattern;
  return host;
}

std::vector<std::string> hosts_of_pattern(std::string_view pattern, int slices, int hosts_per_slice) {
  constexpr std::size_t most_name_bytes = std::size_t{128} << 20U;
  require(validate_slice_count(slices));
  const std::string last = fill_pattern(pattern, slices - 1, hosts_per_slice - 1);
  if (hosts_per_slice > 1 && !contains(pattern, "{worker}"))
    fail(ErrorCode::duplicate_host,
         {"the host pattern needs {worker} in it, or all ", hosts_per_slice, " hosts would have one name"});
  if (slices > 1 && !contains(pattern, "{slice}"))
    fail(ErrorCode::duplicate_host,
         {"the host pattern needs {slice} in it, or all ", slices, " slices would have the same hosts"});
  // The last name is the longest, so a bad pattern is refused before it is multiplied.
  if (const std::string_view fault = host_fault(last); !fault.empty())
    fail(ErrorCode::invalid_host, {"host ", Quoted{last}, " ", fault});
  const std::size_t count = static_cast<std::size_t>(slices) * static_cast<std::size_t>(hosts_per_slice);
  if (count > most_hosts || count * last.size() > most_name_bytes) {
    fail(ErrorCode::capacity,
         {"a plan of ", count,
          " hosts would need over 1 GiB of memory; plan one slice at a time, with a coordinator"});
  }
  std::vector<std::string> hosts;
  hosts.reserve(count);
  for (int slice = 0; slice < slices; ++slice) {
    for (int worker = 0; worker < hosts_per_slice; ++worker)
      hosts.push_back(fill_pattern(pattern, slice, worker));
  }
  return hosts;
}

}  // namespace

void expand_ranges(std::string_view pattern, std::vector<std::string>& names) {
  constexpr std::size_t most_from_ranges = 100'000;
  const std::size_t open = pattern.find('[');
  const std::size_t close = pattern.find(']', open);
  if (names.size() > (close == npos ? most_hosts : most_from_ranges) ||
      (close != npos && pattern.size() > 4096))
    fail({"the ranges of a hosts file may give at most ", most_from_ranges, " hosts"});
  if (close == npos || open > longest_host_name)
    return static_cast<void>(names.emplace_back(pattern.substr(0, longest_host_name + 1)));
  for (Fields ranges{pattern.substr(open + 1, close - open - 1), ','}; !ranges.done();) {
    const std::string_view range = ranges.next();
    const std::string_view from = range.substr(0, range.find_first_of("-:"));
    const int first = read_natural(from);
    const int last = from.size() == range.size() ? first : read_natural(range.substr(from.size() + 1));
    if (first == not_a_number || last < first)
      fail(ErrorCode::invalid_host,
           {Quoted{pattern}, " has no range of numbers in its brackets; write one as in tpu-[01-04]"});
    if (static_cast<std::size_t>(last - first) > most_from_ranges)
      fail({"the ranges of a hosts file may give at most ", most_from_ranges, " hosts"});
    for (int number = first; number <= last; ++number) {
      const std::string digits = std::to_string(number);
      const std::string zeros(from.size() - std::min(from.size(), digits.size()), '0');
      expand_ranges(concat({pattern.substr(0, open), zeros, digits, pattern.substr(close + 1)}), names);
    }
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE

tputopo::Result<std::vector<std::string>> tputopo::expand_host_pattern(std::string_view pattern,
                                                                       const Slice& slice, int num_slices) {
  return detail::guarded([&] { return detail::hosts_of_pattern(pattern, num_slices, slice.hosts()); });
}
