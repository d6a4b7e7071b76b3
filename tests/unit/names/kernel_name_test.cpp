#include "names/kernel_name.h"

#include <gmock/gmock.h>

#include <thread>

#include "names/short_name.h"

namespace gpuprofile {
namespace {

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(KernelName, HasASignatureAndAShortName) {
  const KernelName kernel = name_kernel("_Z5saxpyIfEviT_PS0_");
  EXPECT_EQ(kernel.mangled, "_Z5saxpyIfEviT_PS0_");
  EXPECT_EQ(kernel.signature, "void saxpy<float>(int, float, float*)");
  EXPECT_EQ(kernel.name, "saxpy");
}

TEST(KernelName, TheSymbolIsAFoldedFnvHash) {
  // FNV-1a of "foobar" is 85944171f73967e8, and 67e8 xor 8594 is e27c.
  EXPECT_EQ(name_kernel("foobar").symbol, "4171f739e27c");
}

TEST(KernelName, WhatDoesNotDemangleStaysAsItIs) {
  for (const char* name : {"", "f", "triton_poi_fused_add_0", "_Z", "_Z99short", "a\"\n\xff"}) {
    EXPECT_EQ(name_kernel(name).name, name);
    EXPECT_EQ(name_kernel(name).signature, name);
  }
}

TEST(KernelName, MangledWrappersAreNamedForWhatTheyRun) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"_ZN2at6native18elementwise_kernelILi128ELi2EZNS0_22gpu_kernel_impl_nocastIZZZNS0_23direct_"
       "copy_kernel_cudaERNS_18TensorIteratorBaseEENKUlvE1_clEvENKUlvE5_clEvEUlfE_EEvS4_RKT_EUliE_"
       "EEviT1_",
       "elementwise_kernel<direct_copy_kernel_cuda>"},
      {"_ZN2at6native18elementwise_kernelILi128ELi2EZNS0_22gpu_kernel_impl_nocastINS0_"
       "13BinaryFunctorIfffNS0_15binary_internal10DivFunctorIfEEEEEEvRNS_18TensorIteratorBaseERKT_"
       "EUliE_EEviT1_",
       "elementwise_kernel<DivFunctor>"},
      {"_ZN2at6native13reduce_kernelILi512ELi1ENS0_8ReduceOpIfNS0_"
       "7MeanOpsIffffEEjfLi4ELi4EEEEEvT1_",
       "reduce_kernel<MeanOps>"},
      {"_ZN2at6native13reduce_kernelILi128ELi4ENS0_8ReduceOpIfNS0_14func_wrapper_tIfZNS0_11sum_"
       "functorIfffEclERNS_14TensorIteratorEEUlffE_EEjfLi4ELi4EEEEEvT1_",
       "reduce_kernel<sum_functor>"},
      {"_ZN2at6native12_GLOBAL__N_125multi_tensor_apply_kernelINS1_"
       "28TensorListScalarListMetadataIhLi1EEENS1_"
       "25BinaryOpScalarListFunctorIhLi1ELi1ELi0EEEJSt4plusIhEEEEvT_T0_DpT1_",
       "multi_tensor_apply_kernel<BinaryOpScalarListFunctor, plus>"},
      {"_ZN6Kokkos4Impl33cuda_parallel_launch_local_memoryINS0_11ParallelForIZ4mainEUliE0_NS_"
       "11RangePolicyIJNS_4CudaEEEES5_EEEEvT_",
       "cuda_parallel_launch_local_memory<main::lambda2>"},
      {"_ZN7cutlass7Kernel2I43cutlass_80_simt_sgemm_128x128_8x4_nn_align1EEvNT_6ParamsE",
       "Kernel2<cutlass_80_simt_sgemm_128x128_8x4_nn_align1>"},
      {"__nv_static_12__7_a_cu_1234__Z4stepPi", "step"},
  };
  for (const auto& [mangled, name] : cases) EXPECT_EQ(name_kernel(mangled).name, name);
}

TEST(ShortName, KeepsOnlyWhatTellsKernelsApart) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"app::(anonymous namespace)::step<app::Op<3>>", "step"},
      {"blur::kernel<float>", "blur::kernel"},
      {"cublas::scale<Op>", "scale"},
      {"cutlass::Kernel<cutlass::gemm::kernel::Gemm<Shape<128, 64>, float>>",
       "Kernel<Gemm#abcdef>"},
      {"cub::CUB_200802_SM_900::DeviceReduceKernel<cub::Policy600, int*, cuda::std::plus<void>>",
       "DeviceReduceKernel<plus>"},
  };
  for (const auto& [function, name] : cases) EXPECT_EQ(short_name(function, "abcdef012345"), name);
}

TEST(KernelName, AnotherToolsSignatureGivesTheSameShortName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"void scale<float>(float*)", "scale"},
      {"(anonymous namespace)::step(int (*)(int))", "step"},
      {"app::<unnamed>::kernel(const float *)", "app::kernel"},
      {"std::enable_if<!(N < 4), void>::type blur::kernel<a<b> >(int)", "blur::kernel"},
      {"void RAJA::forall<main::{lambda(int)#2}>(main::{lambda(int)#2})", "forall<main::lambda2>"},
      {"triton_poi_fused_add_0", "triton_poi_fused_add_0"},
  };
  for (const auto& [signature, name] : cases) EXPECT_EQ(name_by_signature(signature).name, name);
}

TEST(KernelName, DeepNestingOverflowsNoStack) {
  std::thread([] {
    EXPECT_EQ(name_kernel("_Z1f" + repeated("P", 65'000) + "i").signature,
              "f(int" + repeated("*", 65'000) + ")");
    EXPECT_EQ(
        name_kernel("_Z1fI" + repeated("1aI", 20'000) + "i" + repeated("E", 20'001) + "vv").name,
        "f");
    EXPECT_EQ(name_kernel("_Z1fI" + repeated("J", 130'000)).name.size(), 203);
  }).join();
}

TEST(KernelName, ALongNameIsCutForDisplayOnly) {
  const KernelName kernel = name_kernel("x" + repeated("\u00e9", 32'000));
  EXPECT_EQ(kernel.name, "x" + repeated("\u00e9", 99) + "...");
  EXPECT_EQ(kernel.signature, kernel.mangled);
}

TEST(KernelName, ANameThatStandsForGigabytesIsNotSpeltOut) {
  // Each parameter is a pair of the one before it.
  const auto doubled = [](std::string_view references) {
    std::string mangled = "_Z1f1pIiiE";
    for (const char c : references) mangled += {'S', '_', 'I', 'S', c, '_', 'S', c, '_', 'E'};
    return mangled;
  };
  EXPECT_EQ(name_kernel(doubled("012")).name, "f");
  const std::string huge = doubled("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  EXPECT_EQ(name_kernel(huge).signature, huge);
}

}  // namespace
}  // namespace gpuprofile
