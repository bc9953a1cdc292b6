#include "check/read/terraform/definitions.hpp"

#include "check/read/references.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

void Definitions::define(const std::string& name, const Node& value,
                         const std::shared_ptr<const SourceFile>& file, bool is_default) {
  constexpr std::size_t longest_name = 256;
  constexpr std::size_t most_definitions = 200'000;  // Further ones are unknown.
  if (name.size() > longest_name || values_.size() >= most_definitions) return;
  values_.erase(values_.lower_bound(name + "."), values_.lower_bound(name + "/"));  // '/' follows '.'.
  values_[name] = {std::string{value && value.is_scalar() ? value.text() : "${}"}, value.where(), file,
                   is_default || value.has_default()};
  // In JSON a block may be a list of one.
  if (value.is_sequence() && value.items().size() == 1 && value.items()[0].is_mapping())
    define(name, value.items()[0], file, is_default);
  for (const auto& [key, inner] : value.members())
    define(concat({name, ".", key.text()}), inner, file, is_default);
}

const Definition* Definitions::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : &found->second;
}

namespace {

/// As opposed to a blueprint's, or one that no module defines.
bool is_terraform_name(std::string_view name) {
  return starts_with(name, "var.") || starts_with(name, "local.") || starts_with(name, "google_") ||
         starts_with(name, "override.");
}

}  // namespace

const Definition* Evaluator::find(std::string_view name) const {
  const Definition* own = definitions_.find(name);
  if ((own != nullptr && !is_of_module_) || file.references == nullptr || name.empty() ||
      !is_terraform_name(name))
    return own;
  return file.references->terraform_module(folder_of(file.sources.checked().path)).find(name);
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
    const Definition* value = find(name);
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
  if (value.last->file) written.file = file.sources.include(value.last->file);
  file.uses.add(written, file.sources.span_of(use));
  return written;
}

StatedText Evaluator::text_of(const Node& node, std::string_view name) {
  if (!node) return {std::nullopt, name};
  if (node.is_scalar() && !contains(node.text(), '$'))
    return {node.text().empty() ? std::nullopt : std::optional{node.text()}, name, node.where(), false,
            overridable_if(node.has_default())};
  return expanded(node.is_scalar() ? node.text() : "${}", name, node.where());
}

StatedText Evaluator::text_named(const std::string& definition, std::string_view name, Position use) {
  return find(definition) == nullptr ? StatedText{} : expanded(concat({"${", definition, "}"}), name, use);
}

StatedText Evaluator::expanded(std::string_view text, std::string_view name, Position use) {
  Expansion value;
  if (!expand(text, value)) return {std::nullopt, name, use, true};
  if (value.text.empty()) return {std::nullopt, name, use};
  file.budget.spend(value.text.size());
  return {file.facts.keep(value.text), name, place_of(value, use), false, overridable_if(value.by_default)};
}

void Evaluator::read_loosely(const Node& node, decltype(infer_from_key_names)& read) {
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

}  // namespace detail
TPUTOPO_END_NAMESPACE
