#include "options/command.hpp"

#include <getopt.h>

#include <algorithm>
#include <numeric>

#include "io/failure.hpp"
#include "tputopo/core/counts.hpp"

namespace tputopo::cli {
namespace {

/// Insertions, deletions, substitutions and swaps of neighbours.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<std::size_t>> cost(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  std::iota(cost[0].begin(), cost[0].end(), 0);
  for (std::size_t i = 1; i <= a.size(); ++i) {
    cost[i][0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t change = detail::to_lower(a[i - 1]) == b[j - 1] ? 0 : 1;
      cost[i][j] = std::min({cost[i - 1][j] + 1, cost[i][j - 1] + 1, cost[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost[i][j] = std::min(cost[i][j], cost[i - 2][j - 2] + 1);
      }
    }
  }
  return cost[a.size()][b.size()];
}

}  // namespace

std::string suggestion(std::string_view typed, const Words& candidates, std::string_view prefix) {
  typed = typed.substr(0, 64);
  std::string_view best;
  std::size_t least = 2 + typed.size() / 4;
  for (const std::string_view candidate : candidates) {
    const bool abbreviation = typed.size() > 1 && detail::starts_with(candidate, typed);
    const std::size_t distance = abbreviation ? 1 : edit_distance(typed, candidate);
    if (distance < least) {
      least = distance;
      best = candidate;
    }
  }
  return best.empty() ? std::string{} : concat({"; did you mean ", prefix, best, "?"});
}

Options join(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Arguments::Arguments(const Command& command, int argc, char** argv) : command_(command) {
  constexpr int operand = 1;
  constexpr int first_option = 256;
  std::vector<option> table;
  for (const Option& entry : command.options) {
    table.push_back({entry.name, entry.value.empty() ? no_argument : required_argument, nullptr,
                     first_option + static_cast<int>(table.size())});
  }
  table.push_back({"help", no_argument, nullptr, 'h'});
  table.push_back({});

  optind = 0;  // Starts getopt afresh.
  while (true) {
    const int at = std::max(optind, 1);
    // Axes may begin with -1, which no option does.
    if (optind > 0 && at < argc && detail::starts_with(argv[at], "-1")) {
      operands_.emplace_back(argv[optind++]);
      continue;
    }
    const int code = getopt_long(argc, argv, "-:h", table.data(), nullptr);
    if (code == -1) break;
    const std::string_view word = argv[at];
    if (code == operand) {
      operands_.emplace_back(optarg);
    } else if (word == "-h" || word == "--help") {
      wants_help_ = true;
    } else if (code >= first_option) {
      const Option& entry = command.options[static_cast<std::size_t>(code - first_option)];
      // An abbreviation that works today would break when a later release adds an option.
      if (word.substr(2, word.find('=') - 2) != entry.name) refuse_option(word);
      add(entry, entry.value.empty() ? "" : optarg);
    } else {
      refuse_option(word);
    }
  }
  Words& rest = detail::contains(command.operands, "COMMAND") ? program_ : operands_;
  rest.insert(rest.end(), argv + optind, argv + argc);
}

void Arguments::refuse_option(std::string_view word) const {
  const std::string_view spelt = word.substr(0, word.find('='));
  const std::string_view name = spelt.substr(std::min(spelt.find_first_not_of('-'), spelt.size()));
  Words names{"help"};
  for (const Option& option : command_.options) {
    if (spelt == concat({"--", option.name})) {
      fail({spelt, option.value.empty() ? " takes no value" : " needs a value: ", option.value});
    }
    names.emplace_back(option.name);
  }
  std::string remedy = suggestion(name, names, "--");
  if (remedy.empty()) remedy = concat({"; see `tputopo ", command_.name, " --help`"});
  fail({command_.name, " has no option ", detail::Quoted{spelt}, remedy});
}

void Arguments::add(const Option& option, std::string_view value) {
  if (!option.repeatable && has(option.name)) fail({"--", option.name, " was given twice; give it once"});
  if (!option.value.empty() && value.empty()) fail({"--", option.name, " is empty; it needs ", option.value});
  const Words& choices = option.choices;
  if (!choices.empty() && std::find(choices.begin(), choices.end(), value) == choices.end()) {
    fail({"--", option.name, " cannot be ", detail::Quoted{value}, "; choose from ", listed(choices),
          suggestion(value, choices)});
  }
  given_.push_back({&option, value});
}

std::optional<std::string_view> Arguments::text(std::string_view name) const {
  for (const Given& given : given_) {
    if (given.option->name == name) return given.value;
  }
  return std::nullopt;
}

std::optional<int> Arguments::number(std::string_view name) const {
  const std::optional<std::string_view> value = text(name);
  if (!value) return std::nullopt;
  return value_or_fail(detail::read_count(name, *value));
}

std::string_view Arguments::choice(std::string_view name) const {
  const auto option = std::find_if(command_.options.begin(), command_.options.end(),
                                   [&](const Option& entry) { return entry.name == name; });
  return text(name).value_or(option->choices.front());
}

Words Arguments::all(std::string_view name) const {
  Words values;
  for (const Given& given : given_) {
    if (given.option->name == name) values.push_back(given.value);
  }
  return values;
}

void Arguments::limit_operands(std::size_t most) const {
  if (operands_.size() <= most) return;
  fail({"unexpected argument ", detail::Quoted{operands_[most]}, "; usage: tputopo ", command_.name, " ",
        command_.operands});
}

void Arguments::allow_one_of(std::initializer_list<std::string_view> names) const {
  Words present;
  for (const std::string_view name : names) {
    if (has(name)) present.push_back(name);
  }
  if (present.size() > 1) fail({"--", present[0], " and --", present[1], " exclude each other; give one"});
}

}  // namespace tputopo::cli
