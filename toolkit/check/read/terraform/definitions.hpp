// The values that a Terraform module or a blueprint refers to: ${var.x}, ${local.x} and $(vars.x).
#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>

#include "check/read/hardware.hpp"
#include "syntax/tree.hpp"

namespace tputopo::detail {

struct Definition {
  std::string text;
  Position where;
  std::shared_ptr<const SourceFile> file;  ///< Null for the one that is being read.
  bool is_default;
};

class Definitions {
 public:
  /// Defines `name`, and for a mapping "name.key" too.
  void define(const std::string& name, const Node& value, const std::shared_ptr<const SourceFile>& file = {},
              bool is_default = false);
  /// The locals and the variables' defaults of a Terraform file.
  void define_from(const Node& body, const std::shared_ptr<const SourceFile>& file = {});
  /// Null if it is not defined.
  [[nodiscard]] const Definition* find(std::string_view name) const;

 private:
  std::map<std::string, Definition, std::less<>> values_;
};

/// Reads values with their references filled in. It owns the text that it gives.
class Evaluator {
 public:
  Evaluator(const Definitions& definitions, FileReading& checked)
      : file(checked), definitions_(definitions) {}

  StatedText text(const Node& parent, std::string_view key) { return text_of(parent[key], key); }
  StatedText text_of(const Node& node, std::string_view name);
  StatedNumber count(const Node& parent, std::string_view key);

  /// Reads the scalars of a mapping as loose values, and so on for each mapping inside it.
  void read_loosely(const Node& node, decltype(read_loose_values)& read = read_loose_values);

  FileReading& file;

 private:
  struct Expansion {
    std::string text;
    int steps = 0;
    const Definition* last = nullptr;
    bool by_default = false;
  };

  bool expand(std::string_view text, Expansion& out);
  Position place_of(const Expansion& value, Position use);

  const Definitions& definitions_;
  std::deque<std::string> texts_;
};

/// Reads one resource of a .tf file or of a plan. False if its type is not one for TPUs. `after_apply` marks
/// what a plan leaves out because only applying it will tell.
bool read_terraform_resource(std::string_view type, const Node& resource, Evaluator& values,
                             const Node& after_apply = {});

}  // namespace tputopo::detail
