#include "syntax/options.hpp"

#include <algorithm>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

const ScannedOption* ScannedOptions::find(std::string_view name) const {
  const auto found = std::find_if(options.rbegin(), options.rend(),
                                  [&](const ScannedOption& one) { return one.name == name; });
  return found == options.rend() ? nullptr : &*found;
}

ScannedOptions scan_options(const std::vector<shell::Argument>& words, std::size_t first,
                            const OptionSyntax& syntax) {
  const auto is_option = [&](std::size_t index) {
    const std::string& word = words[index].text();
    return word.size() > 1 && !is_digit(word[1]) &&
           (word[0] == '-' || (word[0] == '+' && &syntax == &bash_options));
  };
  ScannedOptions scanned;
  std::size_t& at = scanned.end;
  const auto add = [&](std::string name, bool takes_next) {
    const bool has_value = takes_next && at + 1 < words.size() && !is_option(at + 1);
    at += has_value ? 1 : 0;
    scanned.options.push_back({std::move(name), at, has_value ? 0 : npos});
  };
  for (at = std::min(first, words.size()); at < words.size() && (is_option(at) || !syntax.ends_at_operand);
       ++at) {
    const std::string_view word = words[at].text();
    const std::size_t equals = word.find('=');
    if (word == "--") {
      ++at;
      break;
    }
    if (!is_option(at)) {
      scanned.operands.push_back(at);
    } else if (word[1] != '-' && !syntax.letters_with_values.empty()) {
      const std::size_t last = std::min(word.find_first_of(syntax.letters_with_values), word.size());
      for (const char letter : word.substr(1, last - 1)) add({'-', letter}, false);
      if (last + 1 == word.size()) add({'-', word[last]}, true);
      if (last + 1 < word.size())
        scanned.options.push_back({{'-', word[last]}, at, last + (equals == last + 1 ? 2 : 1)});
    } else if (equals != npos) {
      scanned.options.push_back({std::string{word.substr(0, equals)}, at, equals + 1});
    } else {
      add(std::string{word}, !starts_with(word, "--no-") && !is_one_of(word, syntax.switches));
    }
  }
  return scanned;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
