// A file's text or a text inside it, and where in the file each part of it stands.
#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "source/mapped_text.hpp"
#include "tputopo/core/position.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

std::size_t count_characters(std::string_view text);

class Sources;

/// It views what it is made of.
class SourceText {
 public:
  /// A whole file.
  explicit SourceText(std::string_view text, const Sources* sources = nullptr)
      : text_(text), sources_(sources) {}
  /// A text that was put together from the file of `outer`.
  SourceText(const MappedText& inner, const SourceText& outer)
      : text_(inner.text()), inner_(&inner), file_(&outer.file()) {}

  [[nodiscard]] std::string_view text() const { return text_; }
  [[nodiscard]] const SourceText& file() const { return file_ != nullptr ? *file_ : *this; }

  /// Some bytes of the text, which remember their place in the file.
  [[nodiscard]] MappedText piece(Span bytes) const;
  /// Where in the file those bytes start, and how far they go on there.
  [[nodiscard]] Span in_file(Span bytes) const;

  /// Whether the value at a position in this text's own lines has a default in it.
  [[nodiscard]] bool has_default(Position own) const;

  /// Which use of a variable it is, if one gave it.
  [[nodiscard]] UseId use_at(Position own) const {
    return inner_ == nullptr ? 0 : inner_->use_of(offset_of(own), static_cast<std::size_t>(own.length));
  }

  /// The position in the file of some bytes of the text, up to the end of their first line.
  [[nodiscard]] Position locate(std::size_t offset, std::size_t size) const;
  [[nodiscard]] Position locate(Span bytes) const;
  /// `part` views the text.
  [[nodiscard]] Position locate(std::string_view part) const {
    return locate(static_cast<std::size_t>(part.data() - text_.data()), part.size());
  }
  /// The same for a position in this text's own lines.
  [[nodiscard]] Position locate(Position own) const;

  /// The offset of a position that is in this text's own lines.
  [[nodiscard]] std::size_t offset_of(Position own) const;

 private:
  /// A known position, every few hundred bytes, so that no answer needs a long scan.
  struct Checkpoint {
    std::size_t offset;
    int line;
    int column;
  };

  [[nodiscard]] const std::vector<Checkpoint>& checkpoints() const;
  void advance(Checkpoint& at) const;
  void advance_to(Checkpoint& at, std::size_t offset) const;

  std::string_view text_;
  const Sources* sources_ = nullptr;
  const MappedText* inner_ = nullptr;
  const SourceText* file_ = nullptr;
  mutable std::vector<Checkpoint> checkpoints_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
