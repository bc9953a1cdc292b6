// How a Job holds its lists without allocating: it views a container, and copies a braced list.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tputopo/env/process.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// True for a temporary that owns what a view of it would point at.
template <class T>
inline constexpr bool is_dying_owner =
    !std::is_lvalue_reference_v<T> && !std::is_same_v<std::decay_t<T>, std::string_view> &&
    !std::is_pointer_v<std::decay_t<T>>;

/// True if `Container` keeps its items in one array of `Item`.
template <class Container, class Item, class = void>
inline constexpr bool is_array_of = false;
template <class Container, class Item>
inline constexpr bool
    is_array_of<Container, Item, std::void_t<decltype(std::data(std::declval<Container&>()))>> =
        std::is_convertible_v<decltype(std::data(std::declval<Container&>())), const Item*>;

/// The items of braced lists, which die with the statement that names them.
class Copies {
 public:
  static constexpr std::size_t capacity = 4096;

  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool overflowed() const { return size_ > capacity; }

  constexpr void add(int number) {
    for (unsigned byte = 0; byte < sizeof number; ++byte)
      put(static_cast<char>(static_cast<unsigned>(number) >> 8 * byte));
  }
  constexpr void add(std::string_view text) {
    add(static_cast<int>(text.size()));
    for (const char c : text) put(c);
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
  constexpr void put(char c) {
    if (size_ < capacity) bytes_[size_] = c;
    ++size_;
  }

  char bytes_[capacity] = {};
  std::size_t size_ = 0;
};

/// A comma list, or a container of any kind of string.
class StringList {
 public:
  template <class Strings>
  static constexpr StringList viewing(const Strings& strings) {
    StringList list;
    if constexpr (std::is_convertible_v<const Strings&, std::string_view>) {
      list.joined_ = strings;
      list.size_ = list.joined_.empty() ? 0 : 1;
      for (const char c : list.joined_) list.size_ += c == ',' ? 1 : 0;
    } else {
      list.size_ = std::size(strings);
      if constexpr (is_array_of<const Strings, std::string_view>) {
        list.views_ = std::data(strings);
        list.kind_ = Kind::views;
      } else if constexpr (is_array_of<const Strings, const char*>) {
        list.c_strings_ = std::data(strings);
        list.kind_ = Kind::c_strings;
      } else if constexpr (is_array_of<const Strings, std::string>) {
        list.view_other(std::data(strings), fill_from_array);
      } else {
        list.view_other(&strings, fill_from<Strings>);
      }
    }
    return list;
  }

  static constexpr StringList copying(std::initializer_list<std::string_view> strings, Copies& copies) {
    // One item may be a comma list, as it is without the braces.
    StringList list;
    list.kind_ = Kind::copied;
    list.copied_at_ = copies.size();
    for (const std::string_view string : strings) {
      for (Fields fields{string, ','}; !fields.done(); ++list.size_) copies.add(trim(fields.next()));
    }
    return list;
  }

  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  /// Fills `out[0]` to `out[size() - 1]`.
  constexpr void copy_to(std::string_view* out, const Copies& copies) const {
    if (kind_ == Kind::other) return fill_(other_, size_, out);
    Fields fields{joined_, ','};
    std::size_t at = copied_at_;
    for (std::size_t i = 0; i < size_; ++i) {
      if (kind_ == Kind::joined) out[i] = trim(fields.next());
      if (kind_ == Kind::views) out[i] = views_[i];
      if (kind_ == Kind::c_strings) out[i] = c_strings_[i];
      if (kind_ == Kind::copied) out[i] = copies.text(at);
    }
  }

 private:
  enum class Kind { joined, views, c_strings, copied, other };
  using Fill = void (*)(const void* source, std::size_t size, std::string_view* out);

  static void fill_from_array(const void* strings, std::size_t size, std::string_view* out) {
    for (std::size_t i = 0; i < size; ++i) out[i] = static_cast<const std::string*>(strings)[i];
  }

  template <class Strings>
  static void fill_from(const void* strings, std::size_t size, std::string_view* out) {
    const std::string_view* const end = out + size;
    for (const auto& string : *static_cast<const Strings*>(strings)) {
      if (out != end) *out++ = string;
    }
  }

  constexpr void view_other(const void* source, Fill fill) {
    other_ = source;
    fill_ = fill;
    kind_ = Kind::other;
  }

  // A constant expression cannot cast from void*, so the kinds that work at compile time have their own
  // types.
  std::string_view joined_;
  const std::string_view* views_ = nullptr;
  const char* const* c_strings_ = nullptr;
  const void* other_ = nullptr;
  Fill fill_ = nullptr;
  std::size_t copied_at_ = 0;
  std::size_t size_ = 0;
  Kind kind_ = Kind::joined;
};

/// A container of Variable or of pairs of strings, such as a map.
class VariableList {
 public:
  template <class Variables>
  static constexpr VariableList viewing(const Variables& variables) {
    VariableList list;
    list.size_ = std::size(variables);
    if constexpr (is_array_of<const Variables, Variable>) {
      list.array_ = std::data(variables);
      list.kind_ = Kind::array;
    } else {
      list.other_ = &variables;
      list.fill_ = fill_from<Variables>;
      list.kind_ = Kind::other;
    }
    return list;
  }

  static constexpr VariableList copying(std::initializer_list<Variable> variables, Copies& copies) {
    VariableList list;
    list.copied_at_ = copies.size();
    list.size_ = variables.size();
    for (const Variable& variable : variables) {
      copies.add(variable.name);
      copies.add(variable.value);
    }
    return list;
  }

  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  /// Fills `names` and `values` from 0 to `size() - 1`.
  constexpr void copy_to(std::string_view* names, std::string_view* values, const Copies& copies) const {
    if (kind_ == Kind::other) return fill_(other_, size_, names, values);
    std::size_t at = copied_at_;
    for (std::size_t i = 0; i < size_; ++i) {
      names[i] = kind_ == Kind::array ? array_[i].name : copies.text(at);
      values[i] = kind_ == Kind::array ? array_[i].value : copies.text(at);
    }
  }

 private:
  enum class Kind { copied, array, other };

  template <class Variables>
  static void fill_from(const void* variables, std::size_t size, std::string_view* names,
                        std::string_view* values) {
    const std::string_view* const end = names + size;
    for (const auto& [name, value] : *static_cast<const Variables*>(variables)) {
      if (names == end) return;
      *names++ = name;
      *values++ = value;
    }
  }

  const Variable* array_ = nullptr;
  const void* other_ = nullptr;
  void (*fill_)(const void*, std::size_t, std::string_view*, std::string_view*) = nullptr;
  std::size_t copied_at_ = 0;
  std::size_t size_ = 0;
  Kind kind_ = Kind::copied;
};

/// An array of int.
class NumberList {
 public:
  template <class Numbers>
  static constexpr NumberList viewing(const Numbers& numbers) {
    return {std::data(numbers), npos, std::size(numbers)};
  }

  template <class Numbers>
  static constexpr NumberList copying(const Numbers& numbers, Copies& copies) {
    const NumberList list{nullptr, copies.size(), std::size(numbers)};
    for (const int number : numbers) copies.add(number);
    return list;
  }

  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  [[nodiscard]] constexpr int at(std::size_t index, const Copies& copies) const {
    if (copied_at_ == npos) return array_[index];
    std::size_t at = copied_at_ + index * sizeof(int);
    return copies.number(at);
  }

 private:
  constexpr NumberList(const int* array, std::size_t copied_at, std::size_t size)
      : array_(array), copied_at_(copied_at), size_(size) {}

  const int* array_;
  std::size_t copied_at_;
  std::size_t size_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
