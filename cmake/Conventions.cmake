# How every target is compiled, and the helpers that make a target of a folder.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Records are built with designated initialisers that leave out what was not measured.
add_compile_options(
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wshadow;-Wno-missing-field-initializers>"
  "$<$<COMPILE_LANGUAGE:CXX>:-ffunction-sections;-fdata-sections>")
# libstdc++ 12's own stable_sort calls a deprecated function, which clang reports.
add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wthread-safety;-Wno-deprecated-declarations>")

set(GPUPROFILE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")
if(GPUPROFILE_SANITIZE)
  add_compile_options(
    "$<$<COMPILE_LANGUAGE:CXX>:-fsanitize=${GPUPROFILE_SANITIZE};-O1;-g1;-fno-omit-frame-pointer>")
  add_link_options(-fsanitize=${GPUPROFILE_SANITIZE})
endif()

# Most of a small file's time goes on the standard headers, in the compiler and the linter alike.
# The price is that private names must differ within a folder.
option(GPUPROFILE_UNITY "Compile each folder as one unit; OFF suits editors and small edits" ON)
function(gpuprofile_unite target)
  if(NOT GPUPROFILE_UNITY)
    return()
  endif()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # GCC takes an included source for a header, where private types would be a mistake.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# gpuprofile_part(NAME [LIBRARIES...]): the sources in and below this folder, as a static library.
function(gpuprofile_part name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX)
  gpuprofile_unite(${name})
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH parent)
  target_include_directories(${name} PUBLIC "${parent}")
  target_link_libraries(${name} ${ARGN})
endfunction()

# gpuprofile_embed(TARGET FILE HEADER): makes FILE's text available as a string literal, by
# `#include "HEADER"`.
function(gpuprofile_embed target file header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" text)
  file(CONFIGURE OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/embedded/${header}"
       CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/embedded")
endfunction()
