#include "syntax/tree.hpp"

#include "syntax/yaml_scalar.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

Node::operator bool() const {
  if (tree_ == nullptr) return false;
  const std::string_view value = text();
  return !is_plain() || !(value.empty() || value == "~" || equal_ignoring_case(value, "null"));
}

Position Node::where() const {
  if (tree_ == nullptr) return {};
  return tree_->input->locate(is_scalar() || key_.line == 0 ? node().where : key_);
}

MappedText Node::mapped() const {
  if (!is_scalar()) return {};
  MappedText scalar = map_yaml_scalar(*tree_->input, tree_->input->offset_of(node().where), text());
  if (route_ != 0) scalar.for_each_literal([&](Span /*literal*/, UseId& use) { use = route_; });
  return scalar;
}

void Node::record_uses(Uses& uses) const {
  if (!tree_->has_aliases || uses.is_cut_short()) return;
  for (std::uint32_t link = 0; !is_scalar() && link < node().size; ++link) child(link).record_uses(uses);
  if (route_ == 0 || std::none_of(text().begin(), text().end(), is_digit)) return;
  mapped().for_each_literal([&](Span literal, UseId use) {
    uses.add({literal, {}, 0});
    uses.add({literal, {}, use});
  });
}

Node Node::child(std::uint32_t link) const {
  const std::uint32_t at = node().first + link;
  const auto target = [&](std::uint32_t index) { return tree_->links[index] & ~Tree::alias_bit; };
  const bool is_value = is_mapping() && link % 2 == 1;
  const bool is_alias = (tree_->links[at] & Tree::alias_bit) != 0;
  return {tree_, target(at), is_value ? tree_->nodes[target(at - 1)].where : Position{},
          is_alias ? (route_ + at + 1) * 0x9e3779b1U : route_};
}

Node Node::operator[](std::string_view key) const {
  if (!is_mapping()) return {};
  const std::uint32_t* links = tree_->links.data() + node().first;
  Node found;
  bool merges = false;
  for (std::uint32_t link = 0; link < node().size; link += 2) {
    const Node name{tree_, links[link] & ~Tree::alias_bit, {}};
    if (name.text() == key) {
      if (found.tree_ != nullptr) tree_->repeated_keys.push_back(name.index_);
      found = child(link + 1);
    }
    merges = merges || name.text() == "<<";
  }
  for (std::uint32_t link = 0; merges && found.tree_ == nullptr && link < node().size; link += 2) {
    if (child(link).text() != "<<") continue;
    const Node merged = child(link + 1);
    found = merged[key];
    for (const Node& source : merged.items()) {
      if (found.tree_ == nullptr) found = source[key];
    }
  }
  return found;
}

std::vector<Node> Node::items() const {
  std::vector<Node> all;
  for (std::uint32_t link = 0; is_sequence() && link < node().size; ++link) all.push_back(child(link));
  return all;
}

std::vector<Node::Member> Node::members() const {
  std::vector<Member> all;
  for (std::uint32_t link = 0; is_mapping() && link < node().size; link += 2) {
    all.push_back({child(link), child(link + 1)});
  }
  return all;
}

void Node::walk(const std::function<bool(const Node&)>& visit) const {
  if (tree_ == nullptr || is_scalar() || node().visited) return;
  tree_->nodes[index_].visited = true;
  if (is_mapping() && visit(*this)) return;
  for (std::uint32_t link = 0; link < node().size; ++link) child(link).walk(visit);
}

std::vector<Node> Node::repeated_keys() const {
  std::vector<std::uint32_t>& keys = tree_->repeated_keys;
  std::sort(keys.begin(), keys.end());
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
  std::vector<Node> all;
  all.reserve(keys.size());
  for (const std::uint32_t key : keys) all.emplace_back(tree_, key, Position{});
  return all;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
