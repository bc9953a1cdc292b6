// std::optional for plain values, at a fraction of its compile time. <optional> and its instantiations alone
// would make slice.hpp dearer to include than <string>.
#pragma once

#include <type_traits>

#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Nothing {};
inline constexpr Nothing none{};

template <class T>
class Maybe {
  static_assert(std::is_trivially_copyable_v<T>, "use std::optional for a value that owns memory");

 public:
  constexpr Maybe(Nothing /*unused*/ = none) : empty() {}
  constexpr Maybe(const T& value) : held(value), has_value_(true) {}

  constexpr explicit operator bool() const { return has_value_; }
  constexpr const T& operator*() const { return held; }
  constexpr const T* operator->() const { return &held; }

 private:
  union {
    Nothing empty;
    T held;
  };
  bool has_value_ = false;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
