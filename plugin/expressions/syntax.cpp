#include "plugin/expressions/syntax.h"

#include <algorithm>
#include <array>
#include <optional>

#include "formatter/base/text.h"

namespace tensorpeek {
namespace {

using NodeKind = Node::Kind;

constexpr size_t longest_source = 8192;
constexpr int deepest_tree = 100;

/// Words that take parentheses and are not functions.
constexpr auto type_keywords = std::to_array<std::string_view>(
    {"alignof", "bool", "char", "const_cast", "decltype", "double", "dynamic_cast", "float", "int",
     "int64_t", "long", "reinterpret_cast", "short", "size_t", "sizeof", "static_cast", "unsigned",
     "void"});

/// The levels are C's, with `@` beside `*`. It returns 0 for a token that is not a binary operator.
int precedence_of(const Token& token) {
  constexpr auto levels =
      std::to_array<std::string_view>({" || ", " && ", " | ", " ^ ", " & ",
                                       " == != ", " < <= > >= ", " << >> ", " + - ", " * / % @ "});
  if (token.kind != Token::Kind::symbol) return 0;
  const std::string word = fmt::format(" {} ", token.text);
  const auto* level =
      std::ranges::find_if(levels, [&](std::string_view one) { return one.find(word) != npos; });
  return level == levels.end() ? 0 : static_cast<int>(level - levels.begin()) + 1;
}

bool is_opening(const Token& token) { return token.is("(") || token.is("[") || token.is("{"); }
bool is_closing(const Token& token) { return token.is(")") || token.is("]") || token.is("}"); }

int depth_of(const Node& node) {
  int deepest = 0;
  for (const Node& child : node.children) deepest = std::max(deepest, depth_of(child));
  return deepest + 1;
}

class Parser {
 public:
  Parser(std::string_view source, const FileTest& is_file, int depth)
      : tokens_(tokenize(source, is_file)), is_file_(is_file), depth_(depth) {}

  bool is_too_deep = false;

  Node parse_all() {
    std::vector<Node> items = parse_items(Context::top);
    if (items.size() == 1 && (at_ == 0 || !tokens_[at_ - 1].is(","))) return std::move(items[0]);
    return made(NodeKind::list, 0, tokens_[0].text, std::move(items));
  }

 private:
  enum class Context : uint8_t { top, group, subscript, call };
  using Parsed = std::optional<Node>;

  const Token& peek() const { return tokens_[at_]; }
  bool take(std::string_view symbol) {
    const bool is_there = peek().is(symbol);
    at_ += is_there ? 1 : 0;
    return is_there;
  }
  std::nullopt_t give_up(std::string_view expected) {
    expected_ = expected;
    return std::nullopt;
  }

  /// Makes a node of the tokens from `first` up to the current one.
  Node made(NodeKind kind, size_t first, std::string_view symbol,
            std::vector<Node> children = {}) const {
    const char* begin = tokens_[first].text.data();
    const char* end =
        at_ > first ? tokens_[at_ - 1].text.data() + tokens_[at_ - 1].text.size() : begin;
    // A bound that is left out stands at the next token, which may be after some spaces.
    if (!children.empty()) end = std::max(end, children.back().text.data());
    return {kind, {begin, end}, symbol, std::move(children)};
  }

  template <class... Nodes>
  static std::vector<Node> nodes(Nodes... each) {
    std::vector<Node> all;
    (all.push_back(std::move(each)), ...);
    return all;
  }

  bool ends_item(Context context) const {
    return peek().kind == Token::Kind::end || peek().is(",") ||
           (context != Context::top && is_closing(peek())) ||
           (context == Context::subscript && peek().is(":"));
  }

  std::vector<Node> parse_items(Context context) {
    std::vector<Node> items;
    do {
      const size_t first = at_;
      std::vector<Node> bounds = nodes(parse_item(context));
      while (context == Context::subscript && take(":")) bounds.push_back(parse_item(context));
      items.push_back(bounds.size() == 1
                          ? std::move(bounds[0])
                          : made(NodeKind::slice, first, tokens_[first].text, std::move(bounds)));
    } while (take(","));
    if (items.size() > 1 && items.back().kind == NodeKind::empty) items.pop_back();
    return items;
  }

  Node parse_item(Context context) {
    const size_t first = at_;
    const Token token = peek();
    if (ends_item(context)) return made(NodeKind::empty, first, token.text);
    if (context == Context::call && token.kind == Token::Kind::name && tokens_[at_ + 1].is("=")) {
      at_ += 2;
      std::vector<Node> value = nodes(parse_item(Context::group));
      return made(NodeKind::keyword, first, token.text, std::move(value));
    }
    // A string by itself is a key or an argument. Anywhere else, quotes only keep spaces together.
    if (token.is("...") || (token.kind == Token::Kind::string && context >= Context::subscript)) {
      ++at_;
      if (ends_item(context))
        return made(token.is("...") ? NodeKind::ellipsis : NodeKind::string, first, token.text);
      --at_;
    }
    Parsed node = parse_conditional();
    if (node && ends_item(context)) return *std::move(node);

    const std::string_view stopped_at = peek().text;
    const std::string_view expected = node ? "an operator" : expected_;
    at_ = first;
    for (int open = 0; peek().kind != Token::Kind::end && (open > 0 || !ends_item(context)); ++at_)
      open += (is_opening(peek()) ? 1 : 0) - (is_closing(peek()) ? 1 : 0);
    Node native = made(NodeKind::native, first, stopped_at);
    native.expected = expected;
    return native;
  }

  Parsed parse_conditional() {
    const size_t first = at_;
    Parsed test = parse_binary(1);
    const std::string_view symbol = peek().text;
    if (!test || !take("?")) return test;
    Parsed one = parse_binary(1);
    if (!one || !take(":")) return one ? give_up("':'") : std::nullopt;
    Parsed other = parse_binary(1);
    if (!other) return other;
    return made(NodeKind::native, first, symbol,
                nodes(*std::move(test), *std::move(one), *std::move(other)));
  }

  Parsed parse_binary(int lowest) {
    const size_t first = at_;
    Parsed left = parse_unary();
    for (int length = 0; left && precedence_of(peek()) >= lowest; ++length) {
      const Token token = tokens_[at_++];
      Parsed right = parse_binary(precedence_of(token) + 1);
      if (!right || is_past_limit(length)) return std::nullopt;
      left = made(NodeKind::binary, first, token.text, nodes(*std::move(left), *std::move(right)));
    }
    return left;
  }

  bool is_past_limit(int depth) { return is_too_deep = is_too_deep || depth > deepest_tree; }

  Parsed parse_unary() {
    Parsed node = is_past_limit(++depth_) ? std::nullopt : parse_prefixed();
    --depth_;
    return node;
  }

  Parsed parse_prefixed() {
    const size_t first = at_;
    const std::string_view symbol = peek().text;
    // As in Python, a power binds more tightly than a sign before it, and less than a `*` or `&`.
    if (take("-") || take("+") || take("~") || take("!")) {
      Parsed operand = parse_unary();
      return operand ? Parsed(made(NodeKind::unary, first, symbol, nodes(*std::move(operand))))
                     : std::nullopt;
    }
    Parsed base = parse_indirection(0);
    const std::string_view stars = peek().text;
    if (!base || !take("**")) return base;
    Parsed exponent = parse_unary();
    return exponent ? Parsed(made(NodeKind::binary, first, stars,
                                  nodes(*std::move(base), *std::move(exponent))))
                    : std::nullopt;
  }

  Parsed parse_indirection(int depth) {
    const size_t first = at_;
    const std::string_view symbol = peek().text;
    if (is_past_limit(depth)) return std::nullopt;
    if (take("*") || take("&")) {
      Parsed operand = parse_indirection(depth + 1);
      return operand ? Parsed(made(NodeKind::unary, first, symbol, nodes(*std::move(operand))))
                     : std::nullopt;
    }
    Parsed primary = parse_primary();
    if (!primary || !is_cast(*primary))
      return primary ? parse_postfix(*std::move(primary), first) : std::nullopt;
    Parsed operand = parse_unary();
    return operand ? Parsed(made(NodeKind::native, first, symbol, nodes(*std::move(operand))))
                   : std::nullopt;
  }

  /// Whether the node that has just been parsed is a type in parentheses, with an operand after it.
  bool is_cast(const Node& node) const {
    if (!node.text.starts_with('(')) return false;
    const Token& next = peek();
    if (next.kind == Token::Kind::name || next.kind == Token::Kind::number) return true;
    const bool is_type =
        !node.is_well_formed() || std::ranges::count(type_keywords, node.bare().text) > 0;
    if (is_type) return next.is("(") || next.is("*") || next.is("&") || next.is("-");
    return next.is("(") && node.bare().kind == NodeKind::name;
  }

  /// Parses the items after an opening bracket, and then the bracket that closes it.
  std::optional<std::vector<Node>> parse_bracketed(Context context) {
    const char opening = tokens_[at_++].text[0];
    const std::string_view closing = std::string_view(
                                         "')'"
                                         "']'"
                                         "'}'")
                                         .substr(3 * std::string_view("([{").find(opening), 3);
    std::vector<Node> items = parse_items(context);
    if (!take(closing.substr(1, 1))) return give_up(closing);
    if (context != Context::subscript && items.size() == 1 && items[0].kind == NodeKind::empty)
      items.clear();
    return items;
  }

  Parsed parse_primary() {
    const size_t first = at_;
    const Token token = peek();
    if (is_opening(token)) {
      auto items = parse_bracketed(Context::group);
      if (!items) return std::nullopt;
      const bool is_group = token.is("(") && items->size() == 1 && !tokens_[at_ - 2].is(",");
      return made(is_group ? NodeKind::group : NodeKind::list, first, token.text,
                  *std::move(items));
    }
    if (token.kind == Token::Kind::symbol || token.kind == Token::Kind::end)
      return give_up("an operand");
    ++at_;
    if (token.kind != Token::Kind::string)
      return made(static_cast<NodeKind>(token.kind), first, token.text);

    const std::string_view quoted = token.text.substr(1, token.text.size() - 2);
    if (is_file_ && is_file_(quoted)) return made(NodeKind::file, first, quoted);
    Parser inner(quoted, is_file_, depth_);
    std::vector<Node> content = nodes(inner.parse_all());
    is_too_deep = is_too_deep || inner.is_too_deep;
    return made(NodeKind::group, first, token.text, std::move(content));
  }

  Parsed parse_postfix(Node node, size_t first) {
    for (int length = 0; !is_past_limit(length); ++length) {
      const Token token = peek();
      if (take(".") || take("->")) {
        if (peek().kind != Token::Kind::name) return give_up("the name of a member");
        const std::string_view name = tokens_[at_++].text;
        node = made(NodeKind::member, first, name, nodes(std::move(node)));
      } else if (token.is("(") || token.is("[")) {
        auto items = parse_bracketed(token.is("(") ? Context::call : Context::subscript);
        if (!items) return std::nullopt;
        const std::string_view symbol = token.is("(") ? node.symbol : token.text;
        items->insert(items->begin(), std::move(node));
        node = made(token.is("(") ? NodeKind::call : NodeKind::subscript, first, symbol,
                    *std::move(items));
      } else {
        return node;
      }
    }
    return std::nullopt;
  }

  std::vector<Token> tokens_;
  const FileTest& is_file_;
  size_t at_ = 0;
  int depth_;
  std::string_view expected_;
};

}  // namespace

bool Node::is_arrow() const {
  return trim(text.substr(0, text.size() - symbol.size())).ends_with("->");
}

bool Node::is_well_formed() const {
  return expected.empty() && std::ranges::all_of(children, &Node::is_well_formed);
}

Result<Node> parse(std::string_view source, const FileTest& is_file) {
  if (source.size() > longest_source)
    return fail("the expression has {} characters, and the limit is {}", source.size(),
                longest_source);
  if (trim(source).empty()) return Node{NodeKind::empty, source, source};
  Parser parser(source, is_file, 0);
  Node tree = parser.parse_all();
  if (parser.is_too_deep || depth_of(tree) > deepest_tree)
    return fail(
        "the expression is over {} levels deep, which is the limit: take a snapshot of a part",
        deepest_tree);
  return tree;
}

bool has_call(std::string_view expression) {
  if (expression.find('(') == npos) return false;
  const std::vector<Token> tokens = tokenize(expression, nullptr);
  std::vector<size_t> open;
  bool closes_dereference = false;
  for (size_t i = 0; tokens[i].kind != Token::Kind::end; ++i) {
    const Token& token = tokens[i];
    const bool is_type = token.is("(") && tokens[i + 1].is("*") && tokens[i + 2].is(")");
    if (token.is("(") && i > 0 && !is_type) {
      // What is called is a name, `table[i]` or `(*pointer)`.
      const Token& before = tokens[i - 1];
      const bool is_function =
          before.kind == Token::Kind::name &&
          std::ranges::count(type_keywords, before.text.substr(0, before.text.find('<'))) == 0;
      if (is_function || before.is("]") || closes_dereference) return true;
    }
    closes_dereference =
        token.is(")") && !open.empty() && tokens[open.back() + 1].is("*") && i > open.back() + 2;
    if (token.is("(")) open.push_back(i);
    if (token.is(")") && !open.empty()) open.pop_back();
  }
  return false;
}

bool is_member_path(std::string_view expression) {
  const std::vector<Token> tokens = tokenize(expression, nullptr);
  for (size_t i = 0; i + 1 < tokens.size(); ++i) {
    if (i % 2 == 0 ? tokens[i].kind != Token::Kind::name
                   : !tokens[i].is(".") && !tokens[i].is("->"))
      return false;
  }
  return tokens.size() % 2 == 0;
}

std::string_view root_name(std::string_view expression) {
  const auto tree = parse(expression);
  for (const Node* node = tree ? &*tree : nullptr; node != nullptr; node = node->children.data()) {
    if (node->kind == NodeKind::name) return node->text;
    const bool is_step =
        node->kind == NodeKind::member || node->kind == NodeKind::subscript ||
        node->kind == NodeKind::group ||
        (node->kind == NodeKind::unary && (node->symbol == "*" || node->symbol == "&"));
    if (!is_step) break;
  }
  return {};
}

Result<std::pair<std::string_view, std::string_view>> split_in_two(std::string_view line,
                                                                   const FileTest& is_file) {
  const Node whole = TRY(parse(line, is_file));
  const auto at_commas = split_unnested(line, ",");
  auto words = at_commas.size() > 1 ? at_commas : split_unnested(line, " \t");
  std::erase(words, "");
  if (words.size() == 2) return std::pair(words[0], words[1]);
  if (words.size() < 2 || at_commas.size() > 1)
    return fail("expected two tensors, found {}", words.size());

  const auto is_operand = [&](std::string_view text) {
    return parse(text, is_file).value_or(Node{.expected = "less"}).is_well_formed();
  };
  std::vector<std::pair<std::string_view, std::string_view>> splits;
  for (size_t i = 1; i < words.size() && words.size() <= deepest_tree; ++i) {
    const auto start = static_cast<size_t>(words[i].data() - line.data());
    // An operator with a space on each side is binary, and so starts no operand.
    if (is_operand(words[i]) || words[i].size() > 2)
      splits.emplace_back(trim(line.substr(0, start)), line.substr(start));
    if (!splits.empty() && (!is_operand(splits.back().first) || !is_operand(splits.back().second)))
      splits.pop_back();
  }
  if (splits.size() == 1) return splits[0];
  return fail(
      "expected two tensors, found {}: put a comma between the two",
      splits.empty() && whole.is_well_formed() ? "1" : fmt::format("{} words", words.size()));
}

}  // namespace tensorpeek
