// A complete environment for execve.
#pragma once

#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace tputopo {

class Block;

/// A block merged over a parent environment. It owns its bytes, so build it before fork and use it after.
class Environment {
 public:
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  Environment(Environment&&) noexcept = default;
  Environment& operator=(Environment&&) noexcept = default;
  ~Environment() = default;

  /// Null-terminated "NAME=value" strings, valid while this object lives.
  [[nodiscard]] char* const* envp() const { return pointers_.data(); }
  /// The names that the parent had and the block unsets.
  [[nodiscard]] const std::vector<std::string>& removed() const { return removed_; }

 private:
  friend class Block;

  /// `strings` holds each string with its terminator.
  Environment(std::vector<char> strings, std::vector<std::string> removed)
      : strings_(std::move(strings)), removed_(std::move(removed)) {
    for (std::size_t at = 0; at < strings_.size(); at += std::char_traits<char>::length(&strings_[at]) + 1) {
      pointers_.push_back(&strings_[at]);
    }
    pointers_.push_back(nullptr);
  }

  std::vector<char> strings_;  // Not a std::string: a short one moves its bytes when it is moved.
  std::vector<char*> pointers_;
  std::vector<std::string> removed_;
};

}  // namespace tputopo
