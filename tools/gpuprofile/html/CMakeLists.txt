gpuprofile_part(html PUBLIC report export)

# Configuring downloads nothing. The glob makes a later `npm ci` count without configuring again.
set(modules "${PROJECT_SOURCE_DIR}/node_modules")
file(GLOB packages CONFIGURE_DEPENDS "${modules}/uplot/package.json" "${modules}/esbuild/package.json")
list(LENGTH packages package_count)
find_program(NODE node)

if(NODE AND package_count EQUAL 2)
  set(bundle "${CMAKE_CURRENT_BINARY_DIR}/bundled/page_bundle.h")
  file(GLOB_RECURSE web_files CONFIGURE_DEPENDS web/*)
  add_custom_command(OUTPUT "${bundle}"
    COMMAND "${NODE}" "${CMAKE_CURRENT_SOURCE_DIR}/bundle.js" "${bundle}"
    DEPENDS bundle.js ${web_files} ${packages}
    COMMENT "Bundling the page"
    VERBATIM)
else()
  message(WARNING "`gpuprofile report --html` is left out of this build, because it takes Node.js, "
                  "uPlot and esbuild. To have it, run `npm ci` in ${PROJECT_SOURCE_DIR} and build again.")
  set(bundle "${CMAKE_CURRENT_BINARY_DIR}/absent/page_bundle.h")
  file(CONFIGURE OUTPUT "${bundle}" CONTENT "\"\"\n")
endif()

cmake_path(GET bundle PARENT_PATH bundle_folder)
target_sources(html PRIVATE "${bundle}")
target_include_directories(html SYSTEM PRIVATE "${bundle_folder}")
