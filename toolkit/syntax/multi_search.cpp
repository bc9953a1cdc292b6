#include "syntax/multi_search.hpp"

#include <algorithm>
#include <cstring>

#include "tputopo/core/ascii.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

constexpr std::size_t sample_size = sizeof(std::uint32_t);
constexpr std::size_t sample_stride = MultiSearch::shortest - sample_size + 1;
constexpr unsigned sample_hash_bits = 15;

std::uint32_t sample_at(const char* bytes) {
  std::uint32_t sample = 0;
  std::memcpy(&sample, bytes, sample_size);
  return sample;
}

std::size_t hash_of_sample(std::uint32_t sample) { return sample * 0x9e3779b1U >> (32 - sample_hash_bits); }

/// Where the part of a mark starts that is least like English, so that few samples of a log match by chance.
std::size_t rarest_part(std::string_view mark) {
  const auto commonness = [&](std::size_t start) {
    const std::string_view part = mark.substr(start, MultiSearch::shortest);
    return std::count_if(part.begin(), part.end(), [](char c) { return contains(" etaoinsr", c); });
  };
  std::size_t best = 0;
  for (std::size_t start = 1; start + MultiSearch::shortest <= mark.size(); ++start)
    best = commonness(start) < commonness(best) ? start : best;
  return best;
}

}  // namespace

MultiSearch::MultiSearch(std::vector<std::string_view> marks)
    : marks_(std::move(marks)), first_(1U << sample_hash_bits) {
  for (std::size_t mark = 0; mark < marks_.size(); ++mark) {
    const std::size_t start = rarest_part(marks_[mark]);
    for (std::size_t offset = start; offset < start + sample_stride; ++offset)
      samples_.push_back({sample_at(marks_[mark].data() + offset), mark, offset});
  }
  std::sort(samples_.begin(), samples_.end(), [](const Sample& a, const Sample& b) {
    return hash_of_sample(a.bytes) < hash_of_sample(b.bytes);
  });
  for (std::size_t i = samples_.size(); i > 0; --i)
    first_[hash_of_sample(samples_[i - 1].bytes)] = static_cast<std::uint16_t>(i);
}

std::vector<MultiSearch::Hit> MultiSearch::find_in(std::string_view text) const {
  std::vector<Hit> hits;
  const std::uint16_t* const first = first_.data();
  for (std::size_t at = 0; at + sample_size <= text.size(); at += sample_stride) {
    const std::uint32_t bytes = sample_at(text.data() + at);
    const std::size_t hash = hash_of_sample(bytes);
    if (first[hash] == 0) continue;
    for (std::size_t i = first[hash] - 1U; i < samples_.size() && hash_of_sample(samples_[i].bytes) == hash;
         ++i) {
      const Sample& sample = samples_[i];
      if (sample.bytes == bytes && sample.offset <= at &&
          starts_with(text.substr(at - sample.offset), marks_[sample.mark]))
        hits.push_back({at - sample.offset, sample.mark});
    }
  }
  std::sort(hits.begin(), hits.end(), [](const Hit& a, const Hit& b) {
    return std::pair{a.offset, a.mark} < std::pair{b.offset, b.mark};
  });
  return hits;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
