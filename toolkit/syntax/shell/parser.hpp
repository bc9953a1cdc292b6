// The parser's two halves, which call each other: words are in parse_words.cpp, statements in
// parse_statements.cpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure.hpp"
#include "syntax/shell/tree.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

inline constexpr std::size_t deepest_shell = 64;

class Parser {
 public:
  Parser(std::string_view text, Script& script, std::string_view file)
      : text_(text), script_(script), file_(file) {}

  void read_script(Genre genre);

 private:
  struct Refusal : std::exception {
    explicit Refusal(const char* why) : reason(why) {}
    const char* reason;
  };
  struct AwaitedDocument {
    std::size_t index;
    std::string end;
    bool expands;
    bool strips_tabs;
  };
  /// Counts one level of nesting while it lives.
  class Level {
   public:
    explicit Level(Parser& parser) : depth_(parser.depth_) {
      if (++depth_ > deepest_shell)
        fail({parser.file_, ": its shell code is nested past the limit of ", deepest_shell, " levels"});
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    std::size_t& depth_;
  };
  using Parts = std::vector<WordPart>;

  [[nodiscard]] bool done() const { return at_ >= text_.size(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < text_.size() ? text_[at_ + ahead] : '\0';
  }
  [[nodiscard]] std::string_view rest() const { return text_.substr(std::min(at_, text_.size())); }
  [[nodiscard]] bool sees(std::string_view start) const { return starts_with(rest(), start); }
  [[nodiscard]] std::size_t line_end(std::size_t from) const {
    return std::min(text_.find('\n', from), text_.size());
  }
  bool take(std::string_view start) {
    if (!sees(start)) return false;
    at_ += start.size();
    return true;
  }
  void count_node();
  /// A parser for some of the same text.
  [[nodiscard]] Parser within(Span bytes) const;

  // Words.
  [[nodiscard]] std::size_t placeholder_size() const;
  [[nodiscard]] bool sees_word() const;
  Word read_word();
  void add(Parts& parts, WordPart part);
  void add_text(Parts& parts, std::size_t size, bool quoted);
  void add_unknown(Parts& parts, std::size_t size);
  void read_part(Parts& parts, bool quoted);
  void read_backslash(Parts& parts, std::string_view escapable);
  void read_single_quoted(Parts& parts);
  void read_c_quoted(Parts& parts);
  void read_double_quoted(Parts& parts);
  void read_until_closed(Parts& parts, char opener, char closer);
  void read_dollar(Parts& parts, bool quoted);
  void read_braces(Parts& parts, bool quoted);
  void read_substitution(Parts& parts, std::size_t start, bool quoted);
  void read_backticks(Parts& parts, bool quoted);
  bool read_arithmetic(Parts& expression);
  void read_here_documents();
  Word read_here_document(bool expands, bool strips_tabs);

  // Statements.
  void skip_blanks();
  void skip_lines();
  [[nodiscard]] std::string_view keyword() const;
  bool take_keyword(std::string_view word);
  void expect_keyword(std::string_view word, const char* otherwise);
  void read_line(std::vector<Statement>& statements);
  [[nodiscard]] bool ends_sequence() const;
  Statement read_sequence();
  Statement read_body();
  Statement read_terminated();
  Statement read_chain();
  Statement read_pipeline();
  Statement read_statement();
  Statement read_unredirected();
  Statement read_choice();
  Statement read_loop_body();
  Statement read_each();
  Statement read_cases();
  Statement read_test();
  Statement read_function(std::string_view name);
  Statement read_command();
  bool read_assignment(Statement& command);
  bool read_redirection(Statement& statement);

  std::string_view text_;
  Script& script_;
  std::string_view file_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
  std::vector<AwaitedDocument> awaited_;
};

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
