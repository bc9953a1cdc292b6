// Environments as people have them: env, env -0, export -p, declare -x, env files, scripts, fish and tpu-env,
// and blocks in every Format.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tputopo/check/dump.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Removes a command that sets variables, with its flags.
constexpr bool strip_export(std::string_view& text) {
  bool found = false;
  for (const std::string_view command : {"export", "declare", "typeset", "readonly", "env"}) {
    found = found || strip_word(text, command);
  }
  while (found && starts_with(text, "-") &&
         strip_word(text, text.substr(0, 1 + leading_name(text.substr(1)).size()))) {
  }
  return found;
}

constexpr bool ends_shell_word(char c) { return is_space(c) || c == ';' || c == '&' || c == '|'; }

/// Whether it starts with three plain words, as a description does and no value.
constexpr bool is_sentence(std::string_view text) {
  for (int word = 0; word < 3; ++word) {
    std::size_t end = 0;
    while (end < text.size() && (is_letter(text[end]) || text[end] == '-')) ++end;
    if (end == 0 || (word < 2 && !strip_word(text, text.substr(0, end)))) return false;
  }
  return true;
}

/// Whether a variable that stands twice starts another dump, or replaces its earlier value.
enum class Repeats { replace, start_another };

/// More are read as part of the last, which bounds memory.
inline constexpr std::size_t most_dumps = 200'000;

class DumpReader {
 public:
  DumpReader(std::string_view text, Repeats repeats)
      : text_(text), repeats_(repeats), rescan_budget_(text.size()) {
    if (starts_with(text_, "\xef\xbb\xbf")) text_.remove_prefix(3);
    if (starts_with(text_, "#!")) repeats_ = Repeats::replace;
  }

  /// At least one.
  std::vector<Dump> read() {
    read_all();
    finish_dump();
    return std::move(dumps_);
  }

 private:
  void read_all() {
    is_printed_ = contains(text_, '\0') || contains(text_, "\nSHLVL=") || contains(text_, "\n_=/") ||
                  starts_with(text_, "declare -x ");
    if (contains(text_, '\0')) return read_records();
    // In a script a value is a shell word. In the output of env it is the rest of its line, quotes and all.
    script_ = starts_with(text_, "#!") || mostly_exports();
    while (at_ < text_.size()) {
      read_statement();
      while (at_ < text_.size() && text_[at_] != '\n') ++at_;
      ++at_;
    }
  }

  /// A few lines that set again what a longer dump has set are overrides of it, not a dump of their own.
  void finish_dump() {
    if (dumps_.empty() || (2 * DumpAccess::count_set(dump_) > DumpAccess::count_set(dumps_.back()) &&
                           dumps_.size() < most_dumps)) {
      dumps_.push_back(std::move(dump_));
    } else {
      for (const auto& entry : DumpAccess::entries(dump_))
        DumpAccess::set(dumps_.back(), DumpAccess::stated(entry));
    }
    dump_ = {};
  }

  /// An exported function or a multi-line value may have `export` lines too, but few beside the variables.
  [[nodiscard]] bool mostly_exports() const {
    long long lead = 0;
    for (Fields lines{text_, '\n'}; !lines.done();) {
      const std::string_view line = trim(lines.next());
      if (starts_with(line, "export ")) ++lead;
      if (starts_with(line.substr(leading_name(line).size()), "=")) --lead;
    }
    return lead > 0;
  }

  void set(std::string_view name, std::string_view value, Position where) {
    if (repeats_ == Repeats::start_another && !DumpAccess::find(dump_, name).absent()) {
      finish_dump();
      of_last_command_ = {};
    }
    // An earlier command's own variables no longer hold, and what they hid is not kept.
    for (const std::string_view stale : of_last_command_) dump_.set_unknown(stale);
    of_last_command_ = {};
    dump_.set(name, value, where);
    // Nothing will fill in what a live process has. People who abridge a dump do not write a `$`.
    if (is_printed_ && contains(value, '$')) DumpAccess::set(dump_, {value, name, where});
    if (!of_statement_.contains(name)) of_statement_.push_back(name);
  }

  /// env -0: each record counts as a line.
  void read_records() {
    int number = 1;
    for (Fields records{text_, '\0'}; !records.done(); ++number) {
      const std::string_view record = records.next();
      const std::size_t equals = record.find('=');
      if (equals == npos) continue;
      const std::string_view value = record.substr(equals + 1);
      if (checked_variable(record.substr(0, equals)).empty()) continue;
      set(record.substr(0, equals), value,
          {number, static_cast<int>(equals) + 2, static_cast<int>(value.size())});
    }
  }

  [[nodiscard]] std::string_view rest() const { return text_.substr(at_); }
  [[nodiscard]] std::string_view rest_of_line() const { return rest().substr(0, rest().find('\n')); }
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\n'; }
  void move_to(std::string_view remaining) { at_ = text_.size() - remaining.size(); }

  void skip_blanks() {
    while (is_blank(peek())) ++at_;
  }

  /// Also passes a backslash that continues the line.
  void skip_gap() {
    for (skip_blanks(); starts_with(rest(), "\\\n"); skip_blanks()) at_ += 2;
  }

  /// Positions only ever move forward, so counting lines costs one pass in all.
  Position position_of(std::size_t start, std::size_t end) {
    for (; counted_to_ < start; ++counted_to_) {
      if (!is_utf8_continuation(text_[counted_to_])) ++counted_.column;
      if (text_[counted_to_] == '\n') counted_ = {counted_.line + 1, 1, 0};
    }
    return {counted_.line, counted_.column, static_cast<int>(end - start)};
  }

  void read_statement() {
    skip_blanks();
    std::string_view text = rest();
    if (strip_word(text, "unset")) return read_unsets(text);
    if (strip_word(text, "set")) return read_fish(text);
    if (starts_with(text, "- name: \"")) return read_k8s_entry();
    if (starts_with(text, "{\"slice\":")) return read_json_block();
    if (starts_with(text, "BASH_FUNC_")) {  // Its body, which env prints, ends with a brace on its own line.
      const std::size_t end = text.find("\n}");
      at_ = end == npos ? text_.size() : at_ + end + 1;
      return;
    }
    const bool exported = strip_export(text);
    move_to(text);
    if (!of_statement_.empty()) of_statement_ = {};
    bool command_follows = false;
    while (read_assignment(exported || script_)) {
      skip_gap();
      command_follows = !contains("\n#;&", peek());
      for (const std::string_view separator : {";", "&&"})
        at_ += starts_with(rest(), separator) ? separator.size() : 0;
      skip_gap();
      text = rest();
      strip_export(text);
      move_to(text);
    }
    if (script_ && !exported && command_follows && !of_statement_.empty()) of_last_command_ = of_statement_;
  }

  void read_unsets(std::string_view text) {
    move_to(text);
    for (Fields names{rest_of_line(), ' '}; !names.done();) {
      const std::string_view name = trim(names.next());
      if (starts_with(name, "#")) return;
      dump_.unset(name);
    }
  }

  void read_fish(std::string_view text) {
    if (strip_word(text, "-e") || strip_word(text, "-eg")) return read_unsets(text);
    if (!strip_word(text, "-gx") && !strip_word(text, "-x")) return;
    const std::string_view name = leading_name(text);
    if (!strip_word(text, name)) return;
    move_to(text);
    read_word(name);
  }

  /// Moves past the next string of this line, and gives it with its quotes and escapes.
  std::string_view next_json_string() {
    while (peek() != '"' && peek() != '\n') ++at_;
    const std::size_t start = at_;
    for (bool escaped = true; peek() != '\n'; ++at_) {
      if (peek() == '"' && !escaped) return text_.substr(start, ++at_ - start);
      escaped = !escaped && peek() == '\\';
    }
    return {};
  }

  /// No TPU value needs an escape, so one is left as it is written.
  void read_json_value(std::string_view quoted_name) {
    const std::string_view name = checked_variable(quoted_name.substr(1, quoted_name.size() - 2));
    const std::string_view value = next_json_string();
    if (!name.empty() && !value.empty())
      set(name, value.substr(1, value.size() - 2), position_of(at_ - value.size(), at_));
  }

  void read_k8s_entry() {
    const std::string_view name = next_json_string();
    const std::size_t line_end = at_ + rest_of_line().size();
    for (at_ = line_end; at_ < text_.size() && is_space(peek());) ++at_;
    if (!name.empty() && starts_with(rest(), "value: \"")) return read_json_value(name);
    if (!name.empty()) dump_.set_unknown(name.substr(1, name.size() - 2));
    at_ = line_end;
  }

  void read_json_block() {
    for (std::string_view key = next_json_string(); !key.empty(); key = next_json_string()) {
      if (starts_with(rest(), ":\"") || starts_with(rest(), ": \"")) read_json_value(key);
    }
  }

  /// True if another assignment may follow on the line.
  bool read_assignment(bool shell) {
    const std::string_view name = leading_name(rest());
    at_ += name.size();
    const std::size_t after_name = at_;
    skip_blanks();
    const char separator = peek();
    if (name.empty() || (separator != '=' && separator != ':')) return false;
    const bool spaced = at_ != after_name || separator == ':';
    ++at_;
    if (spaced || !shell) skip_blanks();
    const std::size_t start = at_;
    const bool quoted = peek() == '"' || peek() == '\'' || starts_with(rest(), "$'");
    if ((shell || quoted) && read_word(name)) return separator == '=';
    at_ = start;
    if (separator == '=' || !is_sentence(rest())) read_raw(name);
    return false;
  }

  void read_raw(std::string_view name) {
    if (checked_variable(name).empty()) return;
    std::string_view value = rest_of_line();
    // A comment or a command may follow. Only numbers are taken as more of the value, and then as its fault.
    const bool only_numbers = value.find_first_not_of("0123456789, \t\r") == npos;
    const std::size_t end = value.find_first_of("#;&| \t");
    // A failed look-up leaves its message in the variable, as in "lookup failed: ...". Two words show that.
    const std::size_t second = end == npos || value[end] != ' ' ? npos : value.find_first_of(": ", end + 1);
    const bool message = second != npos && value[second] == ':' &&
                         !leading_name(value.substr(end + 1)).empty() &&
                         (second + 1 == value.size() || value[second + 1] == ' ');
    value = trim(value.substr(0, only_numbers ? npos : (message ? second + 1 : end)));
    set(name, value, position_of(at_, at_ + value.size()));
  }

  /// Reads one shell word as the value of `name`. False, with nothing set, if a quote is never closed.
  bool read_word(std::string_view name) {
    const bool wanted = !checked_variable(name).empty();
    // A TPU value has one line, so a stray quote in it cannot swallow the variables below. The budget keeps a
    // file full of stray quotes linear.
    const bool may_span_lines = !wanted && rescan_budget_ > 0;
    const std::size_t start = at_;
    std::string value;
    char quote = '\0';
    bool escapes = true;
    for (; at_ < text_.size(); ++at_) {
      const char c = text_[at_];
      if (quote == '\0' && ends_shell_word(c)) break;
      if (c == '\n' && !may_span_lines) break;
      if (c == '\\' && escapes && at_ + 1 < text_.size()) {
        if (text_[++at_] != '\n' && wanted) value += text_[at_];
      } else if (c == quote) {
        quote = '\0';
        escapes = true;
      } else if (quote == '\0' && (c == '"' || c == '\'')) {
        quote = c;
        escapes = c == '"' || (at_ > start && text_[at_ - 1] == '$');
      } else if (wanted) {
        value += c;
      }
    }
    // The last line of a quoted remote command ends with that command's quote.
    const bool closes_outer_quote =
        wanted && at_ > start + 1 && text_[at_ - 1] == quote && text_[start] != quote;
    if (quote != '\0' && !closes_outer_quote) {
      rescan_budget_ -= at_ - start < rescan_budget_ ? at_ - start : rescan_budget_;
      at_ = start;
      return false;
    }
    if (wanted) set(name, value, position_of(start, at_));
    return true;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  Repeats repeats_;
  bool script_ = false;
  bool is_printed_ = false;  ///< By a shell or the kernel, as opposed to written by a person.
  std::size_t rescan_budget_;
  std::size_t counted_to_ = 0;
  Position counted_{1, 1, 0};
  using Names = FixedList<std::string_view, std::size(checked_variables)>;
  Names of_statement_;
  Names of_last_command_;  ///< Set for one command only, as in `A=1 python`.
  Dump dump_;
  std::vector<Dump> dumps_;
};

}  // namespace detail

/// The TPU variables in UTF-8 text of any of those kinds. Lines that set nothing are passed over, and a value
/// with a `$` in it counts as unknown, unless a live process printed it: nothing is evaluated.
inline Dump read_dump(std::string_view text) {
  return std::move(detail::DumpReader{text, detail::Repeats::replace}.read().front());
}

/// As read_dump(), for text that may hold the dumps of several processes, one after another. There is at
/// least one.
inline std::vector<Dump> read_dumps(std::string_view text) {
  return detail::DumpReader{text, detail::Repeats::start_another}.read();
}

TPUTOPO_END_NAMESPACE
