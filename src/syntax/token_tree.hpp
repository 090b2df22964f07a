// A token array whose shape and contents have been checked, seen as a tree.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "filldown/tokens.hpp"

namespace filldown::syntax {

// A subtree is named by the index of its last token.
class TokenTree {
 public:
  // Borrows the tokens. Trusts nothing in them, but does not look names up.
  static Expected<TokenTree> of(std::span<const Token> tokens, const Limits& limits);

  std::int32_t root() const { return static_cast<std::int32_t>(tokens_.size()) - 1; }
  const Token& operator[](std::int32_t index) const { return tokens_[index]; }
  // From left to right.
  std::vector<std::int32_t> operands(std::int32_t index) const;
  std::size_t position(std::int32_t index) const { return tokens_[index].position.value_or(index); }

 private:
  explicit TokenTree(std::span<const Token> tokens) : tokens_(tokens) {}

  std::span<const Token> tokens_;
  // The first token of each subtree.
  std::vector<std::int32_t> starts_;
};

// Whether its sheets are in order, and every coordinate lies on a sheet for some cell.
bool is_valid(const Reference& reference);

Diagnostic too_deep(const Limits& limits, std::size_t position);
Diagnostic too_many_tokens(const Limits& limits);

}  // namespace filldown::syntax
