// A file's text or a text inside it, and where in the file each part of it stands.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "tputopo/core/position.hpp"

namespace tputopo::detail {

/// The lines and columns that stand before a text in its file.
struct Origin {
  int lines = 0;
  int columns = 0;

  [[nodiscard]] Position shift(Position where) const {
    return {where.line + lines, where.column + columns, where.length};
  }
};

std::size_t count_characters(std::string_view text);

class Passage {
 public:
  /// A whole file, or lines of one that have lost only their indentation.
  explicit Passage(std::string_view text, Origin origin = {}) : text_(text), origin_(origin) {}
  /// A text that was quoted in `file` from `start` on. Its parts are found again by searching there.
  Passage(std::string_view text, const Passage& file, Position start)
      : text_(text), file_(&file), start_(start) {}

  [[nodiscard]] std::string_view text() const { return text_; }

  /// The position in the file of some bytes of the text.
  [[nodiscard]] Position locate(std::size_t offset, std::size_t size) const;
  /// `part` views the text.
  [[nodiscard]] Position locate(std::string_view part) const {
    return locate(static_cast<std::size_t>(part.data() - text_.data()), part.size());
  }
  [[nodiscard]] Origin origin_at(std::size_t offset) const;

  /// The offset of a position that is in this text's own lines.
  [[nodiscard]] std::size_t offset_of(Position where) const;

 private:
  /// A known position, every few hundred bytes, so that no answer needs a long scan.
  struct Checkpoint {
    std::size_t offset;
    int line;
    int column;
  };

  [[nodiscard]] const std::vector<Checkpoint>& checkpoints() const;
  void advance(Checkpoint& at) const;

  std::string_view text_;
  Origin origin_;
  const Passage* file_ = nullptr;
  Position start_;
  mutable std::vector<Checkpoint> checkpoints_;
};

}  // namespace tputopo::detail
