// Builds a YamlTree from libyaml's events.
#include <yaml.h>

#include <algorithm>
#include <new>
#include <unordered_map>

#include "io/yaml.hpp"

namespace tputopo::cli {
namespace {

constexpr std::size_t deepest_nesting = 256;
constexpr std::size_t most_aliased_nodes = 1'000'000;

/// A parser with its latest event.
class EventReader {
 public:
  explicit EventReader(std::string_view text) {
    if (yaml_parser_initialize(&parser_) == 0) throw std::bad_alloc{};
    yaml_parser_set_encoding(&parser_, YAML_UTF8_ENCODING);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text.data()), text.size());
  }
  EventReader(const EventReader&) = delete;
  EventReader& operator=(const EventReader&) = delete;
  ~EventReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  /// Null on an error.
  const yaml_event_t* next() {
    yaml_event_delete(&event_);
    return yaml_parser_parse(&parser_, &event_) == 0 ? nullptr : &event_;
  }

  [[nodiscard]] const yaml_parser_t& parser() const { return parser_; }

 private:
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

/// The usual reasons why a pasted manifest is not YAML, which libyaml's own words do not give away.
const char* likely_remedy(std::string_view text, std::size_t line_index) {
  detail::Fields lines{text, '\n'};
  for (std::size_t i = 0; i < line_index && !lines.done(); ++i) lines.next();
  const std::string_view line = lines.next();
  if (detail::contains(text, "\xc2\xa0"))
    return "; the file has non-breaking spaces, so replace them with plain ones";
  if (detail::starts_with(text, "```") || detail::starts_with(line, "```"))
    return "; remove the Markdown fence";
  if (detail::starts_with(detail::trim(text), "//") || detail::starts_with(detail::trim(line), "//"))
    return "; JSON has no comments";
  return detail::starts_with(line, "\t") ? "; indent YAML with spaces, not tabs" : "";
}

class TreeBuilder {
 public:
  TreeBuilder(std::string_view name, const std::function<void(const Yaml&)>& visit)
      : name_(name), visit_(visit) {}

  void read(std::string_view text, int first_line) {
    first_line_ = first_line;
    EventReader reader{text};
    while (const yaml_event_t* event = reader.next()) {
      if (event->type == YAML_STREAM_END_EVENT) return;
      handle(*event);
    }
    report_syntax_error(reader.parser(), text);
  }

 private:
  /// A finished node, with its size and depth once aliases are expanded.
  struct Subtree {
    std::uint32_t index = 0;
    std::size_t nodes = 1;
    std::size_t depth = 0;
  };

  struct OpenCollection {
    Subtree subtree;
    std::size_t first_pending;
    std::string anchor;
  };

  static std::string_view view(const yaml_char_t* text) {
    return text == nullptr ? std::string_view{} : reinterpret_cast<const char*>(text);
  }

  [[nodiscard]] std::string place(const yaml_mark_t& mark) const {
    return concat(
        {name_, ":", mark.line + static_cast<std::size_t>(first_line_), ":", mark.column + 1, ": "});
  }

  [[noreturn]] void report_syntax_error(const yaml_parser_t& parser, std::string_view text) const {
    if (parser.error == YAML_MEMORY_ERROR) throw std::bad_alloc{};
    yaml_mark_t mark = parser.problem_mark;
    const char* remedy = likely_remedy(text, mark.line);
    if (parser.error == YAML_READER_ERROR) {  // It has an offset, but no mark.
      const std::string_view before = text.substr(0, parser.problem_offset);
      mark.line = static_cast<std::size_t>(std::count(before.begin(), before.end(), '\n'));
      mark.column = before.size() - (before.rfind('\n') + 1);
      remedy = "; save the file as UTF-8 text";
    }
    throw YamlSyntaxError{
        concat({place(mark), "not valid YAML or JSON: ", parser.problem, parser.context == nullptr ? "" : " ",
                parser.context == nullptr ? "" : parser.context, remedy})};
  }

  void handle(const yaml_event_t& event) {
    if (event.type == YAML_SCALAR_EVENT) add_scalar(event);
    if (event.type == YAML_MAPPING_START_EVENT)
      open(event, YamlTree::Kind::mapping, event.data.mapping_start.anchor);
    if (event.type == YAML_SEQUENCE_START_EVENT) {
      open(event, YamlTree::Kind::sequence, event.data.sequence_start.anchor);
    }
    if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) close();
    if (event.type == YAML_ALIAS_EVENT) add_alias(event);
    if (event.type == YAML_DOCUMENT_END_EVENT) finish_document();
  }

  Subtree add_node(const yaml_event_t& event, YamlTree::Kind kind) {
    const yaml_mark_t& start = event.start_mark;
    const std::size_t length = event.end_mark.line == start.line ? event.end_mark.column - start.column : 1;
    YamlTree::Node& node = tree_.nodes.emplace_back();
    node.where = {static_cast<int>(start.line) + first_line_, static_cast<int>(start.column) + 1,
                  static_cast<int>(length)};
    node.kind = kind;
    return {static_cast<std::uint32_t>(tree_.nodes.size() - 1)};
  }

  void add_scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const Subtree subtree = add_node(event, YamlTree::Kind::scalar);
    YamlTree::Node& node = tree_.nodes.back();
    node.first = static_cast<std::uint32_t>(tree_.text.size());
    node.size = static_cast<std::uint32_t>(scalar.length);
    node.plain =
        scalar.tag == nullptr ? scalar.style == YAML_PLAIN_SCALAR_STYLE : view(scalar.tag) == YAML_INT_TAG;
    tree_.text.append(reinterpret_cast<const char*>(scalar.value), scalar.length);
    attach(subtree, view(scalar.anchor));
  }

  void require_depth(std::size_t depth, const yaml_mark_t& mark) const {
    if (depth > deepest_nesting) fail({place(mark), "nested past the limit of ", deepest_nesting, " levels"});
  }

  void open(const yaml_event_t& event, YamlTree::Kind kind, const yaml_char_t* anchor) {
    require_depth(open_.size() + 1, event.start_mark);
    open_.push_back({add_node(event, kind), pending_.size(), std::string{view(anchor)}});
  }

  void close() {
    OpenCollection closed = std::move(open_.back());
    open_.pop_back();
    YamlTree::Node& node = tree_.nodes[closed.subtree.index];
    node.first = static_cast<std::uint32_t>(tree_.links.size());
    node.size = static_cast<std::uint32_t>(pending_.size() - closed.first_pending);
    tree_.links.insert(tree_.links.end(), pending_.end() - node.size, pending_.end());
    pending_.resize(closed.first_pending);
    ++closed.subtree.depth;
    attach(closed.subtree, closed.anchor);
  }

  void add_alias(const yaml_event_t& event) {
    const std::string anchor{view(event.data.alias.anchor)};
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) {
      throw YamlSyntaxError{
          concat({place(event.start_mark), "not valid YAML: this alias has no complete anchor before it"})};
    }
    require_depth(open_.size() + found->second.depth, event.start_mark);
    aliased_in_document_ += found->second.nodes;
    aliased_in_file_ += found->second.nodes;
    // Over a file the allowance grows with what is written out, so many modest documents pass in linear time.
    if (aliased_in_document_ > most_aliased_nodes ||
        aliased_in_file_ > most_aliased_nodes + 8 * earlier_nodes_) {
      fail({place(event.start_mark), "aliases expand past the limit of a million nodes (", most_aliased_nodes,
            ")"});
    }
    attach(found->second, {});
  }

  void attach(Subtree subtree, std::string_view anchor) {
    if (!anchor.empty()) anchors_[std::string{anchor}] = subtree;
    pending_.push_back(subtree.index);
    if (open_.empty()) return;
    Subtree& parent = open_.back().subtree;
    parent.nodes += subtree.nodes;
    parent.depth = std::max(parent.depth, subtree.depth);
  }

  void finish_document() {
    visit_(Yaml{&tree_, pending_.back(), {}});
    earlier_nodes_ += tree_.nodes.size();
    aliased_in_document_ = 0;
    tree_.nodes.clear();
    tree_.links.clear();
    tree_.text.clear();
    tree_.repeated_keys.clear();
    pending_.clear();
    // clear() would walk every bucket that an earlier, larger document left behind.
    if (!anchors_.empty()) anchors_ = Anchors{};
  }

  using Anchors = std::unordered_map<std::string, Subtree>;

  std::string_view name_;
  const std::function<void(const Yaml&)>& visit_;
  int first_line_ = 1;
  YamlTree tree_;
  std::vector<OpenCollection> open_;
  std::vector<std::uint32_t> pending_;  ///< Children of the open collections.
  Anchors anchors_;
  std::size_t aliased_in_document_ = 0;
  std::size_t aliased_in_file_ = 0;
  std::size_t earlier_nodes_ = 0;
};

/// libyaml rejects JSON's surrogate pairs. No rule reads an emoji, so each half becomes U+FFFD, at equal
/// length.
std::string without_surrogate_escapes(std::string_view json) {
  std::string text{json};
  for (std::size_t at = text.find('\\'); at != std::string::npos && at + 6 <= text.size();
       at = text.find('\\', at + 2)) {
    if (text[at + 1] == 'u' && detail::to_lower(text[at + 2]) == 'd' &&
        detail::to_lower(text[at + 3]) >= '8') {
      text.replace(at + 2, 4, "fffd");
    }
  }
  return text;
}

bool is_json_lines(std::string_view text) {
  for (detail::Fields lines{text, '\n'}; !lines.done();) {
    const std::string_view line = detail::trim(lines.next());
    if (!line.empty() && (line.front() != '{' || line.back() != '}')) return false;
  }
  return true;
}

}  // namespace

void read_yaml(std::string_view text, std::string_view name, const std::function<void(const Yaml&)>& visit) {
  TreeBuilder builder{name, visit};
  const std::string_view content = detail::trim(text);
  if (content.empty() || (content.front() != '{' && content.front() != '[')) return builder.read(text, 1);

  const std::string json = without_surrogate_escapes(text);
  if (!is_json_lines(json)) return builder.read(json, 1);
  int number = 1;
  for (detail::Fields lines{json, '\n'}; !lines.done(); ++number) {
    const std::string_view line = lines.next();
    if (!detail::trim(line).empty()) builder.read(line, number);
  }
}

}  // namespace tputopo::cli
