// How every fallible function answers, in every build mode.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tputopo/core/fixed_list.hpp"
#include "tputopo/core/maybe.hpp"
#include "tputopo/core/text.hpp"

namespace tputopo {

/// Why a request was refused.
enum class ErrorCode {
  malformed_name,          ///< The text is not an accelerator name.
  unknown_generation,      ///< It is well formed, but this release does not know the generation.
  ambiguous_generation,    ///< `v5` could be v5e or v5p.
  missing_size,            ///< A generation, with neither a size nor a shape.
  no_such_size,            ///< The generation has no slice of that size.
  invalid_topology,        ///< The generation has no slice of that shape.
  topology_mismatch,       ///< The name and the shape disagree.
  invalid_chips_per_host,  ///< No host of the slice has that many chips.
  invalid_twist,           ///< The slice cannot be a twisted torus.
  unknown_gke_name,        ///< Neither a GKE accelerator label nor a TPU machine type.
  out_of_range,            ///< A slice, worker, rank or device that the job does not have.
  host_count,              ///< Too few or too many hosts.
  invalid_host,            ///< A host that is no name or IPv4 address.
  duplicate_host,          ///< A host listed twice.
  invalid_port,            ///< A port outside 1 to 65535.
  port_collision,          ///< Two listeners of one host on one port.
  unsupported,             ///< The profile cannot do that, or not on this generation.
  invalid_variable,        ///< An extra variable with a bad or reserved name, or a NUL in its value.
  unrepresentable,         ///< A value that the format cannot carry.
  capacity,                ///< A fixed buffer is too small, or the plan is too large to build.
};

/// A refusal. It owns its text, so it outlives the input.
class Error {
 public:
  constexpr Error(ErrorCode code, detail::Pieces message) : message_(message), code_(code) {}

  [[nodiscard]] constexpr ErrorCode code() const { return code_; }
  /// A sentence that names the cause and the remedy.
  [[nodiscard]] constexpr const Text<400>& message() const { return message_; }
  /// The nearest valid names, if the error is about a name.
  [[nodiscard]] constexpr const detail::FixedList<ShortText, 3>& nearest() const { return nearest_; }

  template <class Traits>
  friend std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                                      const Error& error) {
    return out << error.message();
  }

  constexpr Error(ErrorCode code, detail::Pieces message, const detail::FixedList<ShortText, 3>& nearest)
      : message_(message), nearest_(nearest), code_(code) {}

 private:
  Text<400> message_;
  detail::FixedList<ShortText, 3> nearest_;
  ErrorCode code_;
};

namespace detail {

/// What a step that yields no value returns.
using MaybeError = Maybe<Error>;

/// Not constexpr on purpose: reaching it at compile time stops the build.
[[noreturn]] inline void abort_on_failed_result(const char* message) {
  static_cast<void>(std::fprintf(stderr, "tputopo: %s\n", message));
  std::abort();
}

/// Where a Result keeps its value. Types that own memory are given std::optional where they are defined.
template <class T>
struct Holder {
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

  constexpr const T& operator*() const& {
    require_value();
    return *value_;
  }
  constexpr T operator*() && {
    require_value();
    return *static_cast<decltype(value_)&&>(value_);
  }
  constexpr const T* operator->() const& { return &**this; }
  constexpr const T* operator->() const&& {
    static_assert(!detail::lends_views<T>,
                  "tputopo: a block views its plan, so keep the plan in a variable before using it");
    return &**this;
  }

  /// The refusal. Aborts if there is none.
  [[nodiscard]] constexpr const Error& error() const& {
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

}  // namespace tputopo
