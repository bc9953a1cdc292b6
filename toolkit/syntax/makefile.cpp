#include "syntax/makefile.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/failure.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

class MakefileParser {
 public:
  MakefileParser(const SourceText& input, shell::Budget& budget, Uses& uses)
      : input_(input), budget_(budget), uses_(uses) {}

  Makefile parse() {
    for (std::string_view rest = input_.text(); !rest.empty();) read_line(next_continued_line(rest));
    Makefile all;
    for (const auto& [name, value] : variables_) {
      MappedText& expanded = all.variables[name] = value_of(name, {}, 0);
      // Another file may use any, and so may the programs that get it.
      if (!has_includes_ && !exports_all_ && exported_.count(name) == 0) uses_.drop(expanded);
    }
    for (const MappedText& line : unmodelled_) expand(line, 0);
    for (const MappedText& recipe : recipes_) all.scripts.push_back(expand(recipe, 0));
    return all;
  }

 private:
  static constexpr int deepest = 16;

  struct Variable {
    MappedText text;
    bool is_expanded;
  };

  MappedText piece(std::string_view part) {
    const auto start = static_cast<std::size_t>(part.data() - input_.text().data());
    budget_.spend(sizeof(Variable) + part.size());
    return input_.piece({start, start + part.size()});
  }

  void read_line(std::string_view line) {
    constexpr std::size_t most_statements = 250'000;
    if (!line.empty() && ++statements_ > most_statements)
      fail({budget_.file, " is past the limit of 250,000 statements for a Makefile; split it"});
    if (is_defining_) {
      note_unmodelled(line);
      is_defining_ = trim(line) != "endef";
      return;
    }
    if (starts_with(line, "\t") && is_in_rule_) return read_recipe(line);
    line = trim(line.substr(0, line.find('#')));
    if (line.empty()) return;
    std::string_view first = line.substr(0, line.find_first_of(" \t("));
    // A variable may have the name of a directive.
    const std::string_view rest = trim(line.substr(first.size()));
    if (starts_with(rest.substr(std::min(rest.find_first_not_of(":?+!"), rest.size())), "=")) first = {};
    if (is_one_of(first, "ifeq,ifneq,ifdef,ifndef")) ++conditions_;
    if (first == "endif" && conditions_ > 0) --conditions_;
    if (is_one_of(first, "ifeq,ifneq,ifdef,ifndef,else,endif")) return note_unmodelled(line);
    has_includes_ = has_includes_ || is_one_of(first, "include,-include,sinclude");
    is_one_shell_ = is_one_shell_ || starts_with(line, ".ONESHELL");
    exports_all_ = exports_all_ || line == "export" || starts_with(line, ".EXPORT_ALL_VARIABLES");
    while (strip_word(line, "export") || strip_word(line, "override")) {
    }
    for (std::string_view names = line.substr(0, line.find('=')); first == "export" && !names.empty();)
      exported_.emplace(next_word(names));
    is_defining_ = strip_word(line, "define");
    if (is_defining_) return forget(leading_name(line));
    is_in_rule_ = !read_assignment(line, conditions_ == 0) && contains(line, ':');
    if (leading_name(line).empty() || is_in_rule_ || conditions_ > 0 ||
        variables_.count(leading_name(line)) == 0 || doubted_.count(leading_name(line)) != 0)
      note_unmodelled(line);
    starts_script_ = true;
    // A target may have its own value of a variable.
    if (is_in_rule_) read_assignment(trim(line.substr(line.find(':') + 1)), false);
  }

  /// It is expanded only for the uses in it.
  void note_unmodelled(std::string_view line) {
    if (contains(line, '$')) unmodelled_.push_back(piece(line));
  }

  void read_recipe(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t@+-"), line.size()));
    if (std::exchange(starts_script_, false) || !is_one_shell_) recipes_.emplace_back();
    recipes_.back().append(piece(line));
    recipes_.back().append(MappedText::written("\n", {}));
  }

  void forget(std::string_view name) {
    budget_.spend(sizeof(Variable) + name.size());
    variables_[std::string{name}] = {MappedText::unknown(), true};
    doubted_.emplace(name);
  }

  bool read_assignment(std::string_view line, bool is_certain) {
    const std::string_view name = leading_name(line);
    const std::string_view rest = trim(line.substr(name.size()));
    const std::size_t equals = rest.find_first_not_of(":?+!");
    if (name.empty() || equals == npos || rest[equals] != '=') return false;
    const std::string_view sign = rest.substr(0, equals);
    const auto old = variables_.find(name);
    if (sign == "?" && old != variables_.end()) return true;
    if (!is_certain || sign == "!" || doubted_.count(name) != 0 || (sign == "+" && old == variables_.end())) {
      forget(name);
      return true;
    }
    MappedText value;
    const std::string_view written = trim(rest.substr(equals + 1));
    // Outside a recipe, a backslash and its line end are one blank.
    for (Fields parts{written, '\n'}; !written.empty() && !parts.done();) {
      std::string_view part = parts.next();
      const bool goes_on = !parts.done() && strip_suffix(part, "\\");
      if (!trim(part).empty()) value.append(piece(trim(part)));
      if (goes_on) value.append(MappedText::written(" ", {}));
    }
    const bool expands_now = sign == "+" ? old->second.is_expanded : starts_with(sign, ":");
    if (expands_now) value = expand(value, 0);
    uses_.drop(value);
    if (sign == "+") {
      old->second.text.append(MappedText::written(" ", {}));
      old->second.text.append(value);
    } else {
      variables_[std::string{name}] = {sign == "?" ? value.as_default() : value, expands_now};
    }
    return true;
  }

  MappedText value_of(std::string_view name, Span use, int depth) {
    const auto found = variables_.find(name);
    if (found == variables_.end() || depth > deepest || !budget_.step() || doubted_.count(name) != 0)
      return MappedText::unknown(use);
    const Variable& variable = found->second;
    const MappedText value =
        uses_.add(variable.is_expanded ? variable.text : expand(variable.text, depth + 1), use);
    budget_.spend(value.cost());
    return has_includes_ || (variable.text.has_default() && !variable.is_expanded) ? value.as_default()
                                                                                   : value;
  }

  MappedText expand(const MappedText& written, int depth) {
    const std::string_view text = written.text();
    MappedText all;
    std::size_t copied = 0;
    for (std::size_t at = text.find('$'); at != npos && at + 1 < text.size(); at = text.find('$', copied)) {
      all.append(written.sub(copied, at - copied));
      const char opener = text[at + 1];
      copied = at + 2;
      for (int open = contains("({", opener) ? 1 : 0; open > 0 && copied < text.size(); ++copied)
        open += text[copied] == opener ? 1 : text[copied] == (opener == '(' ? ')' : '}') ? -1 : 0;
      const std::string_view name =
          copied > at + 3 ? text.substr(at + 2, copied - at - 3) : text.substr(at + 1, 1);
      // What a function or a substitution takes is used too.
      if (depth < deepest && name != leading_name(name) && name.size() > 1) {
        value_of(leading_name(name), written.place_of(at, copied - at).span, depth);
        budget_.spend(name.size());
        expand(written.sub(at + 2, name.size()), depth + 1);
      }
      all.append(opener == '$' ? written.sub(at + 1, 1)
                               : value_of(name, written.place_of(at, copied - at).span, depth));
    }
    all.append(written.sub(copied));
    return all;
  }

  const SourceText& input_;
  shell::Budget& budget_;
  Uses& uses_;
  std::size_t statements_ = 0;
  std::map<std::string, Variable, std::less<>> variables_;
  std::set<std::string, std::less<>> doubted_;
  std::set<std::string, std::less<>> exported_;
  std::vector<MappedText> recipes_;
  std::vector<MappedText> unmodelled_;
  int conditions_ = 0;
  bool exports_all_ = false;
  bool is_in_rule_ = false;
  bool is_defining_ = false;
  bool is_one_shell_ = false;
  bool starts_script_ = true;
  bool has_includes_ = false;  ///< Another file may set any variable again.
};

}  // namespace

Makefile parse_makefile(const SourceText& input, shell::Budget& budget, Uses& uses) {
  return MakefileParser{input, budget, uses}.parse();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
