#include "plugin/libraries/defined/formula.h"

#include <algorithm>

#include "formatter/base/text.h"
#include "plugin/runtime/containers.h"
#include "plugin/target/type_name.h"

namespace tensorpeek {
namespace {

Result<int64_t> apply_operator(int64_t left, char symbol, int64_t right) {
  const bool divides = symbol == '/' || symbol == '%';
  if (divides && right == 0) return fail("it divides by 0");
  if (divides && (left != INT64_MIN || right != -1))
    return symbol == '/' ? left / right : left % right;
  int64_t result = 0;
  if (divides || (symbol == '+' && __builtin_add_overflow(left, right, &result)) ||
      (symbol == '-' && __builtin_sub_overflow(left, right, &result)) ||
      (symbol == '*' && __builtin_mul_overflow(left, right, &result)))
    return fail("{} {} {} does not fit in 64 bits", left, symbol, right);
  return result;
}

}  // namespace

class Formula::Parser {
 public:
  explicit Parser(std::string_view text) : text_(text), rest_(text) {}

  Result<std::vector<Step>> parse() && {
    TRY(sum(0));
    if (!trim(rest_).empty()) return not_a_formula();
    return std::move(steps_);
  }

 private:
  Failure not_a_formula() const {
    return fail(
        "expected an integer such as rows + 2, <1> or values.size(), found '{}'; no other function "
        "is known, and none is called",
        printable(text_));
  }

  /// Takes the next character if it is one of these. Otherwise this returns 0.
  char take(std::string_view characters) {
    rest_ = trim(rest_);
    if (rest_.empty() || characters.find(rest_.front()) == npos) return 0;
    return std::exchange(rest_, rest_.substr(1)).front();
  }

  /// Constants are combined at once, so that their errors show when the file is loaded.
  Result<void> add_operation(char symbol) {
    const Step& right = steps_.back();
    Step& left = steps_[steps_.size() - 2];
    const bool is_right_known = right.kind == Step::Kind::constant;
    if (is_right_known && left.kind == Step::Kind::constant) {
      left.number = TRY(apply_operator(left.number, symbol, right.number));
      steps_.pop_back();
      return {};
    }
    if (is_right_known && right.number == 0) TRY(apply_operator(0, symbol, 0));
    steps_.push_back({Step::Kind::operation, symbol});
    return {};
  }

  Result<void> sum(int depth) {
    TRY(product(depth));
    while (const char symbol = take("+-")) {
      TRY(product(depth));
      TRY(add_operation(symbol));
    }
    return {};
  }

  Result<void> product(int depth) {
    TRY(factor(depth));
    while (const char symbol = take("*/%")) {
      TRY(factor(depth));
      TRY(add_operation(symbol));
    }
    return {};
  }

  Result<void> factor(int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) return fail("expected at most {} levels of parentheses", deepest);
    if (const char sign = take("+-")) {
      steps_.emplace_back();
      TRY(factor(depth + 1));
      return add_operation(sign);
    }
    if (take("(") != 0) {
      TRY(sum(depth + 1));
      if (take(")") == 0) return not_a_formula();
      return {};
    }
    const auto step = operand();
    if (!step) return not_a_formula();
    steps_.push_back(*step);
    return {};
  }

  std::optional<Step> operand() {
    if (rest_.starts_with('<')) {
      const std::string_view word = rest_.substr(0, rest_.find('>') + 1);
      const auto position = parse_argument_position(word);
      rest_.remove_prefix(word.size());
      if (!position) return std::nullopt;
      return Step{Step::Kind::template_argument, *position};
    }
    if (rest_.find_first_of("0123456789") == 0) {
      const std::string_view word(rest_.begin(),
                                  std::ranges::find_if_not(rest_, is_identifier_character));
      const auto number = parse_integer(word);
      rest_.remove_prefix(word.size());
      if (!number) return std::nullopt;
      return Step{Step::Kind::constant, *number};
    }
    Step step{Step::Kind::member, 0, take_member_path(rest_)};
    if (step.path.empty()) return std::nullopt;
    if (take("(") == 0) return step;
    if (take(")") == 0 || step.path.size() < 2 ||
        step.path.back() != MemberPath::value_type("size"))
      return std::nullopt;
    step.kind = Step::Kind::length;
    step.path.pop_back();
    return step;
  }

  std::string_view text_, rest_;
  std::vector<Step> steps_;
};

Result<Formula> Formula::parse(std::string_view text) {
  constexpr size_t longest = 10'000;
  if (text.size() > longest)
    return fail("expected at most {} characters, found {}", longest, text.size());
  if (const auto constant = parse_integer(trim(text))) return Formula(*constant);
  Formula formula;
  formula.steps_ = TRY(Parser(text).parse());
  return formula;
}

std::optional<int64_t> Formula::constant() const {
  const bool is_constant = steps_.size() == 1 && steps_.front().kind == Step::Kind::constant;
  return is_constant ? std::optional(steps_.front().number) : std::nullopt;
}

Result<void> Formula::check(const Program& program, const TypePtr& type) const {
  for (const Step& step : steps_) {
    if (step.kind == Step::Kind::template_argument)
      TRY(template_constant(type->name(), step.number));
    TypePtr member = step.path.empty() ? nullptr : TRY(check_members(program, type, step.path));
    if (!member) continue;
    const Type::Kind kind = member->kind();
    if (step.kind == Step::Kind::member && !member->is_integer() && kind != Type::Kind::boolean &&
        kind != Type::Kind::pointer) {
      return fail("expected an integer, found {}{}", printable(member->name()),
                  is_sequence(*member) ? ": add .size() for its length" : "");
    }
    if (step.kind != Step::Kind::length) continue;
    if (is_any_pointer(*member)) member = held_type_of(*member);
    if (member && !is_sequence(*member))
      return fail("expected an array or a container, found {}", printable(member->name()));
  }
  return {};
}

Result<int64_t> Formula::evaluate(const Object& object) const {
  std::vector<int64_t> stack;
  for (const Step& step : steps_) {
    int64_t value = step.number;
    if (step.kind == Step::Kind::template_argument) {
      value = TRY(template_constant(object.type().name(), step.number));
    } else if (step.kind == Step::Kind::member) {
      value = TRY(TRY(follow(object, step.path)).integer());
    } else if (step.kind == Step::Kind::length) {
      const Object found = TRY(unwrap_pointer(TRY(follow(object, step.path))));
      const bool is_pointer = found.type().kind() == Type::Kind::pointer;
      value = TRY(as_sequence(is_pointer ? TRY(found.dereference()) : found)).size;
    } else if (step.kind == Step::Kind::operation) {
      value = TRY(
          apply_operator(stack[stack.size() - 2], static_cast<char>(step.number), stack.back()));
      stack.resize(stack.size() - 2);
    }
    stack.push_back(value);
  }
  return stack.front();
}

std::optional<int64_t> parse_argument_position(std::string_view text) {
  // Types keep a slot for each argument up to the one that is asked for.
  constexpr int64_t last_position = 1023;
  text = trim(text);
  if (!text.starts_with('<') || !text.ends_with('>')) return std::nullopt;
  const auto position = parse_integer(trim(text.substr(1, text.size() - 2)));
  return position >= 0 && position <= last_position ? position : std::nullopt;
}

}  // namespace tensorpeek
