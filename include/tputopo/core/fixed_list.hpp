// A list of bounded length that works at compile time.
#pragma once

#include <cstddef>
#include <cstdlib>

#include "tputopo/core/misuse.hpp"
#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

template <class T, std::size_t Capacity>
class FixedList {
 public:
  using value_type = T;  // NOLINT(readability-identifier-naming): the standard's name.

  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr const T* begin() const TPUTOPO_LIFETIMEBOUND { return items_; }
  [[nodiscard]] constexpr const T* end() const TPUTOPO_LIFETIMEBOUND { return items_ + size_; }
  constexpr const T& operator[](std::size_t index) const& TPUTOPO_LIFETIMEBOUND {
    require_index(index, size_);
    return items_[index];
  }
  constexpr T operator[](std::size_t index) const&& { return (*this)[index]; }

  [[nodiscard]] constexpr bool contains(const T& item) const {
    for (const T& other : *this) {
      if (other == item) return true;
    }
    return false;
  }

  constexpr void push_back(const T& item) {
    // Each capacity bounds what the library's own code adds; no input can exceed it.
    if (size_ == Capacity) std::abort();
    items_[size_++] = item;
  }

  template <class Out>
  friend Printed<Out> operator<<(Out& out, const FixedList& list) {
    for (const T& item : list) out << (&item == list.begin() ? "" : ", ") << item;
    return out;
  }

 private:
  T items_[Capacity] = {};
  std::size_t size_ = 0;
};

/// The values of an enum that counts from 0.
template <class Enum, std::size_t Count>
constexpr FixedList<Enum, Count> enumerators() {
  FixedList<Enum, Count> all;
  for (std::size_t i = 0; i < Count; ++i) all.push_back(static_cast<Enum>(i));
  return all;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
