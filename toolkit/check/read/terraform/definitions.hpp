// The values that a Terraform module or a blueprint refers to: ${var.x}, ${local.x} and $(vars.x).
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "check/read/hardware.hpp"
#include "syntax/tree.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Definition {
  std::string text;
  Position where;
  std::shared_ptr<const SourceFile> file;  ///< Null for the text that is being read.
  bool is_default;
};

class Definitions {
 public:
  /// Defines `name`, and for a mapping "name.key" too, in place of what they were.
  void define(const std::string& name, const Node& value, const std::shared_ptr<const SourceFile>& file = {},
              bool is_default = false);
  /// Null if it is not defined.
  [[nodiscard]] const Definition* find(std::string_view name) const;

  /// Notes each reference at or under a node. With `defines`, its scalars are definitions, which may only be
  /// copies.
  void note_references(const Node& node, const std::shared_ptr<const SourceFile>& file = {},
                       bool defines = false);

  /// Adds each of those as a use of the literal that it comes to.
  void record_uses(Sources& sources, Uses& uses) const;

 private:
  struct Reference {
    std::string name;
    Position where;
    std::shared_ptr<const SourceFile> file;
    bool is_copy;
  };

  std::vector<Reference> references_;
  std::map<std::string, Definition, std::less<>> values_;
};

/// Reads values with their references filled in.
class Evaluator {
 public:
  /// With `is_of_module`, the text is one of its folder's Terraform files, whose others may override it.
  Evaluator(const Definitions& definitions, FileReading& checked, bool is_of_module = false)
      : file(checked), definitions_(definitions), is_of_module_(is_of_module) {}

  StatedText text(const Node& parent, std::string_view key) { return text_of(parent[key], key); }
  StatedText text_of(const Node& node, std::string_view name);
  StatedNumber count(const Node& parent, std::string_view key) { return count_of(text(parent, key)); }
  /// The value of a definition, which is used at `use`; absent if there is none.
  StatedText text_named(const std::string& definition, std::string_view name, Position use);
  [[nodiscard]] const Definition* find(std::string_view name) const;

  /// Reads the scalars of a mapping as loose values, and so on for each mapping inside it.
  void read_loosely(const Node& node, decltype(infer_from_key_names)& read = infer_from_key_names);

  FileReading& file;

 private:
  struct Expansion {
    std::string text;
    int steps = 0;
    const Definition* last = nullptr;
    bool by_default = false;
  };

  bool expand(std::string_view text, Expansion& out);
  StatedText expanded(std::string_view text, std::string_view name, Position use, UseId id);
  Position place_of(const Expansion& value, Position use);

  const Definitions& definitions_;
  bool is_of_module_;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
