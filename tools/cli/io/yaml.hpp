// YAML and JSON as a tree with positions. libyaml parses; this adds aliases, merge keys, duplicates and
// limits.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/failure.hpp"
#include "tputopo/core/position.hpp"

namespace tputopo::cli {

/// Text that is not YAML, as opposed to YAML that is past a limit.
class YamlSyntaxError : public Failure {
 public:
  using Failure::Failure;
};

/// One document. An alias is a second link to its anchor's node, never a copy.
struct YamlTree {
  enum class Kind : unsigned char { scalar, sequence, mapping };

  struct Node {
    Position where;
    std::uint32_t first = 0;  ///< Into `text` for a scalar, else into `links`.
    std::uint32_t size = 0;   ///< Bytes or links. A mapping links each key and then its value.
    Kind kind = Kind::scalar;
    bool plain = false;  ///< A scalar written without quotes or a tag.
    bool visited = false;
  };

  std::vector<Node> nodes;
  std::vector<std::uint32_t> links;
  std::string text;
  /// Keys that a lookup found more than once in their mapping.
  std::vector<std::uint32_t> repeated_keys;
};

/// A node, or the absence of one. Lookups in an absent node are absent, so paths need no checks on the way.
class Yaml {
 public:
  Yaml() = default;
  Yaml(YamlTree* tree, std::uint32_t index, Position key) : tree_(tree), index_(index), key_(key) {}

  /// False if it is absent or null.
  explicit operator bool() const;
  [[nodiscard]] bool is_scalar() const { return is(YamlTree::Kind::scalar); }
  [[nodiscard]] bool is_sequence() const { return is(YamlTree::Kind::sequence); }
  [[nodiscard]] bool is_mapping() const { return is(YamlTree::Kind::mapping); }
  [[nodiscard]] bool is_plain() const { return is_scalar() && node().plain; }

  /// A scalar's text; empty for anything else.
  [[nodiscard]] std::string_view text() const;
  /// Where a scalar is, or where the key of a collection is.
  [[nodiscard]] Position where() const;

  /// The value of a key, through merge keys. Of repeated keys the last wins, as in kubectl.
  Yaml operator[](std::string_view key) const;
  /// The items of a sequence; none for anything else.
  [[nodiscard]] std::vector<Yaml> items() const;

  struct Member;
  /// The keys and values that a mapping has itself.
  [[nodiscard]] std::vector<Member> members() const;

  /// Calls `visit` on each mapping at or under this node, once however often it is aliased. It goes on below
  /// a mapping only if `visit` returns false.
  void walk(const std::function<bool(const Yaml&)>& visit) const;

  /// The repeated keys that lookups in this document have met so far, in order.
  [[nodiscard]] std::vector<Yaml> repeated_keys() const;

 private:
  [[nodiscard]] bool is(YamlTree::Kind kind) const { return tree_ != nullptr && node().kind == kind; }
  [[nodiscard]] const YamlTree::Node& node() const { return tree_->nodes[index_]; }
  [[nodiscard]] Yaml child(std::uint32_t link) const;

  YamlTree* tree_ = nullptr;
  std::uint32_t index_ = 0;
  Position key_;
};

struct Yaml::Member {
  Yaml key;
  Yaml value;
};

/// Calls `visit` with the root of each document, which lasts only for the call. JSON and JSON Lines are YAML
/// too.
void read_yaml(std::string_view text, std::string_view name, const std::function<void(const Yaml&)>& visit);

}  // namespace tputopo::cli
