#include "syntax/json.hpp"

#include <string>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// With no builder it only validates.
class JsonParser {
 public:
  JsonParser(std::string_view text, TreeBuilder* builder) : text_(text), builder_(builder) {}

  std::size_t read_documents() {
    std::size_t end = 0;
    while ((next() == '{' || next() == '[') && read_value(0)) {
      end = at_;
      if (builder_ != nullptr) builder_->finish_document();
    }
    return end;
  }

  [[nodiscard]] std::size_t reached() const { return at_; }

 private:
  /// Skips white space.
  char next() {
    for (; at_ < text_.size() && is_space(text_[at_]); ++at_) {
      if (text_[at_] != '\n') continue;
      ++line_;
      line_start_ = at_ + 1;
    }
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool take(char expected) {
    const bool found = next() == expected;
    if (found) ++at_;
    return found;
  }

  [[nodiscard]] Position here() const { return {line_, static_cast<int>(at_ - line_start_) + 1, 1}; }

  bool read_value(int depth) {
    constexpr int past_any_limit = 300;
    const char first = next();
    if (first == '"') return read_string();
    if (first != '{' && first != '[') return read_literal();
    if (depth > past_any_limit) return false;
    const bool object = first == '{';
    if (builder_ != nullptr) builder_->open(object ? Tree::Kind::mapping : Tree::Kind::sequence, here());
    ++at_;
    for (bool more = next() != (object ? '}' : ']'); more; more = take(',')) {
      if (object && !(next() == '"' && read_string() && take(':'))) return false;
      if (!read_value(depth + 1)) return false;
    }
    if (builder_ != nullptr) builder_->close();
    return take(object ? '}' : ']');
  }

  bool read_literal() {
    Position where = here();
    const std::size_t start = at_;
    while (at_ < text_.size() && (is_word_char(text_[at_]) || contains("+-.", text_[at_]))) ++at_;
    const std::string_view word = text_.substr(start, at_ - start);
    where.length = static_cast<int>(word.size());
    if (builder_ != nullptr) builder_->add_scalar(word, true, where);
    return word == "true" || word == "false" || word == "null" ||
           (!word.empty() && word.find_first_not_of("0123456789+-.eE") == npos);
  }

  bool read_string() {
    Position where = here();
    const std::size_t start = at_++;
    value_.clear();
    while (at_ < text_.size() && text_[at_] != '"') {
      const char c = text_[at_++];
      if (static_cast<unsigned char>(c) < ' ' || (c == '\\' && !read_escape())) return false;
      if (is_utf8_continuation(c)) ++line_start_;  // Columns count characters.
      if (c != '\\' && builder_ != nullptr) value_ += c;
    }
    if (at_++ == text_.size()) return false;
    where.length = static_cast<int>(at_ - start);
    if (builder_ != nullptr) builder_->add_scalar(value_, false, where);
    return true;
  }

  bool read_escape() {
    if (at_ == text_.size()) return false;
    if (const std::size_t simple = find_char("\"\\/bfnrt", text_[at_++]); simple != npos) {
      value_ += "\"\\/\b\f\n\r\t"[simple];
      return true;
    }
    if (text_[at_ - 1] != 'u' || text_.size() - at_ < 4) return false;
    unsigned code = 0;
    for (const char c : text_.substr(at_, 4)) {
      const std::size_t digit = find_char("0123456789abcdef", to_lower(c));
      if (digit == npos) return false;
      code = code * 16 + static_cast<unsigned>(digit);
    }
    at_ += 4;
    // No rule reads an emoji, so each half of a surrogate pair becomes U+FFFD.
    if (code >= 0xd800 && code <= 0xdfff) code = 0xfffd;
    const unsigned tail = code < 0x80 ? 0 : code < 0x800 ? 1 : 2;
    value_ += static_cast<char>(tail == 0 ? code : 0xff80U >> tail | code >> (6 * tail));
    for (unsigned i = tail; i-- > 0;) value_ += static_cast<char>(0x80U | (code >> (6 * i) & 0x3fU));
    return true;
  }

  std::string_view text_;
  TreeBuilder* builder_;
  std::size_t at_ = 0;
  std::size_t line_start_ = 0;
  int line_ = 1;
  std::string value_;
};

}  // namespace

std::size_t json_prefix(std::string_view text, std::size_t* reached) {
  JsonParser parser{text, nullptr};
  const std::size_t size = parser.read_documents();
  if (reached != nullptr) *reached = parser.reached();
  return size;
}

void parse_json(std::string_view text, TreeBuilder& builder) { JsonParser{text, &builder}.read_documents(); }

}  // namespace detail
TPUTOPO_END_NAMESPACE
