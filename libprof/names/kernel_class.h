// What a kernel does and who wrote it, as far as its name tells.
#pragma once

#include <string_view>

#include "base/enum_words.h"

namespace gpuprofile {

WORD_ENUM(KernelClass, matmul, attention, convolution, elementwise, reduction, normalization,
          optimizer, communication, copy, other)

KernelClass class_of(std::string_view name);

/// Whether it comes from a library or from a framework's compiler, so that the user cannot tune it.
bool is_vendors(std::string_view name, std::string_view signature);

/// Whether it is one of the small operators that PyTorch and CuPy run one at a time, and that their
/// compilers can join.
bool is_fusable(std::string_view name);

/// Why a library's matrix product is not on the fast path.
WORD_ENUM(SlowPath, odd_size, size_of_two, float32)

SlowPath slow_path_of(std::string_view name);

}  // namespace gpuprofile
