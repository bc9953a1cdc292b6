#include <algorithm>
#include <climits>
#include <map>
#include <utility>

#include "base/encoding.hpp"
#include "logs/entry_store.hpp"
#include "logs/exports.hpp"
#include "logs/worker_names.hpp"
#include "syntax/log_prefixes.hpp"
#include "syntax/yaml.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::string_view utf8_mark = "\xef\xbb\xbf";

std::string label_of(std::string_view pod, std::string_view container, std::string_view worker) {
  if (worker_of_pod(pod) && !contains(pod, "-w-")) return concat({"[pod/", pod, "/", container, "]"});
  if (read_natural(worker) != not_a_number) return concat({"[worker ", worker, "/", container, "]"});
  return pod.empty() ? "" : concat({"[", pod, "]"});
}

void for_each_line(const LinesSource& read,
                   const std::function<void(std::string_view line, int number)>& visit) {
  int number = 1;
  read([&](std::string_view piece) {
    if (number == 1) strip_prefix(piece, utf8_mark);
    for (Fields lines{piece, '\n'}; !lines.done();) {
      std::string_view line = lines.next();
      if (lines.done() && line.empty()) break;
      strip_suffix(line, "\r");
      visit(line, number);
      if (number < INT_MAX) ++number;
    }
  });
}

/// Entries of Cloud Logging, or of stern's JSON. `text` starts after line `before` of the file.
void read_entries(std::string_view text, int before, std::string_view name, EntryStore& store) {
  const auto first = [](std::initializer_list<Node> nodes) {
    const auto* found =
        std::find_if(nodes.begin(), nodes.end(), [](const Node& one) { return one.is_scalar(); });
    return found == nodes.end() ? Node{} : *found;
  };
  const std::string place = before == 0 ? std::string{name} : concat({name, ", from line ", before + 1});
  read_yaml(SourceText{text}, place, [&](const Node& entry) {
    const Node payload = first({entry["textPayload"], entry["jsonPayload"]["message"], entry["message"]});
    if (!payload.is_scalar()) return;
    const Node source = entry["resource"]["labels"];
    const Node labels = entry["labels"];
    const Node pod =
        first({source["pod_name"], entry["podName"], labels["compute.googleapis.com/resource_name"]});
    const Node worker =
        first({source["worker_id"], labels["k8s-pod/batch_kubernetes_io/job-completion-index"]});
    store.add({before + payload.where().line,
               label_of(pod.text(), first({source["container_name"], entry["containerName"]}).text(),
                        worker.text()),
               entry["timestamp"].text(), payload.text()});
  });
}

/// Whole entries are parsed a few at a time. One that the end of the file cuts short is left out.
void read_json(const LinesSource& read, std::string_view name, EntryStore& store) {
  std::string held;
  int before = 0;
  int depth = 0;
  bool is_in_string = false;
  bool is_escaped = false;
  read([&](std::string_view piece) {
    std::size_t whole = 0;
    const std::size_t start = held.size();
    held += piece;
    for (std::size_t i = start; i < held.size(); ++i) {
      char& c = held[i];
      if (is_in_string) {
        is_in_string = is_escaped || c != '"';
        is_escaped = !is_escaped && c == '\\';
      } else if (depth == 0 && c != '{') {
        c = c == '\n' ? c : ' ';  // The brackets and commas of the array.
      } else {
        is_in_string = c == '"';
        depth += static_cast<int>(c == '{') - static_cast<int>(c == '}');
        if (depth == 0) whole = i + 1;
      }
    }
    require_readable_size(held.size() - whole, name);
    const std::string_view entries = std::string_view{held}.substr(0, whole);
    if (whole > 0) read_entries(entries, before, name, store);
    before += static_cast<int>(std::count(entries.begin(), entries.end(), '\n'));
    held.erase(0, whole);
  });
}

void read_documents(const LinesSource& read, std::string_view name, EntryStore& store) {
  std::string held;
  int before = 0;
  for_each_line(read, [&](std::string_view line, int number) {
    if (line == "---" && held.size() > (128 << 10)) {
      read_entries(std::exchange(held, {}), before, name, store);
      before = number - 1;
    }
    require_readable_size(held.append(line).append("\n").size(), name);
  });
  try {
    read_entries(held, before, name, store);
  } catch (const SyntaxError&) {  // NOLINT(bugprone-empty-catch): the file may end in the middle of an entry.
  }
}

std::vector<std::string> csv_cells(std::string_view record, char separator) {
  std::vector<std::string> cells(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < record.size(); ++i) {
    if (record[i] == '"' && !(is_quoted && record.substr(i, 2) == "\"\"")) {
      is_quoted = !is_quoted;
    } else if (record[i] == separator && !is_quoted) {
      cells.emplace_back();
    } else {
      cells.back() += record[i];
      i += record[i] == '"' ? 1U : 0U;
    }
  }
  return cells;
}

/// Where a table has what. gcloud calls a column pod_name, and the console resource.labels.pod_name.
struct CsvHeader {
  char separator = ',';
  std::size_t text = npos;
  std::size_t time = npos;
  std::size_t pod = npos;
  std::size_t container = npos;
  std::size_t worker = npos;
};

std::optional<CsvHeader> csv_header_in(std::string_view line) {
  const std::size_t first = line.find_first_of(",;\t");
  if (first == npos) return std::nullopt;
  CsvHeader header{line[first]};
  const std::vector<std::string> cells = csv_cells(line, header.separator);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string_view name = trim(std::string_view{cells[i]}.substr(cells[i].rfind('.') + 1));
    if (is_one_of_any_case(name, "text_payload,textPayload")) header.text = i;
    if (is_one_of_any_case(name, "timestamp")) header.time = i;
    if (is_one_of_any_case(name, "pod_name")) header.pod = i;
    if (is_one_of_any_case(name, "container_name")) header.container = i;
    if (is_one_of_any_case(name, "worker_id")) header.worker = i;
  }
  const bool has_other = header.time != npos || header.pod != npos || header.worker != npos;
  return header.text != npos && has_other && !contains(line, '(') ? std::optional{header} : std::nullopt;
}

void read_csv(const LinesSource& read, std::string_view name, EntryStore& store) {
  std::optional<CsvHeader> header;
  std::string record;
  int first = 0;
  bool is_quoted = false;
  for_each_line(read, [&](std::string_view line, int number) {
    if (!header) {
      header = csv_header_in(line);
      return;
    }
    if (!is_quoted) first = number;
    require_readable_size(record.append(is_quoted ? "\n" : "").append(line).size(), name);
    is_quoted = is_quoted != (std::count(line.begin(), line.end(), '"') % 2 == 1);
    if (is_quoted) return;
    const std::vector<std::string> cells = csv_cells(std::exchange(record, {}), header->separator);
    const auto cell = [&](std::size_t i) { return i < cells.size() ? std::string_view{cells[i]} : ""; };
    if (!cell(header->text).empty())
      store.add({first, label_of(cell(header->pod), cell(header->container), cell(header->worker)),
                 cell(header->time), cell(header->text)});
  });
}

bool is_pod_or_container(std::string_view word) {
  return !word.empty() && word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == npos;
}

/// gcloud's value(timestamp,resource.labels.pod_name,textPayload), with tabs, or stern's "POD CONTAINER
/// text", which may have a namespace first.
std::optional<ExportEntry> entry_in_columns(std::string_view line, int number) {
  const std::size_t end = line.find_first_of(" \t");
  if (end == npos) return std::nullopt;
  ExportEntry entry{number, {}, {}, line};
  std::string_view pod;
  std::string_view container;
  for (int column = 0; column < 4; ++column) {
    const std::size_t size = std::min(entry.text.find(line[end]), entry.text.size());
    const std::string_view word = entry.text.substr(0, size);
    const bool is_last = size == entry.text.size();
    const bool is_name = is_pod_or_container(word) && container.empty() && !(is_last && line[end] == '\t');
    if (word.size() < 40 && word.find('T') == 10 && entry.time.empty() && time_of_line(word)) {
      entry.time = word;
    } else if (is_name && !pod.empty()) {
      container = word;
    } else if (is_name && worker_of_pod(word)) {
      pod = word;
    } else if (!is_name || column > 0) {
      break;
    }
    entry.text.remove_prefix(size + (is_last ? 0 : 1));
  }
  if (pod.empty() || (line[end] == ' ' && container.empty())) return std::nullopt;
  entry.label = label_of(pod, container, {});
  return entry;
}

void read_columns(const LinesSource& read, EntryStore& store) {
  for_each_line(read, [&](std::string_view line, int number) {
    const std::string plain = without_colours(line);
    if (const std::optional<ExportEntry> entry = entry_in_columns(plain, number)) return store.add(*entry);
    // stern marks a pod that comes or goes.
    if (!starts_with(plain, "+ ") && !starts_with(plain, "- ")) store.extend(plain);
  });
}

/// If a viewer stamped the first line it stamped each entry, and a line with no time goes on the one above.
void read_newest_first(const LinesSource& read, EntryStore& store) {
  std::optional<bool> is_stamped;
  for_each_line(read, [&](std::string_view line, int number) {
    const Speaker speaker = speaker_of(line);
    const std::string_view first = line.substr(0, line.find_first_of(" \t"));
    std::string_view text = line.substr(speaker.size);
    const std::string_view word =
        speaker.size > 0 && time_of_line(first) ? first : text.substr(0, text.find_first_of(" \t"));
    const bool has_time = ends_with(word, "Z") && time_of_line(word);
    if (!is_stamped && !line.empty()) is_stamped = has_time;
    if (is_stamped == true && !has_time) return store.extend(line);
    if (has_time && starts_with(text, word)) text.remove_prefix(std::min(text.size(), word.size() + 1));
    store.add({number, speaker.label, has_time ? word : "", text});
  });
}

/// Ordinary output may start like a pod and a container too, as in "epoch-1 loss 0.5", but then the same pod
/// does not come back.
bool has_columns(const Words& lines) {
  std::map<std::string, int> seen;
  std::size_t entries = 0;
  bool is_sure = false;
  for (const std::string_view line : lines) {
    const std::string plain = without_colours(line);
    const std::optional<ExportEntry> entry = entry_in_columns(plain, 0);
    if (!entry && !starts_with(plain, "+ ")) continue;
    ++entries;
    const std::optional<WorkerName> name = entry ? speaker_of(entry->label).name : std::nullopt;
    is_sure = is_sure || (entry ? ++seen[entry->label] > 1 || (name && name->numbered.empty())
                                : contains(plain, " \u203a "));
  }
  return is_sure && 2 * entries > lines.size();
}

bool is_newest_first(const Words& lines) {
  std::map<std::string, LogTime> latest;
  int falls = 0;
  int rises = 0;
  for (const std::string_view line : lines) {
    const std::optional<LogTime> time = time_of_line(line);
    if (!time) continue;
    LogTime& before = latest.try_emplace(speaker_of(without_colours(line)).label, *time).first->second;
    const auto gap = time->since(std::exchange(before, *time)).count();
    falls += gap < 0 ? 1 : 0;
    rises += gap > 0 ? 1 : 0;
  }
  // The lines of several workers may be out of order by chance.
  return falls > 8 * rises;
}

}  // namespace

ExportForm export_form_of(std::string_view start, bool is_log) {
  start = start.substr(0, 4096);
  strip_prefix(start, utf8_mark);
  const auto has = [&](std::string_view words) { return start.find(words) != npos; };
  if (starts_with(trim(start), "[") || starts_with(trim(start), "{")) {
    const std::string_view inside = trim(trim(start).substr(1));
    if ((starts_with(inside, "{") || starts_with(inside, "\"")) && !has("apiVersion") &&
        (has("\"textPayload\":") || has("\"insertId\":") ||
         (has("\"podName\":") && has("\"containerName\":"))))
      return ExportForm::json;
  }
  const bool has_payload = has("Payload") || has("_payload") || has("_PAYLOAD");
  if (!has_payload && !is_log) return ExportForm::none;
  Words lines;
  for (Fields each{start, '\n'}; !each.done();) {
    if (const std::string_view line = each.next(); !trim(line).empty()) lines.push_back(line);
  }
  for (std::size_t i = 0; has_payload && i < lines.size(); ++i) {
    if ((starts_with(lines[i], "textPayload:") || starts_with(lines[i], "jsonPayload:")) && !has("```"))
      return ExportForm::yaml;
    if (i < 3 && csv_header_in(trim(lines[i]))) return ExportForm::csv;
  }
  if (is_log && has_columns(lines)) return ExportForm::columns;
  return is_log && is_newest_first(lines) ? ExportForm::newest_first : ExportForm::none;
}

std::vector<int> replay_export(ExportForm form, std::string_view name, const LinesSource& read,
                               const LinesVisitor& take) {
  EntryStore store;
  if (form == ExportForm::json) read_json(read, name, store);
  if (form == ExportForm::yaml) read_documents(read, name, store);
  if (form == ExportForm::csv) read_csv(read, name, store);
  if (form == ExportForm::columns) read_columns(read, store);
  if (form == ExportForm::newest_first) read_newest_first(read, store);
  return store.replay(take);
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
