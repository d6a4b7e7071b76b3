foreach(part base record names settings format sink cupti cubin metrics capture entry)
  add_subdirectory(${part})
endforeach()
