// A shell script as it is written. Every Span is of the script's own text.
#pragma once

#include <cstddef>
#include <deque>
#include <string_view>
#include <vector>

#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

struct Statement;

struct WordPart {
  enum class Kind : unsigned char {
    text,          ///< The bytes of `source`.
    escape,        ///< `character`, written with a backslash.
    parameter,     ///< `name`, with any `operation` on it and its `operand`.
    arithmetic,    ///< The expression is the `operand`.
    substitution,  ///< The output of `body`.
    unknown,       ///< A placeholder, or syntax that is not modelled.
  };

  Kind kind;
  Span source;
  bool quoted = false;
  char character = '\0';
  std::string_view name = {};
  std::string_view operation = {};  ///< ":-", "##", "[@]"; "?!" for one that is not modelled.
  std::vector<WordPart> operand = {};
  const Statement* body = nullptr;  ///< The Script owns it.
};

struct Word {
  std::vector<WordPart> parts = {};
  Span source = {};
};

struct Assignment {
  enum class Kind : unsigned char { scalar, array, element };

  std::string_view name;
  Kind kind = Kind::scalar;
  bool appends = false;
  std::vector<Word> values = {};
  Span source = {};  ///< Of what follows the '='.
};

struct Statement {
  enum class Kind : unsigned char {
    command,     ///< `assignments` and `words`. Those of `export` and its like stand after the words.
    sequence,    ///< The children, one after another.
    chain,       ///< The children, each joined to those before it by && or ||.
    pipeline,    ///< The children, each in a shell of its own.
    subshell,    ///< One child, which is in brackets or in the background.
    choice,      ///< `if`: pairs of a test and a body, and then any `else`.
    loop,        ///< `while` and `until`: a test and a body.
    each,        ///< `for` and `select`: a body, with `name` set to each of `words`.
    cases,       ///< `case`: the subject is the word, and each child is an arm whose words are its patterns.
    function,    ///< `name` and a body.
    arithmetic,  ///< (( )), with one word.
    test,        ///< [[ ]], with its words.
    directive,   ///< A template's {% if %} or {{ end }}, across which nothing is known.
    unread,      ///< Text that is not shell. `name` says why.
  };

  Kind kind;
  Span source = {};
  std::string_view name = {};
  bool after_failure = false;  ///< It follows a ||.
  bool falls_through = false;  ///< An arm that ends in ;& or ;;&.
  std::vector<Assignment> assignments = {};
  std::vector<Word> words = {};
  std::vector<Word> redirections = {};
  std::vector<std::size_t> here_documents = {};  ///< Indexes into those of the Script.
  std::vector<Statement> children = {};
};

/// It views the text that it was parsed from.
struct Script {
  Statement body{Statement::Kind::sequence};
  std::deque<Word> here_documents;
  std::deque<Statement> substitutions;
  std::size_t nodes = 0;
};

/// Whether the arguments of this command may be assignments.
bool is_declaration(std::string_view command);

/// A script is read as bash reads it. A guide may also be a transcript, in which only the lines after a
/// prompt are commands that go on over several lines.
enum class Genre { script, guide };

/// A statement that cannot be parsed becomes an `unread` one, and the parser goes on at the next line. It
/// fails only past a limit.
Script parse_script(std::string_view text, Genre genre, std::string_view file);

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
