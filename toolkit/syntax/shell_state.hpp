// What is known of a shell's variables at one point of a script. Nothing is ever run to find a value.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/defaults.hpp"
#include "syntax/failure.hpp"
#include "tputopo/core/position.hpp"

namespace tputopo::detail {

/// Stands in a word for text that depends on a branch, a command or the caller.
inline constexpr char unknown_text = '\x01';
/// A word of which nothing is known.
inline constexpr std::string_view unknown_word{&unknown_text, 1};

/// A word after expansion.
struct ShellWord {
  std::string text = {};
  std::size_t offset = 0;  ///< Of its source.
  std::size_t size = 0;
  bool is_default = false;  ///< Some of it is a default that the caller may override.

  [[nodiscard]] bool is_known() const { return !contains(text, unknown_text); }
};

struct ShellValue {
  std::vector<std::string> items = {std::string{unknown_word}};  ///< One, unless it is an array.
  Position where = {};
  bool is_default = false;
  bool exported = false;
  bool unset = false;
};

class ShellState {
 public:
  ShellState(Defaults& defaults, std::size_t& expansion_budget, std::string_view file)
      : defaults_(defaults), budget_(expansion_budget), file_(file) {}

  /// Null if nothing is known of it.
  [[nodiscard]] const ShellValue* find(std::string_view name) const;
  [[nodiscard]] bool was_assigned(std::string_view name) const { return variables_.count(name) != 0; }
  /// Whether the name of any variable starts with `prefix`.
  [[nodiscard]] bool has_any(std::string_view prefix) const;
  void for_each(const std::function<void(std::string_view, const ShellValue&)>& visit) const;
  void assign(const std::string& name, ShellValue value);
  void mark_exported(const std::string& name);

  /// What is assigned in a branch is known there, and unknown after it.
  void enter_branch();
  void leave_branch();
  /// Makes a variable unknown until the innermost branch ends.
  void hide(const std::string& name);
  /// A function runs later, so inside it only what `script` assigns once is known.
  void enter_function(const std::string& name, std::string_view script);
  /// Forgets what a call of `name` may change, if it is a function.
  void call(std::string_view name);
  /// After `source` or `eval`.
  void forget_all() { forgotten_before_ = clock_; }
  /// After `export "$KEY"="$VALUE"`, which makes every value so far a default.
  void doubt_all() { doubted_before_ = clock_; }

  [[nodiscard]] bool trusts_default() { return defaults_.trust(); }
  /// Fails once a file has expanded to more than its limit.
  void spend(std::size_t bytes);
  void require_depth(std::size_t depth) const;

 private:
  struct Slot {
    ShellValue value;
    std::size_t assigned_at = 0;
  };
  struct Branch {
    std::map<std::string, Slot, std::less<>> before = {};
    std::map<std::string, std::size_t> hidden = {};  ///< With when each was assigned.
    std::string function = {};
  };

  Defaults& defaults_;
  std::size_t& budget_;
  std::string_view file_;
  std::map<std::string, Slot, std::less<>> variables_;
  std::vector<Branch> branches_;
  std::map<std::string, std::vector<std::string>, std::less<>> assigned_by_function_;
  std::map<std::string, int, std::less<>> assignment_counts_;
  std::size_t clock_ = 0;
  std::size_t forgotten_before_ = 0;
  std::size_t doubted_before_ = 0;
  std::size_t function_began_at_ = 0;
  bool sources_files_ = false;
};

}  // namespace tputopo::detail
