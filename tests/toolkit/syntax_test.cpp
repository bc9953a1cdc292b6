// The parsers, and the places that they give. tests/clients holds them to bash and cmark.
#include <string>
#include <vector>

#include "../library/support.hpp"
#include "syntax/hcl.hpp"
#include "syntax/markdown.hpp"
#include "syntax/shell/run.hpp"
#include "syntax/yaml.hpp"
#include "tputopo/check/stated.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Where in its file the first `part` of a text was written.
Position written_at(const MappedText& text, std::string_view part, const SourceText& file) {
  return SourceText{text, file}.locate(text.text().find(part), part.size());
}

std::vector<shell::Command> commands_of(const SourceText& file) {
  shell::Budget budget{"a.sh", 100'000, 100'000};
  Uses uses;
  shell::State state{budget, uses};
  std::vector<shell::Command> commands;
  shell::run_script(file, shell::Genre::script, state,
                    {[&](const shell::Command& one) { commands.push_back(one); }});
  return commands;
}

TEST_CASE("a piece of mapped text keeps its place, and what is unknown stays so") {
  MappedText text = MappedText::written("v4-", {10, 13});
  text.append(MappedText::unknown({20, 22}));
  text.append(MappedText::written("x", {30, 31}));
  CHECK_FALSE(text.is_known());
  CHECK(text.sub(0, 3).is_known());
  CHECK_FALSE(text.sub(2, 2).is_known());
  CHECK(text.place_of(1, 2).span.begin == 11);
  CHECK(text.place_of(1, 2).is_whole);
  CHECK_FALSE(text.place_of(0, npos).is_whole);
  CHECK(text.sub(text.text().size() - 1).place_of(0, 1).span.begin == 30);
}

TEST_CASE("each style of YAML scalar maps to its source") {
  const std::pair<std::string_view, Position> cases[] = {
      {"a: run  v4-8\n", {1, 9, 4}},
      {"a: run\n  v4-8\n", {2, 3, 4}},
      {"a: 'it''s v4-8'\n", {1, 11, 4}},
      {"a: \"\\\"\\u00e9\\n \\\n  v4-8\"\n", {2, 3, 4}},
      {"a: &x !!str |- # v4-8\n  run \\\n\n    v4-8\n", {4, 5, 4}},
      {"a: >\n  \xc3\xa9\n  b\n\n  c v4-8\n", {5, 5, 4}},
  };
  for (const auto& one : cases) {
    const SourceText file{one.first};
    Position found;
    read_yaml(file, "a.yaml", [&](const Node& root) {
      CHECK(root["a"].mapped().text() == root["a"].text());
      found = written_at(root["a"].mapped(), "v4-8", file);
    });
    CHECK(found == one.second);
  }
}

TEST_CASE("a fenced block maps past the marks of its containers") {
  const SourceText file{"> 1. Run\n>    ```SH\n>    a\n>      v4-8\n"};
  std::vector<Position> found;
  read_fences(file, [&](const MappedText& block, std::string_view language) {
    CHECK(language == "sh");
    CHECK(block.text() == "a\n  v4-8\n");
    found.push_back(written_at(block, "v4-8", file));
  });
  CHECK(found == std::vector<Position>{{4, 8, 4}});
}

TEST_CASE("a word keeps the place of its definition through variables, calls and here-documents") {
  const SourceText file{"A='--type=v4-8 -x'\nf() { run $1 <<-E\n\t${1#*=}\n\tE\n}\nf $A\n"};
  const shell::Command run = commands_of(file).back();
  REQUIRE(run.words.size() == 2);
  CHECK(written_at(run.words[1], "v4-8", file) == Position{1, 11, 4});
  CHECK(file.locate(run.words[1].used) == Position{2, 11, 2});
  CHECK(run.here_documents.at(0).text() == "v4-8\n");
  CHECK(written_at(run.here_documents.at(0), "v4-8", file) == Position{1, 11, 4});
}

TEST_CASE("a placeholder is one unknown word, and redirections are none") {
  const auto commands = commands_of(SourceText{"a --b=<your zone> {{ c | d }} e\nsort <in >out f\n"});
  REQUIRE(commands.size() == 2);
  REQUIRE(commands[0].words.size() == 4);
  CHECK_FALSE(commands[0].words[1].is_known());
  CHECK_FALSE(commands[0].words[2].is_known());
  CHECK(commands[0].words[3].text() == "e");
  CHECK(commands[1].words.size() == 2);
}

TEST_CASE("calls that multiply end within the budget") {
  std::string script = "f0() { a; }\n";
  for (int i = 1; i < 40; ++i) script += concat({"f", i, "() { f", i - 1, "; f", i - 1, "; }\n"});
  script += "f39\nlast\n";
  CHECK(commands_of(SourceText{script}).back().words[0].text() == "last");
}

TEST_CASE("HCL's values have their places, and an expression is unknown") {
  std::vector<Position> found;
  read_hcl(SourceText{"b \"x\" {\n  m = { f(k) = 1, for = \"v4-8\" }\n  n = [ # c\n for a in b : a]\n}\n"},
           "a.tf", [&](const Node& body) {
             found.push_back(body["b"]["m"]["for"].where());
             CHECK(is_placeholder(body["b"]["n"].text()));
           });
  CHECK(found == std::vector<Position>{{2, 25, 6}});
}

}  // namespace
}  // namespace detail
TPUTOPO_END_NAMESPACE
