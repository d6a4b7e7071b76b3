foreach(part base record names settings format sink cupti metrics capture entry)
  add_subdirectory(${part})
endforeach()
