// Block: the variables that one process must have, and those it must not.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "tputopo/core/range.hpp"
#include "tputopo/env/environment.hpp"
#include "tputopo/env/layout.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The variables of one seat.
struct SeatVariables {
  PlanView plan;
  Seat seat;

  [[nodiscard]] constexpr std::size_t hidden() const {
    return seat.worker == 0 ? npos : plan.shape.first_worker_only;
  }
  [[nodiscard]] constexpr std::size_t size() const {
    return plan.shape.set_count - (hidden() == npos ? 0 : 1);
  }
  [[nodiscard]] constexpr const Entry& entry(std::size_t index) const {
    return plan.entries[index < hidden() ? index : index + 1];
  }

  [[nodiscard]] constexpr Variable at(std::size_t index) const {
    const Entry& found = entry(index);
    const int step = found.steps.at(seat);
    return {plan.view(found.name),
            found.cells.width != 0
                ? plan.view(found.cells, step)
                : plan.view(plan.values[found.first_value + static_cast<std::uint32_t>(step)])};
  }
};

struct UnsetNames {
  PlanView plan;

  [[nodiscard]] constexpr std::string_view at(std::size_t index) const {
    return plan.view(plan.entries[plan.shape.set_count + index].name);
  }
};

struct BlockAccess;

}  // namespace detail

/// The environment of one process, as a range of Variable. Every name and value lasts as long as the plan,
/// and is followed by a NUL. Making a block takes constant time and no allocation.
class Block {
 public:
  // NOLINTBEGIN(readability-identifier-naming): the standard's names.
  using iterator = detail::IndexIterator<detail::SeatVariables>;
  using const_iterator = iterator;
  using value_type = Variable;
  // NOLINTEND(readability-identifier-naming)

  /// With sub-slices, its worker is still that of the parent slice.
  [[nodiscard]] constexpr Process process() const { return process_; }

  /// The host that runs it, as the job named it; "localhost" if the job named none.
  [[nodiscard]] constexpr std::string_view host() const {
    const detail::PlanShape& shape = own_.plan.shape;
    if (shape.hosts.width == 0) return "localhost";
    return own_.plan.view(shape.hosts, own_.seat.group * shape.hosts_per_group + own_.seat.worker);
  }

  /// Which sub-slice it runs in, if the job has them.
  [[nodiscard]] constexpr std::optional<int> subslice() const {
    return own_.plan.shape.has_subslices ? std::optional<int>{own_.seat.group} : std::nullopt;
  }

  /// How many variables it sets.
  [[nodiscard]] constexpr std::size_t size() const { return own_.size(); }
  [[nodiscard]] constexpr bool empty() const { return size() == 0; }
  [[nodiscard]] constexpr iterator begin() const { return {own_, 0}; }
  [[nodiscard]] constexpr iterator end() const { return {own_, size()}; }

  [[nodiscard]] constexpr bool contains(std::string_view name) const { return find(name) != detail::npos; }

  /// The value of a variable; empty if the block does not set it.
  constexpr std::string_view operator[](std::string_view name) const {
    const std::size_t index = find(name);
    return index == detail::npos ? "" : own_.at(index).value;
  }

  /// The names that the process must not inherit: a range of string_view, with `size` and `contains`.
  [[nodiscard]] constexpr detail::IndexRange<detail::UnsetNames> unset() const {
    return {{own_.plan}, own_.plan.shape.unset_count};
  }

  /// A copy of the variables that it sets, which may outlive the plan.
  [[nodiscard]] std::map<std::string, std::string> to_map() const {
    std::map<std::string, std::string> variables;
    for (const Variable variable : *this) variables[std::string{variable.name}] = variable.value;
    return variables;
  }

  /// The block over `parent`, which is `environ` or null, less the names to unset.
  [[nodiscard]] Environment merged_over(const char* const* parent) const {
    std::string kept;
    std::string removed;
    std::size_t kept_count = size();
    std::size_t removed_count = 0;
    for (; parent != nullptr && *parent != nullptr; ++parent) {
      const std::string_view inherited = *parent;
      const std::string_view name = inherited.substr(0, inherited.find('='));
      if (unset().contains(name)) {
        removed.append(name).push_back('\0');
        ++removed_count;
      } else if (!contains(name)) {
        kept.append(inherited).push_back('\0');
        ++kept_count;
      }
    }
    for (const Variable variable : *this)
      kept.append(variable.name).append("=").append(variable.value).push_back('\0');
    return {kept.append(removed), kept_count, removed_count};
  }

  /// A NAME=value line for each variable, for people. A program needs a Format, which quotes.
  template <class Out>
  friend detail::Printed<Out> operator<<(Out& out, const Block& block) {
    for (const Variable variable : block) out << variable << '\n';
    return out;
  }

 private:
  friend struct detail::BlockAccess;

  constexpr Block(const detail::PlanView& plan, Process process) : own_{plan, {}}, process_(process) {
    const detail::PlanShape& shape = plan.shape;
    own_.seat = {process.slice - shape.first_slice, process.worker, process.local_rank};
    if (!shape.has_places) return;
    const auto place = static_cast<int>(plan.places[process.worker]);
    own_.seat = {place / shape.hosts_per_group, place % shape.hosts_per_group, process.local_rank};
  }

  [[nodiscard]] constexpr std::size_t find(std::string_view name) const {
    for (std::size_t index = 0; index < size(); ++index) {
      if (own_.plan.view(own_.entry(index).name) == name) return index;
    }
    return detail::npos;
  }

  detail::SeatVariables own_;
  Process process_;
};

namespace detail {

/// What plans and formats need of a block, and users do not.
struct BlockAccess {
  static constexpr Block make(const PlanView& plan, Process process) { return {plan, process}; }
  static constexpr Variable at(const Block& block, std::size_t index) { return block.own_.at(index); }
  static constexpr bool is_plain(const Block& block, std::size_t index) {
    return block.own_.entry(index).plain;
  }
};

/// Consecutive processes of a plan, from number `first` on.
struct PlanBlocks {
  PlanView plan;
  int first = 0;

  [[nodiscard]] constexpr Block at(std::size_t index) const {
    const PlanShape& shape = plan.shape;
    const int number = first + static_cast<int>(index);
    const int host = number / shape.processes_per_host;
    return BlockAccess::make(plan, {shape.first_slice + host / shape.hosts_per_slice,
                                    host % shape.hosts_per_slice, number % shape.processes_per_host});
  }
};

}  // namespace detail
TPUTOPO_END_NAMESPACE

#ifdef __cpp_lib_ranges
template <>
inline constexpr bool std::ranges::enable_borrowed_range<tputopo::Block> = true;
#endif
