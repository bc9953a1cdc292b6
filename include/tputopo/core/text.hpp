// Building text without allocation, at compile time and at run time.
#pragma once

#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <iosfwd>
#include <string_view>

#include "tputopo/core/ascii.hpp"

namespace tputopo {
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
      std::memcpy(to, from, count);
      return;
    }
    for (std::size_t i = 0; i < count; ++i) to[i] = from[i];
  }

  constexpr void put(char c) {
    if (size_ < capacity_) data_[size_] = c;
    ++size_;
  }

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
    for (const char c : text) {
      if (size_ > limit + (is_utf8_continuation(c) ? 3 : 0)) {
        append("...");
        break;
      }
      if (is_control(c)) {
        append("\\x");
        put("01234567"[c / 16]);
        put("0123456789abcdef"[c % 16]);
      } else {
        put(c);
      }
    }
    put('\'');
  }

  char* data_;
  std::size_t capacity_;
  std::size_t size_;
};

}  // namespace detail

/// Up to `Capacity` bytes of text, owned and null-terminated. It compares, prints and converts as a
/// string_view does.
template <std::size_t Capacity>
class Text {
 public:
  constexpr Text() = default;
  constexpr Text(detail::Pieces pieces) { write(pieces); }

  [[nodiscard]] constexpr const char* c_str() const { return data_; }
  [[nodiscard]] constexpr std::size_t size() const { return size_; }
  [[nodiscard]] constexpr bool empty() const { return size_ == 0; }
  [[nodiscard]] constexpr std::string_view view() const { return {data_, size_}; }
  constexpr operator std::string_view() const { return view(); }

  /// Appends as much as fits.
  constexpr void append(std::string_view text) { write({text}); }
  /// Appends as much as fits of a braced list of strings and integers.
  constexpr void write(detail::Pieces pieces) {
    detail::TextWriter writer{data_, Capacity, size_};
    writer.write(pieces);
    size_ = writer.size() < Capacity ? writer.size() : Capacity;
  }

  friend constexpr bool operator==(const Text& a, const Text& b) { return a.view() == b.view(); }
  friend constexpr bool operator==(const Text& a, std::string_view b) { return a.view() == b; }
  friend constexpr bool operator==(std::string_view a, const Text& b) { return a == b.view(); }
  friend constexpr bool operator!=(const Text& a, const Text& b) { return !(a == b); }
  friend constexpr bool operator!=(const Text& a, std::string_view b) { return !(a == b); }
  friend constexpr bool operator!=(std::string_view a, const Text& b) { return !(a == b); }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const Text& text) {
    return out << text.c_str();
  }

 private:
  char data_[Capacity + 1] = {};
  std::size_t size_ = 0;
};

/// Room for a slice's name, its topology or its bounds.
using ShortText = Text<39>;

}  // namespace tputopo
