// Block: the variables that one process must have, and those it must not.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "tputopo/env/environment.hpp"
#include "tputopo/env/layout.hpp"

namespace tputopo {
namespace detail {

/// Iterates over anything that has `at(index)`.
template <class Source>
class IndexIterator {
 public:
  constexpr IndexIterator(const Source* source, std::size_t index) : source_(source), index_(index) {}
  constexpr auto operator*() const { return source_->at(index_); }
  constexpr IndexIterator& operator++() {
    ++index_;
    return *this;
  }
  constexpr bool operator==(const IndexIterator& other) const { return index_ == other.index_; }
  constexpr bool operator!=(const IndexIterator& other) const { return index_ != other.index_; }

 private:
  const Source* source_;
  std::size_t index_;
};

/// The names that a block unsets, as views of its plan.
class UnsetNames {
 public:
  constexpr UnsetNames(PlanArrays arrays, std::size_t first, std::size_t count)
      : arrays_(arrays), first_(first), count_(count) {}

  [[nodiscard]] constexpr std::size_t size() const { return count_; }
  [[nodiscard]] constexpr std::string_view at(std::size_t index) const {
    return arrays_.view(arrays_.entries[first_ + index].name);
  }
  [[nodiscard]] constexpr IndexIterator<UnsetNames> begin() const { return {this, 0}; }
  [[nodiscard]] constexpr IndexIterator<UnsetNames> end() const { return {this, count_}; }

  [[nodiscard]] constexpr bool contains(std::string_view name) const {
    for (const std::string_view other : *this) {
      if (other == name) return true;
    }
    return false;
  }

 private:
  PlanArrays arrays_;
  std::size_t first_;
  std::size_t count_;
};

/// A value looked up in a temporary block. It keeps the digits that would die with the block.
class KeptValue {
 public:
  constexpr KeptValue(std::string_view value, bool copy) : shared_(copy ? std::string_view{} : value) {
    if (copy) own_.append(value);
  }

  constexpr operator std::string_view() const { return own_.empty() ? shared_ : own_.view(); }
  [[nodiscard]] constexpr std::size_t size() const { return std::string_view{*this}.size(); }
  [[nodiscard]] constexpr bool empty() const { return size() == 0; }

  friend constexpr bool operator==(const KeptValue& a, const KeptValue& b) {
    return a == std::string_view{b};
  }
  friend constexpr bool operator==(const KeptValue& a, std::string_view b) {
    return std::string_view{a} == b;
  }
  friend constexpr bool operator==(std::string_view a, const KeptValue& b) { return b == a; }
  friend constexpr bool operator!=(const KeptValue& a, const KeptValue& b) { return !(a == b); }
  friend constexpr bool operator!=(const KeptValue& a, std::string_view b) { return !(a == b); }
  friend constexpr bool operator!=(std::string_view a, const KeptValue& b) { return !(a == b); }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const KeptValue& value) {
    return out << std::string_view{value};
  }

 private:
  std::string_view shared_;
  Text<longest_counted_value> own_;
};

struct BlockAccess;

}  // namespace detail

/// The environment of one process. It views its plan, which must outlive it, and owns only its own digits.
/// Making one takes constant time and no allocation.
class Block {
 public:
  [[nodiscard]] constexpr Process process() const { return process_; }

  /// How many variables it sets.
  [[nodiscard]] constexpr std::size_t size() const { return set_count_ - (hidden_ == detail::npos ? 0 : 1); }
  /// Iteration gives each Variable in order. The views last as long as the block.
  [[nodiscard]] constexpr detail::IndexIterator<Block> begin() const { return {this, 0}; }
  [[nodiscard]] constexpr detail::IndexIterator<Block> end() const { return {this, size()}; }

  [[nodiscard]] constexpr bool contains(std::string_view name) const { return find(name) != detail::npos; }

  /// The value of a variable; empty if the block does not set it.
  constexpr std::string_view operator[](std::string_view name) const& {
    const std::size_t index = find(name);
    return index == detail::npos ? std::string_view{} : at(index).value;
  }
  /// The same from a temporary block, in an object that is safe to keep in an `auto` variable.
  constexpr detail::KeptValue operator[](std::string_view name) const&& {
    const std::size_t index = find(name);
    return {(*this)[name], index != detail::npos && entry(index).varies == detail::Varies::by_counter};
  }

  /// The names that the process must not inherit: a range of string_view, with `size` and `contains`.
  [[nodiscard]] constexpr detail::UnsetNames unset() const { return {arrays_, set_count_, unset_count_}; }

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

 private:
  friend struct detail::BlockAccess;
  friend class detail::IndexIterator<Block>;

  constexpr Block(const detail::PlanHead& head, detail::PlanArrays arrays, Process process)
      : arrays_(arrays),
        process_(process),
        set_count_(head.set_count),
        unset_count_(head.unset_count),
        hidden_(process.worker == 0 ? detail::npos : head.first_worker_only) {
    for (std::size_t i = 0; i < head.counters.size(); ++i) {
      detail::TextWriter out{digits_[i], detail::longest_counted_value};
      out.append(head.counters[i].prefix);
      out.put_number(head.counters[i].at(process));
      digit_counts_[i] = static_cast<unsigned char>(out.size());
    }
  }

  [[nodiscard]] constexpr const detail::Entry& entry(std::size_t index) const {
    return arrays_.entries[index < hidden_ ? index : index + 1];
  }

  [[nodiscard]] constexpr Variable at(std::size_t index) const {
    const detail::Entry& found = entry(index);
    const std::string_view name = arrays_.view(found.name);
    if (found.varies == detail::Varies::by_counter)
      return {name, {digits_[found.index], digit_counts_[found.index]}};
    const detail::Span* value = arrays_.values + found.index;
    if (found.varies == detail::Varies::by_slice) value += process_.slice;
    if (found.varies == detail::Varies::by_rank) value += process_.local_rank;
    return {name, arrays_.view(*value)};
  }

  [[nodiscard]] constexpr std::size_t find(std::string_view name) const {
    for (std::size_t index = 0; index < size(); ++index) {
      if (arrays_.view(entry(index).name) == name) return index;
    }
    return detail::npos;
  }

  detail::PlanArrays arrays_;
  Process process_;
  std::size_t set_count_;
  std::size_t unset_count_;
  std::size_t hidden_;  ///< The entry that this process lacks, or npos.
  char digits_[detail::most_counters][detail::longest_counted_value] = {};
  unsigned char digit_counts_[detail::most_counters] = {};
};

namespace detail {

/// What plans and formats need of a block, and users do not.
struct BlockAccess {
  static constexpr Block make(const PlanHead& head, PlanArrays arrays, Process process) {
    return {head, arrays, process};
  }
  static constexpr Variable at(const Block& block, std::size_t index) { return block.at(index); }
  static constexpr bool is_plain(const Block& block, std::size_t index) { return block.entry(index).plain; }
};

}  // namespace detail
}  // namespace tputopo
