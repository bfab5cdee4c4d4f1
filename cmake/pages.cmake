# Gives the dashboard layer a source that defines files(), with each file of src/dashboard/web.
function(embed_pages)
  set(folder ${PROJECT_SOURCE_DIR}/src/dashboard/web)
  file(GLOB_RECURSE paths RELATIVE ${folder} CONFIGURE_DEPENDS
    ${folder}/*.html ${folder}/*.css ${folder}/*.js ${folder}/*.svg)
  foreach(path IN LISTS paths)
    string(MAKE_C_IDENTIFIER ${path} name)
    string(APPEND arrays "const unsigned char ${name}[] = {\n#embed \"${folder}/${path}\"\n};\n")
    string(APPEND entries "{\"${path}\", ${name}},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/pages.cpp CONTENT [[
#include "dashboard/files.h"
namespace drumlin::dashboard {
${arrays}
const File all[] = {
${entries}};
std::span<const File> files() { return all; }
}
]])
  target_sources(dashboard PRIVATE ${PROJECT_BINARY_DIR}/pages.cpp)
endfunction()
