// Where each literal is used, as the evaluators find it. An edit of a literal must suit every use.
#pragma once

#include <string_view>
#include <utility>
#include <vector>

#include "source/mapped_text.hpp"

TPUTOPO_BEGIN_NAMESPACE
namespace detail {

struct Use {
  Span literal;
  Span at;  ///< Empty if that cannot be said.
  UseId id;
};

/// Those that the readers of one file come across. A literal that has none is used only where it is written.
class Uses {
 public:
  /// The use that no reader can follow, as by envsubst or eval.
  static constexpr UseId escaping = ~UseId{0};
  /// An export, though no program in sight takes it. Nothing says what a bare number means to one that does.
  static constexpr UseId exported = escaping - 1;

  /// `path` keeps the ids apart from those of other files.
  explicit Uses(std::string_view path = {})
      : first_id_(static_cast<UseId>(std::hash<std::string_view>{}(path)) | 1U) {}

  void add(const Use& use) {
    constexpr std::size_t most_uses = 1'000'000;
    is_cut_short_ = is_cut_short_ || all_.size() == most_uses;
    if (!is_cut_short_) all_.push_back(use);
  }

  /// Gives the text back, with each literal that is no use yet marked as a new one.
  MappedText add(MappedText value, Span at) {
    value.for_each_literal([&](Span literal, UseId& id) {
      if (id == 0) add({literal, at, id = first_id_ + static_cast<UseId>(all_.size())});
    });
    return value;
  }

  /// For text that is only shown, or only copied to a variable: its uses were none.
  void drop(MappedText& text) {
    text.for_each_literal([&](Span /*literal*/, UseId& id) {
      const UseId index = id - first_id_;
      if (index < all_.size() && all_[index].id == id) all_[index].literal = {};
      id = 0;
    });
  }

  [[nodiscard]] const std::vector<Use>& all() const { return all_; }
  /// There were too many to keep, so any literal may have further ones.
  [[nodiscard]] bool is_cut_short() const { return is_cut_short_; }

 private:
  UseId first_id_;
  std::vector<Use> all_;
  bool is_cut_short_ = false;
};

}  // namespace detail
TPUTOPO_END_NAMESPACE
