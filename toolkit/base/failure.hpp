// How a reader gives up. A Failure never leaves the toolkit: each public function turns it into its Error.
#pragma once

#include <exception>
#include <string>
#include <string_view>
#include <utility>

#include "base/names.hpp"
#include "tputopo/core/owning_result.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Failure : std::exception {
  explicit Failure(const Error& cause) : error(cause) {}
  [[nodiscard]] const char* what() const noexcept override { return error.message().c_str(); }

  Error error;
};

/// Text that is not of its kind, as opposed to text that is past a limit.
struct SyntaxError : Failure {
  explicit SyntaxError(Pieces message) : Failure{{ErrorCode::unreadable, message}} {}
};

[[noreturn]] inline void fail(ErrorCode code, Pieces message) { throw Failure{{code, message}}; }
[[noreturn]] inline void fail(Pieces message) { fail(ErrorCode::unreadable, message); }

inline void require(const MaybeError& error) {
  if (error) throw Failure{*error};
}

template <class T>
T value_of(Result<T>&& result) {
  if (!result) throw Failure{result.error()};
  return *std::move(result);
}

/// What `work` returns, or the error that it failed with.
template <class Work>
auto guarded(const Work& work) -> Result<decltype(work())> {
  try {
    return work();
  } catch (const Failure& failure) {
    return failure.error;
  }
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
