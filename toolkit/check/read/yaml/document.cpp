#include "check/read/yaml/document.hpp"

#include <algorithm>
#include <cstdlib>

#include "check/mentions.hpp"
#include "check/read/yaml/kinds.hpp"
#include "check/rules/hardware.hpp"
#include "check/workloads.hpp"

namespace tputopo::detail {
namespace {

bool is_template(std::string_view text) {
  return contains(text, "{{") || contains(text, "{%") || contains(text, "%{") || contains(text, "${");
}

bool mentions_tpus(std::string_view text) {
  return contains(text, "google.com/tpu") || contains(text, "gke-tpu-") || contains(text, "tpu.google.com");
}

/// Kubernetes rejects a kind that is almost right, and so the rules of that kind would silently not apply.
bool is_misspelt_kind(std::string_view kind) {
  if (is_placeholder(kind)) return false;
  const auto differs_in_case = [&](const ConfigKind& entry) {
    return entry.kind != kind && equal_ignoring_case(entry.kind, kind);
  };
  return !std::all_of(kind.begin(), kind.end(), is_word_char) ||
         std::any_of(std::begin(config_kinds), std::end(config_kinds), differs_in_case);
}

/// A launcher's own config, in which a slice's name is all that can be told. It may have a dialect of its
/// own, so the names count as defaults.
void check_unknown_config(const Node& node, Document& document) {
  std::vector<StatedText> names;
  for (const auto& [key, value] : node.members()) {
    if (looks_like_slice_name(value.text())) names.push_back(text_of(value, key.text()));
  }
  if (!names.empty() && document.file.defaults.trust()) check_loose_values(names, document.file);
}

void check_document(const Node& root, Document document) {
  document.is_queued = static_cast<bool>(root["metadata"]["labels"]["kueue.x-k8s.io/queue-name"]);
  const bool is_manifest = static_cast<bool>(root["apiVersion"]);
  root.walk([&](const Node& node) {
    const std::string_view kind = node["kind"].text();
    const bool is_read =
        std::any_of(std::begin(config_kinds), std::end(config_kinds), [&](const ConfigKind& entry) {
          return (entry.kind.empty() || entry.kind == kind) && entry.read(node, document);
        });
    if (!is_read && !document.about_tpus && !is_manifest) check_unknown_config(node, document);
    return is_read;
  });
  if (!document.about_tpus) return;
  if (const Node kind = root["kind"]; root["apiVersion"] && is_misspelt_kind(kind.text())) {
    document.findings.error(Code::invalid_value, kind.where(), {"kind is ", Quoted{kind.text()}},
                            {"Kubernetes takes only the exact name of a kind"},
                            {"spell it as in JobSet or Job"});
  }
  for (const StatedText& instance : document.pathways_instances) {
    check_pathways_instance(instance, document.slices, document.findings);
  }
  if (document.allows_repeated_keys) return;
  for (const Node& key : root.repeated_keys()) {
    document.findings.warning(
        Code::duplicate_key, key.where(), {key.text(), " is set again here"},
        {"a key should stand once; this value wins, and strict validation rejects the file"},
        {"remove one of them"});
  }
}

}  // namespace

StatedText text_of(const Node& node, std::string_view name) {
  if (!node) return {std::nullopt, name};
  // YAML reads an unquoted {{ x }} as a mapping.
  if (!node.is_scalar() || is_placeholder(node.text())) {
    return {std::nullopt, name, node.where(), true};
  }
  return {node.text(), name, node.where()};
}

StatedText text_at(const Node& parent, std::string_view key) {
  StatedText text = text_of(parent[key], key);
  if (text.absent()) text.where = parent.where();
  return text;
}

StatedNumber number_at(const Node& parent, std::string_view key, Document& document) {
  StatedText text = text_at(parent, key);
  if (!text) return read_number(text, document.findings);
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
  if (read_natural(digits) != not_a_number) text.value = digits;
  return read_number(text, document.findings);
}

void check_yaml(const Passage& passage, FileCheck& file) {
  const std::string_view text = passage.text();
  Findings& findings = file.findings;
  const Findings::Mark start = findings.mark();
  try {
    read_yaml(passage, file.name, [&](const Node& root) { check_document(root, {file}); });
  } catch (const SyntaxError&) {
    if (!is_template(text)) throw;
    if (mentions_tpus(text)) {
      findings.incomplete(passage.locate(0, 0), {"this is a template"},
                          {"it is not all YAML until it is rendered"},
                          {"check the rendered file, as in `helm template . | tputopo check -`"});
    }
    return;
  }
  if (!findings.judged_since(start) && !findings.found_since(start) && mentions_tpus(text)) {
    findings.incomplete(passage.locate(0, 0), {"this mentions TPUs"},
                        {"it has no pod with both a topology and a number of chips"},
                        {"check the rendered workload"});
  }
}

}  // namespace tputopo::detail
