#include "cupti/sampling/transfers.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "cupti/sampling/api.h"

namespace gpuprofile::cupti {

struct TransferLayout {
  /// With "Async" and the suffixes of its versions left out.
  std::string_view function;
  Transfer (*read)(const Call&, const TransferLayout&) = nullptr;
  /// The places of the size and, in the asynchronous form, of the stream.
  size_t size = 0;
  size_t stream = 0;
  int64_t element_bytes = 1;
};

namespace {

/// One end of a copy, by its letter in the copy's name.
struct CopyEnd {
  char letter = 'H';
  int device = CU_DEVICE_INVALID;
};

CopyEnd end_at(CUdeviceptr address) {
  int type = 0;
  int device = CU_DEVICE_INVALID;
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  std::array<void*, 2> answers{&type, &device};
  sampling_api().cuPointerGetAttributes(2U, attributes.data(), answers.data(), address);
  return type == CU_MEMORYTYPE_DEVICE ? CopyEnd{'D', device} : CopyEnd{};
}

CopyEnd end_of(CUmemorytype type, CUdeviceptr address) {
  if (type == CU_MEMORYTYPE_HOST) return {};
  if (type == CU_MEMORYTYPE_ARRAY) return {'A'};
  const CopyEnd end = end_at(address);
  return type == CU_MEMORYTYPE_DEVICE ? CopyEnd{'D', end.device} : end;
}

Transfer between(CopyEnd from, CopyEnd to, size_t bytes) {
  if (from.letter == 'D' && to.letter == 'D' && from.device != to.device)
    from.letter = to.letter = 'P';
  const std::array direction{from.letter, 't', 'o', to.letter};
  const auto* name = std::ranges::find_if(copy_names, [&](std::string_view each) {
    return each.ends_with(std::string_view(direction.data(), direction.size()));
  });
  return {.name = name != copy_names.end() ? *name : copy_names.front(),
          .bytes = static_cast<int64_t>(bytes),
          .involves_host = from.letter == 'H' || to.letter == 'H'};
}

/// The function's name ends in the direction.
Transfer read_named(const Call& call, const TransferLayout& layout) {
  const std::string_view direction = layout.function.substr(layout.function.size() - 4);
  return between({direction.front()}, {direction.back()}, parameter<size_t>(call, layout.size));
}

/// The destination comes first, and the source is halfway to the size.
Transfer read_unified(const Call& call, const TransferLayout& layout) {
  return between(end_at(parameter<CUdeviceptr>(call, layout.size / 2)),
                 end_at(parameter<CUdeviceptr>(call, 0)), parameter<size_t>(call, layout.size));
}

template <class Copy>
Transfer of_block(const Copy& copy) {
  size_t bytes = copy.WidthInBytes * copy.Height;
  if constexpr (requires { copy.Depth; }) bytes *= copy.Depth;
  return between(end_of(copy.srcMemoryType, copy.srcDevice),
                 end_of(copy.dstMemoryType, copy.dstDevice), bytes);
}

template <class Copy>
Transfer read_block(const Call& call, const TransferLayout& /*layout*/) {
  const auto* copy = parameter<const Copy*>(call, 0);
  return copy != nullptr ? of_block(*copy) : Transfer{};
}

/// It counts as one copy, in the direction of its first.
Transfer read_batch(const Call& call, const TransferLayout& /*layout*/) {
  const auto* to = parameter<const CUdeviceptr*>(call, 0);
  const auto* from = parameter<const CUdeviceptr*>(call, 1);
  const auto* sizes = parameter<const size_t*>(call, 2);
  const auto count = parameter<size_t>(call, 3);
  if (to == nullptr || from == nullptr || sizes == nullptr || count == 0) return {};
  return between(end_at(*from), end_at(*to), std::accumulate(sizes, sizes + count, size_t{0}));
}

Transfer read_memset(const Call& call, const TransferLayout& layout) {
  return {memset_name, parameter<int64_t>(call, layout.size) * layout.element_bytes};
}

Transfer read_memset_2d(const Call& call, const TransferLayout& layout) {
  return {memset_name, read_memset(call, layout).bytes * parameter<int64_t>(call, layout.size + 1)};
}

constexpr auto layouts = std::to_array<TransferLayout>({
    {"cuMemcpy", read_unified, 2, 3},
    {"cuMemcpyPeer", read_unified, 4, 5},
    {"cuMemcpyWithAttributes", read_unified, 2, 4},
    {"cuMemcpyHtoD", read_named, 2, 3},
    {"cuMemcpyDtoH", read_named, 2, 3},
    {"cuMemcpyDtoD", read_unified, 2, 3},
    {"cuMemcpyDtoA", read_named, 3},
    {"cuMemcpyAtoD", read_named, 3},
    {"cuMemcpyHtoA", read_named, 3, 4},
    {"cuMemcpyAtoH", read_named, 3, 4},
    {"cuMemcpyAtoA", read_named, 4},
    {"cuMemcpy2D", read_block<CUDA_MEMCPY2D>, 0, 1},
    {"cuMemcpy2DUnaligned", read_block<CUDA_MEMCPY2D>},
    {"cuMemcpy3D", read_block<CUDA_MEMCPY3D>, 0, 1},
    {"cuMemcpy3DPeer", read_block<CUDA_MEMCPY3D_PEER>, 0, 1},
    {"cuMemsetD8", read_memset, 2, 3, 1},
    {"cuMemsetD16", read_memset, 2, 3, 2},
    {"cuMemsetD32", read_memset, 2, 3, 4},
    {"cuMemsetD2D8", read_memset_2d, 3, 5, 1},
    {"cuMemsetD2D16", read_memset_2d, 3, 5, 2},
    {"cuMemsetD2D32", read_memset_2d, 3, 5, 4},
});

/// The second version lost a parameter before the stream.
constexpr std::array batch_layouts{TransferLayout{"cuMemcpyBatch", read_batch, 0, 8},
                                   TransferLayout{"cuMemcpyBatch", read_batch, 0, 7}};

}  // namespace

const TransferLayout* layout_of(std::string_view function) {
  const std::string_view name =
      function.substr(0, std::min(function.find('_'), function.find("Async")));
  if (name == batch_layouts.front().function)
    return &batch_layouts.at(function.find("_v2") != std::string_view::npos ? 1 : 0);
  const auto* found = std::ranges::find(layouts, name, &TransferLayout::function);
  return found != layouts.end() ? found : nullptr;
}

Transfer transfer_of(const Call& call) {
  const TransferLayout& layout = *call.function->transfer;
  const bool async = call.function->name.ends_with("Async");
  Transfer transfer = layout.read(call, layout);
  if (async) transfer.stream = parameter<Stream>(call, layout.stream);
  if (transfer.stream == nullptr && call.function->per_thread_stream)
    transfer.stream = CU_STREAM_PER_THREAD;
  transfer.waits = !async && transfer.involves_host;
  return transfer;
}

Transfer transfer_of(const CUDA_MEMCPY3D& copy) { return of_block(copy); }

}  // namespace gpuprofile::cupti
