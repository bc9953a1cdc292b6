#include "check/facts/facts.hpp"

#include "base/failure.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {
namespace {

template <class T>
void forget_from(Certainty doubted, Stated<T>& value) {
  if (value.certainty >= doubted) value = {std::nullopt, value.name, value.where, true};
}

void forget_from(Certainty doubted, Dump& variables) {
  for (auto& entry : DumpAccess::entries(variables)) forget_from(doubted, entry.stated);
}

}  // namespace

void Facts::count_fact() {
  constexpr std::size_t most_facts = 250'000;
  if (++count_ > most_facts)
    fail({file_, " is past the limit of 250,000 pods, commands and environments; split it"});
}

std::string_view Facts::keep(std::string_view text) {
  if (text.empty()) return {};
  const auto found = texts_->find(text);
  return found != texts_->end() ? *found : *texts_->emplace(text).first;
}

Facts Facts::without(Certainty doubted) const {
  Facts certain = *this;
  visit_values(certain, [&](auto& value) { forget_from(doubted, value); });
  return certain;
}

StatedNumber count_of(const StatedText& text) {
  const int number = text ? read_natural(*text) : not_a_number;
  return text.as<int>(number == not_a_number ? std::nullopt : std::optional{number});
}

StatedNumber one_by_default(const StatedNumber& count, std::string_view unset_name) {
  return count.absent() ? count.derived(1, unset_name) : count;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
