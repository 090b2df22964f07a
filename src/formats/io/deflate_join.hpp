// libdeflate only writes whole streams. Joining them lets a part be packed piece by piece, as it is
// written, so that it is never held unpacked.
#pragma once

#include <string>

namespace filldown::formats {

/// Makes a DEFLATE stream (RFC 1951) end on a byte and in a block that is not final, so that
/// another stream appended to it continues it. The stream must be valid: this is not for input.
void leave_open(std::string& stream);

}  // namespace filldown::formats
