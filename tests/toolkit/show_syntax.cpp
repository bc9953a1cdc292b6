// Prints what the toolkit's parsers make of files, as JSON lines, for the tests that hold them to bash and
// cmark.
#include <iostream>
#include <string>
#include <vector>

#include "json/object.hpp"
#include "platform/files.hpp"
#include "syntax/hcl.hpp"
#include "syntax/markdown.hpp"
#include "syntax/shell/run.hpp"

namespace {
using namespace tputopo::detail;

/// The words of each command, with null for one that is not known. No default counts as known.
void show_shell(const SourceText& file, std::vector<std::string>& items, std::vector<std::string>& faults) {
  shell::Budget budget{"file", std::size_t{1} << 24U, 1'000'000};
  Uses uses;
  shell::State state{budget, uses};
  const auto show = [&](const shell::Command& command) {
    std::vector<std::string> words;
    words.reserve(command.words.size());
    for (const shell::Argument& word : command.words)
      words.push_back(word.is_known() && !word.has_default() ? json_string(word.text()) : "null");
    if (command.lacks_word_by_default) words.emplace_back("null");
    items.push_back(json_array(words));
  };
  const auto refuse = [&](Span bytes, std::string_view reason) {
    faults.push_back(json_string(concat({file.locate(bytes).line, ": ", reason})));
  };
  shell::run_script(file, shell::Genre::script, state, {show, refuse});
}

}  // namespace

int main(int count, char** arguments) {
  for (const std::string& path : std::vector<std::string>{arguments + 1, arguments + count}) {
    const std::string text = read_bytes(path);
    const SourceText file{text};
    std::vector<std::string> items;
    std::vector<std::string> faults;
    try {
      if (ends_with(path, ".md")) {
        read_fences(file, [&](const MappedText& block, std::string_view) {
          items.push_back(json_string(block.text()));
        });
      } else if (ends_with(path, ".tf")) {
        read_hcl(file, "file", [](const Node&) {});
      } else {
        show_shell(file, items, faults);
      }
    } catch (const Failure& failure) {
      faults.push_back(json_string(failure.what()));
    }
    std::cout << JsonObject{}.raw("items", json_array(items)).raw("faults", json_array(faults)).line();
  }
}
