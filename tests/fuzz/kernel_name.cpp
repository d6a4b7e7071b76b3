// Kernels' names, which the library demangles inside the program.
#include "names/kernel_name.h"

#include "fuzz/fuzzer.h"

void gpuprofile::fuzz::test(std::string_view input) {
  const KernelName kernel = name_kernel(input);
  require(kernel.mangled == input);
  require(input.empty() || !kernel.name.empty());
  require(input.empty() || !name_by_signature(input).name.empty());
}
