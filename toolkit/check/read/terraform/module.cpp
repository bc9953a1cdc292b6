// Terraform's files, and the folder that makes one module of them.
#include <algorithm>

#include "check/read/references.hpp"
#include "check/read/terraform/resources.hpp"
#include "syntax/hcl.hpp"
#include "syntax/yaml.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// In the order in which Terraform loads them: a later one wins.
enum class ModuleFile { main, override, variables, auto_variables, other };

ModuleFile role_of_file(std::string_view path) {
  const std::string name = concat({"/", path});
  std::string_view stem = name;
  strip_suffix(stem, ".json");
  if (ends_with(stem, "/terraform.tfvars")) return ModuleFile::variables;
  if (ends_with(stem, ".auto.tfvars")) return ModuleFile::auto_variables;
  if (ends_with(stem, "/override.tf") || ends_with(stem, "_override.tf")) return ModuleFile::override;
  return ends_with(stem, ".tf") ? ModuleFile::main : ModuleFile::other;
}

struct TopBlock {
  std::string_view type;
  std::vector<std::string_view> labels;
  Node body;
};

/// In JSON, each label is a level of objects, and any level may be a list.
void add_json_blocks(const TopBlock& block, std::size_t labels, std::vector<TopBlock>& blocks) {
  for (const Node& item : block.body.items())
    add_json_blocks({block.type, block.labels, item}, labels, blocks);
  if (block.labels.size() == labels && block.body.is_mapping()) return blocks.push_back(block);
  for (const auto& [label, body] : block.body.members()) {
    TopBlock inner{block.type, block.labels, body};
    inner.labels.push_back(label.text());
    add_json_blocks(inner, labels, blocks);
  }
}

using BodyVisitor = std::function<void(const Node& body, const std::vector<TopBlock>& blocks)>;

void read_body(const SourceText& input, std::string_view name, const BodyVisitor& visit) {
  const bool is_json = starts_with(trim(input.text()), "{");
  (is_json ? read_yaml : read_hcl)(input, name, [&](const Node& body) {
    std::vector<TopBlock> blocks;
    for (const auto& [key, block] : body.members()) {
      const std::string_view type = key.text();
      const std::size_t labels = type == "resource"                               ? 2
                                 : is_one_of(type, "variable,module,output,data") ? 1
                                                                                  : 0;
      if (labels == 0 && type != "locals") continue;
      if (is_json) add_json_blocks({type, {}, block}, labels, blocks);
      if (!is_json && block.is_mapping())
        blocks.push_back({type, {block[block_labels[0]].text(), block[block_labels[1]].text()}, block});
    }
    visit(body, blocks);
  });
}

void define_blocks(const std::vector<TopBlock>& blocks, const std::shared_ptr<const SourceFile>& file,
                   bool overrides, Definitions& all) {
  for (const auto& [type, labels, body] : blocks) {
    if (type == "variable" && body["default"])
      all.define(concat({"var.", labels[0]}), body["default"], file, /*is_default=*/true);
    const bool is_referred_to =
        type == "resource" && (contains(labels[0], "google_co") || contains(labels[0], "_tpu_"));
    if (type != "locals" && !is_referred_to) continue;
    const std::string prefix =
        is_referred_to ? concat({overrides ? override_prefix : "", labels[0], ".", labels[1], "."})
                       : "local.";
    for (const auto& [key, value] : body.members()) all.define(concat({prefix, key.text()}), value, file);
  }
}

}  // namespace

const Definitions& References::terraform_module(const std::string& folder) {
  if (const auto found = modules.find(folder); found != modules.end()) return *found->second;
  const auto all = std::make_shared<Definitions>();
  modules[folder] = all;
  const std::vector<std::string> names = list(folder);
  for (const ModuleFile role :
       {ModuleFile::main, ModuleFile::override, ModuleFile::variables, ModuleFile::auto_variables}) {
    for (const std::string& name : names) {
      const std::shared_ptr<const SourceFile> source =
          role_of_file(name) == role ? open(folder + name) : nullptr;
      if (!source) continue;
      const BodyVisitor define = [&](const Node& body, const std::vector<TopBlock>& blocks) {
        all->note_references(body, source);
        if (role < ModuleFile::variables)
          return define_blocks(blocks, source, role == ModuleFile::override, *all);
        for (const auto& [key, value] : body.members())
          all->define(concat({"var.", key.text()}), value, source);
      };
      // A file that cannot be read adds nothing, and has a report of its own.
      static_cast<void>(guarded([&] {
        read_body(source->located, name, define);
        return true;
      }));
    }
  }
  return *all;
}

void read_terraform(const SourceText& input, FileReading& file) {
  const ModuleFile role = file.depth == 0 ? role_of_file(file.sources.checked().path) : ModuleFile::other;
  read_body(input, file.name, [&](const Node& body, const std::vector<TopBlock>& blocks) {
    Definitions definitions;
    if (role > ModuleFile::override || file.references == nullptr) {
      define_blocks(blocks, {}, false, definitions);
      definitions.note_references(body);
      definitions.record_uses(file.sources, file.uses);
    }
    Evaluator values{definitions, file, role <= ModuleFile::override};
    if (blocks.empty()) return values.read_loosely(body);  // A .tfvars file.
    const std::size_t stated = file.facts.known_statements();
    for (const auto& [type, labels, block] : blocks) {
      // What an override file sets is read with the resource that it changes.
      if (type == "resource" && block["count"].text() != "0" && role != ModuleFile::override)
        read_terraform_resource(labels[0], {block, values, concat({labels[0], ".", labels[1]})});
      if (type != "module") continue;
      if (contains(block["source"].text(), "nodeset-tpu")) {
        read_slurm_nodeset(block, values);
      } else {
        values.read_loosely(block);
      }
    }
    if (file.facts.known_statements() != stated) return;
    // Nothing here uses them, but the defaults and locals still state a slice.
    std::vector<StatedText> defaults;
    for (const auto& [type, labels, block] : blocks) {
      if (type == "locals") values.read_loosely(block, infer_from_foreign_keys);
      if (type != "variable") continue;
      defaults.push_back(values.text_of(block["default"], labels[0]));
      values.read_loosely(block["default"], infer_from_foreign_keys);
    }
    infer_from_foreign_keys(defaults, file);
  });
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
