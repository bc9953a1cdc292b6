// A subcommand is one table, from which come its parser, its help and its shell completion.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/output.hpp"
#include "io/words.hpp"

namespace tputopo::cli {

struct Option {
  const char* name;
  /// What the help calls its value; empty for a switch. FILE and DIR complete as paths.
  std::string_view value;
  /// Empty for one that is read only to be refused with advice, which is then not listed.
  std::string_view help;
  /// The values allowed, the default first; none allows any.
  Words choices = {};
  bool repeatable = false;
  /// Set for one that few people need, which the help shows further down.
  std::string_view heading = {};
};

using Options = std::vector<Option>;

Options join(std::initializer_list<Options> groups);

class Arguments;

struct Command {
  /// One word, or two for a target of `config`.
  std::string name;
  /// As the help shows them. Only a command with "COMMAND" here takes one after `--`.
  std::string_view operands;
  std::string_view summary;
  Options options;
  std::string_view examples;
  int (*run)(const Arguments&, Output&);
};

/// A parsed command line. Its text views argv.
class Arguments {
 public:
  /// `argv[0]` is the last word of the command's name. Fails on an unknown, abbreviated or repeated option.
  Arguments(const Command& command, int argc, char** argv);

  struct Given {
    const Option* option;
    std::string_view value;
  };

  [[nodiscard]] bool wants_help() const { return wants_help_; }
  [[nodiscard]] bool has(std::string_view name) const { return text(name).has_value(); }
  [[nodiscard]] std::optional<std::string_view> text(std::string_view name) const;
  [[nodiscard]] std::optional<int> number(std::string_view name) const;
  /// The value given, or the option's first choice.
  [[nodiscard]] std::string_view choice(std::string_view name) const;
  [[nodiscard]] Words all(std::string_view name) const;
  [[nodiscard]] const std::vector<Given>& given() const { return given_; }

  [[nodiscard]] const Words& operands() const { return operands_; }
  /// Fails if there are more operands than `most`.
  void limit_operands(std::size_t most) const;
  /// What follows `--`.
  [[nodiscard]] const Words& program() const { return program_; }

  /// Fails if more than one of the options was given.
  void allow_one_of(std::initializer_list<std::string_view> names) const;

  [[nodiscard]] const Command& command() const { return command_; }

 private:
  void add(const Option& option, std::string_view value);
  [[noreturn]] void refuse_option(std::string_view word) const;

  const Command& command_;
  std::vector<Given> given_;
  Words operands_;
  Words program_;
  bool wants_help_ = false;
};

/// "; did you mean X?" with the candidate nearest to `typed`, or empty if none is near.
std::string suggestion(std::string_view typed, const Words& candidates, std::string_view prefix = {});

}  // namespace tputopo::cli
