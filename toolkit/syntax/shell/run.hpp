// A shell script, as the commands that it would run. Nothing is ever run to find a value.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "source/source_text.hpp"
#include "syntax/shell/state.hpp"
#include "syntax/shell/tree.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {

/// A word after expansion.
struct Argument : MappedText {
  Span used = {};               ///< Where in the file the command has it.
  bool may_be_several = false;  ///< Something unknown in it is not quoted.
};

struct Command {
  std::vector<Argument> words = {};
  Span source = {};  ///< In the file.
  /// The variables that are set for it alone, as in `A=1 python`. The State has their values.
  std::vector<std::string> own_variables = {};
  std::vector<MappedText> here_documents = {};
  std::vector<std::string_view> piped_to = {};  ///< The first word of each later command of its pipeline.
  bool lacks_word_by_default = false;           ///< One expanded to nothing, unless the caller sets it.
};

struct Visitor {
  /// Takes each simple command that some way through the script reaches, and one in a function for each call.
  std::function<void(const Command&)> command;
  /// Takes text of the input that is not shell, and the reason.
  std::function<void(Span, std::string_view)> unread = [](Span, std::string_view) {};
  /// Gives the text of the file that a `source` command names, which must last; null if it cannot be seen.
  std::function<const MappedText*(const Command&)> source = [](const Command&) { return nullptr; };
};

/// While `visit` has a command, `state` has the values that every way to it gives. Afterwards it has those at
/// the end.
void run_script(const SourceText& input, Genre genre, State& state, const Visitor& visit);

/// The same for words that no shell expands, such as a container's.
void run_words(std::vector<Argument> words, const SourceText& file, State& state, const Visitor& visit);

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
