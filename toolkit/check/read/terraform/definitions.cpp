#include "check/read/terraform/definitions.hpp"

#include "check/rules/hardware.hpp"
#include "platform/files.hpp"
#include "syntax/encoding.hpp"
#include "syntax/hcl.hpp"

namespace tputopo::detail {

void Definitions::define(const std::string& name, const Node& value, std::string_view file) {
  constexpr std::size_t longest_name = 256;
  constexpr std::size_t most_definitions = 200'000;  // Further ones are unknown.
  if (name.size() > longest_name || values_.size() >= most_definitions) return;
  if (value.is_scalar())
    values_[name] = {std::string{value ? value.text() : "${}"}, value.where(), std::string{file}};
  for (const auto& [key, inner] : value.members()) define(concat({name, ".", key.text()}), inner, file);
}

void Definitions::define_from(const Node& body, std::string_view file) {
  for (const auto& [type, block] : body.members()) {
    if (type.text() == "locals") define("local", block, file);
    if (type.text() == "variable")
      define(concat({"var.", block[block_labels[0]].text()}), block["default"], file);
  }
}

const Definition* Definitions::find(std::string_view name) const {
  const auto found = values_.find(name);
  return found == values_.end() ? nullptr : &found->second;
}

Definitions read_definitions_in(const std::string& folder) {
  Definitions all;
  const Result<std::vector<FolderEntry>> entries = guarded([&] { return list_folder(folder); });
  if (!entries) return all;
  for (const FolderEntry& entry : *entries) {
    if (!entry.is_file || !ends_with(entry.name, ".tf")) continue;
    static_cast<void>(guarded([&] {
      const std::string text = decode_text(read_bytes(folder + entry.name), entry.name);
      const std::string path = (folder == "./" ? "" : folder) + entry.name;
      read_hcl(Passage{text}, entry.name, [&](const Node& body) { all.define_from(body, path); });
      return true;
    }));
  }
  return all;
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
    if (value == nullptr && file.neighbours && !name.empty() && text[start + 1] == '{')
      value = file.neighbours().find(name);
    out.last = value;
    if (value == nullptr || (starts_with(name, "var.") && !file.defaults.trust()) ||
        !expand(value->text, out))
      return false;
    text.remove_prefix(end + 1);
  }
  return false;
}

/// A value that is all one definition is at that, unless it is in another file.
Position Evaluator::place_of(const Expansion& value, Position use) {
  if (value.last == nullptr || value.last->text != value.text) return use;
  const auto span_of = [&](Position where) {
    const std::size_t start = file.whole.offset_of(where);
    return Span{start, start + static_cast<std::size_t>(where.length)};
  };
  if (!value.last->file.empty()) {
    file.uses.elsewhere[span_of(use).begin] = {value.last->file, value.last->where, "it is written here"};
    return use;
  }
  file.uses.add(span_of(value.last->where), span_of(use));
  return value.last->where;
}

StatedText Evaluator::text_of(const Node& node, std::string_view name) {
  if (!node) return {std::nullopt, name};
  if (node.is_scalar() && !contains(node.text(), '$'))
    return {node.text().empty() ? std::nullopt : std::optional{node.text()}, name, node.where()};
  Expansion value;
  if (!node.is_scalar() || !expand(node.text(), value)) return {std::nullopt, name, node.where(), true};
  if (value.text.empty()) return {std::nullopt, name, node.where()};
  const Position where = place_of(value, node.where());
  return {texts_.emplace_back(std::move(value.text)), name, where};
}

StatedNumber Evaluator::count(const Node& parent, std::string_view key) {
  return count_of(text(parent, key));
}

void Evaluator::check_loosely(const Node& node) {
  std::vector<StatedText> values;
  for (const auto& [key, value] : node.members()) {
    // A policy's topology belongs with the machine type beside the policy.
    const bool is_policy = key.text() == "placement_policy";
    if (value.is_scalar()) values.push_back(text_of(value, key.text()));
    if (is_policy) values.push_back(text(value, "tpu_topology"));
    if (!value.is_scalar() && !is_policy) check_loosely(value);
  }
  for (const Node& item : node.items()) check_loosely(item);
  check_loose_values(values, file);
}

}  // namespace tputopo::detail
