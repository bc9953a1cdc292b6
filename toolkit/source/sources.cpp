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

std::vector<const SourceFile*> Sources::all() const {
  std::vector<const SourceFile*> sources;
  sources.reserve(files_.size());
  for (const File& file : files_) sources.push_back(file.source.get());
  return sources;
}

std::size_t Sources::include(const std::shared_ptr<const SourceFile>& source) {
  if (source->path == checked().path) return 0;
  // A file has at most one line more than it has bytes.
  const std::size_t next = files_.back().base + files_.back().source->text.size() + 2;
  const auto [base, is_new] = bases_.try_emplace(source->path, next);
  if (is_new) files_.push_back({next, source});
  return base->second;
}

Position Sources::adopt(Position where, const Sources& theirs) {
  Place place = theirs.place_of(where);
  place.where.line += static_cast<int>(include(place.source));
  return place.where;
}

const Sources::File& Sources::file_at(std::size_t offset_or_line) const {
  return std::partition_point(files_.begin(), files_.end(),
                              [&](const File& file) { return file.base <= offset_or_line; })[-1];
}

Sources::Place Sources::place_of(Position where) const {
  const File& file = file_at(static_cast<std::size_t>(where.line));
  where.line -= static_cast<int>(file.base);
  return {file.source, where, file.base};
}

Position Sources::locate(std::size_t offset, std::size_t size) const {
  const File& file = file_at(offset);
  Position where = file.source->located.locate(offset - file.base, size);
  where.line += static_cast<int>(file.base);
  return where;
}

Span Sources::span_of(Position where) const {
  const Place place = place_of(where);
  const std::size_t start = place.base + place.source->located.offset_of(place.where);
  return {start, start + static_cast<std::size_t>(where.length)};
}

std::string_view Sources::text_at(Position where) const {
  const Place place = place_of(where);
  const SourceText& source_text = place.source->located;
  return source_text.text().substr(source_text.offset_of(place.where),
                                   static_cast<std::size_t>(where.length));
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
