# Writes embedded_tables.cpp from the files listed in `tables`.

set(entries "")
foreach(path IN LISTS tables)
  get_filename_component(name ${path} NAME_WE)
  file(READ ${path} text)
  string(APPEND entries "    {\"${name}\", R\"table(${text})table\"},\n")
endforeach()
file(WRITE embedded_tables.cpp "#include \"table.hpp\"

std::vector<filldown::test::TableFile> filldown::test::table_files() {
  return {
${entries}  };
}
")
