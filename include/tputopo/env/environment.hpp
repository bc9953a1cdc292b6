// A complete environment for execve.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tputopo/core/lifetime.hpp"
#include "tputopo/version.hpp"

TPUTOPO_BEGIN_NAMESPACE

class Block;

/// A block merged over a parent environment. It owns its bytes, so build it before fork and use it after.
class Environment {
  /// Views of names that it owns itself. It is a vector of views, as removed() is on any other Environment.
  class RemovedNames : public std::vector<std::string_view> {
   public:
    explicit RemovedNames(const std::vector<std::string_view>& names) : owned_(names.begin(), names.end()) {
      assign(owned_.begin(), owned_.end());
    }
    RemovedNames(const RemovedNames& other) : RemovedNames(static_cast<const vector&>(other)) {}
    RemovedNames& operator=(const RemovedNames&) = delete;
    ~RemovedNames() = default;

   private:
    std::vector<std::string> owned_;
  };

 public:
  Environment(const Environment&) = delete;
  Environment& operator=(const Environment&) = delete;
  Environment(Environment&&) noexcept = default;
  Environment& operator=(Environment&&) noexcept = default;
  ~Environment() = default;

  /// Null-terminated "NAME=value" strings, valid while this object lives.
  [[nodiscard]] char* const* envp() const TPUTOPO_LIFETIMEBOUND { return pointers_.data(); }
  /// The names that the parent had and the block unsets.
  [[nodiscard]] const std::vector<std::string_view>& removed() const& TPUTOPO_LIFETIMEBOUND {
    return removed_;
  }
  /// The same from a temporary, as copies.
  [[nodiscard]] RemovedNames removed() const&& { return RemovedNames{removed_}; }

 private:
  friend class Block;

  /// `text` is `kept` assignments and then `removed` names, each with its terminator.
  Environment(std::string_view text, std::size_t kept, std::size_t removed)
      : text_(text.size()), pointers_(kept + 1), removed_(removed) {
    text.copy(text_.data(), text.size());
    char* next = text_.data();
    for (std::size_t i = 0; i < kept + removed; ++i) {
      const std::string_view string = next;
      if (i < kept) pointers_[i] = next;
      if (i >= kept) removed_[i - kept] = string;
      next += string.size() + 1;
    }
  }

  std::vector<char> text_;  // Not a std::string: a short one moves its bytes when it is moved.
  std::vector<char*> pointers_;
  std::vector<std::string_view> removed_;
};

TPUTOPO_END_NAMESPACE
