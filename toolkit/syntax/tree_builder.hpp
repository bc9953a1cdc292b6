// Building a Tree from a parser's events, within the limits on nesting and on aliases.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "syntax/tree.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

class TreeBuilder {
 public:
  /// The positions that it is given are in the lines of `input`.
  TreeBuilder(const SourceText& input, std::string_view name, const NodeVisitor& visit)
      : name_(name), visit_(visit) {
    tree_.input = &input;
  }

  void add_scalar(std::string_view text, bool plain, Position where, std::string_view anchor = {});
  void add_alias(std::string_view anchor, Position where);
  void open(Tree::Kind kind, Position where, std::string_view anchor = {});
  void close();

  /// Hands the document to the visitor, and starts another.
  void finish_document();
  /// Drops a document that turned out to be broken.
  void drop_document();

  /// "name:3:7: ", to begin a message.
  [[nodiscard]] std::string place(Position where) const;

 private:
  /// A finished node, with its size and depth once aliases are expanded.
  struct Subtree {
    std::uint32_t index = 0;
    std::size_t nodes = 1;
    std::size_t bytes = 0;
    std::size_t depth = 0;
  };

  struct OpenCollection {
    Subtree subtree;
    std::size_t first_pending;
    std::string anchor;
  };

  using Anchors = std::unordered_map<std::string, Subtree>;

  Subtree add_node(Tree::Kind kind, Position where);
  void require_depth(std::size_t depth, Position where) const;
  void attach(Subtree subtree, std::string_view anchor);

  std::string_view name_;
  const NodeVisitor& visit_;
  Tree tree_;
  std::vector<OpenCollection> open_;
  std::vector<std::uint32_t> pending_;  ///< Children of the open collections.
  Anchors anchors_;
  std::size_t aliased_in_document_ = 0;
  std::size_t aliased_in_file_ = 0;
  std::size_t aliased_bytes_ = 0;
  std::size_t earlier_nodes_ = 0;
  std::size_t written_bytes_ = 0;
};

/// Fails at once if one document of `text` could have more nodes than fit in memory.
void require_modest_documents(std::string_view text, std::string_view name);

}  // namespace detail
TPUTOPO_END_NAMESPACE
