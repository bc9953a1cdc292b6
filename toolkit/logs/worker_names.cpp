#include <algorithm>

#include "logs/worker_names.hpp"
#include "syntax/log_prefixes.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool is_all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of(decimal_digits) == npos;
}

std::string_view take_last(std::string_view& name, char separator) {
  const std::size_t at = name.rfind(separator);
  const std::string_view last = name.substr(at + 1);
  name = name.substr(0, at == npos ? 0 : at);
  return last;
}

/// Kubernetes names an indexed pod NAME-INDEX-RANDOM, and makes the last of consonants and digits. A
/// JobSet ends NAME with the index of the slice, but any other name may end in a number too, so only several
/// such numbers show that they count slices.
std::optional<WorkerName> worker_of_indexed_pod(std::string_view name, bool is_strict) {
  const std::string_view random = take_last(name, '-');
  if (random.size() != 5 || !std::all_of(random.begin(), random.end(), is_word_char) ||
      (is_strict && random.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") != npos))
    return std::nullopt;
  const int worker = read_natural(take_last(name, '-'));
  if (worker == not_a_number || name.empty()) return std::nullopt;
  WorkerName found{std::max(0, read_natural(take_last(name, '-'))), worker};
  found.has_slice = true;
  found.pod = random;
  return found;
}

/// By one of `words`, and the number after it.
std::optional<WorkerName> worker_among_words(std::string_view label, std::string_view words) {
  WorkerName name;
  bool has_worker = false;
  for (std::size_t at = 0; at < label.size(); ++at) {
    const std::size_t start = at;
    while (at < label.size() && is_letter(label[at])) ++at;
    const std::string_view word = label.substr(start, at - start);
    if (word.empty() || (start > 0 && is_digit(label[start - 1]))) continue;
    std::string_view rest = label.substr(at);
    if (!rest.empty() && contains("-_ =", rest.front())) rest.remove_prefix(1);
    const std::size_t size = std::min(rest.find_first_not_of(decimal_digits), rest.size());
    if (size == 0 || size > 4 || (size < rest.size() && is_letter(rest[size]))) continue;
    // In "worker1-rank5", and in "host-10.0.0.2", the other number is no worker's.
    const bool is_address = size + 1 < rest.size() && contains(".-", rest[size]) && is_digit(rest[size + 1]);
    if (is_one_of_any_case(word, "w,worker") ||
        (is_one_of_any_case(word, words) && !has_worker && !is_address)) {
      has_worker = true;
      name.worker = read_natural(rest.substr(0, size));
      name.may_count_from_one = is_one_of_any_case(word, "host,node");
    }
    if (is_one_of_any_case(word, "s,slice")) {
      name.has_slice = true;
      name.slice = read_natural(rest.substr(0, size));
    }
  }
  return has_worker ? std::optional{name} : std::nullopt;
}

std::optional<WorkerName> worker_of_task(std::string_view number) {
  const int worker = number.size() > 4 ? not_a_number : read_natural(number);
  return worker == not_a_number ? std::nullopt : std::optional{WorkerName{0, worker}};
}

std::optional<WorkerName> numbered_worker(std::string_view name) {
  std::string_view rest = name;
  std::optional<WorkerName> worker = worker_of_task(take_last(rest, '-'));
  if (worker && (rest.empty() || is_letter(rest.front())))
    return WorkerName{0, worker->worker, std::string{name}};
  return std::nullopt;
}

std::optional<WorkerName> worker_of_label(std::string_view label) {
  if (strip_prefix(label, "[pod/")) return worker_of_pod(label.substr(0, label.find_first_of("/]")));
  if (const std::size_t end = label.find("]<std"); end != npos)
    return worker_of_task(label.substr(0, end).substr(label.find(',') < end ? label.find(',') + 1 : 0));
  if (std::optional<WorkerName> task = worker_of_task(label.substr(0, label.find(':')))) return task;
  // torchrun's "[rank2]:" counts processes.
  return worker_among_words(label, "task,host,node");
}

/// Less each date, such as 2026-12-31, with any time of day after it.
std::string without_dates(std::string_view name) {
  std::string kept;
  for (std::size_t at = 0; at < name.size();) {
    const std::string_view rest = name.substr(at);
    const bool is_date =
        starts_with(rest, "20") && (at == 0 || !is_digit(name[at - 1])) && rest.size() >= 8 &&
        (is_all_digits(rest.substr(0, 8)) ||
         (is_all_digits(rest.substr(0, 4)) && rest[4] == rest[7] && is_all_digits(rest.substr(5, 2))));
    if (!is_date) kept += name[at];
    at += is_date ? std::min(rest.find_first_not_of("0123456789-_:.TZ"), rest.size()) : 1;
  }
  kept.erase(kept.find_last_not_of("-_.") + 1);
  return kept;
}

/// The folders above a file may be anything, so only a name that ends in the worker counts.
std::optional<WorkerName> worker_of_folder(std::string_view name) {
  if (std::optional<WorkerName> pod = worker_of_indexed_pod(name, true)) return pod;
  const std::optional<WorkerName> named = worker_among_words(name, "host,node,rank");
  const std::string_view number = name.substr(name.find_last_not_of(decimal_digits) + 1);
  return named && named->worker == read_natural(number) ? named : std::nullopt;
}

/// A name that lacks its slice takes that of a folder above it, such as "slice-1".
WorkerName with_slice_of(std::string_view path, WorkerName name) {
  for (int level = 0; level < 3 && !name.has_slice && name.numbered.empty(); ++level) {
    std::string_view folder = take_last(path, '/');
    if (!strip_prefix(folder, "slice")) continue;
    if (!folder.empty() && contains("-_", folder.front())) folder.remove_prefix(1);
    name.has_slice = folder.size() <= 4 && is_all_digits(folder);
    name.slice = name.has_slice ? read_natural(folder) : 0;
  }
  return name;
}

}  // namespace

std::string text_of(const WorkerName& name, bool has_slices) {
  if (!name.numbered.empty() && !is_all_digits(name.numbered)) return printable(name.numbered);
  return concat({"worker ", name.worker, has_slices ? concat({" of slice ", name.slice}) : ""});
}

std::optional<WorkerName> worker_of_pod(std::string_view name) {
  const std::optional<WorkerName> indexed = worker_of_indexed_pod(name, false);
  return indexed || is_all_digits(name) ? indexed : numbered_worker(concat({"pod/", name}));
}

std::optional<WorkerName> worker_of_file(std::string_view path) {
  const std::string_view whole_path = path;
  std::string_view file = take_last(path, '/');
  const std::string_view folder = take_last(path, '/');
  // The kubelet's NAMESPACE_POD_UID/CONTAINER/0.log, whose number counts restarts.
  if (std::string_view pod = take_last(path, '/');
      std::count(pod.begin(), pod.end(), '_') == 2 && is_all_digits(file.substr(0, file.find(".log")))) {
    take_last(pod, '_');
    if (std::optional<WorkerName> worker = worker_of_pod(take_last(pod, '_'))) return worker;
  }
  for (const std::string_view ending : {".log", ".out", ".err", ".txt", ".LOG", ".TXT"})
    file = file.substr(0, file.rfind(ending));
  const std::string name = without_dates(file);
  for (const std::optional<WorkerName>& worker :
       {worker_of_indexed_pod(name, true), worker_among_words(name, ""), worker_of_folder(folder),
        worker_among_words(name, "task,host,node,rank"), worker_of_indexed_pod(name, false),
        numbered_worker(name)}) {
    if (worker) return with_slice_of(whole_path, *worker);
  }
  return std::nullopt;
}

Speaker speaker_of(std::string_view line, const std::optional<WorkerName>& of_file) {
  // A name such as "run-1.log" may be that of a whole job.
  const bool is_of_one = of_file && (of_file->numbered.empty() || is_all_digits(of_file->numbered));
  std::string label;
  std::string_view rest = line;
  for (int parts = 0; parts < 6; ++parts) {
    const PrefixPart part = take_log_prefix(rest);
    if (part.text.empty()) break;
    if (!part.is_label) continue;
    label += part.text;
    std::optional<WorkerName> own = worker_of_label(label);
    if (!own) continue;
    const bool is_sure = starts_with(label, "[pod/") || (contains("sw", label[1]) && is_digit(label[2]));
    if (is_of_one && !is_sure) own = of_file;
    return {std::move(own), std::move(label), line.size() - rest.size()};
  }
  return {of_file};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
