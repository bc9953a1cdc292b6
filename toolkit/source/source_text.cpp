#include "source/source_text.hpp"

#include <algorithm>
#include <utility>

#include "source/sources.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::size_t checkpoint_spacing = 128;
}  // namespace

std::size_t count_characters(std::string_view text) {
  return text.size() -
         static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_utf8_continuation));
}

void SourceText::advance(Checkpoint& at) const {
  // Each record of `env -0` counts as a line.
  if (const char c = text_[at.offset++]; c == '\n' || c == '\0') at = {at.offset, at.line + 1, 0};
  if (at.offset == text_.size() || !is_utf8_continuation(text_[at.offset])) ++at.column;
}

void SourceText::advance_to(Checkpoint& at, std::size_t offset) const {
  if (at.offset == offset) return;
  const std::size_t first = at.offset;
  const std::string_view passed = text_.substr(first, offset - 1 - first);
  for (const char line_end : {'\n', '\0'}) {
    for (std::size_t end = passed.find(line_end); end != std::string_view::npos;
         end = passed.find(line_end, end + 1)) {
      ++at.line;
      if (const std::size_t start = first + end + 1; start > at.offset)
        at = {start, at.line, is_utf8_continuation(text_[start]) ? 0 : 1};
    }
  }
  at.column += static_cast<int>(count_characters(text_.substr(at.offset + 1, offset - 1 - at.offset)));
  at.offset = offset - 1;
  advance(at);
}

const std::vector<SourceText::Checkpoint>& SourceText::checkpoints() const {
  if (!checkpoints_.empty()) return checkpoints_;
  Checkpoint at{0, 1, 1};
  for (std::size_t offset = 0; offset <= text_.size(); offset += checkpoint_spacing) {
    advance_to(at, offset);
    checkpoints_.push_back(at);
  }
  return checkpoints_;
}

MappedText SourceText::piece(Span bytes) const {
  if (inner_ != nullptr) return inner_->sub(bytes.begin, bytes.size());
  return MappedText::written(text_.substr(bytes.begin, bytes.size()), bytes);
}

Span SourceText::in_file(Span bytes) const {
  return inner_ != nullptr ? inner_->place_of(bytes.begin, bytes.size()).span : bytes;
}

Position SourceText::locate(Position own) const {
  if (inner_ == nullptr || own.line == 0) return own;
  return locate(offset_of(own), static_cast<std::size_t>(own.length));
}

bool SourceText::has_default(Position own) const {
  return inner_ != nullptr && inner_->has_default() &&
         inner_->has_default(offset_of(own), static_cast<std::size_t>(own.length));
}

Position SourceText::locate(Span bytes) const {
  return sources_ != nullptr ? sources_->locate(bytes) : locate(bytes.begin, bytes.size());
}

Position SourceText::locate(std::size_t offset, std::size_t size) const {
  if (sources_ != nullptr) return sources_->locate({offset, offset + size});
  offset = std::min(offset, text_.size());
  std::string_view part = text_.substr(offset, std::min<std::size_t>(size, 256));
  part = part.substr(0, part.find('\n'));
  if (file_ != nullptr) {
    const Span span = in_file({offset, offset + part.size()});
    return file_->locate(part.empty() ? Span{span.begin, span.begin, span.file} : span);
  }
  // Most files are asked only where they start, which needs no scan of the rest.
  Checkpoint at =
      offset < checkpoint_spacing ? Checkpoint{0, 1, 1} : checkpoints()[offset / checkpoint_spacing];
  advance_to(at, offset);
  return {at.line, at.column, static_cast<int>(part.size())};
}

std::size_t SourceText::offset_of(Position own) const {
  const auto is_before = [&](const Checkpoint& at) {
    return std::pair{at.line, at.column} < std::pair{own.line, own.column};
  };
  const auto after = std::partition_point(checkpoints().begin() + 1, checkpoints().end(), is_before);
  Checkpoint at = after[-1];
  while (at.offset < text_.size() && at.line < own.line) {
    while (at.offset + 1 < text_.size() && text_[at.offset] != '\n' && text_[at.offset] != '\0') ++at.offset;
    advance(at);
  }
  while (at.offset < text_.size() && is_before(at) && (at.line < own.line || text_[at.offset] != '\n'))
    advance(at);
  return at.offset;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
