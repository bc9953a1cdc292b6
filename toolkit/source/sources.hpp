// The texts that the check of one file reads: that file, and those that it refers to.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/encoding.hpp"
#include "source/source_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// A decoded file.
struct SourceFile {
  SourceFile(std::string file_path, std::string decoded, SavedForm saved = {})
      : path(std::move(file_path)), text(std::move(decoded)), form(std::move(saved)) {}
  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;

  /// Turns offsets of the text, in rising order, into those of the saved bytes.
  [[nodiscard]] std::vector<std::size_t> as_saved(std::vector<std::size_t> offsets) const;

  const std::string path;
  const std::string text;
  const SavedForm form;
  const SourceText located{text};
};

/// Each file has a base, which is added to its offsets and to its line numbers. So a Span or a Position also
/// says which file it is in, and rules need not know that there are several. The checked file's base is 0.
class Sources {
 public:
  explicit Sources(std::shared_ptr<const SourceFile> checked)
      : files_{{0, std::move(checked)}}, whole_(files_[0].source->text, this) {}
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  [[nodiscard]] const SourceFile& checked() const { return *files_[0].source; }
  /// The checked file. It locates the spans of the others too.
  [[nodiscard]] const SourceText& whole() const { return whole_; }
  [[nodiscard]] bool has_others() const { return files_.size() > 1; }

  /// The checked file, and then the others.
  [[nodiscard]] std::vector<const SourceFile*> all() const;

  /// Adds a file, unless it is here, and gives its base.
  std::size_t include(const std::shared_ptr<const SourceFile>& source);

  /// The same for the file in which a position of another check stands. It gives the position here.
  Position adopt(Position where, const Sources& theirs);

  /// A position in a file's own lines.
  struct Place {
    std::shared_ptr<const SourceFile> source;
    Position where;
    std::size_t base;
  };
  [[nodiscard]] Place place_of(Position where) const;
  [[nodiscard]] Position locate(std::size_t offset, std::size_t size) const;
  [[nodiscard]] Span span_of(Position where) const;
  [[nodiscard]] std::string_view text_at(Position where) const;

 private:
  struct File {
    std::size_t base;
    std::shared_ptr<const SourceFile> source;
  };

  [[nodiscard]] const File& file_at(std::size_t offset_or_line) const;

  std::vector<File> files_;
  std::map<std::string_view, std::size_t> bases_;
  SourceText whole_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
