// Reading one shell word: quotes, continuations, variables and their defaults.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "syntax/shell_state.hpp"

namespace tputopo::detail {

class WordReader {
 public:
  enum class Mode { split, whole, here_document };

  /// It reads `text` at `at`, and moves that on.
  WordReader(std::string_view text, std::size_t& at, ShellState& state, std::size_t depth = 0)
      : text_(text), at_(at), state_(state), depth_(depth) {}

  /// The words that the next one expands to. Only `Mode::split` gives more or fewer than one.
  std::vector<ShellWord> read(Mode mode);

  /// Skips from an opening bracket to the one that closes it.
  void skip_brackets();

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  void advance(std::size_t count) { at_ = at_ + count < text_.size() ? at_ + count : text_.size(); }

  void put(std::string_view text);
  void put_expansion(std::string_view text, bool quoted);
  void put_value(const ShellValue* value, bool all_items, bool quoted);
  void read_unquoted();
  void read_double_quoted(char end);
  void read_single_quoted(bool escapes);
  void read_dollar(bool quoted);
  void read_braces(std::string_view inside, bool quoted);
  void skip_backticks();

  std::string_view text_;
  std::size_t& at_;
  ShellState& state_;
  std::size_t depth_;
  Mode mode_ = Mode::whole;
  std::vector<ShellWord> words_;
  bool in_word_ = false;
  bool has_default_ = false;
};

}  // namespace tputopo::detail
