# The Python package looks for an install in its folder `native`. In a wheel that is the install
# itself. For the tests, python/gpuprofile holds links to the sources and to this build.
file(GLOB sources CONFIGURE_DEPENDS gpuprofile/*.py)
set(package "${PROJECT_BINARY_DIR}/python/gpuprofile")
file(REMOVE_RECURSE "${package}")
file(MAKE_DIRECTORY "${package}/native")
foreach(source IN LISTS sources)
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK "${source}" "${package}/${name}" SYMBOLIC)
endforeach()
foreach(folder bin lib)
  file(CREATE_LINK "../../../${folder}" "${package}/native/${folder}" SYMBOLIC)
endforeach()

install(FILES ${sources} DESTINATION python/gpuprofile COMPONENT gpu-suite EXCLUDE_FROM_ALL)
install(DIRECTORY "${package}/native" DESTINATION python/gpuprofile COMPONENT gpu-suite EXCLUDE_FROM_ALL)
