// Steps from Python, which opens this program as the library steps.so, or is embedded in it.
#include <dlfcn.h>

#include <sstream>

#include "programs/steps/steps.h"

extern "C" {

[[gnu::visibility("default")]] void run_steps(const char* script) {
  std::istringstream words(script);
  for (std::string word; words >> word;) {
    if (!run_step(word)) std::abort();
  }
  std::fflush(stdout);
}

/// Unlike a step, it may be called by several threads at once.
[[gnu::visibility("default")]] void launch_blocks(int blocks) { launch_many(1, nullptr, blocks); }

}  // extern "C"

namespace {

void* libpython = nullptr;

template <class Result, class... Arguments>
Result call_python(const char* function, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(libpython, function))(arguments...);
}

/// Nothing else in the process can see Python's functions. Its code gets a builtin `launch()`.
void embed_python(const Value& path) {
  struct Method {
    const char* name;
    void* (*function)(void* self, void* unused);
    int flags;
    const char* help;
  };
  constexpr int takes_no_arguments = 4;
  static constexpr Method launch{"launch",
                                 [](void*, void*) {
                                   launch_blocks(1);
                                   return call_python<void*>("PyLong_FromLong", 0L);
                                 },
                                 takes_no_arguments, nullptr};
  libpython = dlopen(path.text.c_str(), RTLD_NOW | RTLD_LOCAL);
  call_python<void>("Py_Initialize");
  call_python<int>("PyDict_SetItemString", call_python<void*>("PyEval_GetBuiltins"), "launch",
                   call_python<void*>("PyCFunction_NewEx", &launch, nullptr, nullptr));
}

const Steps python_steps{
    {"embed_python", embed_python},
    {"python",
     [](const Value& code) { call_python<int>("PyRun_SimpleString", code.text.c_str()); }},
    {"end_python", [](const Value&) { call_python<void>("Py_Finalize"); }},
};

}  // namespace
