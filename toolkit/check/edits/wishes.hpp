// From the values that slots should have to edits of the literals that give them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/edits/slots.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

enum class Obstacle {
  nothing,
  no_literal,
  shared,       ///< Another slot needs the literal as it is, or otherwise.
  depended_on,  ///< So may something that is no slot.
  withdrawn,    ///< An essential wish of its set has an obstacle.
};

struct Wish {
  const CheckedFile* file;
  const Slot* slot;
  std::string text;  ///< The slot's own text holds its literal in place.
  bool is_essential = true;
  bool minds_dependents = true;

  Obstacle obstacle = Obstacle::nothing;
  std::optional<Edit> edit = {};

  [[nodiscard]] bool changes() const { return text != slot->text; }
};

using WishSet = std::vector<Wish>;

/// Gives each wish for a change its edit or its obstacle.
void settle(std::vector<WishSet>& sets);

}  // namespace detail
TPUTOPO_END_NAMESPACE
