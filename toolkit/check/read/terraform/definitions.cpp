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

constexpr int most_references = 1000;

/// As opposed to a blueprint's, or one that no module defines.
bool is_terraform_name(std::string_view name) {
  return starts_with(name, "var.") || starts_with(name, "local.") || starts_with(name, "google_") ||
         starts_with(name, "override.");
}

/// The name in a text that is one reference and nothing else; else empty.
std::string_view copied_name(std::string_view text) {
  const bool is_one = (strip_prefix(text, "${") && strip_suffix(text, "}")) ||
                      (strip_prefix(text, "$(") && strip_suffix(text, ")"));
  return is_one && !contains(text, '$') ? trim(text) : "";
}

/// A use is known by the place of its reference, so that the check of each file of a module agrees on it.
UseId use_at(std::string_view path, Position where) {
  return static_cast<UseId>(
      std::hash<std::string>{}(concat({base_name(path), ":", where.line, ":", where.column})));
}

}  // namespace

void Definitions::note_references(const Node& node, const std::shared_ptr<const SourceFile>& file,
                                  bool defines) {
  const std::string_view text = node.text();
  for (std::string_view rest = text.substr(std::min(text.find('$'), text.size())); !rest.empty();) {
    const std::string_view name = next_word(rest, ".-");
    if (is_terraform_name(name) || starts_with(name, "vars."))
      references_.push_back({std::string{name}, node.where(), file, defines && name == copied_name(text)});
  }
  for (const auto& [key, value] : node.members()) {
    // These only show a value, or order the work.
    if (!is_one_of(key.text(), "description,output,outputs,depends_on"))
      note_references(value, file, defines || is_one_of(key.text(), "locals,vars"));
  }
  for (const Node& item : node.items()) note_references(item, file);
}

void Definitions::record_uses(Sources& sources, Uses& uses) const {
  const auto span_of = [&](Position where, const std::shared_ptr<const SourceFile>& file) {
    if (file) where.file = sources.include(file);
    return sources.span_of(where);
  };
  std::set<std::string_view> passed_whole;
  for (const auto& [name, where, file, is_copy] : references_) {
    const Span at = span_of(where, file);
    // A map that is passed on or indexed takes all that it holds.
    if (!starts_with(name, "google_") && passed_whole.insert(name).second) {
      for (auto part = values_.lower_bound(name + ".");
           part != values_.end() && starts_with(part->first, name + "."); ++part)
        uses.add({span_of(part->second.where, part->second.file), at, Uses::escaping});
    }
    const Definition* value = is_copy ? nullptr : find(name);
    for (int hops = 0;
         hops < most_references && value != nullptr && find(copied_name(value->text)) != nullptr; ++hops)
      value = find(copied_name(value->text));
    if (value != nullptr)
      uses.add({span_of(value->where, value->file), at, use_at(sources.file(at.file).path, where)});
  }
}

const Definition* Evaluator::find(std::string_view name) const {
  const Definition* own = definitions_.find(name);
  if ((own != nullptr && !is_of_module_) || file.references == nullptr || name.empty() ||
      !is_terraform_name(name))
    return own;
  return file.references->terraform_module(folder_of(file.sources.checked().path)).find(name);
}

bool Evaluator::expand(std::string_view text, Expansion& out) {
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
  file.places.add(written, file.sources.span_of(use));
  return written;
}

StatedText Evaluator::text_of(const Node& node, std::string_view name) {
  if (!node) return {std::nullopt, name};
  if (node.is_scalar() && !contains(node.text(), '$'))
    return {node.text().empty() ? std::nullopt : std::optional{node.text()},
            name,
            node.where(),
            false,
            overridable_if(node.has_default()),
            node.use()};
  return expanded(node.is_scalar() ? node.text() : "${}", name, node.where(),
                  use_at(file.sources.file(node.where().file).path, node.where()));
}

StatedText Evaluator::text_named(const std::string& definition, std::string_view name, Position use) {
  const Definition* value = find(definition);
  if (value == nullptr) return {};
  const std::string& path = value->file ? value->file->path : file.sources.checked().path;
  return expanded(concat({"${", definition, "}"}), name, use,
                  contains(value->text, '$') ? use_at(path, value->where) : 0);
}

StatedText Evaluator::expanded(std::string_view text, std::string_view name, Position use, UseId id) {
  Expansion value;
  if (!expand(text, value)) return {std::nullopt, name, use, true};
  if (value.text.empty()) return {std::nullopt, name, use};
  file.budget.spend(value.text.size());
  return {file.facts.keep(value.text),      name, place_of(value, use), false,
          overridable_if(value.by_default), id};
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
