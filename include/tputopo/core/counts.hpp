// Numbers as people give them to options, for the layers over the headers.
#pragma once

#include <vector>

#include "tputopo/core/owning_result.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

/// The value of `--option`, a whole number from 0.
inline Result<int> read_count(std::string_view option, std::string_view text) {
  const int number = read_natural(text);
  if (number == not_a_number)
    return Error{ErrorCode::invalid_option,
                 {"--", option, " needs a whole number, 0 or more, not ", Quoted{text}}};
  if (number == huge_number)
    return Error{ErrorCode::invalid_option, {"--", option, " ", Quoted{text}, " is too large"}};
  return number;
}

/// The same for a comma list.
inline Result<std::vector<int>> read_counts(std::string_view option, std::string_view text) {
  std::vector<int> numbers;
  for (Fields fields{text, ','}; !fields.done();) {
    if (numbers.emplace_back(read_natural(fields.next())) != not_a_number) continue;
    return Error{ErrorCode::invalid_option,
                 {"--", option, " needs whole numbers with commas between them, not ", Quoted{text}}};
  }
  return numbers;
}

}  // namespace detail
TPUTOPO_END_NAMESPACE
