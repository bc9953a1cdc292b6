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

class Sources {
 public:
  explicit Sources(std::shared_ptr<const SourceFile> checked)
      : files_{std::move(checked)}, whole_(files_[0]->text, this) {}
  Sources(const Sources&) = delete;
  Sources& operator=(const Sources&) = delete;

  /// By their ids, so the checked file is first.
  [[nodiscard]] const std::vector<std::shared_ptr<const SourceFile>>& all() const { return files_; }
  [[nodiscard]] const SourceFile& file(FileId id) const { return *files_[static_cast<std::size_t>(id)]; }
  [[nodiscard]] const SourceFile& checked() const { return *files_[0]; }
  /// The checked file. It locates the spans of the others too.
  [[nodiscard]] const SourceText& whole() const { return whole_; }

  /// Adds a file, unless it is here.
  FileId include(const std::shared_ptr<const SourceFile>& source);
  /// The same for the file in which a position of another check stands. It gives the position here.
  Position adopt(Position where, const Sources& theirs);

  [[nodiscard]] Position locate(Span bytes) const;
  [[nodiscard]] Span span_of(Position where) const;
  [[nodiscard]] std::string_view text_at(Position where) const;

 private:
  std::vector<std::shared_ptr<const SourceFile>> files_;
  std::map<std::string_view, FileId> ids_;
  SourceText whole_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
