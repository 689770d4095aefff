# Downloads of the dependencies that the system lacks. They come from Debian's pool, whose files
# never change and move to its archive when a release retires.

set(STOKER_DOWNLOAD missing CACHE STRING "Which dependencies to download: missing, all or none")
set_property(CACHE STOKER_DOWNLOAD PROPERTY STRINGS missing all none)
if(NOT STOKER_DOWNLOAD MATCHES "^(missing|all|none)$")
  message(FATAL_ERROR "Stoker: STOKER_DOWNLOAD is '${STOKER_DOWNLOAD}'; use missing, all or none")
endif()
set(STOKER_DOWNLOAD_DIR ${PROJECT_BINARY_DIR}/downloads CACHE PATH "Where downloads are kept")
set(STOKER_DEBIAN_MIRRORS https://deb.debian.org/debian https://archive.debian.org/debian
    CACHE STRING "The mirrors to download from, in order")

# Sets `failures` to nothing if `file` is there or comes from one of the URLs that follow.
function(stoker_obtain_file file sha256 failures)
  set(${failures} "" PARENT_SCOPE)
  if(EXISTS ${file})
    file(SHA256 ${file} found)
    if(found STREQUAL sha256)
      return()
    endif()
    set(log "  ${file}: its SHA-256 is ${found}\n")
  endif()
  if(STOKER_DOWNLOAD STREQUAL "none")
    set(${failures} "${log}  STOKER_DOWNLOAD is none\n" PARENT_SCOPE)
    return()
  endif()

  # Builds may share the folder, so the file gets its name only when it is whole.
  string(MD5 build ${PROJECT_BINARY_DIR})
  set(part ${file}.${build})
  foreach(url IN LISTS ARGN)
    message(STATUS "Stoker: downloading ${url}")
    file(DOWNLOAD ${url} ${part} STATUS status INACTIVITY_TIMEOUT 60 TLS_VERIFY ON)
    list(POP_FRONT status code reason)
    if(code EQUAL 0)
      file(SHA256 ${part} found)
      if(found STREQUAL sha256)
        file(RENAME ${part} ${file})
        return()
      endif()
      set(reason "its SHA-256 is ${found}")
    endif()
    file(REMOVE ${part})
    string(APPEND log "  ${url}: ${reason}\n")
  endforeach()
  set(${failures} "${log}  no other source is known\n" PARENT_SCOPE)
endfunction()

# Makes `folder` of an archive's top folder, which in a .deb is usr/. Patterns may follow.
function(stoker_unpack archive folder)
  set(scratch ${folder}.part)
  file(REMOVE_RECURSE ${scratch})
  if(archive MATCHES "\\.deb$")
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch})
    file(GLOB archive ${scratch}/data.tar*)
  endif()
  list(TRANSFORM ARGN PREPEND */)
  file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${scratch}/files PATTERNS ${ARGN})
  file(GLOB top ${scratch}/files/*)
  file(RENAME ${top} ${folder})
  file(REMOVE_RECURSE ${scratch})
endfunction()

# stoker_download(<result> NAME <name> PACKAGE <Debian's> SOURCE <source>... SHA256 <hash>
#                 [ONLY <pattern>...] [OR <another way out>])
#
# Sets <result> to the top folder of an unpacked archive, or of those parts that match ONLY.
# A source is a path under Debian's pool/main/, or a URL.
function(stoker_download result)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;PACKAGE;SHA256;OR" "SOURCE;ONLY")
  string(SUBSTRING ${arg_SHA256} 0 16 key)
  set(folder ${PROJECT_BINARY_DIR}/dependencies/${key})
  set(${result} ${folder} PARENT_SCOPE)
  if(EXISTS ${folder})
    return()
  endif()

  set(urls "")
  foreach(source IN LISTS arg_SOURCE)
    cmake_path(GET source FILENAME name)
    if(NOT source MATCHES "://")
      # Some servers read a plus sign as a space.
      string(REPLACE + %2b source ${source})
      list(TRANSFORM STOKER_DEBIAN_MIRRORS APPEND /pool/main/${source} OUTPUT_VARIABLE source)
    endif()
    list(APPEND urls ${source})
  endforeach()
  set(archive ${STOKER_DOWNLOAD_DIR}/${name})
  stoker_obtain_file(${archive} ${arg_SHA256} failures ${urls})
  if(failures)
    message(FATAL_ERROR "Stoker needs ${arg_NAME}, and could not download it:\n${failures}"
            "Install it (on Debian: ${arg_PACKAGE}), or put ${name}, whose SHA-256 is "
            "${arg_SHA256}, in ${STOKER_DOWNLOAD_DIR}. ${arg_OR}")
  endif()
  stoker_unpack(${archive} ${folder} ${arg_ONLY})
endfunction()

# stoker_find_headers(<result> HEADER <file> [FOLDER <folder>] <stoker_download's arguments>)
#
# Sets <result> to the include folder that holds <file>: the system's, or <folder> of a download.
function(stoker_find_headers result)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;FOLDER" "")
  if(NOT STOKER_DOWNLOAD STREQUAL "all")
    # The prefix keeps it apart from a parent project's cache entries.
    find_path(STOKER_${result} ${arg_HEADER})
    if(STOKER_${result})
      set(${result} ${STOKER_${result}} PARENT_SCOPE)
      return()
    endif()
  endif()
  stoker_download(top ${arg_UNPARSED_ARGUMENTS})
  set(${result} ${top}/${arg_FOLDER} PARENT_SCOPE)
endfunction()

# stoker_find_package(<target> <name> <version>)
#
# Defines <target> if the system has it and a parent project does not.
macro(stoker_find_package target)
  if(NOT TARGET ${target} AND NOT STOKER_DOWNLOAD STREQUAL "all")
    find_package(${ARGN} QUIET)
  endif()
endmacro()

# Gives downloaded headers their usual target. Being imported, it is seen in Stoker's folders alone,
# so a parent project can still define its own.
function(stoker_import_headers target folder)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${folder})
endfunction()
