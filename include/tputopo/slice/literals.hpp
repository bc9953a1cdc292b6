// "v4-32"_tpu: a slice that is checked while compiling, wherever the literal stands.
#pragma once

#include <cstddef>

#include "tputopo/slice/parse.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// `Literal::text` is a constexpr string_view. C++17 cannot compute the message of a static_assert, so each
/// error code has its own.
template <class Literal>
constexpr Slice checked_literal() {
  constexpr Result<Slice> result = parse(Literal::text);
  if constexpr (static_cast<bool>(result)) {
    return *result;
  } else {
    constexpr ErrorCode code = result.error().code();
    static_assert(code != ErrorCode::no_such_size,
                  "tputopo: this generation has no slice of that size; the number counts TensorCores, and "
                  "`tputopo list` shows the sizes");
    static_assert(code != ErrorCode::unknown_generation,
                  "tputopo: this release does not know that TPU generation");
    static_assert(code != ErrorCode::ambiguous_generation, "tputopo: v5 is ambiguous; write v5e or v5p");
    static_assert(code != ErrorCode::missing_size, "tputopo: the name needs a size or a shape, as in v4-32");
    static_assert(code != ErrorCode::invalid_topology, "tputopo: this generation has no slice of that shape");
    static_assert(code != ErrorCode::invalid_twist, "tputopo: this slice cannot be a twisted torus");
    static_assert(code == ErrorCode::no_such_size || code == ErrorCode::unknown_generation ||
                      code == ErrorCode::ambiguous_generation || code == ErrorCode::missing_size ||
                      code == ErrorCode::invalid_topology || code == ErrorCode::invalid_twist,
                  "tputopo: this is not an accelerator name; write a generation and a size, as in v4-32");
    return named_slice(generation_table[0],
                       usual_chips_per_host(generation_table[0]));  // Spares the user a second error.
  }
}

#if defined(__GNUC__) || defined(__clang__)
template <char... Chars>
struct CharPack {
  static constexpr char chars[] = {Chars..., '\0'};
  static constexpr std::string_view text{chars, sizeof...(Chars)};
};
#elif defined(__cpp_nontype_template_args) && __cpp_nontype_template_args >= 201911L
template <std::size_t Size>
struct CharArray {
  constexpr CharArray(const char (&literal)[Size]) {
    for (std::size_t i = 0; i < Size; ++i) chars[i] = literal[i];
  }
  char chars[Size] = {};
};

template <CharArray Array>
struct ArrayLiteral {
  static constexpr std::string_view text{Array.chars, sizeof(Array.chars) - 1};
};
#endif

}  // namespace detail

// Where neither form is available there is no literal, so that none can fail only at run time.
inline namespace literals {

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpedantic"
#ifdef __clang__
#pragma GCC diagnostic ignored "-Wgnu-string-literal-operator-template"
#endif
/// The slice of that name. A bad name fails the build with a sentence that says why.
template <class Char, Char... Chars>
constexpr Slice operator""_tpu() {
  return detail::checked_literal<detail::CharPack<Chars...>>();
}
#pragma GCC diagnostic pop
#elif defined(__cpp_nontype_template_args) && __cpp_nontype_template_args >= 201911L
template <detail::CharArray Array>
constexpr Slice operator""_tpu() {
  return detail::checked_literal<detail::ArrayLiteral<Array>>();
}
#endif

}  // namespace literals
TPUTOPO_END_NAMESPACE
