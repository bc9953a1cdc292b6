#include "logs/details.hpp"

#include <algorithm>
#include <set>

#include "check/nearest_sizes.hpp"
#include "tputopo/core/concat.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr int most_devices_in_a_message = 1 << 20;

std::vector<int> numbers_in(std::string_view text) {
  std::vector<int> numbers;
  for (std::size_t at = text.find_first_of("0123456789"); at != npos;
       at = text.find_first_of("0123456789", at)) {
    const std::string_view digits = text.substr(at, text.find_first_not_of("0123456789", at) - at);
    numbers.push_back(read_natural(digits));
    at += digits.size();
  }
  return numbers;
}

/// Those between `words` and the next of the characters `until`.
std::vector<int> numbers_after(std::string_view text, std::string_view words, std::string_view until) {
  const std::size_t at = text.find(words);
  if (at == npos) return {};
  text.remove_prefix(at + words.size());
  return numbers_in(text.substr(0, text.find_first_of(until)));
}

int number_following(std::string_view text, std::string_view words) {
  const std::vector<int> numbers = numbers_after(text, words, " ,.\n");
  return numbers.empty() ? not_a_number : numbers.front();
}

/// 0 for none, or for too many to be meant.
int product_of(const std::vector<int>& sizes) {
  long long product = sizes.empty() || sizes.size() > 16 ? 0 : 1;
  for (const int size : sizes) product = product * size > most_devices_in_a_message ? 0 : product * size;
  return static_cast<int>(product);
}

template <class Numbers>
std::string joined(const Numbers& numbers, std::string_view separator) {
  std::string text;
  for (const int number : numbers) text += concat({text.empty() ? "" : separator, number});
  return text;
}

/// What a mesh's sizes should multiply to: devices, or for the mesh between slices, slices. 0 if it is not
/// said.
int count_for_mesh(const LoggedMessage& logged) {
  if (contains(logged.after, "logical_shape="))
    return product_of(numbers_after(logged.after, "physical_shape=", "])\n"));
  const std::vector<int> counts = numbers_after(logged.before, "Number of ", "\n");
  return counts.size() == 1 ? product_of(counts) : 0;
}

std::string meshes_that_fit(const LoggedMessage& logged) {
  const int devices = count_for_mesh(logged);
  const std::string_view line = Fields{logged.after, '\n'}.next();
  const std::vector<int> sizes =
      numbers_after(line, contains(line, "logical_shape=") ? "logical_shape=" : "mesh_shape", "])");
  if (devices == 0 || product_of(sizes) == 0 || product_of(sizes) == devices) return {};
  std::vector<std::string> fitting;
  for (const std::vector<int>& other : nearest_sizes(sizes, devices, false))
    fitting.push_back("(" + joined(other, ", ") + ")");
  return concat({"(", joined(sizes, ", "), ") makes ", product_of(sizes), " and there are ",
                 Counted{devices, contains(line, "dcn_") ? "slice" : "device"},
                 fitting.empty() ? "" : ", which fit ", listed(fitting, " or ")});
}

std::string sizes_of_an_axis(const LoggedMessage& logged) {
  const std::vector<int> left = numbers_after(logged.after, "assignable mesh", "])\n");
  std::set<int> sizes{1};
  for (const int physical : left) {
    if (left.size() > 4 || physical > 1024) return {};
    for (const int size : std::set<int>{sizes}) {
      if (physical > 0 && size <= most_devices_in_a_message) sizes.insert(size * physical);
    }
  }
  const int size = number_following(logged.after, " of size ");
  if (left.empty() || size == not_a_number) return {};
  return concat({"axis ", number_following(logged.after, "logical_axis_index "), " has size ", size,
                 ", and the physical axes that are left make only ", joined(sizes, ", ")});
}

std::string batches_that_divide(const LoggedMessage& logged) {
  const std::string_view line = Fields{logged.after, '\n'}.next();
  const std::vector<int> after = numbers_in(line);
  const std::vector<int> before = numbers_in(logged.before);
  int stated = before.empty() ? 0 : before.back();
  for (const std::string_view words : {"equal to ", "dimension size is ", "divide the dimension size "}) {
    if (contains(line, words)) stated = number_following(line, words);
  }
  if (after.empty() || after.front() < 2 || after.front() > most_devices_in_a_message || stated < 1 ||
      stated % after.front() == 0)
    return {};
  const long long shards = after.front();
  const long long lower = std::max(shards, stated / shards * shards);
  return concat({"it is ", stated, " over ", shards, ", and the nearest sizes that divide are ", lower,
                 " and ", lower + shards});
}

/// After a heading, a line for each: "/job:jax_worker/replica:0/task:2" in JAX 0.6, and a bare "2" later.
std::vector<int> listed_tasks(std::string_view text) {
  std::vector<int> tasks;
  Fields lines{text, '\n'};
  for (lines.next(); !lines.done();) {
    const std::string_view line = trim(lines.next());
    const int task = contains(line, "task:") && starts_with(line, "/") ? number_following(line, "task:")
                                                                       : read_natural(line);
    if (task == not_a_number) break;
    tasks.push_back(task);
  }
  return tasks;
}

}  // namespace

std::string answer_to(const LoggedMessage& logged) {
  const LogDetail detail = logged.message->detail;
  if (detail == LogDetail::mesh_product) return meshes_that_fit(logged);
  if (detail == LogDetail::mesh_axis) return sizes_of_an_axis(logged);
  if (detail == LogDetail::batch) return batches_that_divide(logged);
  if (detail != LogDetail::peer) return {};
  const std::string_view rest = trim(std::string_view{logged.after}.substr(logged.message->fragment.size()));
  const std::string_view address = rest.substr(0, rest.find_first_of(" ,;\n"));
  return address.empty() ? "" : concat({"it is ", Quoted{address}});
}

bool has_one_device(const LoggedMessage& logged) {
  return logged.message->detail == LogDetail::mesh_product && count_for_mesh(logged) == 1 &&
         !contains(logged.before, "slices") && !contains(logged.before, "granules");
}

std::vector<int> tasks_blamed_in(const LoggedMessage& logged) {
  if (starts_with(logged.after, "(")) return listed_tasks(logged.after);
  // "Task 2 heartbeat timeout", "task:2 heartbeat timeout" and "2 unexpectedly tried".
  const std::string_view before = logged.before;
  const int task = read_natural(before.substr(before.find_last_not_of("0123456789") + 1));
  return task == not_a_number ? std::vector<int>{} : std::vector{task};
}

std::optional<Barrier> barrier_in(const LoggedMessage& logged) {
  const std::string_view text = logged.after;
  const std::vector<int> counts = numbers_after(text, "reached the barrier:", ".\n");
  const std::vector<int> first = numbers_after(text, "The first task at the barrier:", ".\n");
  if (counts.size() != 2 || first.empty()) return std::nullopt;
  return Barrier{counts[0], counts[1], first.back(),
                 listed_tasks(text.substr(std::min(text.find("timed out task names"), text.size())))};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
