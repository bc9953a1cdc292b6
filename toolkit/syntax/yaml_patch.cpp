#include <algorithm>

#include "source/sources.hpp"
#include "syntax/yaml_patch.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

std::size_t index_of_key(const YamlValue& mapping, std::string_view key) {
  const auto found = std::find_if(mapping.keys.begin(), mapping.keys.end(),
                                  [&](const YamlValue& one) { return one.text() == key; });
  return static_cast<std::size_t>(found - mapping.keys.begin());
}

YamlValue& member_of(YamlValue& mapping, const YamlValue& key) {
  const std::size_t index = index_of_key(mapping, key.text());
  if (index < mapping.keys.size()) return mapping.items[index];
  mapping.keys.push_back(key);
  return mapping.items.emplace_back();
}

void remove_item(YamlValue& collection, std::size_t index) {
  const auto at = static_cast<std::ptrdiff_t>(index);
  if (index < collection.keys.size()) collection.keys.erase(collection.keys.begin() + at);
  if (index < collection.items.size()) collection.items.erase(collection.items.begin() + at);
}

bool deletes(const YamlValue& patch) {
  return patch["$patch"].text() == "delete" || (patch.kind == Tree::Kind::scalar && patch.is_plain &&
                                                (patch.text().empty() || is_one_of(patch.text(), "null,~")));
}

/// The items of the patch come first.
void merge_by_names(YamlValue& base, const YamlValue& patch, std::string_view named_lists) {
  std::vector<YamlValue> merged;
  for (const YamlValue& item : patch.items) {
    if (item["$patch"].text() == "replace" && item.keys.size() == 1) base.items.clear();
  }
  for (const YamlValue& item : patch.items) {
    const auto old = std::find_if(base.items.begin(), base.items.end(), [&](const YamlValue& one) {
      return one["name"].text() == item["name"].text();
    });
    if (!deletes(item) && !item["name"].text().empty())
      merge_into(merged.emplace_back(old == base.items.end() ? YamlValue{} : *old), item, named_lists);
    if (old != base.items.end()) base.items.erase(old);
  }
  base.items.insert(base.items.begin(), merged.begin(), merged.end());
}

void write_scalar(const YamlValue& value, MappedText& out) {
  const std::string& text = value.text();
  if (value.is_plain && !text.empty() && text.find_first_not_of("-.") != npos &&
      std::all_of(text.begin(), text.end(), [](char c) { return is_word_char(c) || contains("-.", c); }))
    return out.append(value.scalar);
  if (value.is_plain && text.empty()) return;
  out.append(MappedText::written("\"", {value.start.begin, value.start.begin, value.start.file}));
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!contains("\"\\\n", text[at])) continue;
    out.append(value.scalar.sub(copied, at - copied));
    out.append(MappedText::written(text[at] == '\n' ? "\\n" : std::string{'\\', text[at]},
                                   value.scalar.place_of(at, 1).span));
    copied = at + 1;
  }
  out.append(value.scalar.sub(copied));
  out.append(MappedText::written("\"", {}));
}

void write_value(const YamlValue& value, MappedText& out) {
  if (value.kind == Tree::Kind::scalar) return write_scalar(value, out);
  const bool is_mapping = value.kind == Tree::Kind::mapping;
  out.append(MappedText::written(is_mapping ? "{" : "[", value.start));
  for (std::size_t i = 0; i < value.items.size(); ++i) {
    if (is_mapping) write_scalar(value.keys[i], out);
    if (is_mapping) out.append(MappedText::written(": ", {}));
    write_value(value.items[i], out);
    out.append(MappedText::written(" ,\n", {}));
  }
  out.append(MappedText::written(is_mapping ? "}" : "]", {}));
}

}  // namespace

const YamlValue& YamlValue::operator[](std::string_view key) const {
  static const YamlValue nothing;
  const std::size_t index = index_of_key(*this, key);
  return index < keys.size() ? items[index] : nothing;
}

YamlValue copy_of(const Node& node, const Sources& sources) {
  YamlValue value{Tree::Kind::scalar, node.mapped(), sources.span_of(node.where()), node.is_plain()};
  if (!node.is_scalar()) value.kind = node.is_mapping() ? Tree::Kind::mapping : Tree::Kind::sequence;
  for (const Node& item : node.items()) value.items.push_back(copy_of(item, sources));
  for (const auto& [key, member] : node.members()) {
    value.keys.push_back(copy_of(key, sources));
    value.items.push_back(copy_of(member, sources));
  }
  return value;
}

void merge_into(YamlValue& base, const YamlValue& patch, std::string_view named_lists) {
  if (patch.kind != Tree::Kind::mapping) {
    base = patch;
    return;
  }
  if (base.kind != patch.kind || patch["$patch"].text() == "replace") base = {patch.kind, {}, patch.start};
  for (std::size_t i = 0; i < patch.keys.size(); ++i) {
    const std::string& key = patch.keys[i].text();
    const YamlValue& value = patch.items[i];
    if (deletes(value)) remove_item(base, index_of_key(base, key));
    if (deletes(value) || starts_with(key, "$")) continue;
    YamlValue& own = member_of(base, patch.keys[i]);
    const bool has_names =
        own.kind == Tree::Kind::sequence && value.kind == own.kind && is_one_of(key, named_lists);
    has_names ? merge_by_names(own, value, named_lists) : merge_into(own, value, named_lists);
  }
}

bool apply_operation(YamlValue& document, const YamlValue& operation) {
  const std::string& verb = operation["op"].text();
  const YamlValue& path = operation["path"];
  YamlValue* parent = &document;
  Fields steps{path.text(), '/'};
  for (steps.next();
       !steps.done() && parent->kind != Tree::Kind::scalar && is_one_of(verb, "add,replace,remove");) {
    std::string step{steps.next()};
    for (std::size_t at = step.find('~'); at != npos; at = step.find('~', at + 1))
      step.replace(at, 2, step[at + 1] == '1' ? "/" : "~");
    const bool is_mapping = parent->kind == Tree::Kind::mapping;
    const std::size_t size = parent->items.size();
    const std::size_t index = is_mapping    ? index_of_key(*parent, step)
                              : step == "-" ? size
                                            : static_cast<std::size_t>(read_natural(step));
    if (index > size ||
        (index == size && (!steps.done() || verb == "remove" || (verb == "replace" && !is_mapping))))
      return false;
    if (!steps.done()) {
      parent = &parent->items[index];
      continue;
    }
    if (verb != "add" && (verb == "remove" || !is_mapping)) remove_item(*parent, index);
    if (verb == "remove") return true;
    if (is_mapping)
      member_of(*parent, {Tree::Kind::scalar, MappedText::written(step, path.start), path.start, false}) =
          operation["value"];
    if (!is_mapping)
      parent->items.insert(parent->items.begin() + static_cast<std::ptrdiff_t>(index), operation["value"]);
    return true;
  }
  return false;
}

void make_unknown(YamlValue& document, std::string_view path) {
  if (path.empty()) {
    document = {Tree::Kind::scalar, MappedText::unknown(document.start), document.start, false};
    return;
  }
  const bool is_bracketed = strip_prefix(path, "[");
  std::size_t end = path.find(is_bracketed ? ']' : '.');
  while (end != npos && end > 0 && path[end - 1] == '\\') end = path.find('.', end + 1);
  std::string step{path.substr(0, end)};
  path.remove_prefix(std::min(path.size(), step.size() + (is_bracketed ? 2 : 1)));
  step.erase(std::remove(step.begin(), step.end(), '\\'), step.end());
  const std::size_t equals = step.find('=');
  for (std::size_t i = 0; i < document.items.size(); ++i) {
    YamlValue& item = document.items[i];
    const bool matches = i < document.keys.size() ? document.keys[i].text() == step
                         : equals == npos         ? step == "*" || step == concat({i})
                                          : (equals == 0 ? item : item[step.substr(0, equals)]).text() ==
                                                step.substr(equals + 1);
    if (matches) make_unknown(item, path);
  }
}

MappedText text_of(const YamlValue& document) {
  MappedText text = MappedText::written("--- ", {});
  write_value(document, text);
  text.append(MappedText::written("\n", {}));
  return text;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
