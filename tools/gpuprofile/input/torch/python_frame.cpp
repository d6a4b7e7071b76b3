#include "input/torch/python_frame.h"

#include "base/text.h"
#include "names/frame_owner.h"

namespace gpuprofile::tool::torch {
namespace {

// PyTorch takes the folders of sys.path off the front of each file, so that only its first part
// tells a library from the user's code. Each name has a blank on both sides.

constexpr std::string_view installed_packages =
    " IPython PIL _pytest absl accelerate aiter apex bitsandbytes click cupy datasets deep_ep"
    " deep_gemm deepspeed detectron2 diffusers einops fairscale fairseq fbgemm_gpu fire flash_attn"
    " flashinfer functorch huggingface_hub hydra ignite ipykernel ipykernel_launcher liger_kernel"
    " lightning lightning_fabric lightning_utilities megatron mmcv mmengine monai nemo numba numpy"
    " omegaconf opt_einsum pandas peft pluggy pytest pytorch_lightning ray safetensors scipy"
    " sentence_transformers sgl_kernel sglang sklearn sympy tensorboard tensordict tensorrt_llm "
    "timm"
    " tokenizers torch torch_geometric torchao torchaudio torchdata torchmetrics torchrec torchtune"
    " torchvision tornado tqdm traitlets transformer_engine transformers triton triton_kernels trl"
    " typer typing_extensions uvloop vllm wandb xformers zmq ";

/// Those through which programs run or wait, and whose names people seldom give their own files.
constexpr std::string_view standard_modules =
    " _collections_abc _weakrefset abc argparse ast asyncio bdb cProfile codecs collections"
    " concurrent contextlib copy copyreg dataclasses dis encodings enum fnmatch functools"
    " genericpath glob gzip importlib inspect json linecache logging multiprocessing os pathlib pdb"
    " pickle posixpath queue random re runpy selectors shutil signal socket ssl subprocess tarfile"
    " tempfile threading timeit traceback typing unittest uuid warnings weakref zipfile ";

/// With the kind of folder put back that a library is in, as a log of ours would have it.
std::string with_its_folder(std::string_view file) {
  const std::string first = " " + std::string(file.substr(0, file.find_first_of("/."))) + " ";
  if (contains(installed_packages, first)) return "…/site-packages/" + std::string(file);
  if (contains(standard_modules, first)) return "…/lib/python3.x/" + std::string(file);
  return std::string(file);
}

}  // namespace

StackFrame python_frame_named(std::string_view name) {
  constexpr std::string_view joint = "): ";
  const std::string_view place = name.substr(0, name.rfind(joint));
  const size_t open = std::min(place.rfind('('), place.size());
  StackFrame frame{.kind = FrameKind::python,
                   .function = std::string(name.substr(place.size() + joint.size())),
                   .source_file = with_its_folder(place.substr(0, open)),
                   .line = parse_natural(place.substr(std::min(open + 1, place.size())))};
  frame.owner = owner_of(frame.source_file, {});
  return frame;
}

}  // namespace gpuprofile::tool::torch
