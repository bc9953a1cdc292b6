// Text that knows where in its file each part of it was written.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "tputopo/core/position.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// Into the Sources of a check. 0 is the checked file.
using FileId = int;

/// Bytes of a text.
struct Span {
  std::size_t begin = 0;
  std::size_t end = 0;
  FileId file = 0;

  [[nodiscard]] std::size_t size() const { return end - begin; }
  [[nodiscard]] bool holds(Span inner) const {
    return file == inner.file && begin <= inner.begin && inner.end <= end;
  }
};

/// Where a value starts, which tells it from every other in a check.
using PlaceKey = std::tuple<FileId, int, int>;
inline PlaceKey key_of(Position where) { return {where.file, where.line, where.column}; }

/// Tells one use of a literal from its others. 0 is the literal where it is written.
using UseId = std::uint32_t;

/// A word, a fenced block or a here-document: text put together from pieces of a check's Sources.
class MappedText {
 public:
  /// Text that stands for the bytes `from` of the file. They are those very bytes, or an escape for them.
  static MappedText written(std::string_view text, Span from);
  /// Stands for text that depends on a branch, a command or the caller. Every reader takes it for a
  /// placeholder, so it stays unknown when it is parsed again.
  static MappedText unknown(Span from = {});

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] bool is_known() const { return unknown_parts_ == 0; }
  [[nodiscard]] bool is_known_at(std::size_t offset) const;
  /// Whether any of those bytes is only a default, which the caller may override.
  [[nodiscard]] bool has_default(std::size_t offset = 0, std::size_t size = npos) const;
  /// The same text, all of it a default.
  [[nodiscard]] MappedText as_default() const;
  /// The use that those bytes are.
  [[nodiscard]] UseId use_of(std::size_t offset = 0, std::size_t size = npos) const;

  /// Calls `visit` with where each part was written, and with its use, which it may change. It passes over
  /// parts with no digit, which cannot be a value that an edit changes.
  template <class Visit>
  void for_each_literal(const Visit& visit) {
    for (std::size_t i = 0; i < parts_.size(); ++i) {
      Segment& part = parts_[i];
      if (part.kind == Kind::literal && std::any_of(&text_[part.at], &text_[end_of(i)], is_digit))
        visit(Span{part.begin, part.end, part.file}, part.use);
    }
  }

  /// The same text, for other Sources. `id_of` gives the id that a file has there.
  template <class IdOf>
  [[nodiscard]] MappedText in_files(const IdOf& id_of) const {
    MappedText moved = *this;
    for (Segment& part : moved.parts_) part.file = id_of(part.file);
    return moved;
  }

  /// What it takes in memory.
  [[nodiscard]] std::size_t cost() const { return text_.size() + parts_.size() * sizeof(Segment); }

  void append(const MappedText& more);
  [[nodiscard]] MappedText sub(std::size_t offset, std::size_t size = npos) const;

  /// Where the start of those bytes was written, as far as they go on in that place.
  struct Place {
    Span span;
    bool is_whole;
  };
  [[nodiscard]] Place place_of(std::size_t offset, std::size_t size) const;

 private:
  enum class Kind : unsigned char { literal, escaped, unknown };
  struct Segment {
    std::uint32_t at;  ///< In the text.
    std::uint32_t begin;
    std::uint32_t end;
    FileId file;
    UseId use;
    Kind kind;
    bool is_default;
  };

  void add(std::string_view text, Span from, Kind kind, bool is_default = false, UseId use = 0);
  [[nodiscard]] std::size_t segment_at(std::size_t offset) const;
  [[nodiscard]] std::size_t end_of(std::size_t segment) const;
  /// The file's bytes behind the part of a segment that is within `wanted`.
  [[nodiscard]] Span source_of(std::size_t segment, Span wanted) const;

  std::string text_;
  std::vector<Segment> parts_;
  std::uint32_t unknown_parts_ = 0;
  bool has_default_ = false;  ///< Empty text may be one too.
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
