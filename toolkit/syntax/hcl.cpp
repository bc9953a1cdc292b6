#include "syntax/hcl.hpp"

#include <algorithm>
#include <utility>

#include "syntax/tree_builder.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr int deepest_hcl = 64;
constexpr std::size_t most_members = 1'000'000;

class HclParser {
 public:
  HclParser(const SourceText& input, TreeBuilder& builder)
      : input_(input), text_(input.text()), builder_(builder) {}

  void read_file() {
    builder_.open(Tree::Kind::mapping, input_.locate(0, 0));
    read_members('\0', 0);
    builder_.finish_document();
  }

 private:
  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }
  [[nodiscard]] bool sees(std::string_view start) const { return starts_with(text_.substr(at_), start); }
  void skip_to(std::string_view end) { at_ = std::min(text_.find(end, at_), text_.size()); }

  [[noreturn]] void refuse(std::string_view problem) const {
    throw SyntaxError{{builder_.place(input_.locate(at_, 0)), "not valid Terraform: ", problem}};
  }

  void require_depth(int depth) const {
    if (depth > deepest_hcl)
      fail({builder_.place(input_.locate(at_, 0)), "nested past the limit of ", deepest_hcl, " levels"});
  }

  /// Skips blanks, comments and any of `also`.
  void skip_gap(std::string_view also = {}) {
    while (at_ < text_.size()) {
      if (peek() == '#' || sees("//")) {
        skip_to("\n");
      } else if (sees("/*")) {
        at_ += 2;
        skip_to("*/");
        at_ = std::min(at_ + 2, text_.size());
      } else if (is_blank(peek()) || contains(also, peek())) {
        ++at_;
      } else {
        return;
      }
    }
  }

  void skip_string(int depth) {
    for (++at_; peek() != '"';) {
      if (at_ >= text_.size() || peek() == '\n') refuse("this string is never closed");
      if (sees("${") || sees("%{")) {
        ++at_;
        skip_term(depth + 1);
      } else {
        at_ = std::min(at_ + (peek() == '\\' || sees("$$") || sees("%%") ? 2 : 1), text_.size());
      }
    }
    ++at_;
  }

  void skip_here_document() {
    at_ += sees("<<-") ? 3U : 2U;
    const std::string_view end = read_name();
    for (skip_to("\n"); at_ < text_.size();) {
      const std::size_t start = ++at_;
      skip_to("\n");
      if (trim(text_.substr(start, at_ - start)) == end) return;
    }
    refuse("this here-document is never closed");
  }

  /// Skips a string, a bracket with all that it holds, a name or one other character.
  void skip_term(int depth) {
    require_depth(depth);
    if (peek() == '"') return skip_string(depth);
    if (sees("<<")) return skip_here_document();
    if (!read_name().empty()) return;
    const std::size_t bracket = find_char("([{", text_[at_++]);
    if (bracket == npos) return;
    for (skip_gap("\n"); peek() != ")]}"[bracket]; skip_gap("\n")) {
      if (at_ == text_.size()) refuse("a bracket is never closed");
      skip_term(depth + 1);
    }
    ++at_;
  }

  std::string_view read_name() {
    const std::size_t start = at_;
    while (is_word_char(peek()) || peek() == '-' || peek() == '.') ++at_;
    return text_.substr(start, at_ - start);
  }

  [[nodiscard]] bool ends_expression() const { return at_ == text_.size() || contains("\n,)]}", peek()); }

  void add_scalar(std::string_view term) {
    const Position where = input_.locate(term);
    if (term.front() == '"') return builder_.add_scalar(term.substr(1, term.size() - 2), false, where);
    builder_.add_scalar(term, true, where);
  }

  bool is_for_expression(std::size_t bracket) {
    const std::size_t resume = std::exchange(at_, bracket + 1);
    skip_gap("\n");
    const bool has_keyword = read_name() == "for";
    skip_gap("\n");
    const bool has_variable = !read_name().empty();
    at_ = resume;
    return has_keyword && has_variable;
  }

  void read_expression(int depth) {
    skip_gap();
    if (ends_expression()) refuse("a value is missing");
    const std::size_t start = at_;
    skip_term(depth);
    const std::string_view term = text_.substr(start, at_ - start);
    skip_gap();
    const bool simple = ends_expression() && !(contains("{[", term.front()) && is_for_expression(start));
    for (; !ends_expression(); skip_gap()) skip_term(depth);
    const char first = term.front();
    if (simple && (first == '{' || first == '[')) return read_collection(start, depth);
    if (simple && (first == '"' || first == '-' || is_digit(first) || term == "true" || term == "false" ||
                   term == "null"))
      return add_scalar(term);
    // A reference may have an index in it, as in a.b[0].name.
    const std::string_view whole = trim(text_.substr(start, at_ - start));
    const bool is_indexed =
        std::all_of(whole.begin(), whole.end(), [](char c) { return is_word_char(c) || contains(".[]", c); });
    const std::string_view reference = simple ? term : whole.substr(0, is_indexed ? npos : 0);
    builder_.add_scalar(
        is_letter(first) && !reference.empty() ? concat({"${", reference, "}"}) : concat({"${?", whole, "}"}),
        false, input_.locate(start, reference.size()));
  }

  void read_collection(std::size_t start, int depth) {
    const bool object = text_[start] == '{';
    builder_.open(object ? Tree::Kind::mapping : Tree::Kind::sequence, input_.locate(start, 1));
    at_ = start + 1;
    if (object) return read_members('}', depth + 1, /*in_object=*/true);
    for (skip_gap("\n,"); peek() != ']'; skip_gap("\n,")) read_expression(depth + 1);
    ++at_;
    builder_.close();
  }

  /// Attributes and blocks, up to `end`.
  void read_members(char end, int depth, bool in_object = false) {
    require_depth(depth);
    for (skip_gap("\n,"); peek() != end; skip_gap("\n,")) {
      if (at_ == text_.size()) refuse("a block is never closed");
      if (++members_ > most_members)
        fail({builder_.place(input_.locate(at_, 0)), "past the limit of 1 million attributes and blocks"});
      add_scalar(read_key(depth));
      // An object's key may be any expression.
      while (in_object && !ends_expression() && !contains("=:", peek())) {
        skip_term(depth);
        skip_gap();
      }
      if (peek() == '=' || peek() == ':') {
        ++at_;
        read_expression(depth);
        continue;
      }
      builder_.open(Tree::Kind::mapping, input_.locate(at_, 1));
      for (const std::string_view label : block_labels) {
        if (peek() == '{') break;
        builder_.add_scalar(label, true, {});
        add_scalar(read_key(depth));
      }
      if (peek() != '{') refuse("expected '=' or '{'");
      ++at_;
      read_members('}', depth + 1);
    }
    if (at_ < text_.size()) ++at_;
    builder_.close();
  }

  std::string_view read_key(int depth) {
    if (!is_word_char(peek()) && peek() != '"' && peek() != '(') refuse("expected a name");
    const std::size_t start = at_;
    skip_term(depth);
    const std::string_view key = text_.substr(start, at_ - start);
    skip_gap();
    return key;
  }

  const SourceText& input_;
  std::string_view text_;
  TreeBuilder& builder_;
  std::size_t at_ = 0;
  std::size_t members_ = 0;
};

}  // namespace

void read_hcl(const SourceText& input, std::string_view name, const NodeVisitor& visit) {
  require_modest_documents(input.text(), name);
  TreeBuilder builder{input, name, visit};
  HclParser{SourceText{input.text()}, builder}.read_file();
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
