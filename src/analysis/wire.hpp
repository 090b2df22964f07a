// Plans and pieces as bytes. A checksum ends them, and that of a piece covers its plan's too.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/rounds.hpp"

namespace filldown::analysis {

/// It changes with the fields of a plan or a piece.
inline constexpr std::string_view plan_format = "filldown simulation 1";

/// `context` is the format for a plan, and the plan for a piece.
std::string with_checksum(std::string bytes, std::string_view context);

std::string write_plan(Plan plan);
std::string write_piece(Piece piece, std::string_view plan);

/// None for any other bytes.
std::optional<Plan> read_plan(std::string_view bytes);
std::optional<Piece> read_piece(std::string_view bytes, std::string_view plan);

}  // namespace filldown::analysis
