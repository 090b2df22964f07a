// The whole C++ API of the calculation engine.
#pragma once

#include "filldown/cell_format.hpp"  // IWYU pragma: export
#include "filldown/cells.hpp"        // IWYU pragma: export
#include "filldown/columns.hpp"      // IWYU pragma: export
#include "filldown/dependencies.hpp"
#include "filldown/diagnostic.hpp"     // IWYU pragma: export
#include "filldown/dialect.hpp"        // IWYU pragma: export
#include "filldown/engine.hpp"         // IWYU pragma: export
#include "filldown/limits.hpp"         // IWYU pragma: export
#include "filldown/model.hpp"          // IWYU pragma: export
#include "filldown/tokens.hpp"         // IWYU pragma: export
#include "filldown/user_function.hpp"  // IWYU pragma: export
#include "filldown/value.hpp"          // IWYU pragma: export
