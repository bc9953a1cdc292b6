// CommonMark's block structure, as far as it settles where a fenced block starts and ends.
#include "syntax/markdown.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::size_t code_indentation = 4;
constexpr std::size_t most_containers = 64;

/// The rest of one line. Columns count tabs up to the next stop.
struct MarkdownLine {
  std::string_view rest;
  std::size_t column = 0;

  [[nodiscard]] std::string_view content() const {
    return rest.substr(std::min(rest.find_first_not_of(" \t"), rest.size()));
  }
  [[nodiscard]] std::size_t indentation() const {
    std::size_t end = column;
    for (const char c : rest.substr(0, rest.size() - content().size())) end += c == '\t' ? 4 - end % 4 : 1;
    return end - column;
  }
  /// Drops up to that many columns of white space. A tab that is only partly used stays.
  void skip_columns(std::size_t count) {
    for (; count > 0 && !rest.empty() && is_blank(rest.front()); --count) {
      if (++column % 4 == 0 || rest.front() == ' ') rest.remove_prefix(1);
    }
  }
  void skip_marker(std::size_t size) {
    skip_columns(indentation());
    rest.remove_prefix(size);
    column += size;
  }
  bool skip_quotation_mark() {
    if (indentation() >= code_indentation || !starts_with(content(), ">")) return false;
    skip_marker(1);
    skip_columns(1);
    return true;
  }
};

/// The run of three or more backticks or tildes that `text` starts with, if any.
std::string_view fence_of(std::string_view text) {
  if (!starts_with(text, "```") && !starts_with(text, "~~~")) return {};
  return text.substr(0, text.find_first_not_of(text.front()));
}

/// Of "-" or "12.", or 0.
std::size_t list_marker_size(std::string_view text) {
  const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  if (digits > 9 || digits == text.size() || !contains(digits == 0 ? "-+*" : ".)", text[digits])) return 0;
  return digits + 1 == text.size() || is_blank(text[digits + 1]) ? digits + 1 : 0;
}

std::string language_of(std::string_view info) {
  std::string language;
  for (const char c : info.substr(std::min(info.find_first_not_of(" {."), info.size()))) {
    if (!is_word_char(c) && c != '-' && c != '+') break;
    language += to_lower(c);
  }
  return language;
}

class FenceReader {
 public:
  FenceReader(const SourceText& input, const FenceVisitor& visit) : input_(input), visit_(visit) {}

  void run() {
    for (Fields lines{input_.text(), '\n'}; !lines.done();) {
      const std::string_view line = lines.next();
      if (!line.empty() || !lines.done()) read_line({line});
    }
    close_fence();
  }

 private:
  static constexpr std::size_t quotation = 0;
  struct OpenFence {
    std::string_view mark;
    std::size_t indentation;
    std::string language;
    MappedText block = {};
  };

  void read_line(MarkdownLine line) {
    std::size_t kept = 0;
    for (; kept < containers_.size(); ++kept) {
      const std::size_t width = containers_[kept];
      if (width == quotation ? !line.skip_quotation_mark()
                             : !line.content().empty() && line.indentation() < width)
        break;
      line.skip_columns(width);
    }
    if (fence_ && kept == containers_.size()) return continue_fence(line);
    close_fence();
    if (in_comment_) {
      in_comment_ = !contains(line.rest, "-->");
      return;
    }
    const std::vector<std::size_t> opened = open_containers(line);
    const std::string_view content = line.content();
    const std::string_view mark = fence_of(content);
    // CommonMark takes a fence that is indented further for plain code. The tabs and notes of MkDocs and
    // Sphinx indent theirs, so it counts all the same.
    if (!mark.empty() && (mark.front() == '~' || !contains(content.substr(mark.size()), '`')))
      fence_ = OpenFence{mark, line.indentation(), language_of(content.substr(mark.size()))};
    in_comment_ = starts_with(content, "<!--") && !contains(content, "-->");
    const bool is_prose =
        !fence_ && !content.empty() && !starts_with(content, "#") && !starts_with(content, "<!--");
    // A paragraph may go on with no indentation.
    if (!(in_paragraph_ && is_prose && opened.empty())) containers_.resize(kept);
    containers_.insert(containers_.end(), opened.begin(), opened.end());
    containers_.resize(std::min(containers_.size(), most_containers));
    in_paragraph_ = is_prose;
  }

  /// The width of each list item that starts on this line, or `quotation`.
  static std::vector<std::size_t> open_containers(MarkdownLine& line) {
    std::vector<std::size_t> opened;
    while (opened.size() < most_containers && line.indentation() < code_indentation) {
      const std::size_t start = line.column;
      if (line.skip_quotation_mark()) {
        opened.push_back(quotation);
        continue;
      }
      const std::size_t marker = list_marker_size(line.content());
      if (marker == 0) break;
      line.skip_marker(marker);
      const std::size_t gap =
          line.content().empty() || line.indentation() > code_indentation ? 1 : line.indentation();
      opened.push_back(line.column - start + gap);
      line.skip_columns(gap);
    }
    return opened;
  }

  void continue_fence(MarkdownLine line) {
    const std::string_view bare = trim(line.content());
    const std::size_t deepest =
        code_indentation + (fence_->indentation < code_indentation ? 0 : fence_->indentation);
    if (line.indentation() < deepest && starts_with(bare, fence_->mark) && fence_of(bare) == bare)
      return close_fence();
    line.skip_columns(fence_->indentation);
    // A transcript shows the shell's second prompt before each further flag.
    if (ends_with(fence_->block.text(), "\\\n") && starts_with(line.rest, ">") &&
        starts_with(trim(line.rest.substr(1)), "--"))
      line.rest.remove_prefix(1);
    const auto begin = static_cast<std::size_t>(line.rest.data() - input_.text().data());
    fence_->block.append(input_.piece({begin, std::min(begin + line.rest.size() + 1, input_.text().size())}));
  }

  void close_fence() {
    if (fence_) visit_(fence_->block, fence_->language);
    fence_.reset();
  }

  const SourceText& input_;
  const FenceVisitor& visit_;
  std::vector<std::size_t> containers_;
  std::optional<OpenFence> fence_;
  bool in_comment_ = false;
  bool in_paragraph_ = false;
};

}  // namespace

void read_fences(const SourceText& input, const FenceVisitor& visit) { FenceReader{input, visit}.run(); }

}  // namespace detail
TPUTOPO_END_NAMESPACE
