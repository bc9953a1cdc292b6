// Which process index each worker has.
#include <map>

#include "base/encoding.hpp"
#include "hosts/worker_map.hpp"
#include "platform/files.hpp"
#include "tputopo/core/concat.hpp"
#include "tputopo/toolkit/hosts.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// The number after `key`, where that is a word of its own.
int number_after(std::string_view line, std::string_view key) {
  for (std::size_t at = line.find(key); at != npos; at = line.find(key, at + 1)) {
    if (at > 0 && (is_word_char(line[at - 1]) || line[at - 1] == '-')) continue;
    const std::string_view rest = line.substr(at + key.size());
    const int number = read_natural(rest.substr(0, rest.find_first_not_of("0123456789")));
    if (number != not_a_number) return number;
  }
  return not_a_number;
}

NamedWorkerMap worker_map_of_bytes(std::string bytes, std::string_view name) {
  const std::string text = decode_text(std::move(bytes), name);
  if (contains(text, '\0')) refuse_binary(name);
  std::map<int, int> indexes;
  std::map<int, std::string> hosts;
  int number = 1;
  for (Fields lines{text, '\n'}; !lines.done(); ++number) {
    const std::string_view line = lines.next();
    const int worker = number_after(line, "worker=");
    const int index = number_after(line, "process_index=");
    if (worker == not_a_number || index == not_a_number || starts_with(trim(line), "#")) continue;
    if (const std::size_t at = line.find(" host="); at != npos) {
      const std::string_view host = line.substr(at + std::string_view{" host="}.size());
      hosts[worker] = host.substr(0, host.find_first_of(" \t.,;\""));
    }
    if (const int earlier = indexes.emplace(worker, index).first->second; earlier != index) {
      fail(ErrorCode::invalid_worker_map,
           {name, ":", number, ": worker ", worker, " has process index ", index, " here and ", earlier,
            " above; make the map again, from one run"});
    }
  }
  if (indexes.empty())
    fail(ErrorCode::invalid_worker_map, {name, " has no line with both worker=N and process_index=M"});
  NamedWorkerMap map{value_of(make_worker_map(indexes, name)), {}};
  for (const auto& entry : indexes) map.hosts.push_back(hosts[entry.first]);
  return map;
}

}  // namespace
}  // namespace detail

Result<std::vector<int>> read_worker_map(std::string_view text, std::string_view name) {
  return detail::guarded([&] {
    return detail::worker_map_of_bytes(std::string{text}, detail::display_name(name)).process_indexes;
  });
}

Result<std::vector<int>> make_worker_map(const std::map<int, int>& process_indexes, std::string_view name) {
  std::vector<int> map;
  for (const auto& [worker, index] : process_indexes) {
    if (worker != static_cast<int>(map.size())) {
      return Error{
          ErrorCode::invalid_worker_map,
          {name, " has no line for worker ", map.size(), "; a worker map needs one from every worker"}};
    }
    map.push_back(index);
  }
  return map;
}

Result<std::vector<int>> read_worker_map_file(std::string_view path) {
  return detail::guarded([&] { return detail::value_of(read_named_worker_map_file(path)).process_indexes; });
}

Result<NamedWorkerMap> read_named_worker_map_file(std::string_view path) {
  return detail::guarded([&] {
    return detail::worker_map_of_bytes(detail::read_bytes(std::string{path}), detail::display_name(path));
  });
}

std::string worker_map_command() {
  return detail::concat({"python3 -c \"", detail::worker_map_program, "\""});
}

TPUTOPO_END_NAMESPACE
