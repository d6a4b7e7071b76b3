cmake_minimum_required(VERSION 3.25)
project(gpuprofile VERSION 0.1.0 LANGUAGES CXX)

option(BUILD_TESTING "Build the tests, the simulated GPU and the benchmark" ON)
option(GPUPROFILE_BUILD_TOOL "Build the gpuprofile command as well as the library" ON)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Conventions)
include(Dependencies)

# pip builds in a fresh clone, where nobody has installed what the page is bundled from.
if(SKBUILD AND NOT EXISTS "${PROJECT_SOURCE_DIR}/node_modules")
  find_program(NPM npm REQUIRED)
  execute_process(COMMAND "${NPM}" ci --omit=dev --loglevel=error
                  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMAND_ERROR_IS_FATAL ANY)
endif()

add_subdirectory(libprof)
if(GPUPROFILE_BUILD_TOOL)
  add_subdirectory(tools/gpuprofile)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tools/python)
  add_subdirectory(tests)
endif()

# The build folder has the layout of an install, so that both find their files the same way.
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share")
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/config" "${PROJECT_BINARY_DIR}/share/gpuprofile" SYMBOLIC)
install(DIRECTORY config/ DESTINATION share/gpuprofile)

set(GPUPROFILE_AFTER_INSTALL "" CACHE FILEPATH "A program to run on each install, given its prefix")
if(GPUPROFILE_AFTER_INSTALL)
  install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY
                  COMMAND [[${GPUPROFILE_AFTER_INSTALL}]] \"\${CMAKE_INSTALL_PREFIX}\")")
endif()
