#include "check/read/yaml/document.hpp"

#include <algorithm>
#include <cstdlib>

#include "check/mentions.hpp"
#include "check/read/yaml/config_maps.hpp"
#include "check/read/yaml/kinds.hpp"
#include "check/read/yaml/kustomize.hpp"
#include "check/read/yaml/pod.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Whether a line has a hole that need not be YAML. `${X}` is valid as a value, unless it is in brackets.
bool has_hole(std::string_view line) {
  if (line.size() > 2 && contains("$<@%.", line[0])) return true;
  for (const std::string_view mark : {"{{", "{%", "%{", "<%"}) {
    if (contains(line, mark)) return true;
  }
  const std::size_t brace = line.find('{');
  if (brace == npos) return false;
  const std::string_view name = leading_name(line.substr(brace + 1));
  if (brace > 0 && line[brace - 1] == '$') return line.find('[') < brace;
  return contains(line, "${") || (!name.empty() && starts_with(line.substr(brace + 1 + name.size()), "}"));
}

bool is_template(std::string_view text) {
  for (Fields lines{text, '\n'}; !lines.done();) {
    if (has_hole(trim(lines.next()))) return true;
  }
  return false;
}

/// As a key, and not in a comment, a link or a toleration.
bool asks_for_tpus(std::string_view text) {
  for (Fields lines{contains(text, "tpu") ? text : "", '\n'}; !lines.done();) {
    const std::string_view line = Fields{lines.next(), '#'}.next();
    for (const std::string_view key : {"google.com/tpu", "gke-tpu-topology", "gke-tpu-accelerator"}) {
      const std::size_t at = line.find(key);
      if (at != npos && (starts_with(line.substr(at + key.size()), ":") ||
                         starts_with(line.substr(at + key.size()), "\":")))
        return true;
    }
  }
  return false;
}

/// Kubernetes rejects a kind that is almost right, and so the rules of that kind would silently not apply.
bool is_misspelt_kind(std::string_view kind) {
  const auto differs_in_case = [&](const ConfigKind& entry) {
    return entry.kind != kind && equal_ignoring_case(entry.kind, kind);
  };
  return (!is_placeholder(kind) && !std::all_of(kind.begin(), kind.end(), is_word_char)) ||
         std::any_of(std::begin(config_kinds), std::end(config_kinds), differs_in_case);
}

/// A launcher's own config, in which only a slice's name and its image can be told.
void read_unknown_config(const Node& node, Document& document) {
  std::vector<StatedText> names;
  for (const auto& [key, value] : node.members()) {
    if (looks_like_slice_name(value.text()) || looks_like_runtime_version(value.text()))
      names.push_back(text_of(value, key.text()));
  }
  infer_from_foreign_keys(names, document.file);
}

void read_helpers(Document& document) {
  for (PathwaysHead& head : document.pathways_heads) {
    head.workers = document.pods;
    head.elastic_slices = document.elastic_slices;
    head.id = document.facts.new_statement(static_cast<bool>(head.instance_type));
    document.facts.add(document.facts.pathways_heads, head);
    if (document.pathways_heads.size() == 1) document.pathways_slice = head.id;
  }
  for (const Node& container : document.helpers)
    read_helper(container, {document.pathways_slice}, document.file);
}

/// Terraform's state or plan, or an object as an API has printed it.
bool is_record(const Node& root) {
  const Node object =
      root["items"].is_sequence() && !root["items"].items().empty() ? root["items"].items()[0] : root;
  return (root["terraform_version"] && (root["format_version"] || root["version"])) || object["createTime"] ||
         object["networkEndpoints"] || (object["metadata"]["uid"] && object["status"]);
}

void read_document(const Node& root, Document document) {
  document.queue = text_at(root["metadata"]["labels"], queue_label);
  const std::size_t statements = document.facts.statements();
  const bool is_manifest = static_cast<bool>(root["apiVersion"]);
  bool is_source = is_manifest || root["jobs"].is_mapping() || root["services"].is_mapping();
  root.walk([&](const Node& node) {
    const std::string_view kind = node["kind"].text();
    if (!kind.empty()) document.object = node;
    const bool is_read =
        std::any_of(std::begin(config_kinds), std::end(config_kinds), [&](const ConfigKind& entry) {
          const std::size_t before = document.facts.statements();
          const bool is_its_own = (entry.kind.empty() || entry.kind == kind) && entry.read(node, document);
          is_source = is_source || (entry.shows_source && document.facts.statements() != before);
          return is_its_own;
        });
    if (!is_read && !document.about_tpus && !is_manifest) read_unknown_config(node, document);
    return is_read;
  });
  read_helpers(document);
  if (document.facts.statements() != statements) {
    root.record_uses(document.file.uses);
    const Nature nature = is_record(root) ? Nature::record : is_source ? Nature::source : Nature::unknown;
    if (document.file.depth == 0) document.facts.nature = std::max(document.facts.nature, nature);
  }
  if (!document.about_tpus) return;
  if (is_manifest && is_misspelt_kind(root["kind"].text()))
    document.file.add_problem(FormatProblem::Kind::misspelt_kind,
                              {root["kind"].text(), "kind", root["kind"].where()});

  if (document.allows_repeated_keys) return;
  for (const Node& key : root.repeated_keys())
    document.file.add_problem(FormatProblem::Kind::repeated_key, {key.text(), {}, key.where()});
}

}  // namespace

StatedText text_of(const Node& node, std::string_view name) {
  if (!node) return {std::nullopt, name};
  // YAML reads an unquoted {{ x }} as a mapping.
  if (!node.is_scalar() || is_placeholder(node.text())) {
    return {std::nullopt, name, node.where(), true};
  }
  return {node.text(), name, node.where(), false, overridable_if(node.has_default()), node.use()};
}

StatedText text_at(const Node& parent, std::string_view key) {
  StatedText text = text_of(parent[key], key);
  if (text.absent()) text.where = parent.where();
  return text;
}

StatedNumber number_at(const Node& parent, std::string_view key, Document& document) {
  StatedText text = text_at(parent, key);
  if (!text) return count_of(text);
  // The API server also takes 2.0, +2 and 0x2, and 4000m for a quantity.
  std::string_view digits = *text;
  strip_prefix(digits, "+");
  if (const std::size_t point = digits.find('.');
      point != npos && digits.find_first_not_of('0', point + 1) == npos)
    digits = digits.substr(0, point);
  if (contains(key, '/')) strip_suffix(digits, "000m");
  const bool octal = parent[key].is_plain() && digits.size() > 1 && digits[0] == '0' &&
                     digits.find_first_not_of("01234567") == npos;
  if ((octal || starts_with(digits, "0x")) && digits.size() < 9)
    return text.as<int>(static_cast<int>(std::strtol(std::string{digits}.c_str(), nullptr, 0)));
  digits = trim(digits);
  const int sign = strip_prefix(digits, "-") ? -1 : 1;
  if (read_natural(digits) != not_a_number) return text.as<int>(sign * read_natural(digits));
  document.file.add_problem(FormatProblem::Kind::no_number, text);
  return text.as<int>(std::nullopt);
}

void read_configs(const SourceText& input, FileReading& file) {
  const std::optional<MappedText> built = patched_objects(file);
  if (built && !built->text().empty()) {
    const Nesting nesting{file};
    return read_configs({*built, file.whole}, file);
  }
  const std::string_view text = input.text();
  if (contains(text, "ConfigMap")) {
    if (!file.config_maps) file.config_maps = std::make_shared<ConfigMaps>();
    file.config_maps->add(input);
  }
  const std::size_t statements = file.facts.statements();
  try {
    read_yaml(input, file.name, [&](const Node& root) { read_document(root, {file, built.has_value()}); });
  } catch (const SyntaxError& error) {
    const bool is_manifest = contains(text, "apiVersion") && asks_for_tpus(text);
    if (is_template(text)) {
      if (asks_for_tpus(text))
        file.add_problem(FormatProblem::Kind::unrendered, {{}, {}, input.locate(0, 0)});
    } else if (file.depth == 0) {
      if (is_manifest) throw BrokenManifest{error.error};
      throw;
    } else if (is_manifest) {
      file.add_problem(FormatProblem::Kind::broken_block, {error.what(), {}, input.locate(0, 0)});
    }
    return;
  }
  if (file.facts.statements() == statements && asks_for_tpus(text))
    file.add_problem(FormatProblem::Kind::no_workload, {{}, {}, input.locate(0, 0)});
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
