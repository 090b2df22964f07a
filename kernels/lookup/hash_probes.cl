// Exact lookups through a hash table with linear probing.
//
// A table is a flat array of 64-bit words: a header, slots, and a dense part. A slot is two words:
// the bits of a key, then 8 times its position plus its type. That second word is 0 in an empty
// slot, and one slot at least is empty.
//
// If the keys of one type are whole numbers that lie close together, as ids and text classes do,
// they take no slots. The dense part then has a 32-bit position for each number from the lowest on,
// in as little as an eighth of the memory.
#pragma once
#include "lookup/search.cl"

// The header. The dense part's length and its lowest key are doubles.
enum { SLOT_COUNT, DENSE_KEY_TYPE, DENSE_KEY_COUNT, DENSE_KEY_LOW, FIRST_SLOT };
enum { NO_KEY_TYPE = 8 };

// Equal just for the values that `same_value` takes to be the same.
typedef struct {
  u64 bits;
  u64 type;
} KeyCode;

FN KeyCode code_of_number(double x, Code type) {
  // Adding zero turns -0 into 0.
  const KeyCode code = {as_ulong(x + 0.0), (u64)type};
  return code;
}

FN KeyCode key_code(Env env, Value x) {
  if (x.tag == TEXT) return code_of_number(text_class(env, x.number), TEXT);
  return code_of_number(x.tag == BLANK ? 0 : x.number, criterion_type(env, x));
}

// The word at which the search for a key starts. Whole numbers differ in their high bits alone,
// which a product does not spread; hence the shifts.
FN u64 home_word(Flat table, KeyCode code) {
  const u64 once = (code.bits ^ (code.bits >> 32)) * 0x9e3779b97f4a7c15;
  const u64 twice = (once ^ (once >> 32)) * 0xd6e8feb86659fd93;
  return FIRST_SLOT + 2 * (((twice >> 32) * as_ulong(table[SLOT_COUNT])) >> 32);
}

FN bool ends_search(Flat table, u64 at, KeyCode code) {
  const u64 mark = as_ulong(table[at + 1]);
  return (((as_ulong(table[at]) ^ code.bits) | ((mark & 7) ^ code.type)) == 0) | (mark == 0);
}

FN u64 end_of_slots(Flat table) { return FIRST_SLOT + 2 * as_ulong(table[SLOT_COUNT]); }

FN u64 next_word(Flat table, u64 at) {
  return at + 2 == end_of_slots(table) ? (u64)FIRST_SLOT : at + 2;
}

FN int position_at_word(Flat table, u64 at) { return (int)(as_ulong(table[at + 1]) >> 3); }

// The first word of the slot that holds a key, or of the empty one where it belongs.
FN u64 key_word(Flat table, KeyCode code) {
  for (u64 at = home_word(table, code);; at = next_word(table, at)) {
    if (ends_search(table, at, code)) return at;
  }
}

FN int hashed_position(Flat table, KeyCode code) {
  return position_at_word(table, key_word(table, code));
}

FN bool is_dense_type(Flat table, u64 type) { return as_ulong(table[DENSE_KEY_TYPE]) == type; }

FN int dense_key_position(Flat table, double key) {
  const double offset = key - table[DENSE_KEY_LOW];
  const int i = (int)((offset >= 0) & (offset < table[DENSE_KEY_COUNT]) ? offset : 0);
  const u64 pair = as_ulong(table[end_of_slots(table) + (i >> 1)]);
  // The offset may have been rounded, and this sum is exact.
  return table[DENSE_KEY_LOW] + i == key ? (int)((pair >> (32 * (i & 1))) & 0xffffffff) : 0;
}

FN int position_of_code(Flat table, KeyCode code) {
  if (is_dense_type(table, code.type)) return dense_key_position(table, as_double(code.bits));
  return hashed_position(table, code);
}

FN double probe_number(Value key, Flat table) {
  return position_of_code(table, code_of_number(key.number, NUMBER));
}

FN double probe_equal(Env env, Value key, Flat table) {
  return position_of_code(table, key_code(env, key));
}

// `patterns` is a table of the keys that are patterns, by text id. Its positions are one too high,
// so that a pattern that matches nothing is in it too.
FN double probe_matching(Env env, Value key, Flat table, Flat patterns) {
  if (key.tag == TEXT && as_ulong(patterns[SLOT_COUNT]) > 1) {
    const int next = hashed_position(patterns, code_of_number(key.number, TEXT));
    if (next != 0) return next - 1;
  }
  return probe_equal(env, key, table);
}

// For keys that are not known in advance, as in a recurrence.
FN double probe_or_scan(Env env, Value key, Range cells, double axis, double reading,
                        double backward, Flat table) {
  if (key.tag == TEXT && is_pattern(reading_keys(env, (int)reading), key.number)) {
    return find_equal(env, key, cells, axis, reading, backward);
  }
  return probe_equal(env, key, table);
}
