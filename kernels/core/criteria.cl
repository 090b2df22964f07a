// Whether a cell meets a criterion, and whether text matches a pattern. Case never counts.
//
// A criterion arrives split into a relation and an operand:
//
//   7, "7", "=7"   EQUAL_TO 7            "a", "=a"   EQUAL_TO "a"      "a*"     LIKE "a*"
//   a blank        EQUAL_TO 0            "#N/A"      EQUAL_TO #N/A     "<>a*"   UNLIKE "a*"
//   "="            EQUAL_TO a blank      "<>"        NOT_EQUAL_TO a blank
//   ""             EMPTY, with a blank   ">=b"       AT_LEAST "b"
#pragma once
#include "core/basics.cl"

// Only LIKE and UNLIKE read their operand as a pattern, so every EQUAL_TO can go by a hash index.
enum { EQUAL_TO, NOT_EQUAL_TO, LESS_THAN, AT_MOST, GREATER_THAN, AT_LEAST, LIKE, UNLIKE, EMPTY };

// One more bit of Env.dialect: all text converts to zero, so that conversion says nothing about it.
enum { TEXT_IS_ZERO = 128 };

// The split of a criterion that is not text.

FN double plain_relation(Value criterion) {
  (void)criterion;
  return EQUAL_TO;
}

FN Value plain_operand(Value criterion) {
  const bool blank = criterion.tag == BLANK;
  return tagged(blank ? 0 : criterion.number, blank ? (Code)NUMBER : criterion.tag);
}

FN bool is_wildcard_sign(uint c) { return c == '*' || c == '?' || c == '~'; }

FN bool is_regex_sign(uint c) {
  return c == '$' || (c >= '(' && c <= '+') || c == '.' || c == '?' || (c >= '[' && c <= '^') ||
         (c >= '{' && c <= '}');
}

// Whether a letter means more than itself in the dialect's patterns.
FN bool is_special_letter(Env env, uint c) {
  return ((env.dialect & WILDCARDS) != 0 && is_wildcard_sign(c)) ||
         ((env.dialect & REGULAR_EXPRESSIONS) != 0 && is_regex_sign(c));
}

FN bool has_special_letter(Env env, Spelling text) {
  for (int i = 0; i < text.length; ++i) {
    if (is_special_letter(env, text.letters[i])) return true;
  }
  return false;
}

// Whether `text_matches` can differ from `text_same` for this key.
FN bool is_pattern(Env env, double id) {
  return (env.dialect & MATCH_PART) != 0 || has_special_letter(env, text_spelling(env, id));
}

// Where the leftmost match of a pattern begins, or -1. Only the latest `*` is ever retried, since
// it can take whatever an earlier one could: the cost is at most the product of the lengths. Unless
// `wild`, every letter stands for itself. Unless `part`, the match must cover the whole text.
FN int find_wildcards(Spelling pattern, Spelling text, bool wild, bool part) {
  int p = 0;
  int t = 0;
  int retry_p = part ? 0 : -1;
  int retry_t = 0;
  int start = 0;
  while (p < pattern.length || (!part && t < text.length)) {
    const bool more = p < pattern.length;
    const uint c = more ? pattern.letters[p] : 0;
    if (wild && c == '*') {
      retry_p = ++p;
      retry_t = t;
      continue;
    }
    if (t == text.length) return -1;
    const bool escapes =
        wild && c == '~' && p + 1 < pattern.length && is_wildcard_sign(pattern.letters[p + 1]);
    const uint wanted = escapes ? pattern.letters[p + 1] : c;
    if (more && ((wild && c == '?') || wanted == text.letters[t])) {
      p += escapes ? 2 : 1;
      t += 1;
    } else {
      if (retry_p < 0) return -1;
      p = retry_p;
      t = ++retry_t;
      if (p == 0) start = t;
    }
  }
  return start;
}

// Whether text matches a criterion or a lookup key, by the dialect's rules for patterns.
FN bool text_matches(Env env, double pattern, double id) {
  const Spelling wanted = text_spelling(env, pattern);
  if ((env.dialect & REGULAR_EXPRESSIONS) != 0 && has_special_letter(env, wanted)) {
    return text_matches_regex(env, pattern, id);
  }
  return find_wildcards(wanted, text_spelling(env, id), (env.dialect & WILDCARDS) != 0,
                        (env.dialect & MATCH_PART) != 0) >= 0;
}

// Criteria compare values of one type only.
FN Code criterion_type(Env env, Value x) { return is_numeric(env, x) ? (Code)NUMBER : x.tag; }

// Whether EQUAL_TO a number also takes text whose `text_number` is that number. NOT_EQUAL_TO takes
// such text as well, as it does in Excel.
FN bool criteria_read_text(Env env) { return (env.dialect & TEXT_IS_ZERO) == 0; }

FN bool same_value(Env env, Value a, Value b) {
  if (criterion_type(env, a) != criterion_type(env, b)) return false;
  if (a.tag == TEXT) return text_same(env, a.number, b.number);
  return a.tag == BLANK || a.number == b.number;
}

FN bool meets_equality(Env env, Value x, Value operand) {
  if (x.tag == TEXT && operand.tag == NUMBER) {
    return criteria_read_text(env) && text_number(env, x.number) == operand.number;
  }
  return same_value(env, x, operand);
}

FN bool meets_inequality(Env env, Value x, int relation, Value operand) {
  if (x.tag == BLANK || criterion_type(env, x) != criterion_type(env, operand)) return false;
  env.dialect &= ~CASE_SENSITIVE;
  const double a = x.tag == TEXT ? text_order(env, x.number, operand.number) : x.number;
  const double b = x.tag == TEXT ? 0 : operand.number;
  if (a == b) return relation == AT_MOST || relation == AT_LEAST;
  return (a < b) == (relation == LESS_THAN || relation == AT_MOST);
}

FN bool satisfies(Env env, Value x, int relation, Value operand) {
  if (relation == EQUAL_TO) return meets_equality(env, x, operand);
  if (relation == NOT_EQUAL_TO) return !same_value(env, x, operand);
  if (relation <= AT_LEAST) return meets_inequality(env, x, relation, operand);
  if (relation == EMPTY) {
    return x.tag == BLANK || (x.tag == TEXT && text_spelling(env, x.number).length == 0);
  }
  return (x.tag == TEXT && text_matches(env, operand.number, x.number)) == (relation == LIKE);
}
