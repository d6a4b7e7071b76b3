#include "entry/other_profilers.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <initializer_list>
#include <utility>

#include "base/mutex.h"
#include "entry/borrower.h"
#include "entry/lifetime.h"

namespace gpuprofile::capture {
namespace {

#define CUPTI_NAME(name) #name,
constexpr auto cupti_names = std::to_array<std::string_view>({CUPTI_STAND_INS(CUPTI_NAME)});

/// Those that the program has looked up, or had bound.
constinit std::array<std::atomic<void*>, cupti_names.size()> looked_up{};

struct Loan {
  Mutex mutex;
  Borrower borrower GUARDED_BY(mutex);
};

/// Never destroyed: profilers shut down in their destructors.
Loan& loan() {
  static auto* const only = new Loan;
  return *only;
}

/// RTLD_DEFAULT misses a CUPTI that was loaded locally, as a Python extension's is. So the function
/// is looked for among the caller's own dependencies first.
CuptiCall call_of(CuptiFunction function, const void* caller) {
  const char* name = cupti_names.at(static_cast<size_t>(function)).data();
  Dl_info from{};
  void* library =
      dladdr(caller, &from) != 0 ? dlopen(from.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* real = library != nullptr ? dlsym(library, name) : nullptr;
  if (library != nullptr) dlclose(library);
  if (real == nullptr) real = looked_up.at(static_cast<size_t>(function));
  if (real == nullptr) real = dlsym(RTLD_DEFAULT, name);
  // After a tail call, the return address is not in the library that called us.
  for (const char* cupti : {"libcupti.so.13", "libcupti.so.12"}) {
    library = real == nullptr ? dlopen(cupti, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    if (library != nullptr) real = dlsym(library, name);
  }
  return {.function = function, .real = reinterpret_cast<decltype(CuptiCall::real)>(real)};
}

// Its records are its own until it has flushed them, which may be well after it stops recording.
using WantBuffer = void(uint8_t** buffer, size_t* bytes, size_t* max_records);
using TakeBuffer = void(void* context, uint32_t stream, uint8_t* buffer, size_t bytes, size_t used);
constinit std::atomic<WantBuffer*> want_buffer;
constinit std::atomic<TakeBuffer*> take_buffer;
constinit std::atomic<int64_t> buffers_out;

void count_buffers(CuptiCall& registration) {
  if (registration.words[0] == 0 || registration.words[1] == 0) return;
  want_buffer = std::bit_cast<WantBuffer*>(registration.words[0]);
  take_buffer = std::bit_cast<TakeBuffer*>(registration.words[1]);
  WantBuffer* const wanted = [](uint8_t** buffer, size_t* bytes, size_t* max_records) {
    want_buffer.load()(buffer, bytes, max_records);
    if (*buffer != nullptr) ++buffers_out;
  };
  TakeBuffer* const taken = [](void* context, uint32_t stream, uint8_t* buffer, size_t bytes,
                               size_t used) {
    take_buffer.load()(context, stream, buffer, bytes, used);
    --buffers_out;
  };
  registration.words = {std::bit_cast<uintptr_t>(wanted), std::bit_cast<uintptr_t>(taken)};
}

int lend_for(CuptiCall call) {
  Loan& shared = loan();
  Lock lock(shared.mutex);
  if (call.only_winds_down() && !shared.borrower.has_cupti() && cupti_is_ours()) {
    shared.borrower.note(call);
    return 0;
  }
  lock.unlock();
  yield_cupti();
  lock.lock();
  shared.borrower.restore();
  shared.borrower.translate(call);
  lock.unlock();

  if (call.function == CuptiFunction::cuptiActivityRegisterCallbacks) count_buffers(call);
  const int result = call.make();

  lock.lock();
  if (result == 0) shared.borrower.note(call);
  if (result == 0 && call.function == CuptiFunction::cuptiFinalize) buffers_out = 0;
  if (shared.borrower.is_idle() && buffers_out <= 0) resume_cupti();
  return result;
}

int pass_on(CuptiFunction function, const void* caller, const std::array<uintptr_t, 4>& words) {
  constexpr int not_initialized = 15;
  CuptiCall call = call_of(function, caller);
  call.words = words;
  if (call.real == nullptr) return not_initialized;
  return may_want_cupti() ? lend_for(call) : call.make();
}

template <CuptiFunction function>
int stand_in_for(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d) {
  return pass_on(function, __builtin_return_address(0), {a, b, c, d});
}

}  // namespace

void* cupti_stand_in(std::string_view name, void* real) {
  const auto place =
      static_cast<size_t>(std::ranges::find(cupti_names, name) - cupti_names.begin());
  if (place == cupti_names.size() || !may_want_cupti()) return nullptr;
  if (real != nullptr) looked_up.at(place) = real;
#define CUPTI_STAND_IN(function) reinterpret_cast<void*>(stand_in_for<CuptiFunction::function>),
  return std::array{CUPTI_STAND_INS(CUPTI_STAND_IN)}.at(place);
}

void set_other_profiler_aside() {
  Loan& shared = loan();
  const Lock lock(shared.mutex);
  shared.borrower.set_aside(
      call_of(CuptiFunction::cuptiUnsubscribe, shared.borrower.any_function()));
}

}  // namespace gpuprofile::capture
