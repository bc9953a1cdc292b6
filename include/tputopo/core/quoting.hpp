// Making any text read back as itself. `Out` is anything with append(string_view).
#pragma once

#include <cstddef>
#include <string_view>

#include "tputopo/core/utf8.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Characters that no shell, env file or JSON reader treats specially in a value.
constexpr bool is_plain(std::string_view value) {
  for (const char c : value) {
    if (!is_word_char(c) && c != '.' && c != ',' && c != ':' && c != '/' && c != '-') return false;
  }
  return true;
}

/// `text` between `quote`s, with a backslash before each of `escaped`.
template <class Out>
constexpr void write_backslashed(Out& out, std::string_view text, std::string_view quote,
                                 std::string_view escaped) {
  out.append(quote);
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (contains(escaped, text[i])) out.append("\\");
    out.append(text.substr(i, 1));
  }
  out.append(quote);
}

/// One word for any POSIX shell.
template <class Out>
constexpr void write_sh_quoted(Out& out, std::string_view text) {
  out.append("'");
  for (Fields parts{text, '\''}; !parts.done();) {
    out.append(parts.next());
    out.append(parts.done() ? "'" : "'\\''");
  }
}

/// Code points that YAML forbids even between quotes, or that would mislead whoever reads the file.
constexpr bool needs_unicode_escape(unsigned c) {
  return drives_display(c) || c == 0xfeff || c == 0xfffe || c == 0xffff;
}

/// A string that JSON and YAML read alike. A byte that is not UTF-8 becomes U+FFFD.
template <class Out>
constexpr void write_json_quoted(Out& out, std::string_view text) {
  out.append("\"");
  while (!text.empty()) {
    const CodePoint point = first_code_point(text);
    const unsigned c = point.size == 0 ? 0xfffd : point.value;
    if (c == '\n') {
      out.append("\\n");
    } else if (point.size == 0 || needs_unicode_escape(c)) {
      constexpr std::string_view hex = "0123456789abcdef";
      out.append("\\u");
      for (const unsigned shift : {12U, 8U, 4U, 0U}) out.append(hex.substr(c >> shift & 0xfU, 1));
    } else {
      if (c == '"' || c == '\\') out.append("\\");
      out.append(text.substr(0, point.size));
    }
    text.remove_prefix(point.size == 0 ? 1 : point.size);
  }
  out.append("\"");
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
