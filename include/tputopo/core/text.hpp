// Building text without allocation, at compile time and at run time.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string_view>
#include <type_traits>

#include "tputopo/core/lifetime.hpp"
#include "tputopo/core/printing.hpp"
#include "tputopo/core/utf8.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A user's text inside a message: shown in quotes, shortened, and with control characters spelt out.
struct Quoted {
  std::string_view text;
};

/// A number with its noun: "1 host", "4 hosts".
struct Counted {
  long long count;
  std::string_view noun;
};

/// One part of a sentence. Lists of these keep every message function free of templates, which is most of
/// what makes the headers cheap to compile.
struct Piece {
  enum class Kind { text, quoted, number, counted };

  constexpr Piece(const char* literal) : text(literal) {}
  constexpr Piece(int value) : number(value), kind(Kind::number) {}
  constexpr Piece(long long value) : number(value), kind(Kind::number) {}
  constexpr Piece(std::size_t value) : number(static_cast<long long>(value)), kind(Kind::number) {}
  constexpr Piece(Quoted value) : text(value.text), kind(Kind::quoted) {}
  constexpr Piece(Counted value) : text(value.noun), number(value.count), kind(Kind::counted) {}
  template <class String, class = decltype(&String::size)>
  constexpr Piece(const String& string) : text(string) {}

  std::string_view text;
  long long number = 0;
  Kind kind = Kind::text;
};

using Pieces = std::initializer_list<Piece>;

/// Writes into a buffer as snprintf does: what does not fit is dropped but still counted.
class TextWriter {
 public:
  constexpr TextWriter(char* data, std::size_t capacity, std::size_t size = 0)
      : data_(data), capacity_(capacity), size_(size) {}

  [[nodiscard]] constexpr std::size_t size() const { return size_; }

  constexpr void append(std::string_view text) {
    const std::size_t start = size_;
    size_ += text.size();
    if (start >= capacity_ || text.empty()) return;
    const std::size_t count = size_ <= capacity_ ? text.size() : capacity_ - start;
    char* to = data_ + start;
    const char* from = text.data();
    if (!__builtin_is_constant_evaluated()) {
      std::char_traits<char>::copy(to, from, count);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
  }

  constexpr void put(char c) {
    if (size_ < capacity_) data_[size_] = c;
    ++size_;
  }

  /// Leaves `count` bytes as they are.
  constexpr void skip(std::size_t count) { size_ += count; }

  constexpr void put_number(long long number) {
    if (number < 0) put('-');
    const auto bits = static_cast<unsigned long long>(number);
    unsigned long long rest = number < 0 ? 0 - bits : bits;
    const std::size_t start = size_++;
    for (unsigned long long higher = rest; higher >= 10; higher /= 10) ++size_;
    for (std::size_t at = size_; at-- > start; rest /= 10) {
      if (at < capacity_) data_[at] = static_cast<char>('0' + rest % 10);
    }
  }

  constexpr void write(Pieces pieces) {
    for (const Piece& piece : pieces) {
      if (piece.kind == Piece::Kind::text) append(piece.text);
      if (piece.kind == Piece::Kind::quoted) put_quoted(piece.text);
      if (piece.kind == Piece::Kind::number) put_number(piece.number);
      if (piece.kind == Piece::Kind::counted) put_counted(piece.number, piece.text);
    }
  }

 private:
  constexpr void put_counted(long long count, std::string_view noun) {
    put_number(count);
    put(' ');
    append(noun);
    if (count != 1) append(noun.back() == 's' ? "es" : "s");
  }

  constexpr void put_quoted(std::string_view text) {
    const std::size_t limit = size_ + 64;
    put('\'');
    while (!text.empty() && size_ <= limit) {
      const CodePoint point = first_code_point(text);
      if (point.size == 0 || drives_display(point.value)) {
        const unsigned code = point.size == 0 ? static_cast<unsigned char>(text.front()) : point.value;
        append(point.size > 1 ? "\\u" : "\\x");
        for (unsigned digit = point.size > 1 ? 4 : 2; digit-- > 0;)
          put("0123456789abcdef"[code >> 4 * digit & 15U]);
      } else {
        append(text.substr(0, point.size));
      }
      text.remove_prefix(point.size == 0 ? 1 : point.size);
    }
    if (!text.empty()) append("...");
    put('\'');
  }

  char* data_;
  std::size_t capacity_;
  std::size_t size_;
};

/// Writes as much as fits after the `size` bytes of a buffer, and gives its new size.
constexpr std::size_t write_within(char* data, std::size_t capacity, std::size_t size, Pieces pieces) {
  TextWriter writer{data, capacity, size};
  writer.write(pieces);
  return writer.size() < capacity ? writer.size() : capacity;
}

}  // namespace detail

/// Text of up to `Capacity` bytes, owned and null-terminated. It compares and prints as a
/// string_view does, converts to one or to a std::string, and `+` with any string gives a std::string.
template <std::size_t Capacity>
class Text {
 public:
  constexpr Text() = default;
  constexpr Text(detail::Pieces pieces) { write(pieces); }

  [[nodiscard]] constexpr const char* c_str() const TPUTOPO_LIFETIMEBOUND { return data_; }
  [[nodiscard]] constexpr const char* data() const TPUTOPO_LIFETIMEBOUND { return data_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr std::string_view view() const TPUTOPO_LIFETIMEBOUND { return {data_, size_}; }
  constexpr operator std::string_view() const TPUTOPO_LIFETIMEBOUND { return view(); }
  template <class Traits, class Allocator>
  operator std::basic_string<char, Traits, Allocator>() const {
    return {data_, size_};
  }

  /// Appends as much as fits.
  constexpr void append(std::string_view text) { write({text}); }
  /// Appends as much as fits of a braced list of strings and integers.
  constexpr void write(detail::Pieces pieces) {
    size_ = detail::write_within(data_, Capacity, size_, pieces);
  }

 private:
  char data_[Capacity + 1] = {};
  std::size_t size_ = 0;
};

/// Room for a slice's name, its topology or its bounds.
using ShortText = Text<39>;

namespace detail {

/// True for the library's own strings.
template <class T>
inline constexpr bool is_text = false;
template <std::size_t Capacity>
inline constexpr bool is_text<Text<Capacity>> = true;

/// `Then`, if one of the two is such a string and the other is any string.
template <class A, class B, class Then = bool>
using IfText =
    std::enable_if_t<(is_text<A> || is_text<B>)&&std::is_convertible_v<const A&, std::string_view> &&
                         std::is_convertible_v<const B&, std::string_view>,
                     Then>;

/// Any string as a view. A null pointer, as from getenv, is empty.
constexpr std::string_view view_of(const char* text) { return text == nullptr ? std::string_view{} : text; }
template <class String, class = std::enable_if_t<std::is_class_v<String>>>
constexpr std::string_view view_of(const String& text) {
  return text;
}

constexpr int compare_text(std::string_view a, std::string_view b) { return a.compare(b); }

}  // namespace detail

template <class A, class B>
constexpr detail::IfText<A, B> operator==(const A& a, const B& b) {
  return detail::compare_text(a, b) == 0;
}
template <class A, class B>
constexpr detail::IfText<A, B> operator!=(const A& a, const B& b) {
  return detail::compare_text(a, b) != 0;
}
template <class A, class B>
constexpr detail::IfText<A, B> operator<(const A& a, const B& b) {
  return detail::compare_text(a, b) < 0;
}
template <class A, class B>
constexpr detail::IfText<A, B> operator>(const A& a, const B& b) {
  return b < a;
}
template <class A, class B>
constexpr detail::IfText<A, B> operator<=(const A& a, const B& b) {
  return !(b < a);
}
template <class A, class B>
constexpr detail::IfText<A, B> operator>=(const A& a, const B& b) {
  return !(a < b);
}

template <class A, class B, class String = std::basic_string<char>>
detail::IfText<A, B, String> operator+(const A& a, const B& b) {
  String sum{std::string_view{a}};
  return sum.append(std::string_view{b});
}
template <std::size_t Capacity, class String = std::basic_string<char>>
String operator+(const Text<Capacity>& text, char c) {
  return text + std::string_view{&c, 1};
}

template <class Out, class String>
detail::IfText<String, String, detail::Printed<Out>> operator<<(Out& out, const String& text) {
  return out << text.view();
}

TPUTOPO_END_NAMESPACE

template <std::size_t Capacity>
struct std::hash<tputopo::Text<Capacity>> : std::hash<std::string_view> {};
