// How `run --operators` reaches into a Python program.
#pragma once

namespace gpuprofile::tool {

/// Puts the folder of our sitecustomize.py first on this process's PYTHONPATH, for its children.
/// Throws Refusal if that file is not where it is installed beside this program.
void have_pytorch_name_operators();

}  // namespace gpuprofile::tool
