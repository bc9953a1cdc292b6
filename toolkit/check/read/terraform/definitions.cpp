#include "check/read/terraform/definitions.hpp"

#include "check/read/references.hpp"
#include "syntax/hcl.hpp"

namespace tputopo::detail {

void Definitions::define(const std::string& name, const Node& value,
                         const std::shared_ptr<const SourceFile>& file, bool is_default) {
  constexpr std::size_t longest_name = 256;
  constexpr std::size_t most_definitions = 200'000;  // Further ones are unknown.
  if (name.size() > longest_name || values_.size() >= most_definitions) return;
  if (value.is_scalar())
    values_[name] = {std::string{value ? value.text() : "${}"}, value.where(), file,
                     is_default || value.has_default()};
  for (const auto& [key, inner] : value.members())
    define(concat({name, ".", key.text()}), inner, file, is_default);
}

void Definitions::define_from(const Node& body, const std::shared_ptr<const SourceFile>& file) {
  for (const auto& [type, block] : body.members()) {
    if (type.text() == "locals") define("local", block, file);
    if (type.text() == "variable")
      define(concat({"var.", block[block_labels[0]].text()}), block["default"], file, /*is_default=*/true);
  }
}

const Definition* Definitions::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : &found->second;
}

bool Evaluator::expand(std::string_view text, Expansion& out) {
  constexpr int most_references = 1000;
  constexpr std::size_t longest_value = 4096;
  while (out.text.size() <= longest_value) {
    const std::size_t start = text.substr(0, longest_value).find('$');
    out.text += text.substr(0, std::min(start, longest_value + 1));
    if (start == npos) return out.text.size() <= longest_value;
    const std::size_t end = text.substr(0, 2 * longest_value).find_first_of("})", start);
    if (end == npos || !contains("{(", text[start + 1])) return false;
    if (++out.steps > most_references)
      fail({file.name, ": a value expands past the limit of ", most_references, " references"});
    const std::string_view name = trim(text.substr(start + 2, end - start - 2));
    const Definition* value = definitions_.find(name);
    if (value == nullptr && file.references != nullptr && !name.empty() && text[start + 1] == '{')
      value = file.references->terraform_module(folder_of(file.sources.checked().path)).find(name);
    out.last = value;
    if (value == nullptr || !expand(value->text, out)) return false;
    out.by_default = out.by_default || value->is_default;
    text.remove_prefix(end + 1);
  }
  return false;
}

/// A value that is all one definition is at that.
Position Evaluator::place_of(const Expansion& value, Position use) {
  if (value.last == nullptr || value.last->text != value.text) return use;
  Position written = value.last->where;
  if (value.last->file) written.line += static_cast<int>(file.sources.include(value.last->file));
  file.uses.add(file.sources.span_of(written), file.sources.span_of(use));
  return written;
}

StatedText Evaluator::text_of(const Node& node, std::string_view name) {
  if (!node) return {std::nullopt, name};
  if (node.is_scalar() && !contains(node.text(), '$'))
    return {node.text().empty() ? std::nullopt : std::optional{node.text()}, name, node.where(), false,
            node.has_default()};
  Expansion value;
  if (!node.is_scalar() || !expand(node.text(), value)) return {std::nullopt, name, node.where(), true};
  if (value.text.empty()) return {std::nullopt, name, node.where()};
  const Position where = place_of(value, node.where());
  return {texts_.emplace_back(std::move(value.text)), name, where, false, value.by_default};
}

StatedNumber Evaluator::count(const Node& parent, std::string_view key) {
  return count_of(text(parent, key));
}

void Evaluator::read_loosely(const Node& node, decltype(read_loose_values)& read) {
  std::vector<StatedText> values;
  for (const auto& [key, value] : node.members()) {
    // A policy's topology belongs with the machine type beside the policy.
    const bool is_policy = key.text() == "placement_policy";
    if (value.is_scalar()) values.push_back(text_of(value, key.text()));
    if (is_policy) values.push_back(text(value, "tpu_topology"));
    if (!value.is_scalar() && !is_policy) read_loosely(value, read);
  }
  for (const Node& item : node.items()) read_loosely(item, read);
  read(values, file);
}

}  // namespace tputopo::detail
