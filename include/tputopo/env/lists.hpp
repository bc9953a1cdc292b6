// How a Job holds its lists without allocating. It keeps the address of a container and reads that when the
// plan is made, it keeps a span as it is, and it copies a braced list.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "tputopo/env/containers.hpp"
#include "tputopo/env/copies.hpp"
#include "tputopo/env/process.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// What a list holds. Hosts are names whose order matters.
enum class Items { hosts, names, variables, numbers };

/// Counts the items of a list, and writes those that it has room for.
struct ItemWriter {
  std::string_view* names = nullptr;
  std::string_view* values = nullptr;
  std::size_t room = 0;
  std::size_t count = 0;

  constexpr void add(std::string_view name) {
    if (count < room) names[count] = name;
    ++count;
  }
  constexpr void add(std::string_view name, std::string_view value) {
    if (count < room) values[count] = value;
    add(name);
  }
  constexpr void add_joined(std::string_view comma_list) {
    for (Fields fields{comma_list, ','}; !fields.done() && !comma_list.empty();) add(trim(fields.next()));
  }

  /// `Item` is the type in which a range gives it.
  template <Items Kind, class Item>
  void add_item(const std::remove_reference_t<Item>& item) {
    if constexpr (Kind == Items::variables) {
      const auto& [name, value] = item;
      static_assert(is_string<std::decay_t<decltype(name)>> && is_string<std::decay_t<decltype(value)>>,
                    "tputopo: a variable's name and value must both be strings");
      static_assert(std::is_reference_v<Item> ||
                        (has_lasting_text<decltype(name)> && has_lasting_text<decltype(value)>),
                    "tputopo: this range makes temporary strings, which die before the plan is made; collect "
                    "the pairs in a container first");
      add(view_of(name), view_of(value));
    } else {
      static_assert(is_string<std::decay_t<Item>>, "tputopo: the items of this list must be strings");
      static_assert(has_lasting_text<Item>,
                    "tputopo: this range makes temporary strings, which die before the plan is made; collect "
                    "them in a container first");
      add(view_of(item));
    }
  }
};

/// A comma list, a range of strings, or a range of pairs of strings.
class TextList {
 public:
  template <Items Kind, class Source>
  static constexpr TextList viewing(const Source& source) {
    TextList list;
    if constexpr (Kind != Items::variables && is_string<Source>) {
      list.view_joined(source);
    } else if constexpr (can_be_read_again<Source>) {
      static_assert(Kind != Items::hosts || !is_unordered<Source>,
                    "tputopo: hosts must be in worker order, and this container has no order");
      list.view_range<Kind>(source);
    } else {
      static_assert(can_be_read_again<Source>,
                    "tputopo: a Job needs a range that it can read twice without changing it; collect the "
                    "items in a container first");
    }
    return list;
  }

  static constexpr TextList copying(std::initializer_list<std::string_view> strings, ListName name,
                                    Copies& copies) {
    TextList list{name};
    // One item may be a comma list, as it is without the braces.
    for (const std::string_view string : strings) {
      for (Fields fields{string, ','}; !fields.done(); ++list.size_) copies.add(trim(fields.next()));
    }
    return list;
  }

  static constexpr TextList copying(std::initializer_list<Variable> variables, ListName name,
                                    Copies& copies) {
    TextList list{name};
    list.size_ = variables.size();
    for (const Variable& variable : variables) {
      copies.add(variable.name);
      copies.add(variable.value);
    }
    return list;
  }

  constexpr TextList() = default;

  /// Takes the size that a container has now.
  constexpr void refresh() {
    if (kind_ != Held::erased) return;
    ItemWriter counter;
    read_(*this, counter);
    size_ = counter.count;
  }

  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  /// Fills `names` from 0 to `size() - 1`, and for a list of variables `values` too.
  constexpr void copy_to(const Copies& copies, std::string_view* names,
                         std::string_view* values = nullptr) const {
    ItemWriter out{names, values, size_};
    if (kind_ == Held::erased) return read_(*this, out);
    if (kind_ == Held::joined) return out.add_joined(joined_);
    std::size_t at = copies.begin(name_);
    for (std::size_t i = 0; i < size_; ++i) {
      if (kind_ == Held::views) names[i] = views_[i];
      if (kind_ == Held::c_strings) names[i] = view_of(c_strings_[i]);
      if (kind_ == Held::variables) out.add(variables_[i].name, variables_[i].value);
      if (kind_ == Held::copied) names[i] = copies.text(at);
      if (kind_ == Held::copied && values != nullptr) values[i] = copies.text(at);
    }
  }

 private:
  // A constant expression cannot cast from void*, so what works at compile time has a type of its own here.
  enum class Held { joined, views, c_strings, variables, copied, erased };
  using Read = void (*)(const TextList& list, ItemWriter& out);

  constexpr explicit TextList(ListName name) : kind_(Held::copied), name_(name) {}

  constexpr void erase(const void* source, Read read) {
    source_ = source;
    read_ = read;
    kind_ = Held::erased;
  }

  template <class String>
  constexpr void view_joined(const String& text) {
    if (__builtin_is_constant_evaluated() || (is_span<String> && !is_c_string<String>)) {
      joined_ = view_of(text);
      size_ = joined_.empty() ? 0 : 1;
      for (const char c : joined_) size_ += c == ',' ? 1 : 0;
    } else if constexpr (is_c_string<String>) {
      erase(text, read_c_string);
    } else {
      erase(&text, read_joined<String>);
    }
  }

  template <Items Kind, class Range>
  constexpr void view_range(const Range& range) {
    using Element = ElementOf<Range>;
    if constexpr (!std::is_void_v<Element>) {
      size_ = std::size(range);
      if (__builtin_is_constant_evaluated() && view_array(std::data(range))) return;
    }
    if constexpr (is_span<Range>) {
      erase(std::data(range), read_array<Kind, Element>);
    } else {
      erase(&range, read_range<Kind, Range>);
    }
  }

  template <class Element>
  constexpr bool view_array([[maybe_unused]] const Element* array) {
    if constexpr (std::is_same_v<Element, std::string_view>) {
      views_ = array;
      kind_ = Held::views;
    } else if constexpr (std::is_same_v<Element, const char*>) {
      c_strings_ = array;
      kind_ = Held::c_strings;
    } else if constexpr (std::is_same_v<Element, Variable>) {
      variables_ = array;
      kind_ = Held::variables;
    }
    return kind_ != Held::joined;
  }

  static void read_c_string(const TextList& list, ItemWriter& out) {
    out.add_joined(view_of(static_cast<const char*>(list.source_)));
  }

  template <class String>
  static void read_joined(const TextList& list, ItemWriter& out) {
    out.add_joined(view_of(*static_cast<const String*>(list.source_)));
  }

  template <Items Kind, class Element>
  static void read_array(const TextList& list, ItemWriter& out) {
    for (std::size_t i = 0; i < list.size_; ++i)
      out.add_item<Kind, const Element&>(static_cast<const Element*>(list.source_)[i]);
  }

  template <Items Kind, class Range>
  static void read_range(const TextList& list, ItemWriter& out) {
    const Range& range = *static_cast<const Range*>(list.source_);
    for (const auto& item : range) out.add_item<Kind, decltype(*std::begin(range))>(item);
  }

  std::string_view joined_;
  const std::string_view* views_ = nullptr;
  const char* const* c_strings_ = nullptr;
  const Variable* variables_ = nullptr;
  const void* source_ = nullptr;
  Read read_ = nullptr;
  std::size_t size_ = 0;
  Held kind_ = Held::joined;
  ListName name_ = {};
};

/// An array of int.
class NumberList {
 public:
  template <Items, class Numbers>
  static constexpr NumberList viewing(const Numbers& numbers) {
    static_assert(std::is_same_v<ElementOf<Numbers>, int>, "tputopo: give an array or a vector of int");
    NumberList list;
    list.source_ = &numbers;
    list.read_ = read_container<Numbers>;
    list.is_erased_ = !is_span<Numbers> && !__builtin_is_constant_evaluated();
    if (!list.is_erased_) list = {std::data(numbers), std::size(numbers)};
    return list;
  }

  template <class Numbers>
  static constexpr NumberList copying(const Numbers& numbers, ListName name, Copies& copies) {
    static_assert(!is_string<Numbers>, "tputopo: give the numbers as a list, as in {0, 1}, and not as text");
    NumberList list;
    list.is_copied_ = true;
    list.name_ = name;
    for (const int number : numbers) {
      copies.add(number);
      ++list.size_;
    }
    return list;
  }

  constexpr NumberList() = default;

  /// With the items that a container has now.
  [[nodiscard]] constexpr NumberList refreshed() const { return is_erased_ ? read_(source_) : *this; }

  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  [[nodiscard]] constexpr int at(std::size_t index, const Copies& copies) const {
    if (!is_copied_) return array_[index];
    std::size_t at = copies.begin(name_) + index * sizeof(int);
    return copies.number(at);
  }

 private:
  constexpr NumberList(const int* array, std::size_t size) : array_(array), size_(size) {}

  template <class Numbers>
  static NumberList read_container(const void* source) {
    const Numbers& numbers = *static_cast<const Numbers*>(source);
    return {std::data(numbers), std::size(numbers)};
  }

  const int* array_ = nullptr;
  std::size_t size_ = 0;
  const void* source_ = nullptr;
  NumberList (*read_)(const void*) = nullptr;
  bool is_erased_ = false;
  bool is_copied_ = false;
  ListName name_ = {};
};

/// The argument of a setter. Its constructors tell clang which lists the Job must not outlive.
template <Items Kind, class List = TextList>
struct GivenList {
  template <class Owner, std::enable_if_t<!is_span<Owner>, int> = 0>
  constexpr GivenList(const Owner& owner TPUTOPO_LIFETIMEBOUND) : list(List::template viewing<Kind>(owner)) {}

  template <class Span, std::enable_if_t<is_span<Span>, int> = 0>
  constexpr GivenList(const Span& span) : list(List::template viewing<Kind>(span)) {}

  template <class Owner, std::enable_if_t<!lends_items<Owner>, int> = 0>
  constexpr GivenList(const Owner&& /*temporary*/) {
    static_assert(
        lends_items<Owner>,
        "tputopo: a Job views its hosts and its other lists, so keep this one in a variable, or use "
        "a JobSpec, which owns them");
  }

  List list;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
