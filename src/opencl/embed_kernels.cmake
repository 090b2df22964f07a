# Writes OUTPUT, a C++ file that holds every .cl file under ROOT.

file(GLOB_RECURSE names RELATIVE ${ROOT} ${ROOT}/*.cl)
set(rows "")
foreach(name IN LISTS names)
  file(READ ${ROOT}/${name} text)
  string(APPEND rows "    {\"${name}\", R\"kernel_file(${text})kernel_file\"sv},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"opencl/definitions.hpp\"

namespace filldown::opencl {

using namespace std::string_view_literals;

constexpr SourceFile files[] = {
${rows}};

std::span<const SourceFile> kernel_files() { return files; }

}  // namespace filldown::opencl
")
