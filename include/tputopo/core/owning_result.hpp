// Lets a Result hold a value that owns memory. It is apart from result.hpp to keep <optional> out of
// slice.hpp.
#pragma once

#include <optional>

#include "tputopo/core/result.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

template <class T>
struct Holder<T, /*IsPlainValue=*/false> {
  using Type = std::optional<T>;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
