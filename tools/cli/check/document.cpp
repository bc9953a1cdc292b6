#include "check/document.hpp"

#include <algorithm>

#include "check/kinds/kinds.hpp"
#include "tputopo/check/workloads.hpp"

namespace tputopo::cli {
namespace {

/// NUM_HOSTS or TOPOLOGY, left for sed or envsubst. A TPU's own upper-case names, such as V4, have digits.
bool is_shouted_placeholder(std::string_view text) {
  const auto is_shouted = [](char c) { return detail::is_upper(c) || c == '_' || c == '-'; };
  return text.size() > 3 && std::all_of(text.begin(), text.end(), is_shouted);
}

bool is_template(std::string_view text) {
  return detail::contains(text, "{{") || detail::contains(text, "{%") || detail::contains(text, "%{") ||
         detail::contains(text, "${");
}

bool mentions_tpus(std::string_view text) {
  return detail::contains(text, "google.com/tpu") || detail::contains(text, "gke-tpu-") ||
         detail::contains(text, "tpu.google.com");
}

/// Kubernetes rejects a kind that is almost right, and so the rules of that kind would silently not apply.
bool is_misspelt_kind(std::string_view kind) {
  if (detail::is_placeholder(kind)) return false;
  const auto differs_in_case = [&](const ConfigKind& entry) {
    return entry.kind != kind && detail::equal_ignoring_case(entry.kind, kind);
  };
  return !std::all_of(kind.begin(), kind.end(), detail::is_word_char) ||
         std::any_of(std::begin(config_kinds), std::end(config_kinds), differs_in_case);
}

void check_document(const Yaml& root, Document document) {
  root.walk([&](const Yaml& node) {
    const std::string_view kind = node["kind"].text();
    return std::any_of(std::begin(config_kinds), std::end(config_kinds), [&](const ConfigKind& entry) {
      return (entry.kind.empty() || entry.kind == kind) && entry.read(node, document);
    });
  });
  if (!document.about_tpus) return;
  if (const Yaml kind = root["kind"]; root["apiVersion"] && is_misspelt_kind(kind.text())) {
    document.findings.error(
        detail::Code::invalid_value, kind.where(), {"kind is ", detail::Quoted{kind.text()}},
        {"Kubernetes takes only the exact name of a kind"}, {"spell it as in JobSet or Job"});
  }
  for (const detail::StatedText& instance : document.pathways_instances) {
    detail::check_pathways_instance(instance, document.slices, document.findings);
  }
  for (const Yaml& key : root.repeated_keys()) {
    document.findings.warning(
        detail::Code::duplicate_key, key.where(), {key.text(), " is set again here"},
        {"a key should stand once; this value wins, and strict validation rejects the file"},
        {"remove one of them"});
  }
}

}  // namespace

detail::StatedText text_of(const Yaml& node, std::string_view name) {
  if (!node) return {std::nullopt, name};
  // YAML reads an unquoted {{ x }} as a mapping.
  if (!node.is_scalar() || detail::is_placeholder(node.text()) || is_shouted_placeholder(node.text())) {
    return {std::nullopt, name, node.where(), true};
  }
  return {node.text(), name, node.where()};
}

detail::StatedText text_at(const Yaml& parent, std::string_view key) {
  detail::StatedText text = text_of(parent[key], key);
  if (text.absent()) text.where = parent.where();
  return text;
}

detail::StatedNumber number_at(const Yaml& parent, std::string_view key, Document& document) {
  detail::StatedText text = text_at(parent, key);
  if (text) detail::strip_suffix(*text.value, ".0");
  return detail::read_number(text, document.findings);
}

Dump check_yaml(std::string_view text, std::string_view name, const std::optional<Slice>& supplied,
                detail::Findings& findings) {
  Dump variables;
  try {
    read_yaml(text, name, [&](const Yaml& root) { check_document(root, {findings, supplied, variables}); });
  } catch (const YamlSyntaxError&) {
    if (!is_template(text)) throw;
    findings.start_over();
    if (mentions_tpus(text)) {
      findings.incomplete({1, 1, 0}, {"this is a template"}, {"it is not YAML until it is rendered"},
                          {"check the rendered file, as in `helm template . | tputopo check -`"});
    }
    return {};
  }
  if (findings.report().verdict() == Verdict::unknown && findings.report().findings().empty() &&
      mentions_tpus(text)) {
    findings.incomplete({1, 1, 0}, {"this file mentions TPUs"},
                        {"it has no pod with both a topology and a number of chips"},
                        {"check the rendered workload"});
  }
  return variables;
}

}  // namespace tputopo::cli
