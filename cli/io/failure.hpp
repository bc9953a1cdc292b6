// How the command gives up, and how it talks on standard error.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "io/words.hpp"
#include "tputopo/core/result.hpp"

namespace tputopo::cli {

inline constexpr int exit_findings = 1;
inline constexpr int exit_bad_input = 2;

/// Bad usage or bad input. main() prints it and exits with `status`.
class Failure : public std::runtime_error {
 public:
  explicit Failure(const std::string& message, int status = exit_bad_input)
      : std::runtime_error(message), status_(status) {}

  [[nodiscard]] int status() const { return status_; }

 private:
  int status_;
};

[[noreturn]] void fail(detail::Pieces message);

/// Fails with `action` and the system's words for errno.
[[noreturn]] void fail_with_errno(detail::Pieces action);

/// Writes "tputopo: KIND: message" as a line on standard error.
void tell(std::string_view kind, detail::Pieces message);

template <class T>
T value_or_fail(Result<T>&& result) {
  if (!result) fail({result.error().message()});
  return *std::move(result);
}

}  // namespace tputopo::cli
