#include "source/mapped_text.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

MappedText MappedText::written(std::string_view text, Span from) {
  MappedText mapped;
  mapped.add(text, from, text.size() == from.size() ? Kind::literal : Kind::escaped);
  return mapped;
}

MappedText MappedText::unknown(Span from) {
  MappedText mapped;
  mapped.add("$_", from, Kind::unknown);
  return mapped;
}

void MappedText::add(std::string_view text, Span from, Kind kind, bool is_default, UseId use) {
  if (text.empty()) return;
  const auto narrow = [](std::size_t offset) { return static_cast<std::uint32_t>(offset); };
  if (kind == Kind::literal && !parts_.empty() && parts_.back().kind == kind &&
      parts_.back().end == from.begin && parts_.back().file == from.file &&
      parts_.back().is_default == is_default && parts_.back().use == use) {
    parts_.back().end = narrow(from.end);
  } else {
    parts_.push_back(
        {narrow(text_.size()), narrow(from.begin), narrow(from.end), from.file, use, kind, is_default});
  }
  if (kind == Kind::unknown) ++unknown_parts_;
  has_default_ = (has_default_ && !text_.empty()) || is_default;
  text_ += text;
}

std::size_t MappedText::segment_at(std::size_t offset) const {
  const auto after = std::partition_point(parts_.begin(), parts_.end(),
                                          [&](const Segment& part) { return part.at <= offset; });
  return static_cast<std::size_t>(after - parts_.begin()) - 1;
}

std::size_t MappedText::end_of(std::size_t segment) const {
  return segment + 1 < parts_.size() ? parts_[segment + 1].at : text_.size();
}

Span MappedText::source_of(std::size_t segment, Span wanted) const {
  const Segment& part = parts_[segment];
  if (part.kind != Kind::literal) return {part.begin, part.end, part.file};
  return {part.begin + std::max<std::size_t>(wanted.begin, part.at) - part.at,
          part.begin + std::min(wanted.end, end_of(segment)) - part.at, part.file};
}

bool MappedText::is_known_at(std::size_t offset) const {
  return is_known() || parts_[segment_at(offset)].kind != Kind::unknown;
}

bool MappedText::has_default(std::size_t offset, std::size_t size) const {
  if (!has_default_ || text_.empty()) return has_default_;
  const std::size_t end = offset + std::min(size, text_.size());
  for (std::size_t i = segment_at(offset); i < parts_.size() && parts_[i].at < end; ++i) {
    if (parts_[i].is_default) return true;
  }
  return false;
}

UseId MappedText::use_of(std::size_t offset, std::size_t size) const {
  const std::size_t end = offset + std::min(size, text_.size());
  for (std::size_t i = text_.empty() ? npos : segment_at(offset); i < parts_.size() && parts_[i].at < end;
       ++i) {
    if (parts_[i].use != 0) return parts_[i].use;
  }
  return 0;
}

MappedText MappedText::as_default() const {
  MappedText marked = *this;
  marked.has_default_ = true;
  for (Segment& part : marked.parts_) part.is_default = true;
  return marked;
}

void MappedText::append(const MappedText& more) {
  if (text_.empty() && more.text_.empty()) has_default_ = has_default_ || more.has_default_;
  for (std::size_t i = 0; i < more.parts_.size(); ++i) {
    const Segment& part = more.parts_[i];
    add(std::string_view{more.text_}.substr(part.at, more.end_of(i) - part.at),
        {part.begin, part.end, part.file}, part.kind, part.is_default, part.use);
  }
}

MappedText MappedText::sub(std::size_t offset, std::size_t size) const {
  MappedText piece;
  if (offset >= text_.size()) return piece;
  const Span wanted{offset, offset + std::min(size, text_.size() - offset)};
  for (std::size_t i = segment_at(offset); i < parts_.size() && parts_[i].at < wanted.end; ++i) {
    const std::size_t begin = std::max<std::size_t>(offset, parts_[i].at);
    piece.add(std::string_view{text_}.substr(begin, std::min(wanted.end, end_of(i)) - begin),
              source_of(i, wanted), parts_[i].kind, parts_[i].is_default, parts_[i].use);
  }
  return piece;
}

MappedText::Place MappedText::place_of(std::size_t offset, std::size_t size) const {
  if (parts_.empty()) return {{}, false};
  constexpr std::size_t most_quotes = 2;  // As between the parts of 'v4'"-8".
  offset = std::min(offset, text_.size());
  const Span wanted{offset, offset + std::min(size, text_.size() - offset)};
  std::size_t i = segment_at(offset);
  Span span = source_of(i, wanted);
  for (++i; i < parts_.size() && parts_[i].at < wanted.end; ++i) {
    const Span next = source_of(i, wanted);
    if (next.file != span.file || next.begin < span.end || next.begin > span.end + most_quotes)
      return {span, false};
    span.end = next.end;
  }
  return {span, true};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
