// A document of YAML, JSON or Terraform, as a tree with positions.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/failure.hpp"
#include "source/source_text.hpp"
#include "source/uses.hpp"
#include "tputopo/core/position.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// One document. An alias is a second link to its anchor's node, never a copy.
struct Tree {
  enum class Kind : unsigned char { scalar, sequence, mapping };

  struct Entry {
    Position where;
    std::uint32_t first = 0;  ///< Into `text` for a scalar, else into `links`.
    std::uint32_t size = 0;   ///< Bytes or links. A mapping links each key and then its value.
    Kind kind = Kind::scalar;
    bool plain = false;  ///< A scalar written without quotes or a tag.
    bool has_default = false;
    bool visited = false;
  };

  static constexpr std::uint32_t alias_bit = 1U << 31U;  ///< Of a link.

  const SourceText* input = nullptr;  ///< In whose lines the positions are.
  std::vector<Entry> nodes;
  std::vector<std::uint32_t> links;
  std::string text;
  bool has_aliases = false;
  /// Keys that a lookup found more than once in their mapping.
  std::vector<std::uint32_t> repeated_keys;
};

/// A node, or the absence of one. Lookups in an absent node are absent, so paths need no checks on the way.
class Node {
 public:
  Node() = default;
  Node(Tree* tree, std::uint32_t index, Position key, UseId route = 0)
      : tree_(tree), index_(index), route_(route), key_(key) {}

  /// False if it is absent or null.
  explicit operator bool() const;
  [[nodiscard]] bool is_scalar() const { return is(Tree::Kind::scalar); }
  [[nodiscard]] bool is_sequence() const { return is(Tree::Kind::sequence); }
  [[nodiscard]] bool is_mapping() const { return is(Tree::Kind::mapping); }
  [[nodiscard]] bool is_plain() const { return is_scalar() && node().plain; }

  /// A scalar's text; empty for anything else.
  [[nodiscard]] std::string_view text() const {
    return is_scalar() ? std::string_view{tree_->text.data() + node().first, node().size}
                       : std::string_view{};
  }
  /// A YAML scalar's text, with the place in the file of each part.
  [[nodiscard]] MappedText mapped() const;
  /// Whether a script's default went into a scalar of a document that the script holds.
  [[nodiscard]] bool has_default() const { return is_scalar() && node().has_default; }
  /// Which use of its literal a scalar is. Each way to it through aliases is one.
  [[nodiscard]] UseId use() const {
    return route_ != 0 || tree_ == nullptr ? route_ : tree_->input->use_at(node().where);
  }

  /// Adds each of those ways, for every scalar at or under this node that has several.
  void record_uses(Uses& uses) const;

  /// Where a scalar is, or where the key of a collection is.
  [[nodiscard]] Position where() const;

  /// The value of a key, through merge keys. Of repeated keys the last wins, as in kubectl.
  Node operator[](std::string_view key) const;
  /// The items of a sequence; none for anything else.
  [[nodiscard]] std::vector<Node> items() const;

  struct Member;
  /// The keys and values that a mapping has itself.
  [[nodiscard]] std::vector<Member> members() const;

  /// Calls `visit` on each mapping at or under this node, once however often it is aliased. It goes on below
  /// a mapping only if `visit` returns false.
  void walk(const std::function<bool(const Node&)>& visit) const;

  /// The repeated keys that lookups in this document have met so far, in order.
  [[nodiscard]] std::vector<Node> repeated_keys() const;

 private:
  [[nodiscard]] bool is(Tree::Kind kind) const { return tree_ != nullptr && node().kind == kind; }
  [[nodiscard]] const Tree::Entry& node() const { return tree_->nodes[index_]; }
  [[nodiscard]] Node child(std::uint32_t link) const;

  Tree* tree_ = nullptr;
  std::uint32_t index_ = 0;
  UseId route_ = 0;  ///< A hash of the aliases that led here.
  Position key_;
};

struct Node::Member {
  Node key;
  Node value;
};

/// Takes the root of a document, which lasts only for the call.
using NodeVisitor = std::function<void(const Node&)>;

}  // namespace detail
TPUTOPO_END_NAMESPACE
