#include "check/nearest_sizes.hpp"

#include <algorithm>
#include <set>
#include <tuple>

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

std::vector<std::vector<int>> nearest_sizes(const std::vector<int>& sizes, int devices, bool takes_rest) {
  constexpr std::size_t most_axes = 16;
  constexpr int most_devices = 1 << 23;
  if (sizes.empty() || sizes.size() > most_axes || devices < 1 || devices > most_devices ||
      *std::min_element(sizes.begin(), sizes.end()) < 1)
    return {};
  std::set<int> divisors;
  for (int divisor = 1; divisor * divisor <= devices; ++divisor) {
    if (devices % divisor == 0) divisors.insert({divisor, devices / divisor});
  }
  // By the number of changes, the factor of them all, and the number of axes that are given up.
  std::set<std::tuple<int, double, int, std::vector<int>>> ranked;
  const auto consider = [&](const std::vector<int>& candidate) {
    int rest = devices;
    int changes = 0;
    int lost = 0;
    double factor = 1;
    auto before = sizes.begin();
    for (const int size : candidate) {
      if (rest % size != 0) return;
      const int chosen = *before++;
      rest /= size;
      changes += size != chosen ? 1 : 0;
      lost += (size == 1) != (chosen == 1) ? 1 : 0;
      factor *= static_cast<double>(std::max(size, chosen)) / std::min(size, chosen);
    }
    if (rest == 1 || takes_rest) ranked.emplace(changes, factor, lost, candidate);
  };
  consider(sizes);
  if (!ranked.empty()) return {sizes};
  for (const bool changes_two : {false, true}) {
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      for (const int first : divisors) {
        std::vector<int> candidate = sizes;
        candidate[i] = first;
        if (!changes_two) consider(candidate);
        for (std::size_t j = i + 1; changes_two && j < sizes.size(); ++j) {
          for (const int second : divisors) {
            candidate[j] = second;
            consider(candidate);
          }
          candidate[j] = sizes[j];
        }
      }
    }
    if (!ranked.empty()) break;
  }
  std::vector<std::vector<int>> nearest;
  for (auto one = ranked.begin(); one != ranked.end() && nearest.size() < 3; ++one)
    nearest.push_back(std::get<std::vector<int>>(*one));
  return nearest;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
