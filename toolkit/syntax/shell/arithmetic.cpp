#include "syntax/shell/arithmetic.hpp"

#include <cstdlib>
#include <string>

TPUTOPO_BEGIN_NAMESPACE
namespace detail::shell {
namespace {

using Number = std::optional<long long>;

/// None for octal, and for any number so long that a product could overflow.
Number decimal(std::string_view text) {
  const bool negative = strip_prefix(text, "-");
  const int number = read_natural(text);
  if (number == not_a_number || number == huge_number || (text.size() > 1 && text[0] == '0'))
    return std::nullopt;
  return negative ? -number : number;
}

Number apply(char operation, Number a, Number b) {
  if (!a || !b || std::llabs(*a) >= huge_number || std::llabs(*b) >= huge_number) return std::nullopt;
  if (operation == '+') return *a + *b;
  if (operation == '-') return *a - *b;
  if (operation == '*') return *a * *b;
  if (*b == 0) return std::nullopt;
  return operation == '/' ? *a / *b : *a % *b;
}

class Calculator {
 public:
  Calculator(const MappedText& expression, Span source, State& state)
      : rest_(expression.text()), source_(source), state_(state), has_default_(expression.has_default()) {}

  [[nodiscard]] MappedText text_of(Number number) const {
    if (!number) return MappedText::unknown(source_);
    const MappedText text = MappedText::written(std::to_string(*number), source_);
    return has_default_ ? text.as_default() : text;
  }

  /// False if the expression is not modelled.
  bool run(Number& result) {
    result = read_assignment();
    while (take(",")) result = read_assignment();
    return modelled_ && trim(rest_).empty();
  }

 private:
  bool take(std::string_view sign) {
    rest_ = trim(rest_);
    return strip_prefix(rest_, sign);
  }
  char take_one_of(std::string_view signs) {
    for (const char& sign : signs) {
      if (take({&sign, 1})) return sign;
    }
    return '\0';
  }
  std::string_view take_name() {
    const std::string_view name = leading_name(trim(rest_));
    take(name);
    return name;
  }

  Number value_of(std::string_view name) {
    const Value* value = state_.find(name);
    if (value == nullptr || value->certain_items == 0) return std::nullopt;
    has_default_ = has_default_ || value->has_default();
    return value->items.empty() || value->items[0].text().empty() ? 0 : decimal(value->items[0].text());
  }
  Number store(std::string_view name, Number number) {
    const Value* before = state_.find(name);
    const bool is_array = before != nullptr && before->items.size() > 1;
    Value value = number && !is_array ? Value::of(text_of(number)) : Value::unknown();
    value.written = source_;
    state_.assign(name, std::move(value));
    return number;
  }

  Number read_assignment() {
    const std::string_view start = rest_;
    const std::string_view name = take_name();
    const char operation = take_one_of("+-*/%");
    if (name.empty() || !strip_prefix(rest_, "=") || starts_with(rest_, "=")) {
      rest_ = start;
      return read_terms("+-");
    }
    const Number before = value_of(name);
    const Number right = read_assignment();
    return store(name, operation == '\0' ? right : apply(operation, before, right));
  }

  Number read_terms(std::string_view signs) {
    const auto read_one = [&] { return signs == "+-" ? read_terms("*/%") : read_factor(); };
    Number result = read_one();
    while (const char operation = take_one_of(signs)) result = apply(operation, result, read_one());
    return result;
  }

  Number read_factor() {
    if (take("(")) {
      const Number inner = read_assignment();
      modelled_ = take(")") && modelled_;
      return inner;
    }
    if (const char sign = take_one_of("+-")) {
      if (!starts_with(rest_, {&sign, 1})) return apply(sign, 0, read_factor());
      rest_.remove_prefix(1);
      const std::string_view name = take_name();
      modelled_ = modelled_ && !name.empty();
      return name.empty() ? std::nullopt : store(name, apply(sign, value_of(name), 1));
    }
    if (const std::string_view name = take_name(); !name.empty()) {
      const Number value = value_of(name);
      if (take("++")) store(name, apply('+', value, 1));
      if (take("--")) store(name, apply('-', value, 1));
      return value;
    }
    const std::string_view digits = rest_.substr(0, rest_.find_first_not_of("0123456789"));
    modelled_ = modelled_ && !digits.empty();
    take(digits);
    return decimal(digits);
  }

  std::string_view rest_;
  Span source_;
  State& state_;
  bool has_default_;
  bool modelled_ = true;
};

/// Whether the name `word` of `expression` is stepped or assigned.
bool is_target(std::string_view expression, std::string_view word) {
  const auto start = static_cast<std::size_t>(word.data() - expression.data());
  const std::string_view before =
      trim(expression.substr(start - std::min<std::size_t>(start, 16), std::min<std::size_t>(start, 16)));
  std::string_view after = trim(expression.substr(start + word.size(), 16));
  if (starts_with(after, "++") || starts_with(after, "--") || starts_with(after, "[") ||
      ends_with(before, "++") || ends_with(before, "--"))
    return true;
  if (!strip_prefix(after, "<<") && !strip_prefix(after, ">>") && !after.empty() &&
      contains("+-*/%&|^", after.front()))
    after.remove_prefix(1);
  return starts_with(after, "=") && !starts_with(after, "==");
}

}  // namespace

std::vector<std::string_view> words_of_expression(std::string_view expression) {
  std::vector<std::string_view> words;
  for (std::size_t start = 0, end = 0; start < expression.size(); start = end + 1) {
    for (end = start; end < expression.size() && is_word_char(expression[end]);) ++end;
    if (end > start) words.push_back(expression.substr(start, end - start));
  }
  return words;
}

MappedText calculate(const MappedText& expression, Span source, State& state) {
  constexpr std::size_t longest_expression = 256;  // Which also bounds the depth of its brackets.
  const std::string_view text = expression.text();
  for (const std::string_view word : words_of_expression(text)) state.escape(word, source);
  Number result;
  Calculator calculator{expression, source, state};
  if (text.size() <= longest_expression && calculator.run(result)) return calculator.text_of(result);
  if (text.size() > 16 * longest_expression) {
    state.forget_all();
    return MappedText::unknown(source);
  }
  for (const std::string_view word : words_of_expression(text)) {
    if (is_target(text, word)) state.assign(word, Value::unknown());
  }
  return MappedText::unknown(source);
}

}  // namespace detail::shell
TPUTOPO_END_NAMESPACE
