// Ranges that compute their items. An iterator holds all that it needs, so it may outlive its range.
#pragma once

#include <cstddef>
#include <string_view>  // Brings the iterator tags; <iterator> would bring <string> too.
#if __cplusplus >= 202002L
#include <version>
#endif

#include "tputopo/core/misuse.hpp"

// NOLINTBEGIN(readability-identifier-naming): the standard names an iterator's types.
TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What `->` gives on an iterator that makes its value on demand.
template <class T>
struct Arrow {
  T value;
  constexpr const T* operator->() const { return &value; }
};

/// Iterates over a small value that has `at(index)`.
template <class Source>
class IndexIterator {
 public:
  using value_type = decltype(Source{}.at(0));
  using reference = value_type;
  using pointer = Arrow<value_type>;
  using difference_type = std::ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;

  constexpr IndexIterator() = default;
  constexpr IndexIterator(const Source& source, std::size_t index)
      : source_(source), index_(static_cast<difference_type>(index)) {}

  constexpr reference operator*() const { return (*this)[0]; }
  constexpr pointer operator->() const { return {**this}; }
  constexpr reference operator[](difference_type offset) const {
    return source_.at(static_cast<std::size_t>(index_ + offset));
  }

  constexpr IndexIterator& operator+=(difference_type offset) {
    index_ += offset;
    return *this;
  }
  constexpr IndexIterator& operator-=(difference_type offset) { return *this += -offset; }
  constexpr IndexIterator& operator++() { return *this += 1; }
  constexpr IndexIterator& operator--() { return *this -= 1; }
  constexpr IndexIterator operator++(int) { return ++*this - 1; }
  constexpr IndexIterator operator--(int) { return --*this + 1; }

  friend constexpr IndexIterator operator+(IndexIterator at, difference_type offset) { return at += offset; }
  friend constexpr IndexIterator operator+(difference_type offset, IndexIterator at) { return at += offset; }
  friend constexpr IndexIterator operator-(IndexIterator at, difference_type offset) { return at -= offset; }
  constexpr difference_type operator-(const IndexIterator& other) const { return index_ - other.index_; }

  constexpr bool operator==(const IndexIterator& other) const { return index_ == other.index_; }
  constexpr bool operator!=(const IndexIterator& other) const { return index_ != other.index_; }
  constexpr bool operator<(const IndexIterator& other) const { return index_ < other.index_; }
  constexpr bool operator>(const IndexIterator& other) const { return index_ > other.index_; }
  constexpr bool operator<=(const IndexIterator& other) const { return index_ <= other.index_; }
  constexpr bool operator>=(const IndexIterator& other) const { return index_ >= other.index_; }

 private:
  Source source_{};
  difference_type index_ = 0;
};

/// The first `size` items of a source.
template <class Source>
class IndexRange {
 public:
  using iterator = IndexIterator<Source>;
  using const_iterator = iterator;
  using value_type = typename iterator::value_type;

  constexpr IndexRange(const Source& source, std::size_t size) : source_(source), size_(size) {}

  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr iterator begin() const { return {source_, 0}; }
  [[nodiscard]] constexpr iterator end() const { return {source_, size_}; }
  /// Both abort on an index that is out of range.
  [[nodiscard]] constexpr value_type at(std::size_t index) const {
    require_index(index, size_);
    return source_.at(index);
  }
  constexpr value_type operator[](std::size_t index) const { return at(index); }

  [[nodiscard]] constexpr bool contains(const value_type& item) const {
    for (std::size_t i = 0; i < size_; ++i) {
      if (at(i) == item) return true;
    }
    return false;
  }

 private:
  Source source_;
  std::size_t size_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
// NOLINTEND(readability-identifier-naming)

#ifdef __cpp_lib_ranges
template <class Source>
inline constexpr bool std::ranges::enable_borrowed_range<tputopo::detail::IndexRange<Source>> = true;
#endif
