#include <cuda_runtime_api.h>
#include <doctest/doctest.h>

#include <string>

#include "cli/explain/log_reader.hpp"
#include "cuguard/detail/catalogue/statuses.hpp"

namespace {

using cuguard::cli::explain_text;
using cuguard::cli::pasted::near_error_names;
using cuguard::detail::api;

std::string label(api which, int code) {
  return cuguard::detail::api_name(which) + (" " + std::to_string(code));
}

std::string errors_in(const std::string& text) {
  std::string out;
  for (const cuguard::finding& item : explain_text(text).findings.findings()) {
    out += out.empty() ? "" : ", ";
    out += item.api().empty() ? item.id() : item.api() + " " + std::to_string(item.code());
  }
  return out;
}

const std::string pytorch_boilerplate =
    "\nCUDA kernel errors might be asynchronously reported at some other API call, so the stacktrace below "
    "might be incorrect.\nFor debugging consider passing CUDA_LAUNCH_BLOCKING=1\n"
    "Compile with `TORCH_USE_CUDA_DSA` to enable device-side assertions.\n";

}  // namespace

TEST_CASE("a number is understood however it was typed") {
  for (const char* text : {"209", " 209\n", "0xd1", "0XD1", "'209'", "\"209\"", "(209)", "0209", "error 209",
                           "code=209", "error code: 209", "CUDA error 209"}) {
    CAPTURE(text);
    CHECK(errors_in(text) == "runtime 209");
  }
  CHECK(errors_in("0") == "runtime 0");
}

TEST_CASE("a number that only the driver has is the driver's, and an unknown one is kept") {
  CHECK(errors_in("202") == "driver 202");
  CHECK(errors_in("12345") == "runtime 12345");
  CHECK(errors_in("-1") == "runtime -1");
  CHECK(errors_in("4294967505") == "");  // 209 if it wrapped round.
}

TEST_CASE("every name in the catalogues is recognised, alone and inside a line") {
  const auto check = [](const char* name, api which, int code) {
    if (!name) return;
    const std::string spelling = name;
    CAPTURE(spelling);
    CHECK(errors_in(spelling) == label(which, code));
    if (code != 0) CHECK(errors_in("a.cu:12: failed with " + spelling + " (7)") == label(which, code));
  };
  for (const auto& entry : cuguard::detail::cuda_codes) {
    check(entry.runtime_name, api::runtime, entry.code);
    check(entry.driver_name, api::driver, entry.code);
  }
  for (const auto& entry : cuguard::detail::library_statuses) {
    const bool cudnn_8 = entry.source == api::cudnn && entry.code < 1000;
    if (!cudnn_8) check(entry.name, entry.source, entry.code);
  }
}

TEST_CASE("a name needs neither its letter case nor its prefix") {
  CHECK(errors_in("cuda_error_no_binary_for_gpu") == "driver 209");
  CHECK(errors_in("CUDAERRORNOKERNELIMAGEFORDEVICE") == "runtime 209");
  CHECK(errors_in("NoKernelImageForDevice") == "runtime 209");
  CHECK(errors_in("no_binary_for_gpu") == "driver 209");
  CHECK(errors_in("illegal address") == "runtime 700");
  CHECK(errors_in("unhandledcudaerror") == "nccl 1");
  CHECK(errors_in("cublas not_initialized") == "cublas 1");
  CHECK(errors_in("EXECUTION_FAILED") == "cublas 13, cusparse 6, cusolver 6, cudnn 5000");
}

TEST_CASE("a cuDNN name means release 9 unless only release 8 has it") {
  CHECK(errors_in("RuntimeError: cuDNN error: CUDNN_STATUS_NOT_INITIALIZED") == "cudnn 1001");
  CHECK(errors_in("RuntimeError: cuDNN error: CUDNN_STATUS_MAPPING_ERROR") == "cudnn 7");
}

TEST_CASE("each of the runtime's messages, as PyTorch prints it, gives its own code and no other") {
  for (const auto& entry : cuguard::detail::cuda_codes) {
    if (entry.code == 0 || !entry.runtime_name || entry.code > cudaErrorUnknown) continue;
    const auto status = static_cast<cudaError_t>(entry.code);
    if (std::string(cudaGetErrorName(status)) != entry.runtime_name) continue;
    const std::string message = cudaGetErrorString(status);
    CAPTURE(message);
    const int code = message == cudaGetErrorString(cudaErrorInvalidKernelImage) ? 200 : entry.code;
    CHECK(errors_in("RuntimeError: CUDA error: " + message + pytorch_boilerplate) ==
          label(api::runtime, code));
  }
}

TEST_CASE("a PyTorch traceback gives its error, not its line numbers or its advice") {
  CHECK(errors_in("Traceback (most recent call last):\n"
                  "  File \"/opt/torch/cuda/error.py\", line 700, in forward\n"
                  "    y = x.to(\"cuda:1\")\n"
                  "torch.AcceleratorError: CUDA error: invalid device ordinal\n"
                  "Search for `cudaErrorInvalidDevice' in the documentation for more information." +
                  pytorch_boilerplate) == "runtime 101");
  CHECK(errors_in(pytorch_boilerplate) == "");
  CHECK(errors_in("CUDA out of memory. Tried to allocate 20.00 MiB (GPU 1; 700 MiB free)") == "runtime 2");
  CHECK(errors_in("Unexpected error from cudaGetDeviceCount(). Error 804: forward compatibility was "
                  "attempted...") == "runtime 804");
  CHECK(errors_in("RuntimeError: Found no NVIDIA driver on your system.") == "runtime 35");
  CHECK(errors_in("RuntimeError: Cannot re-initialize CUDA in forked subprocess.") == "runtime 3");
  CHECK(errors_in("CUDA error: CUBLAS_STATUS_NOT_INITIALIZED when calling `cublasCreate(handle)`") ==
        "cublas 1");
}

TEST_CASE("lines from CuPy, Numba, TensorFlow and llama.cpp are understood") {
  CHECK(errors_in("CUDADriverError: CUDA_ERROR_INVALID_SOURCE: device kernel image is invalid") ==
        "driver 300");
  CHECK(errors_in("cupy.cuda.memory.OutOfMemoryError: Out of memory allocating 700 bytes") == "runtime 2");
  CHECK(errors_in("CudaAPIError: [700] Call to cuMemcpyDtoH results in UNKNOWN_CUDA_ERROR") == "driver 700");
  CHECK(errors_in("E cuda_driver.cc:209] failed call to cuInit: UNKNOWN ERROR (303)") == "driver 303");
  CHECK(errors_in("CUDA error 222 at ggml-cuda.cu:700: the provided PTX was compiled with an unsupported "
                  "toolchain.\ncurrent device: 1") == "runtime 222");
  CHECK(errors_in("cuBLAS error 13 at ggml-cuda.cu:700") == "cublas 13");
  CHECK(errors_in("CUDA error: the resource allocation failed\n  current device: 0") == "cublas 3");
}

TEST_CASE("a check macro's line gives its code, and not the success that it compared with") {
  CHECK(errors_in("CUDA error at a.cu:12 code=700(cudaErrorIllegalAddress)") == "runtime 700");
  CHECK(errors_in("GPUassert: invalid argument a.cu 209") == "runtime 1");
  CHECK(errors_in("a.cu:209: invalid argument") == "runtime 1");
  CHECK(errors_in("Check failed: error == cudaSuccess (2 vs. 0) out of memory") == "runtime 2");
  CHECK(errors_in("cudaMalloc returned 2") == "runtime 2");
  CHECK(errors_in("CUDA error 300: device kernel image is invalid") == "runtime 300");
}

TEST_CASE("a report from before the codes were renumbered is read by its words") {
  CHECK(errors_in("cuda runtime error (59) : device-side assert triggered at a.cu:9") == "runtime 710");
  CHECK(errors_in("cuda runtime error (30) : unknown error at THCGeneral.cpp:50") == "runtime 999");
  CHECK(errors_in("CUDA error at a.cu:12 code=77(cudaErrorIllegalAddress)") == "runtime 700");
  CHECK(errors_in("all CUDA-capable devices are busy or unavailable") == "runtime 46");
}

TEST_CASE("an NCCL failure comes after the CUDA error behind it, and each is given once") {
  CHECK(errors_in("NCCL error in: NCCLUtils.hpp:275, unhandled cuda error, NCCL version 2.20.5\n"
                  "ncclUnhandledCudaError: Call to CUDA function failed.\n"
                  "Last error:\nCuda failure 2 'out of memory'\nCUDA_ERROR_OUT_OF_MEMORY") ==
        "runtime 2, nccl 1");
  CHECK(errors_in("NCCL error: invalid argument (run with NCCL_DEBUG=WARN for details)") == "nccl 4");
}

TEST_CASE("colours and wrapped lines do not hide an error") {
  CHECK(errors_in("\x1b[1;31mcudaErrorAssert\x1b[0m in step 3\r\n") == "runtime 710");
  CHECK(errors_in("error: peer access is not\n   supported between these two devices") == "runtime 217");
}

TEST_CASE("text that holds no CUDA error gives none") {
  for (const char* text : {"",
                           " \n",
                           "''",
                           "0x",
                           "12.4",
                           "cuda",
                           "CUDA 12",
                           "error",
                           "a.cu:700",
                           "device 1 has 209 MiB free",
                           "CUDA error: 2 devices are too few",
                           "CUDA error: 20.00 MiB short",
                           "CUDA error at line 700",
                           "CUDA build failed with exit code 1",
                           "make: *** [cuda.o] Error 2",
                           "HTTP error 500",
                           "OSError: [Errno 22] Invalid argument",
                           "/usr/local/cuda/bin/tool: file not found",
                           "a.cu:3:9: error: invalid argument type to unary expression",
                           "CUDA error 13 in cublasSgemm"}) {
    CAPTURE(std::string(text));
    CHECK(errors_in(text) == "");
  }
}

TEST_CASE("TensorRT's numbers and exit statuses are not CUDA's codes") {
  for (const char* text :
       {"IRuntime::deserializeCudaEngine: Error Code 6: API Usage Error (The engine plan is not compatible)",
        "[runtime.cpp::deserializeCudaEngine::74] Error Code 4: Internal Error",
        "[cudaDriverHelpers.cpp::run::42] Error Code 2: Internal Error",
        "Error Code 6:", "deserializeCudaEngine returned 4", "CUDA worker exited with code 1",
        "cuda_app failed with status 1", "CUDA process returned 1", "cuda01: return code 1",
        "NCCL test terminated with status 2", "CUDA error, exit status: 1"}) {
    CAPTURE(std::string(text));
    CHECK(errors_in(text) == "");
  }
  CHECK(errors_in("[alloc.cpp::allocate::20] Error Code 1: Cuda Runtime (out of memory)") == "runtime 2");
  CHECK(errors_in("CUDA Error Code 700: see the log") == "runtime 700");
  CHECK(errors_in("worker 3 exited: CUDA error 700") == "runtime 700");
}

TEST_CASE("a number needs only its API or its own message beside it") {
  CHECK(errors_in("Error 802: system not yet initialized") == "runtime 802");
  CHECK(errors_in("Error 22: invalid argument") == "");
  CHECK(errors_in("cudaError 209 occurred") == "runtime 209");
  CHECK(errors_in("pycuda error 700") == "runtime 700");
  CHECK(errors_in("cuda 700") == "runtime 700");
  CHECK(errors_in("cublas 13") == "cublas 13");
}

TEST_CASE("an errno on the line hides only the message that may be its own") {
  CHECK(errors_in("CUDA error: out of memory (errno 12)") == "runtime 2");
  CHECK(errors_in("errno=0 RuntimeError: CUDA error: out of memory") == "runtime 2");
  CHECK(errors_in("CUDA cache: open failed: Invalid argument (errno 22)") == "");
}

TEST_CASE("a failure that comes without a code is given the one that it stands for") {
  CHECK(errors_in("NVIDIA GeForce RTX 5090 with CUDA capability sm_120 is not compatible with the current "
                  "PyTorch installation.") == "runtime 209");
  CHECK(errors_in("ImportError: libcuda.so.1: cannot open shared object file: No such file") == "runtime 35");
  CHECK(errors_in("ImportError: libcudart.so.12: cannot open shared object file") == "library.missing");
}

TEST_CASE("an error at the end of a log of 200,000 lines is found") {
  std::string log;
  for (int i = 0; i < 200000; ++i)
    log += "Epoch 1 step " + std::to_string(i) + " loss 0.123 cuda mem 1234 MB\n";
  CHECK(near_error_names(log).empty());
  CHECK(errors_in(log + "CUDA error: out of memory\n") == "runtime 2");
}

TEST_CASE("an error at the end of a megabyte of noise is found") {
  std::string text;
  for (int i = 0; i < 1000000; ++i) text += static_cast<char>(i * 7 % 256);
  CHECK(errors_in(text) == "");
  CHECK(errors_in(text + " cudaErrorAssert") == "runtime 710");
  CHECK(near_error_names(text).empty());
}

TEST_CASE("a misspelt or partial name gets suggestions, and nonsense gets none") {
  CHECK(near_error_names("cudaErrorIlegalAdress").at(0) == "cudaErrorIllegalAddress");
  CHECK(near_error_names("CUDA_ERROR_ILEGAL_ADRESS").at(0) == "CUDA_ERROR_ILLEGAL_ADDRESS");
  CHECK(near_error_names("CUBLAS_STATUS_NOT_INITIALISED").at(0) == "CUBLAS_STATUS_NOT_INITIALIZED");
  CHECK(near_error_names("NoKernelImage").at(0) == "cudaErrorNoKernelImageForDevice");
  CHECK(near_error_names("invalid").size() == 5);
  CHECK(near_error_names("banana").empty());
  CHECK(near_error_names("").empty());
}

TEST_CASE("like reports on consecutive lines each give their own code") {
  CHECK(
      errors_in("CUDA error 700\nCUDA error 209\nCUDA error: invalid argument\nCUDA error: out of memory") ==
      "runtime 700, runtime 209, runtime 1, runtime 2");
  CHECK(errors_in("CUDA error: 2 devices are too few\nCUDA error: 3 devices are too few") == "");
}

TEST_CASE("an error is found wherever the pieces in which a log is read happen to end") {
  const std::string error =
      "\x1b[31mnvcc fatal\x1b[0m : Unsupported gpu\\narchitecture 'sm_70'\nCUDA error 700\n";
  std::string filler;
  while (filler.size() < 70000) filler += "step 12 took 3 ms\n";
  for (const std::size_t boundary : {(1U << 16) - 2048, 1U << 16}) {
    for (std::size_t length = boundary - error.size(); length < boundary; length += 3) {
      const std::string log = filler.substr(0, length) + "\n" + error + filler.substr(0, 5000);
      cuguard::cli::pasted::log_reader reader;
      for (std::size_t at = 0; at < log.size(); at += 4096)
        reader.add(std::string_view(log).substr(at, 4096));
      CHECK(reader.finish().findings.text() == explain_text(error).findings.text());
    }
  }
}

TEST_CASE("every known message has a cause and a fix that need no value, or only values that it always has") {
  using namespace cuguard::cli::pasted;
  for (const known_message& row : known_messages()) {
    if (is_xid_row(row)) continue;
    if (row.test) continue;  // Its values are never new to the tables.
    for (const std::string_view pattern : row.patterns) {
      // The least that the tables can know of a value: it is there, and it is new to them.
      captured_values values;
      for (std::size_t at = 0; (at = pattern.find('{', at)) != std::string::npos; ++at) {
        const std::string_view name = leading_word(pattern.substr(at + (pattern[at + 1] == '#' ? 2 : 1)));
        values.emplace_back(name, name == "library" ? "libcufile.so" : "0");
      }
      CAPTURE(std::string(pattern));
      CHECK_FALSE(filled_lines(row.causes, values).empty());
      CHECK_FALSE(filled_lines(row.fixes, values).empty());
    }
  }
}
