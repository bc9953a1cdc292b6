// Builds trees from libyaml's events.
#include <yaml.h>

#include <algorithm>
#include <new>
#include <optional>

#include "syntax/yaml.hpp"
#include "tputopo/toolkit/checks.hpp"

bool tputopo::reads_yaml() { return true; }

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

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
  Fields lines{text, '\n'};
  for (std::size_t i = 0; i < line_index && !lines.done(); ++i) lines.next();
  const std::string_view line = lines.next();
  if (contains(text, "\xc2\xa0"))
    return "; the file has non-breaking spaces, so replace them with plain ones";
  if (starts_with(text, "```") || starts_with(line, "```")) return "; remove the Markdown fence";
  if (starts_with(trim(text), "//") || starts_with(trim(line), "//")) return "; JSON has no comments";
  return starts_with(line, "\t") ? "; indent YAML with spaces, not tabs" : "";
}

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? std::string_view{} : reinterpret_cast<const char*>(text);
}

Position position_of(const yaml_event_t& event, int lines_before) {
  const yaml_mark_t& start = event.start_mark;
  const std::size_t length = event.end_mark.line == start.line ? event.end_mark.column - start.column : 1;
  return {lines_before + static_cast<int>(start.line) + 1, static_cast<int>(start.column) + 1,
          static_cast<int>(length)};
}

void handle(const yaml_event_t& event, Position where, TreeBuilder& builder) {
  if (event.type == YAML_SCALAR_EVENT) {
    const auto& scalar = event.data.scalar;
    const bool plain =
        scalar.tag == nullptr ? scalar.style == YAML_PLAIN_SCALAR_STYLE : view(scalar.tag) == YAML_INT_TAG;
    builder.add_scalar({reinterpret_cast<const char*>(scalar.value), scalar.length}, plain, where,
                       view(scalar.anchor));
  }
  if (event.type == YAML_MAPPING_START_EVENT)
    builder.open(Tree::Kind::mapping, where, view(event.data.mapping_start.anchor));
  if (event.type == YAML_SEQUENCE_START_EVENT)
    builder.open(Tree::Kind::sequence, where, view(event.data.sequence_start.anchor));
  if (event.type == YAML_MAPPING_END_EVENT || event.type == YAML_SEQUENCE_END_EVENT) builder.close();
  if (event.type == YAML_ALIAS_EVENT) builder.add_alias(view(event.data.alias.anchor), where);
  if (event.type == YAML_DOCUMENT_END_EVENT) builder.finish_document();
}

void parse_documents(std::string_view text, int lines_before, TreeBuilder& builder) {
  EventReader reader{text};
  while (const yaml_event_t* event = reader.next()) {
    if (event->type == YAML_STREAM_END_EVENT) return;
    handle(*event, position_of(*event, lines_before), builder);
  }
  const yaml_parser_t& parser = reader.parser();
  if (parser.error == YAML_MEMORY_ERROR) throw std::bad_alloc{};
  Position where{static_cast<int>(parser.problem_mark.line) + 1,
                 static_cast<int>(parser.problem_mark.column) + 1, 0};
  const char* remedy = likely_remedy(text, parser.problem_mark.line);
  if (parser.error == YAML_READER_ERROR) {  // It has an offset, but no mark.
    where = SourceText{text}.locate(parser.problem_offset, 0);
    remedy = "; save the file as UTF-8 text";
  }
  where.line += lines_before;
  throw SyntaxError{{builder.place(where), "not valid YAML or JSON: ", parser.problem,
                     parser.context == nullptr ? "" : " ", parser.context == nullptr ? "" : parser.context,
                     remedy}};
}

/// Up to the next line that starts a document. A directive stays with the document that follows it.
std::string_view first_document(std::string_view text) {
  for (std::size_t end = text.find("\n---"); end != npos; end = text.find("\n---", end + 1)) {
    const std::string_view before = text.substr(0, end);
    const bool after_directive = starts_with(before.substr(before.rfind('\n') + 1), "%");
    if ((end + 4 == text.size() || is_space(text[end + 4])) && !after_directive)
      return text.substr(0, end + 1);
  }
  return text;
}

}  // namespace

void parse_yaml(std::string_view text, std::string_view /*name*/, int lines_before, TreeBuilder& builder) {
  // Each document has a parser of its own, so that a broken one hides neither those before it nor those
  // after.
  std::optional<SyntaxError> first_error;
  while (!text.empty()) {
    const std::string_view document = first_document(text);
    try {
      parse_documents(document, lines_before, builder);
    } catch (const SyntaxError& error) {
      if (!first_error) first_error = error;
      builder.drop_document();
    }
    lines_before += static_cast<int>(std::count(document.begin(), document.end(), '\n'));
    text.remove_prefix(document.size());
  }
  if (first_error) throw SyntaxError{*first_error};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
