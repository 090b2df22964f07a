#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "filldown/workbook.hpp"

namespace filldown::analysis_test {

/// Of one sheet, with these entries down column A.
inline Workbook column_book(const std::vector<std::string>& entries) {
  Workbook book;
  EXPECT_TRUE(book.add_sheet("Data"));
  std::int32_t row = 0;
  for (const std::string& typed : entries) {
    EXPECT_FALSE(book.enter({{0, row++, 0, 1, 1}}, typed)) << typed;
  }
  return book;
}

inline std::vector<Area> areas(const Workbook& book, const std::string& address) {
  return {*book.find_area(address)};
}

}  // namespace filldown::analysis_test
