// What kind of container or view a list is, which decides how a Job may hold it.
#pragma once

#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "tputopo/core/range.hpp"
#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

template <class T>
inline constexpr bool is_string = std::is_convertible_v<const T&, std::string_view>;

template <class T>
inline constexpr bool is_c_string =
    std::is_convertible_v<std::decay_t<const T>, const char*> && !std::is_class_v<T>;

template <class T, class = void>
struct Element {
  using Type = void;
};
template <class T>
struct Element<
    T, std::void_t<decltype(std::data(std::declval<const T&>()) + std::size(std::declval<const T&>()))>> {
  using Type = std::remove_const_t<std::remove_pointer_t<decltype(std::data(std::declval<const T&>()))>>;
};

/// What `data()` points at; void if the items do not lie in one array.
template <class T>
using ElementOf = typename Element<T>::Type;

template <class T, class = void>
inline constexpr bool is_fixed_array = std::is_array_v<T>;
template <class T>
inline constexpr bool is_fixed_array<T, std::void_t<decltype(std::tuple_size<T>::value)>> = true;

#ifdef __cpp_lib_ranges
template <class T>
inline constexpr bool is_borrowed = std::ranges::enable_borrowed_range<T>;
#else
template <class T>
inline constexpr bool is_borrowed = false;
#endif

/// True if it says of itself that its items outlive it, so that even a temporary may be given.
template <class T>
inline constexpr bool lends_items = std::is_same_v<T, std::string_view> ||
                                    (is_c_string<T> && !std::is_array_v<T>) ||
                                    (is_borrowed<T> && !std::is_void_v<ElementOf<T>>);

/// True for a pointer and a size, such as any library's span. A Job keeps those two, and not the variable.
template <class T>
inline constexpr bool is_span = lends_items<T> ||
                                (std::is_trivially_copyable_v<T> && sizeof(T) <= 2 * sizeof(void*) &&
                                 !is_fixed_array<T> && !is_text<T> && !std::is_void_v<ElementOf<T>>);

template <class Iterator>
auto category_of(int) -> typename Iterator::iterator_concept;
template <class Iterator>
auto category_of(...) -> typename std::iterator_traits<Iterator>::iterator_category;

/// A Job reads a range through a const reference, once to count and once to fill. A filter and a stream
/// allow neither.
template <class T, class = void>
inline constexpr bool can_be_read_again = false;
template <class T>
inline constexpr bool can_be_read_again<T, std::void_t<decltype(std::begin(std::declval<const T&>()))>> =
    std::is_convertible_v<decltype(category_of<decltype(std::begin(std::declval<const T&>()))>(0)),
                          std::forward_iterator_tag>;

template <class T, class = void>
inline constexpr bool is_unordered = false;
template <class T>
inline constexpr bool is_unordered<T, std::void_t<typename T::hasher>> = true;

/// Whether the text of an item that a range gives as `Item` outlasts that item.
template <class Item>
inline constexpr bool has_lasting_text = std::is_reference_v<Item> || lends_items<std::decay_t<Item>>;

}  // namespace detail
TPUTOPO_END_NAMESPACE
