#include "machine/facts.hpp"

#include "backend/cuda/runtime.hpp"
#include "backend/memory.hpp"
#include "backend/threads.hpp"
#include "base/json.hpp"
#include "droves/simulator.hpp"
#include "machine/installation.hpp"
#include "machine/machine.hpp"

namespace droves {
namespace {

Json text_or_null(const std::optional<std::string>& text) { return text && !text->empty() ? Json(*text) : Json(); }

Json gpu_facts() {
  Json gpus = Json::array();
  for (const backend::cuda::Gpu& gpu : backend::cuda::list_gpus()) {
    const auto index = static_cast<int>(gpus.size());
    gpus.push_back({{"device", "cuda:" + std::to_string(index)},
                    {"name", gpu.name},
                    {"compute_capability", gpu.compute_capability},
                    {"memory_bytes", gpu.bytes},
                    {"why_unusable", text_or_null(backend::cuda::why_unusable(index))}});
  }
  return gpus;
}

Json all_facts() {
  const std::optional<std::string> no_gpu = why_no_gpu();
  return {{"version", version()},
          {"build",
           {{"type", DROVES_BUILD_TYPE},
            {"compiler", DROVES_COMPILER},
            {"cuda", text_or_null(DROVES_CUDA_VERSION)},
            {"cuda_architectures", text_or_null(DROVES_CUDA_ARCHITECTURES)}}},
          {"examples", text_or_null(examples_folder())},
          {"cpu",
           {{"kind", device_kind("cpu")},
            {"threads", backend::thread_count(0)},
            {"free_memory_bytes", backend::available_bytes({})}}},
          {"gpus", gpu_facts()},
          {"why_no_gpu", text_or_null(no_gpu)},
          {"why_no_cublas", text_or_null(backend::cuda::why_no_blas())},
          {"why_no_mpi", text_or_null(why_no_mpi())},
          {"default_device", no_gpu ? "cpu" : "cuda:0"}};
}

std::string text_or(const Json& value, const std::string& otherwise) {
  return value.is_null() ? otherwise : value.get<std::string>();
}

std::string availability(const Json& reason) { return reason.is_null() ? "yes" : "no: " + reason.get<std::string>(); }

std::string labelled(std::string label, const std::string& text) {
  label.resize(10, ' ');
  return label + text + '\n';
}

}  // namespace

std::string facts_json() { return json_text(all_facts()); }

std::string facts_text() {
  const Json all = all_facts();
  const Json& build = all["build"];
  const Json& cpu = all["cpu"];
  const auto word = [](const Json& value) { return text_or(value, ""); };
  std::string text = labelled("droves", word(all["version"]));
  text += labelled("build", word(build["type"]) + ", " + word(build["compiler"]));
  text +=
      labelled("CUDA", build["cuda"].is_null() ? "not built in"
                                               : word(build["cuda"]) + ", for " + word(build["cuda_architectures"]));
  text += labelled("cpu", word(cpu["kind"]).substr(sizeof("cpu")) + ", " + cpu["threads"].dump() + " threads, " +
                              backend::describe_bytes(cpu["free_memory_bytes"]) + " free");
  for (const Json& gpu : all["gpus"]) {
    const Json& reason = gpu["why_unusable"];
    text +=
        labelled(word(gpu["device"]), word(gpu["name"]) + ", compute capability " + word(gpu["compute_capability"]) +
                                          ", " + backend::describe_bytes(gpu["memory_bytes"]) +
                                          (reason.is_null() ? "" : "; cannot be used: " + word(reason)));
  }
  if (all["gpus"].empty()) text += labelled("GPU", availability(all["why_no_gpu"]));
  if (!all["gpus"].empty()) text += labelled("cuBLAS", availability(all["why_no_cublas"]));
  text += labelled("MPI", availability(all["why_no_mpi"]));
  text += labelled("examples", text_or(all["examples"], "missing"));
  return text + labelled("default", word(all["default_device"]));
}

}  // namespace droves
