#include "hosts/order.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "hosts/table.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

/// What the name of a column or setting says that it holds.
enum class Says { nothing, slice, worker, maybe_worker };

Says what_it_holds(std::string_view heading) {
  const std::string letters = letters_of(heading);
  std::string_view name = letters;
  for (const std::string_view owner : {"tpu", "agent", "megascale", "job", "completion"})
    strip_prefix(name, owner);
  const auto is_about = [name](std::string_view things, std::string_view endings) {
    for (Fields thing{things, ','}; !thing.done();) {
      std::string_view rest = name;
      if (strip_prefix(rest, thing.next()) && (rest.empty() || is_one_of_any_case(rest, endings)))
        return true;
    }
    return false;
  };
  constexpr std::string_view numbers = "id,index,idx,rank,number,num,nr,no";
  if (is_about("slice", numbers) || name == "slicename") return Says::slice;
  if (is_about("worker", numbers) || is_one_of_any_case(name, "rank,noderank,hostrank,order,ordinal"))
    return Says::worker;
  // An id may as well be an instance's, and an index that of a table that was sorted since.
  return is_about("node,host,machine,vm", numbers) || is_one_of_any_case(name, numbers) ? Says::maybe_worker
                                                                                        : Says::nothing;
}

/// A column, or a setting such as worker_id=1: its name, and its value in each row.
struct Series {
  std::string_view name;
  Words values;

  [[nodiscard]] std::size_t count(bool (*test)(std::string_view)) const {
    return static_cast<std::size_t>(std::count_if(values.begin(), values.end(), test));
  }
};

std::vector<Series> series_of(const Table& table) {
  std::vector<Series> all;
  for (std::size_t column = 0; column < table.columns(); ++column) {
    Series& series = all.emplace_back(Series{column < table.header.size() ? table.header[column] : "", {}});
    for (const Row& row : table.rows) series.values.push_back(row.cell(column));
  }
  std::map<std::string_view, Words> settings;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    for (const auto& [name, value] : table.rows[i].settings) {
      if (what_it_holds(name) != Says::nothing)
        settings.try_emplace(name, table.rows.size()).first->second[i] = value;
    }
  }
  for (auto& [name, values] : settings) all.push_back({name, std::move(values)});
  return all;
}

/// Whether the numbers are each of 0 or 1 up to their count, once.
bool counts_rows(std::vector<int> numbers) {
  std::sort(numbers.begin(), numbers.end());
  return (numbers[0] == 0 || numbers[0] == 1) &&
         std::adjacent_find(numbers.begin(), numbers.end(), [](int a, int b) { return b != a + 1; }) ==
             numbers.end();
}

std::vector<int> numbers_of(const Series& series) {
  std::vector<int> numbers(series.values.size());
  std::transform(series.values.begin(), series.values.end(), numbers.begin(), number_in);
  return numbers;
}

class Ordering {
 public:
  Ordering(Table& table, HostList& list)
      : table_(table), list_(list), series_(series_of(table)), slices_(table.rows.size()) {}

  void run() {
    read_slices();
    std::vector<int> workers = stated_workers();
    if (workers.empty()) workers = unnamed_workers();
    workers.resize(slices_.size());
    std::vector<std::size_t> order(slices_.size());
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
      return std::pair{slices_[a], workers[a]} < std::pair{slices_[b], workers[b]};
    });
    require_equal_slices();
    warn_of_named_workers(order);
    std::vector<Row> sorted;
    sorted.reserve(order.size());
    for (const std::size_t index : order) sorted.push_back(std::move(table_.rows[index]));
    table_.rows = std::move(sorted);
  }

 private:
  void warn(Pieces message) {
    list_.notices.push_back({Severity::warning, concat({table_.name, ": ", concat(message)})});
  }

  void require_in_every_row(const Series& series, bool (*test)(std::string_view)) const {
    const auto gap = std::find_if_not(series.values.begin(), series.values.end(), test);
    if (gap == series.values.end()) return;
    table_.refuse(table_.rows[static_cast<std::size_t>(gap - series.values.begin())],
                  {Quoted{series.name},
                   " gives the order, and this row has none; fill it in, or remove it from every row"});
  }

  /// Numbered slices go by their numbers, and named ones by where each first stands.
  void read_slices() {
    for (const Series& series : series_) {
      if (what_it_holds(series.name) != Says::slice || series.count(is_filled) == 0) continue;
      require_in_every_row(series, is_filled);
      std::map<std::string_view, int> places;
      Words names;
      for (std::size_t i = 0; i < slices_.size(); ++i) {
        const auto [place, is_new] = places.emplace(series.values[i], static_cast<int>(places.size()));
        if (is_new) names.emplace_back(place->first);
        slices_[i] = place->second;
      }
      list_.slices = static_cast<int>(names.size());
      if (series.count(is_number) != slices_.size())
        return warn_of_mistakes(names, list_.notices, "host-order");
      slices_ = numbers_of(series);
      return;
    }
  }

  /// Whether the numbers count the rows of each slice, or of all.
  [[nodiscard]] bool is_complete(const std::vector<int>& numbers) const {
    std::map<int, std::vector<int>> by_slice;
    for (std::size_t i = 0; i < numbers.size(); ++i) by_slice[slices_[i]].push_back(numbers[i]);
    return counts_rows(numbers) || std::all_of(by_slice.begin(), by_slice.end(),
                                               [](const auto& slice) { return counts_rows(slice.second); });
  }

  /// The numbers may start again for each slice, if the rows are in order as they stand.
  void take_runs_as_slices(const std::vector<int>& numbers) {
    for (std::size_t i = 1; i < numbers.size(); ++i) {
      const bool starts_again = numbers[i] == numbers[0] && numbers[i] != numbers[i - 1] && list_.slices == 0;
      if (numbers[0] > 1 || (!starts_again && numbers[i] != numbers[i - 1] + 1))
        table_.refuse(table_.rows[i],
                      {"the workers' numbers have a gap or a repeat here; number them from 0"});
      if (list_.slices == 0) slices_[i] = slices_[i - 1] + (starts_again ? 1 : 0);
    }
    if (list_.slices == 0) list_.slices = slices_.back() + 1;
  }

  std::vector<int> stated_workers() {
    for (const Says wanted : {Says::worker, Says::maybe_worker}) {
      for (const Series& series : series_) {
        if (what_it_holds(series.name) != wanted || series.count(is_number) == 0) continue;
        std::vector<int> numbers = numbers_of(series);
        if (is_complete(numbers)) return numbers;
        if (wanted == Says::worker) {
          require_in_every_row(series, is_number);
          take_runs_as_slices(numbers);
          return numbers;
        }
        const bool are_small =
            *std::max_element(numbers.begin(), numbers.end()) <= static_cast<int>(numbers.size());
        if (are_small &&
            (series.count(is_number) < numbers.size() || !std::is_sorted(numbers.begin(), numbers.end())))
          warn({Quoted{series.name},
                " has a gap or a repeat, so the rows are taken as written; if it numbers the workers, "
                "complete it"});
      }
    }
    return {};
  }

  std::vector<int> unnamed_workers() {
    // Beside a name and an address a number can hardly be anything else. In a wider table it can be anything.
    const bool is_narrow = table_.columns() <= 3;
    for (std::size_t column = 0; column < table_.columns(); ++column) {
      const Series& series = series_[column];
      std::vector<int> numbers = numbers_of(series);
      const bool leads = column == 0 && series.name.empty();
      if (what_it_holds(series.name) != Says::nothing || series.count(is_number) == 0 ||
          !(leads || is_narrow))
        continue;
      if (leads && is_complete(numbers)) return numbers;
      const bool in_order = std::is_sorted(numbers.begin(), numbers.end()) && numbers[0] != not_a_number;
      if (in_order || !(leads || is_complete(numbers))) continue;
      const bool sorts = !leads && table_.header.empty();
      warn({"column ", column + 1, " may number the workers, but nothing says so, and the rows are taken ",
            sorts ? "in its order" : "as written", "; head it 'worker' if it does, and else remove it"});
      if (sorts) return numbers;
    }
    return {};
  }

  /// A column that gives the workers as names, such as worker-1, sorts nothing, but it may show a wrong
  /// order.
  void warn_of_named_workers(const std::vector<std::size_t>& order) {
    for (const Series& series : series_) {
      if (what_it_holds(series.name) != Says::worker) continue;
      std::map<int, Words> by_slice;
      for (const std::size_t row : order) by_slice[slices_[row]].push_back(series.values[row]);
      for (const auto& [slice, names] : by_slice) {
        if (series.count(is_number) == 0) warn_of_mistakes(names, list_.notices, "host-order");
      }
    }
  }

  void require_equal_slices() const {
    std::map<int, int> sizes;
    for (const int slice : slices_) ++sizes[slice];
    for (std::size_t i = 0; i < slices_.size(); ++i) {
      if (sizes[slices_[i]] == sizes[slices_[0]]) continue;
      table_.refuse(table_.rows[i],
                    {"this row's slice has ", Counted{sizes[slices_[i]], "host"},
                     ", and the first row's has ", sizes[slices_[0]], "; the slices of a job must be alike"});
    }
  }

  Table& table_;
  HostList& list_;
  std::vector<Series> series_;
  std::vector<int> slices_;  ///< Of each row.
};

}  // namespace

void put_in_worker_order(Table& table, HostList& list) { Ordering{table, list}.run(); }

}  // namespace detail
TPUTOPO_END_NAMESPACE
