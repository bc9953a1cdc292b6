#include "syntax/passage.hpp"

#include <algorithm>
#include <utility>

namespace tputopo::detail {
namespace {

constexpr std::size_t checkpoint_spacing = 128;
constexpr std::size_t farthest_search = 16384;

/// "$COMMAND", whose text stands somewhere else.
bool is_one_variable(std::string_view word) {
  if (strip_prefix(word, "\"") && !strip_suffix(word, "\"")) return false;
  return strip_prefix(word, "$") && std::all_of(word.begin(), word.end(), [](char c) {
           return is_word_char(c) || c == '{' || c == '}';
         });
}

}  // namespace

std::size_t count_characters(std::string_view text) {
  return text.size() -
         static_cast<std::size_t>(std::count_if(text.begin(), text.end(), is_utf8_continuation));
}

void Passage::advance(Checkpoint& at) const {
  // Each record of `env -0` counts as a line.
  if (const char c = text_[at.offset++]; c == '\n' || c == '\0') at = {at.offset, at.line + 1, 0};
  if (at.offset == text_.size() || !is_utf8_continuation(text_[at.offset])) ++at.column;
}

const std::vector<Passage::Checkpoint>& Passage::checkpoints() const {
  if (!checkpoints_.empty()) return checkpoints_;
  for (Checkpoint at{0, 1, 1};; advance(at)) {
    if (at.offset % checkpoint_spacing == 0) checkpoints_.push_back(at);
    if (at.offset == text_.size()) return checkpoints_;
  }
}

Position Passage::locate(std::size_t offset, std::size_t size) const {
  offset = std::min(offset, text_.size());
  std::string_view part = text_.substr(offset, std::min<std::size_t>(size, 256));
  part = part.substr(0, part.find('\n'));
  if (file_ != nullptr) {
    // Quoting only adds characters, so the part is usually no earlier in the file than it is here.
    const std::size_t start = file_->offset_of(start_);
    if (is_one_variable(file_->text_.substr(start, static_cast<std::size_t>(start_.length)))) return start_;
    for (const std::size_t from : {std::min(start + offset, file_->text_.size()), start}) {
      const std::size_t found = part.empty() ? npos : file_->text_.substr(from, farthest_search).find(part);
      if (found != npos) return file_->locate(from + found, part.size());
    }
    return {start_.line, start_.column, 0};
  }
  // Most files are asked only where they start, which needs no scan of the rest.
  Checkpoint at =
      offset < checkpoint_spacing ? Checkpoint{0, 1, 1} : checkpoints()[offset / checkpoint_spacing];
  while (at.offset < offset) advance(at);
  return origin_.shift({at.line, at.column, static_cast<int>(part.size())});
}

Origin Passage::origin_at(std::size_t offset) const {
  const Position where = locate(offset, npos);
  return {where.line - 1, where.column - 1};
}

std::size_t Passage::offset_of(Position where) const {
  const auto is_before = [&](const Checkpoint& at) {
    return std::pair{at.line, at.column} < std::pair{where.line, where.column};
  };
  const auto after = std::partition_point(checkpoints().begin() + 1, checkpoints().end(), is_before);
  Checkpoint at = after[-1];
  while (at.offset < text_.size() && is_before(at) && (at.line < where.line || text_[at.offset] != '\n'))
    advance(at);
  return at.offset;
}

}  // namespace tputopo::detail
