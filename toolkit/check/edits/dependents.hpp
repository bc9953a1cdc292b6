// How many places may depend on a literal. It searches the text, so it also sees uses that no reader models.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "source/sources.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The references and the anchors of one text.
class ReferenceIndex {
 public:
  explicit ReferenceIndex(std::string_view text);

  /// For each reference to a variable, the variable that it is merely copied to; else empty.
  [[nodiscard]] const std::vector<std::string>& references_to(const std::string& variable) const;
  /// The aliases of the YAML anchors around an offset.
  [[nodiscard]] std::size_t aliases_around(std::size_t offset) const;
  /// Whether it hands its variables to a template.
  [[nodiscard]] bool fills_templates() const { return fills_templates_; }

 private:
  struct Anchor {
    Span span;
    std::size_t indent;
    std::size_t parent;
    std::size_t aliases = 0;
  };

  void index_variables(std::string_view line);
  void index_anchors(std::string_view line, std::size_t offset);

  std::map<std::string, std::vector<std::string>> references_;
  std::vector<Anchor> anchors_;
  std::map<std::string, std::size_t, std::less<>> anchors_by_name_;
  std::size_t open_anchor_ = npos;
  bool fills_templates_;
};

class Dependents {
 public:
  /// Its own place, and each alias of it.
  std::size_t of_value(const SourceFile& file, std::size_t offset);
  /// The references to the variable that is defined at `offset`, in its file, in `users`, and in the files
  /// beside it that can see it. It is huge if that cannot be told.
  std::size_t of_variable(const SourceFile& file, std::size_t offset,
                          const std::vector<const SourceFile*>& users);

 private:
  const ReferenceIndex& index_of(const std::string& path, std::string_view text);
  const std::vector<const ReferenceIndex*>& neighbours_of(const SourceFile& file);

  std::map<std::string, ReferenceIndex> indexes_;
  std::map<std::string, std::vector<const ReferenceIndex*>> neighbours_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
