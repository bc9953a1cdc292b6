#include "syntax/tree_builder.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::size_t deepest_nesting = 256;
constexpr std::size_t most_aliased_nodes = 1'000'000;
constexpr std::size_t most_aliased_bytes = std::size_t{16} << 20U;
constexpr std::size_t most_nodes = 10'000'000;

}  // namespace

void require_modest_documents(std::string_view text, std::string_view name) {
  while (text.size() >= most_nodes / 2) {
    const std::string_view document = text.substr(0, text.find("\n---", 1));
    text.remove_prefix(document.size());
    if (document.size() < most_nodes / 2) continue;
    std::size_t nodes = 0;
    for (std::size_t i = 0; i + 1 < document.size(); ++i) {
      const char c = document[i];
      if (c == ',' || c == '[' || c == '{') ++nodes;
      if ((c == '-' || c == '?' || c == ':') && is_space(document[i + 1])) nodes += c == '-' ? 1 : 2;
      if (nodes > most_nodes)
        fail({name,
              " has a document past the limit of 10 million values; pass only the part that describes the "
              "job"});
    }
  }
}

std::string TreeBuilder::place(Position where) const {
  where = tree_.input->locate(where);
  return concat({name_, ":", where.line, ":", where.column, ": "});
}

TreeBuilder::Subtree TreeBuilder::add_node(Tree::Kind kind, Position where) {
  if (tree_.nodes.size() > most_nodes + most_nodes / 2)
    fail({place(where), "this document is past the limit of 10 million values"});
  Tree::Entry& node = tree_.nodes.emplace_back();
  node.where = where;
  node.kind = kind;
  return {static_cast<std::uint32_t>(tree_.nodes.size() - 1)};
}

void TreeBuilder::add_scalar(std::string_view text, bool plain, Position where, std::string_view anchor) {
  Subtree subtree = add_node(Tree::Kind::scalar, where);
  Tree::Entry& node = tree_.nodes.back();
  node.first = static_cast<std::uint32_t>(tree_.text.size());
  node.size = static_cast<std::uint32_t>(text.size());
  node.plain = plain;
  node.has_default = where.line != 0 && tree_.input->has_default(where);
  tree_.text.append(text);
  subtree.bytes = text.size();
  written_bytes_ += text.size();
  attach(subtree, anchor);
}

void TreeBuilder::require_depth(std::size_t depth, Position where) const {
  if (depth > deepest_nesting) fail({place(where), "nested past the limit of ", deepest_nesting, " levels"});
}

void TreeBuilder::open(Tree::Kind kind, Position where, std::string_view anchor) {
  require_depth(open_.size() + 1, where);
  open_.push_back({add_node(kind, where), pending_.size(), std::string{anchor}});
}

void TreeBuilder::close() {
  OpenCollection closed = std::move(open_.back());
  open_.pop_back();
  Tree::Entry& node = tree_.nodes[closed.subtree.index];
  node.first = static_cast<std::uint32_t>(tree_.links.size());
  node.size = static_cast<std::uint32_t>(pending_.size() - closed.first_pending);
  tree_.links.insert(tree_.links.end(), pending_.end() - node.size, pending_.end());
  pending_.resize(closed.first_pending);
  ++closed.subtree.depth;
  attach(closed.subtree, closed.anchor);
}

void TreeBuilder::add_alias(std::string_view anchor, Position where) {
  const auto found = anchors_.find(std::string{anchor});
  if (found == anchors_.end())
    throw SyntaxError{{place(where), "not valid YAML: this alias has no complete anchor before it"}};
  const Subtree& aliased = found->second;
  require_depth(open_.size() + aliased.depth, where);
  aliased_in_document_ += aliased.nodes;
  aliased_in_file_ += aliased.nodes;
  aliased_bytes_ += aliased.bytes;
  // Over a file the allowance grows with what is written out, so many modest documents pass in linear time.
  if (aliased_in_document_ > most_aliased_nodes || aliased_in_file_ > most_aliased_nodes + 8 * earlier_nodes_)
    fail({place(where), "aliases expand past the limit of a million nodes (", most_aliased_nodes, ")"});
  if (aliased_bytes_ > most_aliased_bytes + 8 * written_bytes_)
    fail({place(where), "aliases expand past the limit of 16 MiB of text"});
  attach(aliased, {});
  if (!open_.empty()) pending_.back() |= Tree::alias_bit;
  tree_.has_aliases = true;
}

void TreeBuilder::attach(Subtree subtree, std::string_view anchor) {
  if (!anchor.empty()) anchors_[std::string{anchor}] = subtree;
  pending_.push_back(subtree.index);
  if (open_.empty()) return;
  Subtree& parent = open_.back().subtree;
  parent.nodes += subtree.nodes;
  parent.bytes += subtree.bytes;
  parent.depth = std::max(parent.depth, subtree.depth);
}

void TreeBuilder::finish_document() {
  visit_(Node{&tree_, pending_.back(), {}});
  drop_document();
}

void TreeBuilder::drop_document() {
  earlier_nodes_ += tree_.nodes.size();
  aliased_in_document_ = 0;
  tree_.nodes.clear();
  tree_.links.clear();
  tree_.text.clear();
  tree_.has_aliases = false;
  tree_.repeated_keys.clear();
  open_.clear();
  pending_.clear();
  // clear() would walk every bucket that an earlier, larger document left behind.
  if (!anchors_.empty()) anchors_ = Anchors{};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
