// Text for a field that people fill from temporaries and buffers.
#pragma once

#include <cstddef>
#include <string_view>
#include <type_traits>

#include "tputopo/core/text.hpp"

TPUTOPO_BEGIN_NAMESPACE

/// The text of a Cluster: a copy of any string, since that may be about to die. A null pointer is empty. It
/// reads as a string_view does.
class KeptText {
 public:
  constexpr KeptText() = default;
  constexpr KeptText(const char* data, std::size_t size) : KeptText(std::string_view{data, size}) {}

  template <class String, class = std::enable_if_t<std::is_convertible_v<const String&, std::string_view>>>
  constexpr KeptText(const String& text) {
    const std::string_view given = detail::view_of(text);
    // The dots keep the start of a longer text from passing as a name.
    copy_ = {given.substr(0, longest_name), given.size() > longest_name ? "..." : ""};
  }

  [[nodiscard]] constexpr std::string_view view() const TPUTOPO_LIFETIMEBOUND { return copy_.view(); }
  constexpr operator std::string_view() const TPUTOPO_LIFETIMEBOUND { return view(); }

  [[nodiscard]] constexpr const char* data() const { return view().data(); }
  [[nodiscard]] constexpr std::size_t size() const { return view().size(); }
  [[nodiscard]] constexpr std::size_t length() const { return size(); }
  [[nodiscard]] constexpr bool empty() const { return size() == 0; }
  [[nodiscard]] constexpr const char* begin() const { return data(); }
  [[nodiscard]] constexpr const char* end() const { return data() + size(); }
  [[nodiscard]] constexpr char front() const { return view().front(); }
  [[nodiscard]] constexpr char back() const { return view().back(); }
  [[nodiscard]] constexpr char at(std::size_t index) const { return view().at(index); }
  constexpr char operator[](std::size_t index) const { return view()[index]; }
  [[nodiscard]] constexpr int compare(std::string_view other) const { return view().compare(other); }
  [[nodiscard]] constexpr std::string_view substr(std::size_t start = 0,
                                                  std::size_t count = detail::npos) const {
    return view().substr(start, count);
  }
  template <class Wanted>
  [[nodiscard]] constexpr std::size_t find(const Wanted& wanted, std::size_t start = 0) const {
    return view().find(wanted, start);
  }
  template <class Wanted>
  [[nodiscard]] constexpr std::size_t rfind(const Wanted& wanted, std::size_t start = detail::npos) const {
    return view().rfind(wanted, start);
  }
  template <class Wanted>
  [[nodiscard]] constexpr bool starts_with(const Wanted& wanted) const {
    return rfind(wanted, 0) == 0;
  }
  [[nodiscard]] constexpr bool ends_with(std::string_view suffix) const {
    return detail::ends_with(view(), suffix);
  }
  constexpr void remove_prefix(std::size_t count) { *this = substr(count); }
  constexpr void remove_suffix(std::size_t count) { *this = substr(0, size() - count); }

 private:
  /// Past any name of a slice, even with the resource path of the Cloud TPU API before it.
  static constexpr std::size_t longest_name = 188;

  Text<longest_name + 3> copy_;
};

template <>
inline constexpr bool detail::is_text<KeptText> = true;

TPUTOPO_END_NAMESPACE
