#include "cupti/nvtx.h"

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <atomic>
#include <bit>
#include <memory>

#include "base/utf8.h"
#include "cupti/name_pool.h"
#include "cupti/nvtx_payload.h"

namespace gpuprofile::cupti {
namespace {

constinit std::atomic<Annotate> listener;
constinit std::atomic<NamePool*> names;
constinit std::atomic<uint64_t> last_range_id;

/// The handle of a domain or of a registered string is the address of its text.
template <class Handle>
Handle handle_of(std::string_view name) {
  constexpr size_t max_bytes = 8U << 20U;
  NamePool* pool = names;
  if (pool == nullptr) {
    auto fresh = std::make_unique<NamePool>(max_bytes);
    if (names.compare_exchange_strong(pool, fresh.get())) pool = fresh.release();
  }
  return reinterpret_cast<Handle>(const_cast<std::string*>(&pool->keep(name)));
}

const std::string* text_of(const auto* handle) {
  return reinterpret_cast<const std::string*>(handle);
}

std::string_view name_of(const char* text) { return text != nullptr ? text : ""; }
std::string name_of(const wchar_t* text) { return to_utf8(text != nullptr ? text : L""); }

void tell(Annotation::Kind kind, RangeKey key, const auto* text, std::string_view payload = {}) {
  listener.load()({kind, key, name_of(text), payload});
}

void tell(Annotation::Kind kind, RangeKey key, std::span<const PayloadData> structs) {
  EventText text;
  text.add(key.domain, structs);
  tell(kind, key, text.name.c_str(), text.packed);
}

EventText payload_of(RangeKey key, const nvtxEventAttributes_t& event) {
  // NVTX_PAYLOAD_TYPE_EXT: the value is the address of as many structs as `reserved0` says.
  constexpr auto structured = static_cast<int32_t>(0xDFBD0009);
  EventText text;
  const auto add = [&](const Scalar& value) { text.add("value", value); };
  const auto& payload = event.payload;
  switch (event.payloadType) {
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT64:
      add(payload.ullValue);
      break;
    case NVTX_PAYLOAD_TYPE_INT64:
      add(payload.llValue);
      break;
    case NVTX_PAYLOAD_TYPE_DOUBLE:
      add(payload.dValue);
      break;
    case NVTX_PAYLOAD_TYPE_UNSIGNED_INT32:
      add(uint64_t{payload.uiValue});
      break;
    case NVTX_PAYLOAD_TYPE_INT32:
      add(int64_t{payload.iValue});
      break;
    case NVTX_PAYLOAD_TYPE_FLOAT:
      add(double{payload.fValue});
      break;
    case structured:
      if (payload.ullValue != 0 && event.reserved0 > 0) {
        text.add(key.domain, {std::bit_cast<const PayloadData*>(payload.ullValue),
                              static_cast<size_t>(event.reserved0)});
      }
      break;
    default:
      break;
  }
  return text;
}

void tell(Annotation::Kind kind, RangeKey key, const nvtxEventAttributes_t* event) {
  if (event == nullptr) return tell(kind, key, "");
  const EventText text = payload_of(key, *event);
  switch (event->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return tell(kind, key, event->message.ascii, text.packed);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return tell(kind, key, event->message.unicode, text.packed);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      if (const std::string* name = text_of(event->message.registered))
        return tell(kind, key, name->c_str(), text.packed);
      [[fallthrough]];
    default:
      return tell(kind, key, text.name.c_str(), text.packed);
  }
}

void tell(Annotation::Kind kind, RangeKey key, const PayloadData* structs, size_t count) {
  tell(kind, key, std::span(structs, structs != nullptr ? count : 0));
}

void tell(Annotation::Kind kind, RangeKey key) { tell(kind, key, ""); }

// `What` is a name, attributes, structs and their number, or nothing. Push and pop return what they
// do with no tool attached, so that the program cannot tell.

template <class... What>
int domain_push(nvtxDomainHandle_t domain, What... what) {
  tell(Annotation::Kind::open, {text_of(domain)}, what...);
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <class... What>
int domain_pop(nvtxDomainHandle_t domain, What... what) {
  tell(Annotation::Kind::close, {text_of(domain)}, what...);
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <class... What>
nvtxRangeId_t domain_start(nvtxDomainHandle_t domain, What... what) {
  const uint64_t id = ++last_range_id;
  tell(Annotation::Kind::open, {text_of(domain), id}, what...);
  return id;
}

template <class... What>
void domain_end(nvtxDomainHandle_t domain, nvtxRangeId_t id, What... what) {
  if (id != 0) tell(Annotation::Kind::close, {text_of(domain), id}, what...);
}

template <class... What>
void domain_mark(nvtxDomainHandle_t domain, What... what) {
  tell(Annotation::Kind::mark, {text_of(domain)}, what...);
}

template <class Name>
int push(const Name* name) {
  return domain_push(nullptr, name);
}
int pop() { return domain_pop(nullptr); }
template <class Name>
nvtxRangeId_t start(const Name* name) {
  return domain_start(nullptr, name);
}
void end(nvtxRangeId_t id) { domain_end(nullptr, id); }
template <class Name>
void plain_mark(const Name* name) {
  domain_mark(nullptr, name);
}

template <class Character>
void name_thread(uint32_t thread, const Character* name) {
  tell(Annotation::Kind::thread_name, {.id = thread}, name);
}

uint64_t add_schema(nvtxDomainHandle_t domain, const SchemaAttributes* attributes) {
  return attributes != nullptr ? register_schema(domain, *attributes) : 0;
}

uint8_t is_domain_enabled(nvtxDomainHandle_t /*domain*/) { return 1; }

template <class Character>
nvtxDomainHandle_t create_domain(const Character* name) {
  return handle_of<nvtxDomainHandle_t>(name_of(name));
}

template <class Character>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const Character* text) {
  return handle_of<nvtxStringHandle_t>(name_of(text));
}

/// One of NVTX's modules: the places where its functions' addresses go.
class Slots {
 public:
  Slots(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &table_, &size_) == 0) size_ = 0;
  }

  void fill(unsigned slot, auto* function) const {
    if (slot < size_ && table_[slot] != nullptr)
      *table_[slot] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

/// As in nvtxExtTypes.h, which toolkits before 12.8 do not have.
struct ExtensionModule {
  struct Segment {
    size_t id;
    size_t slot_count;
    intptr_t* slots;
  };

  uint16_t nvtx_version;
  uint16_t bytes;
  uint16_t id;
  uint16_t version;
  size_t segment_count;
  Segment* segments;
};

}  // namespace

bool serve_nvtx(void* get_export_table, Annotate annotate) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(
      reinterpret_cast<NvtxGetExportTableFunc_t>(get_export_table)(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return false;
  listener = annotate;

  const Slots core(*callbacks, NVTX_CB_MODULE_CORE);
  core.fill(NVTX_CBID_CORE_RangePushA, push<char>);
  core.fill(NVTX_CBID_CORE_RangePushW, push<wchar_t>);
  core.fill(NVTX_CBID_CORE_RangePushEx, push<nvtxEventAttributes_t>);
  core.fill(NVTX_CBID_CORE_RangePop, pop);
  core.fill(NVTX_CBID_CORE_RangeStartA, start<char>);
  core.fill(NVTX_CBID_CORE_RangeStartW, start<wchar_t>);
  core.fill(NVTX_CBID_CORE_RangeStartEx, start<nvtxEventAttributes_t>);
  core.fill(NVTX_CBID_CORE_RangeEnd, end);
  core.fill(NVTX_CBID_CORE_MarkA, plain_mark<char>);
  core.fill(NVTX_CBID_CORE_MarkW, plain_mark<wchar_t>);
  core.fill(NVTX_CBID_CORE_MarkEx, plain_mark<nvtxEventAttributes_t>);
  core.fill(NVTX_CBID_CORE_NameOsThreadA, name_thread<char>);
  core.fill(NVTX_CBID_CORE_NameOsThreadW, name_thread<wchar_t>);

  const Slots domains(*callbacks, NVTX_CB_MODULE_CORE2);
  using Attributes = const nvtxEventAttributes_t*;
  domains.fill(NVTX_CBID_CORE2_DomainRangePushEx, domain_push<Attributes>);
  domains.fill(
      NVTX_CBID_CORE2_DomainRangePop, +[](nvtxDomainHandle_t in) { return domain_pop(in); });
  domains.fill(NVTX_CBID_CORE2_DomainRangeStartEx, domain_start<Attributes>);
  domains.fill(
      NVTX_CBID_CORE2_DomainRangeEnd,
      +[](nvtxDomainHandle_t in, nvtxRangeId_t id) { domain_end(in, id); });
  domains.fill(NVTX_CBID_CORE2_DomainMarkEx, domain_mark<Attributes>);
  domains.fill(NVTX_CBID_CORE2_DomainCreateA, create_domain<char>);
  domains.fill(NVTX_CBID_CORE2_DomainCreateW, create_domain<wchar_t>);
  domains.fill(NVTX_CBID_CORE2_DomainRegisterStringA, register_string<char>);
  domains.fill(NVTX_CBID_CORE2_DomainRegisterStringW, register_string<wchar_t>);
  return true;
}

bool serve_nvtx_extension(void* module, Annotate annotate) {
  constexpr uint16_t payload_module = 2;
  const auto& offered = *static_cast<const ExtensionModule*>(module);
  // The upper byte changes when the functions do.
  if (offered.id != payload_module || offered.version >> 8U != 1 || offered.segment_count == 0)
    return false;
  listener = annotate;

  const auto fill = [&](size_t slot, auto* function) {
    if (slot < offered.segments->slot_count)
      offered.segments->slots[slot] = reinterpret_cast<intptr_t>(function);
  };
  // By the numbers of NVTX3EXT_CBID.
  using Structs = const PayloadData*;
  fill(0, add_schema);
  fill(2, &domain_mark<Structs, size_t>);
  fill(3, &domain_push<Structs, size_t>);
  fill(4, &domain_pop<Structs, size_t>);
  fill(5, &domain_start<Structs, size_t>);
  fill(6, &domain_end<Structs, size_t>);
  fill(7, is_domain_enabled);
  return true;
}

// The old pool is left alone, because the program still holds handles into it.
void reset_nvtx_after_fork() { names = nullptr; }

}  // namespace gpuprofile::cupti
