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

std::string meshes_that_fit(const LoggedMessage& logged) {
  const bool has_shapes = contains(logged.after, "logical_shape=");
  const int devices = has_shapes
                          ? product_of(numbers_after(logged.after, "physical_shape=", "])\n"))
                          : product_of({std::max(0, number_following(logged.before, "Number of devices "))});
  const std::vector<int> sizes =
      numbers_after(logged.after, has_shapes ? "logical_shape=" : "mesh_shape", "])\n");
  if (devices == 0 || product_of(sizes) == 0 || product_of(sizes) == devices) return {};
  std::vector<std::string> fitting;
  for (const std::vector<int>& other : nearest_sizes(sizes, devices, false))
    fitting.push_back("(" + joined(other, ", ") + ")");
  return concat({"(", joined(sizes, ", "), ") makes ", product_of(sizes), " and there are ",
                 Counted{devices, "device"}, fitting.empty() ? "" : ", which fit ", listed(fitting, " or ")});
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
  const int stated = contains(line, "equal to ") ? number_following(line, "equal to ")
                     : before.empty()            ? 0
                                                 : before.back();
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

/// If few came, those left their work early, as on an exception. If most came, the rest are stuck.
std::vector<int> tasks_out_of_step(std::string_view text) {
  const std::vector<int> counts = numbers_after(text, "barrier:", ".\n");
  if (counts.size() != 2) return {};
  if (counts[0] > counts[1] / 2)
    return listed_tasks(text.substr(std::min(text.find("timed out task names"), text.size())));
  const std::vector<int> first = numbers_after(text, "The first task at the barrier:", ".\n");
  return first.empty() ? first : std::vector{first.back()};
}

}  // namespace

std::string answer_to(const LoggedMessage& logged) {
  const LogMessage::Detail detail = logged.message->detail;
  if (detail == LogMessage::Detail::mesh_product) return meshes_that_fit(logged);
  if (detail == LogMessage::Detail::mesh_axis) return sizes_of_an_axis(logged);
  if (detail == LogMessage::Detail::batch) return batches_that_divide(logged);
  if (detail != LogMessage::Detail::peer) return {};
  const std::string_view rest = trim(std::string_view{logged.after}.substr(logged.message->fragment.size()));
  const std::string_view address = rest.substr(0, rest.find_first_of(" ,;\n"));
  return address.empty() ? "" : concat({"it is ", Quoted{address}});
}

std::vector<int> tasks_blamed_in(const LoggedMessage& logged) {
  if (logged.message->detail == LogMessage::Detail::barrier) return tasks_out_of_step(logged.after);
  const std::vector<int> named =
      numbers_in(logged.before.substr(std::min(logged.before.rfind("task:"), logged.before.size())));
  return starts_with(logged.after, "(") ? listed_tasks(logged.after)
         : named.size() == 1            ? named
                                        : std::vector<int>{};
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
