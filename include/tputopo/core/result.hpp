// How every fallible function answers, in every build mode.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>
#include <utility>

#include "tputopo/core/error.hpp"
#include "tputopo/core/misuse.hpp"

TPUTOPO_BEGIN_NAMESPACE

namespace detail {

/// What a step that yields no value returns.
using MaybeError = std::optional<Error>;

/// Not constexpr on purpose. A compiler that reaches it stops, and shows the code as part of its name.
template <ErrorCode Code>
void result_failed_with() {}

template <std::size_t... Codes>
constexpr void show_the_compiler(ErrorCode code, std::index_sequence<Codes...> /*all*/) {
  constexpr void (*by_code[])() = {result_failed_with<static_cast<ErrorCode>(Codes)>...};
  by_code[static_cast<std::size_t>(code)]();
}

/// Where a Result keeps its value. owning_result.hpp has the other case.
template <class T, bool IsPlainValue = std::is_trivially_copyable_v<T>>
struct Holder;

template <class T>
struct Holder<T, true> {
  using Type = std::optional<T>;
};

/// True for types that hand out views of themselves, which a temporary result must not lend.
template <class T>
inline constexpr bool lends_views = false;

}  // namespace detail

/// A value or an Error. Dereferencing a failed result prints the error and aborts; at compile time it
/// stops the build, and names the ErrorCode.
template <class T>
class [[nodiscard]] Result {
 public:
  constexpr Result(const T& value) : value_(value) {}
  constexpr Result(T&& value) : value_(static_cast<T&&>(value)) {}
  constexpr Result(const Error& error) : error_(error) {}

  constexpr explicit operator bool() const { return !error_; }

  constexpr const T& operator*() const& TPUTOPO_LIFETIMEBOUND {
    require_value();
    return *value_;
  }
  constexpr T operator*() && {
    require_value();
    return *static_cast<decltype(value_)&&>(value_);
  }
  constexpr const T* operator->() const& TPUTOPO_LIFETIMEBOUND { return &**this; }
  constexpr const T* operator->() const&& TPUTOPO_LIFETIMEBOUND {
    static_assert(!detail::lends_views<T>,
                  "tputopo: a block views its plan, so keep the plan in a variable before using it");
    return &**this;
  }

  /// The refusal. Aborts if there is none.
  [[nodiscard]] constexpr const Error& error() const& TPUTOPO_LIFETIMEBOUND {
    if (!error_) detail::abort_with("error() was called on a result that holds a value");
    return *error_;
  }
  [[nodiscard]] constexpr Error error() const&& { return error(); }

 private:
  constexpr void require_value() const {
    if (!error_) return;
    if (__builtin_is_constant_evaluated())
      detail::show_the_compiler(error_->code(), std::make_index_sequence<all_error_codes.size()>{});
    detail::abort_with(error_->message().c_str());
  }

  typename detail::Holder<T>::Type value_;
  detail::MaybeError error_;
};

/// The value, or the error.
template <class Out, class T, class = detail::Printed<Out>>
auto operator<<(Out& out, const Result<T>& result) -> decltype(out << *result) {
  return result ? out << *result : out << result.error();
}

TPUTOPO_END_NAMESPACE
