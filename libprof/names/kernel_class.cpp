#include "names/kernel_class.h"

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "names/roles.h"

namespace gpuprofile {
namespace {

using enum KernelClass;

struct ClassRow {
  KernelClass kind;
  /// In lower case, with a space between them. One that begins with ^ must begin a word.
  std::string_view parts;
};

/// The first that matches counts. Attention and convolutions are built of products, and a generic
/// wrapper has its functor in its name.
constexpr auto class_rows = std::to_array<ClassRow>({
    {optimizer, "multi_tensor_apply lpnorm_cleanup ^adam ^sgd ^optimizer"},
    {elementwise, "elementwise triton_poi_"},
    {attention, "attention ^attn ^sdpa ^fmha flash_fwd flash_bwd compute_dot_do convert_dq"},
    {convolution,
     "convol conv1d conv2d conv3d conv_ fprop dgrad wgrad winograd implicit_gemm nchwtonhwc "
     "nhwctonchw nhwcaddpadding"},
    {matmul, "gemm gemv matmul nvjet splitkreduce triton_tem_ ^marlin"},
    {normalization,
     "layer_norm layernorm rms_norm rmsnorm batch_norm batchnorm group_norm groupnorm "
     "instance_norm bn_fw bn_bw gammabeta rowwisemoments softmax"},
    {reduction,
     "^reduce ^reduction triton_red_ triton_per_ nll_loss cupy_sum cupy_mean cupy_max__ ^argmax"},
    {copy, "catarraybatchedcopy ^transpose ^concatenate"},
    {elementwise, "fused_dropout loop_ wrapped_ cupy_ ^saxpy ^axpy ^silu ^gelu ^relu"},
});

/// In a kernel's signature: NVIDIA's libraries, PyTorch, XLA and the libraries of attention.
constexpr auto vendors_parts = std::to_array<std::string_view>(
    {"xmma", "nvjet", "cutlass", "cudnn", "cublas", "cusparse", "cusolver", "flash_fwd",
     "flash_bwd", "fmha", "FlashAttn", "flashinfer::", "at::native", "at::cuda", "at_cuda_detail",
     "cub::", "thrust::", "stream_executor::", "nccl"});
/// At the start of its name, for kernels that have no namespace.
constexpr auto vendors_starts = std::to_array<std::string_view>({"ampere_",
                                                                 "turing_",
                                                                 "volta_",
                                                                 "maxwell_",
                                                                 "magma_",
                                                                 "gemv2",
                                                                 "gemvN",
                                                                 "gemvx",
                                                                 "gemmSN_",
                                                                 "gemmk1",
                                                                 "regular_fft",
                                                                 "vector_fft",
                                                                 "implicit_convolve",
                                                                 "precomputed_convolve",
                                                                 "triton_poi_",
                                                                 "triton_red_",
                                                                 "triton_per_",
                                                                 "triton_tem_",
                                                                 "triton_for_",
                                                                 "cupy_",
                                                                 "wrapped_",
                                                                 "gemm_fusion",
                                                                 "fusion_"});

bool starts_with_any(std::string_view name, const auto& starts) {
  return std::ranges::any_of(starts, [&](std::string_view each) { return name.starts_with(each); });
}

bool is_xla_fusion(std::string_view name) {
  return (name.starts_with("loop_") || name.starts_with("input_")) && contains(name, "_fusion");
}

}  // namespace

KernelClass class_of(std::string_view name) {
  if (role_of(name) != Role::compute) return communication;
  const std::string lower = lower_case(name);
  const auto has = [&](std::string_view part) {
    return part.starts_with('^') ? has_word(name, part.substr(1)) : contains(lower, part);
  };
  const auto* found = std::ranges::find_if(class_rows, [&](const ClassRow& row) {
    return std::ranges::any_of(split(row.parts, ' '), has);
  });
  return found == class_rows.end() ? other : found->kind;
}

bool is_vendors(std::string_view name, std::string_view signature) {
  // A kernel of the user's own may take a library's type as a parameter.
  const std::string_view head = signature.substr(0, signature.find(name.substr(0, name.find('<'))));
  return has_any(head, vendors_parts) || has_any(name, vendors_parts) ||
         starts_with_any(name, vendors_starts) || is_xla_fusion(name);
}

bool is_fusable(std::string_view name) {
  constexpr auto starts = std::to_array<std::string_view>(
      {"vectorized_elementwise_kernel", "unrolled_elementwise_kernel", "elementwise_kernel",
       "reduce_kernel<", "cupy_"});
  return starts_with_any(name, starts);
}

SlowPath slow_path_of(std::string_view name) {
  if (class_of(name) != matmul || !is_vendors(name, name)) return SlowPath::none;
  if (contains(name, "sgemm") || (contains(name, "_ffma") && contains(name, "gemm_f32f32_f32")))
    return SlowPath::float32;
  // CUTLASS's figure is in elements, and 16 bytes of them are the fast path.
  if (!contains(name, "cutlass") || contains(name, "simt") || contains(name, "d884") ||
      contains(name, "z884"))
    return SlowPath::none;
  const auto is_aligned_to = [&](const std::string& word) {
    return name.ends_with(word) || contains(name, word + ">");
  };
  if (is_aligned_to("_align1")) return SlowPath::odd_size;
  return is_aligned_to("_align2") ? SlowPath::size_of_two : SlowPath::none;
}

}  // namespace gpuprofile
