// A list of bounded length that works at compile time.
#pragma once

#include <cstddef>
#include <cstdlib>

namespace tputopo::detail {

template <class T, std::size_t Capacity>
class FixedList {
 public:
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr const T* begin() const { return items_; }
  [[nodiscard]] constexpr const T* end() const { return items_ + size_; }
  constexpr const T& operator[](std::size_t index) const { return items_[index]; }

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

 private:
  T items_[Capacity] = {};
  std::size_t size_ = 0;
};

}  // namespace tputopo::detail
