#include "source/sources.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

std::vector<std::size_t> SourceFile::as_saved(std::vector<std::size_t> offsets) const {
  const auto saved_size = [&](std::string_view part) { return encode_text(part, form.encoding).size(); };
  const std::vector<std::size_t>& ends = form.after_returns;
  std::size_t reached = 0;
  std::size_t saved = form.encoding.mark.size();
  for (std::size_t& offset : offsets) {
    saved += saved_size(std::string_view{text}.substr(reached, offset - reached));
    reached = offset;
    const auto returns = std::lower_bound(ends.begin(), ends.end(), offset) - ends.begin();
    offset = saved + static_cast<std::size_t>(returns) * saved_size("\r");
  }
  return offsets;
}

FileId Sources::include(const std::shared_ptr<const SourceFile>& source) {
  if (source->path == checked().path) return 0;
  const auto [id, is_new] = ids_.try_emplace(source->path, static_cast<FileId>(files_.size()));
  if (is_new) files_.push_back(source);
  return id->second;
}

Position Sources::adopt(Position where, const Sources& theirs) {
  where.file = include(theirs.files_[static_cast<std::size_t>(where.file)]);
  return where;
}

Position Sources::locate(Span bytes) const {
  Position where = file(bytes.file).located.locate(bytes.begin, bytes.size());
  where.file = bytes.file;
  return where;
}

Span Sources::span_of(Position where) const {
  const std::size_t start = file(where.file).located.offset_of(where);
  return {start, start + static_cast<std::size_t>(where.length), where.file};
}

std::string_view Sources::text_at(Position where) const {
  const Span bytes = span_of(where);
  return std::string_view{file(where.file).text}.substr(bytes.begin, bytes.size());
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
