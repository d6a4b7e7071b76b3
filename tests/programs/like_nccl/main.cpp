// Tells NVTX and the profiler plugin what NCCL 2.28 does, in its order, and moves no data. Each
// argument is a step:
//   init=ID,SIZE,RANK  split=ID,SIZE,RANK  AllReduce=ID,FLOATS  Send=ID,FLOATS,PEER  and so on
//   group  end  capture  captured  replay=COUNT  sleep=MS  time=COUNT
// NCCL_NVTX_DISABLE and NCCL_PROFILER_PLUGIN have their effects.
#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>

#if __has_include(<nvtx3/nvToolsExtPayload.h>)
#include <nvtx3/nvToolsExtPayload.h>
#endif

#include <algorithm>
#include <array>
#include <chrono>
#include <map>
#include <sstream>
#include <string>

#include "programs/like_nccl/kernel.h"
#include "programs/support.h"

#ifdef NVTX_EXT_PAYLOAD_MODULEID
namespace {

using Numbers = std::array<int64_t, 3>;

/// An NVTX range in NCCL's domain, with a payload of three numbers.
class Ranges {
 public:
  Ranges() {
    if (getenv("NCCL_NVTX_DISABLE") == nullptr) domain_ = nvtxDomainCreateA("NCCL");
  }

  uint64_t schema(const char* second, const char* third) const {
    if (domain_ == nullptr) return 0;
    const std::array<nvtxPayloadSchemaEntry_t, 3> entries{{
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_UINT64, .name = "NCCL communicator ID"},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_INT64, .name = second},
        {.type = NVTX_PAYLOAD_ENTRY_TYPE_INT64, .name = third},
    }};
    const nvtxPayloadSchemaAttr_t attributes{
        .fieldMask = 0b111'0100,  // The type, the entries, their number, and the size.
        .type = NVTX_PAYLOAD_SCHEMA_TYPE_STATIC,
        .entries = entries.data(),
        .numEntries = entries.size(),
        .payloadStaticSize = sizeof(Numbers)};
    return nvtxPayloadSchemaRegister(domain_, &attributes);
  }

  void push(const std::string& name, uint64_t schema = 0, const Numbers& numbers = {}) const {
    const nvtxPayloadData_t data{schema, sizeof numbers, &numbers};
    nvtxEventAttributes_t event{.version = NVTX_VERSION,
                                .size = NVTX_EVENT_ATTRIB_STRUCT_SIZE,
                                .messageType = NVTX_MESSAGE_TYPE_ASCII,
                                .message = {.ascii = name.c_str()}};
    if (schema != 0) {
      event.payloadType = NVTX_PAYLOAD_TYPE_EXT;
      event.reserved0 = 1;
      event.payload.ullValue = reinterpret_cast<uintptr_t>(&data);
    }
    if (domain_ != nullptr) nvtxDomainRangePushEx(domain_, &event);
  }

  void pop(uint64_t schema = 0, const Numbers& numbers = {}) const {
    const nvtxPayloadData_t data{schema, sizeof numbers, &numbers};
    if (domain_ == nullptr) return;
    schema != 0 ? nvtxRangePopPayload(domain_, &data, 1) : nvtxDomainRangePop(domain_);
  }

 private:
  nvtxDomainHandle_t domain_ = nullptr;
};

struct Event {
  uint64_t type = 0;
  void* parent = nullptr;
  int rank = 0;
  const char* function = nullptr;
  size_t count = 0;
  const char* element_type = "ncclFloat32";
  int root = 0;
};
constexpr int group_called = 1 << 8;
constexpr int collective_called = 1 << 9;
constexpr int message_called = 1 << 10;
constexpr int kernel_launch = 1 << 11;

struct Plugin {
  const char* name;
  int (*init)(void**, uint64_t, int*, const char*, int, int, int, void*);
  int (*start)(void*, void**, const Event*);
  int (*stop)(void*);
};

class Nccl {
 public:
  explicit Nccl(cudaStream_t stream) : stream_(stream) {
    const char* path = getenv("NCCL_PROFILER_PLUGIN");
    void* library = dlopen(path != nullptr ? path : "libnccl-profiler.so", RTLD_NOW);
    if (library != nullptr) plugin_ = static_cast<Plugin*>(dlsym(library, "ncclProfiler_v5"));
    std::printf("plugin: %s\n", plugin_ != nullptr ? plugin_->name : "none");
  }

  /// A split tells NVTX nothing.
  void join(const Numbers& member, bool is_split) {
    const auto [id, size, rank] = member;
    ranges_.push(is_split ? "ncclCommSplit" : "ncclCommInitRank");
    if (plugin_ != nullptr)
      plugin_->init(&contexts_[id], id, &events_, nullptr, 1, static_cast<int>(size),
                    static_cast<int>(rank), nullptr);
    ranges_.pop(is_split ? 0 : joining_, member);
  }

  void call(const std::string& function, const Numbers& numbers) {
    const auto [id, floats, other] = numbers;
    const bool is_message = function == "Send" || function == "Recv";
    ranges_.push("nccl" + function, is_message ? message_ : collective_, {id, 4 * floats, other});
    if (waiting_.empty()) stop(start(id, {.type = group_called}));
    if (floats > 0 || is_message) {
      stop(
          start(id, {.type = static_cast<uint64_t>(is_message ? message_called : collective_called),
                     .function = function.c_str(),
                     .count = static_cast<size_t>(floats),
                     .root = is_message ? -1 : static_cast<int>(other)}));
      if (std::ranges::count(waiting_, id) == 0) waiting_.push_back(id);
    }
    if (groups_ == 0) launch();
    ranges_.pop();
  }

  void group(int change) {
    ranges_.push(change > 0 ? "ncclGroupStart" : "ncclGroupEnd");
    groups_ += change;
    if (groups_ == 0) launch();
    ranges_.pop();
  }

  /// Prints the time of an all-reduce without its launch: the median of bursts of 200.
  void time(int64_t bursts) {
    constexpr int calls = 200;
    launches_ = false;
    std::vector<double> times_ns;
    for (int64_t burst = 0; burst < bursts; ++burst) {
      const auto began = std::chrono::steady_clock::now();
      for (int n = 0; n < calls; ++n) call("AllReduce", {1, 1024, 0});
      times_ns.push_back(
          std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - began)
              .count() /
          calls);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    std::ranges::sort(times_ns);
    std::printf("{\"call_ns\": %.1f}\n", times_ns[times_ns.size() / 2]);
  }

 private:
  void* start(int64_t id, const Event& event) {
    void* handle = nullptr;
    if (events_ != 0) plugin_->start(contexts_[id], &handle, &event);
    return handle;
  }
  void stop(void* handle) const {
    if (handle != nullptr) plugin_->stop(handle);
  }

  void launch() {
    for (const int64_t id : waiting_) {
      void* handle = start(id, {.type = kernel_launch});
      if (launches_) launch_like_nccl(stream_);
      stop(handle);
    }
    waiting_.clear();
  }

  cudaStream_t stream_;
  Ranges ranges_;
  uint64_t joining_ = ranges_.schema("No. of ranks", "Rank");
  uint64_t collective_ = ranges_.schema("Message size [bytes]", "Root");
  uint64_t message_ = ranges_.schema("Message size [bytes]", "Peer rank");
  Plugin* plugin_ = nullptr;
  int events_ = 0;
  std::map<int64_t, void*> contexts_;
  std::vector<int64_t> waiting_;
  int groups_ = 0;
  bool launches_ = true;
};

void run(const std::vector<std::string>& steps) {
  cudaStream_t stream = new_stream();
  Nccl nccl(stream);
  cudaGraphExec_t exec = nullptr;
  for (const std::string& step : steps) {
    std::istringstream text(step);
    std::string name;
    std::getline(text, name, '=');
    Numbers numbers{};
    for (int64_t& number : numbers) (text >> number).ignore();
    if (name == "init" || name == "split") {
      nccl.join(numbers, name == "split");
    } else if (name == "group" || name == "end") {
      nccl.group(name == "group" ? 1 : -1);
    } else if (name == "capture") {
      check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    } else if (name == "captured") {
      cudaGraph_t graph = nullptr;
      check(cudaStreamEndCapture(stream, &graph));
      check(cudaGraphInstantiate(&exec, graph, 0));
    } else if (name == "replay") {
      for (int64_t n = 0; n < numbers[0]; ++n) check(cudaGraphLaunch(exec, stream));
    } else if (name == "sleep") {
      std::this_thread::sleep_for(std::chrono::milliseconds(numbers[0]));
    } else if (name == "time") {
      nccl.time(numbers[0]);
    } else {
      nccl.call(name, numbers);
    }
  }
  synchronize();
}

}  // namespace

int main(int count, char** words) { run({words + 1, words + count}); }
#else
int main() { std::puts("this toolkit has no NVTX payloads"); }
#endif
