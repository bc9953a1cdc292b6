// How every fallible function answers, in every build mode.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tputopo/core/error.hpp"
#include "tputopo/core/maybe.hpp"

TPUTOPO_BEGIN_NAMESPACE

namespace detail {

/// What a step that yields no value returns.
using MaybeError = Maybe<Error>;

/// Not constexpr on purpose: reaching it at compile time stops the build.
[[noreturn]] inline void abort_on_failed_result(const char* message) {
  static_cast<void>(std::fprintf(stderr, "tputopo: %s\n", message));
  std::abort();
}

/// Where a Result keeps its value. owning_result.hpp has the other case.
template <class T, bool IsPlainValue = std::is_trivially_copyable_v<T>>
struct Holder;

template <class T>
struct Holder<T, true> {
  using Type = Maybe<T>;
};

/// True for types that hand out views of themselves, which a temporary result must not lend.
template <class T>
inline constexpr bool lends_views = false;

}  // namespace detail

/// A value or an Error. Dereferencing a failed result prints the error and aborts.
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
    if (!error_) detail::abort_on_failed_result("error() was called on a result that holds a value");
    return *error_;
  }
  [[nodiscard]] constexpr Error error() const&& { return error(); }

 private:
  constexpr void require_value() const {
    if (error_) detail::abort_on_failed_result(error_->message().c_str());
  }

  typename detail::Holder<T>::Type value_;
  detail::MaybeError error_;
};

/// The value, or the error.
template <class Traits, class T>
auto operator<<(detail::Stream<Traits>& out, const Result<T>& result) -> decltype(out << *result) {
  return result ? out << *result : out << result.error();
}

TPUTOPO_END_NAMESPACE
