// How a value becomes the number or the truth that a parameter wants.
#pragma once
#include "core/basics.cl"

// For anything but text.
FN double plain_number(Value x) { return x.tag == BLANK ? 0 : x.number; }

FN Result to_number(Env env, Value x) {
  if (x.tag != TEXT) return number(plain_number(x));
  const double converted = text_number(env, x.number);
  return unless(!is_finite(converted), VALUE, converted);
}

FN Result to_strict_number(Env env, Value x) {
  return x.tag == BOOLEAN && !is_open_formula(env) ? error(VALUE) : to_number(env, x);
}

// For anything but text.
FN bool plain_logical(Value x) { return plain_number(x) != 0; }

// Whether text spells a word of at most eight ASCII letters, packed with the last one lowest.
FN bool spells(Spelling text, u64 word) {
  for (int i = text.length - 1; i >= 0; --i, word >>= 8) {
    if (word == 0 || text.letters[i] != (word & 0xff)) return false;
  }
  return word == 0;
}

FN Result to_logical(Env env, Value x) {
  if (x.tag != TEXT) return number(plain_logical(x) ? 1 : 0);
  const Spelling text = text_spelling(env, x.number);
  if (spells(text, 0x74727565)) return number(1);
  return unless(!spells(text, 0x66616c7365), VALUE, 0);
}

// For a value given directly to AND and its kin, which pass over text that names no truth.
FN Value to_listed_logical(Env env, Value x) {
  const Result truth = to_logical(env, x);
  if (truth.error && is_open_formula(env)) return error_value(truth.error);
  return tagged(truth.number, truth.error ? BLANK : BOOLEAN);
}
