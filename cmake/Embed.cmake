# stoker_embed(<target> <function> <folder> <file>...)
#
# Compiles files into a target, so that nothing looks for the source tree at run time. It defines
#   const std::map<std::string, std::string>& stoker::<function>();
# whose keys are the paths of the files relative to <folder>.

if(CMAKE_SCRIPT_MODE_FILE)
  set(entries "")
  foreach(name IN LISTS FILES)
    file(READ ${FOLDER}/${name} text)
    string(APPEND entries "      {\"${name}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "#include <map>\n#include <string>\n\nnamespace stoker {\n"
       "const std::map<std::string, std::string>& ${FUNCTION}() {\n"
       "  static const auto* const files = new std::map<std::string, std::string>{\n${entries}  };\n"
       "  return *files;\n}\n}  // namespace stoker\n")
  return()
endif()

function(stoker_embed target function folder)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
  list(TRANSFORM ARGN PREPEND ${folder}/ OUTPUT_VARIABLE paths)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DFUNCTION=${function} -DFOLDER=${folder}
            "-DFILES=${ARGN}" -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    DEPENDS ${paths} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
    COMMENT "Embedding ${function}"
    VERBATIM)
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES
    COMPILE_OPTIONS -Wno-overlength-strings SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
