// Where a Job keeps the items of braced lists, which die with the statement that names them.
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The settings of a job that are lists.
enum class ListName { hosts, service_hosts, coordinator, chips, worker_map, extras, unset };

class Copies {
 public:
  static constexpr std::size_t capacity = 4096;

  /// Gives back the room of a list. What is added next is that list's.
  constexpr void replace(ListName name) {
    current_ = static_cast<std::size_t>(name);
    const std::size_t begin = begins_[current_];
    const std::size_t freed = sizes_[current_];
    size_ -= freed;
    for (std::size_t i = begin; freed != 0 && i < size_; ++i) bytes_[i] = bytes_[i + freed];
    for (std::size_t& other : begins_) other -= other > begin ? freed : 0;
    begins_[current_] = size_;
    sizes_[current_] = 0;
    overflowed_[current_] = false;
  }

  [[nodiscard]] constexpr bool overflowed() const {
    bool any = false;
    for (const bool one : overflowed_) any = any || one;
    return any;
  }

  constexpr void add(int number) {
    for (unsigned byte = 0; byte < sizeof number; ++byte)
      put(static_cast<char>(static_cast<unsigned>(number) >> 8 * byte));
  }
  constexpr void add(std::string_view text) {
    add(static_cast<int>(text.size()));
    for (const char c : text) put(c);
  }

  /// Where the first item of a list is.
  [[nodiscard]] constexpr std::size_t begin(ListName name) const {
    return begins_[static_cast<std::size_t>(name)];
  }

  /// Each reads the item at `at`, and moves `at` past it.
  constexpr int number(std::size_t& at) const {
    unsigned number = 0;
    for (unsigned byte = 0; byte < sizeof(int); ++byte)
      number |= static_cast<unsigned>(static_cast<unsigned char>(bytes_[at++])) << 8 * byte;
    return static_cast<int>(number);
  }
  constexpr std::string_view text(std::size_t& at) const {
    const auto size = static_cast<std::size_t>(number(at));
    at += size;
    return {bytes_ + (at - size), size};
  }

 private:
  static constexpr std::size_t lists = static_cast<std::size_t>(ListName::unset) + 1;

  constexpr void put(char c) {
    overflowed_[current_] = size_ == capacity;
    if (size_ == capacity) return;
    bytes_[size_++] = c;
    ++sizes_[current_];
  }

  char bytes_[capacity] = {};
  std::size_t size_ = 0;
  std::size_t current_ = 0;
  std::size_t begins_[lists] = {};
  std::size_t sizes_[lists] = {};
  bool overflowed_[lists] = {};
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
