#include "logs/worker_names.hpp"

#include <algorithm>

#include "syntax/log_prefixes.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// Kubernetes names an indexed pod NAME-INDEX-RANDOM. A JobSet ends NAME with the index of the slice, but any
/// other name may end in a number too, so only several such numbers show that they count slices.
std::optional<WorkerName> worker_of_pod(std::string_view name) {
  constexpr std::size_t random_size = 5;
  const auto pop = [&name] {
    const std::size_t dash = name.rfind('-');
    const std::string_view last = dash == npos ? "" : name.substr(dash + 1);
    name = name.substr(0, dash == npos ? 0 : dash);
    return last;
  };
  const std::string_view random = pop();
  if (random.size() != random_size || !std::all_of(random.begin(), random.end(), is_word_char))
    return std::nullopt;
  const int worker = read_natural(pop());
  if (worker == not_a_number) return std::nullopt;
  return WorkerName{std::max(0, read_natural(pop())), worker};
}

/// By a word such as "w" or "worker", and the number after it.
std::optional<WorkerName> worker_among_words(std::string_view label) {
  int slice = 0;
  std::optional<int> worker;
  for (std::size_t at = 0; at < label.size(); ++at) {
    const std::size_t start = at;
    while (at < label.size() && is_letter(label[at])) ++at;
    const std::string_view word = label.substr(start, at - start);
    if (word.empty() || (start > 0 && is_digit(label[start - 1]))) continue;
    std::string_view rest = label.substr(at);
    if (!rest.empty() && contains("-_ =", rest.front())) rest.remove_prefix(1);
    const std::size_t digits = std::min(rest.find_first_not_of("0123456789"), rest.size());
    if (digits == 0 || digits > 4 || (digits < rest.size() && is_letter(rest[digits]))) continue;
    if (is_one_of_any_case(word, "w,worker,task")) worker = read_natural(rest.substr(0, digits));
    if (is_one_of_any_case(word, "s,slice")) slice = read_natural(rest.substr(0, digits));
  }
  return worker ? std::optional{WorkerName{slice, *worker}} : std::nullopt;
}

std::optional<WorkerName> worker_numbered(std::string_view digits) {
  const int worker = digits.size() > 4 ? not_a_number : read_natural(digits);
  return worker == not_a_number ? std::nullopt : std::optional{WorkerName{0, worker}};
}

}  // namespace

std::string text_of(WorkerName name, bool has_slices) {
  return concat({"worker ", name.worker, has_slices ? concat({" of slice ", name.slice}) : ""});
}

std::optional<WorkerName> worker_of_line(std::string_view line) {
  const std::string label = label_of_line(line);
  std::string_view rest = label;
  if (rest.empty()) return std::nullopt;
  if (strip_prefix(rest, "[pod/")) {
    rest = rest.substr(0, rest.find_first_of("/]"));
    if (const std::optional<WorkerName> pod = worker_of_pod(rest)) return pod;
  }
  if (const std::size_t end = rest.find("]<std"); end != npos)
    return worker_numbered(rest.substr(0, end).substr(rest.find(',') < end ? rest.find(',') + 1 : 0));
  if (const std::optional<WorkerName> task = worker_numbered(rest.substr(0, rest.find(':')))) return task;
  return worker_among_words(rest);
}

std::optional<WorkerName> worker_of_file(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  if (const std::size_t dot = name.rfind('.');
      dot != npos && is_one_of_any_case(name.substr(dot), ".log,.out,.err,.txt"))
    name = name.substr(0, dot);
  if (const std::optional<WorkerName> pod = worker_of_pod(name)) return pod;
  if (const std::optional<WorkerName> numbered = worker_numbered(name)) return numbered;
  if (const std::optional<WorkerName> named = worker_among_words(name)) return named;
  const std::string_view folder = path.substr(0, path.rfind('/') == npos ? 0 : path.rfind('/'));
  return is_one_of_any_case(name, "stdout,stderr,log,output")
             ? worker_among_words(folder.substr(folder.rfind('/') + 1))
             : std::nullopt;
}

std::optional<WorkerName> worker_of(std::string_view line, const std::optional<WorkerName>& of_file) {
  const bool may_be_of_exec =
      line.size() > 2 && line[0] == '[' && contains("sw", line[1]) && is_digit(line[2]);
  const std::optional<WorkerName> own = !of_file || may_be_of_exec ? worker_of_line(line) : std::nullopt;
  return own ? own : of_file;
}

std::string time_of_line(std::string_view line) {
  line = line.substr(0, 160);
  for (std::size_t colon = line.find(':', 7); colon != npos; colon = line.find(':', colon + 1)) {
    const std::string_view time =
        line.substr(colon - 2, line.find_first_not_of("0123456789:.", colon) - colon + 2);
    if (time.size() < 8 || !is_digit(time[0]) || time[5] != ':') continue;
    // "2026-12-25 " and glog's "E1225 " both end in the month and the day.
    std::string day;
    for (std::size_t i = colon - 3;
         i > 0 && day.size() < 4 && (is_digit(line[i - 1]) || contains("-/", line[i - 1])); --i) {
      if (is_digit(line[i - 1])) day.insert(day.begin(), line[i - 1]);
    }
    return day.size() == 4 ? concat({day, " ", time}) : "";
  }
  return {};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
