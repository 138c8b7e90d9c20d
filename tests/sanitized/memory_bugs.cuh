// Programs that write past a buffer, leave one unwritten, or pass a pointer that is no good.
#pragma once

#include "common.cuh"

template <class T>
void write_past(int extra) {
  T* in = upload(ramp<T>(5, count + extra));
  T* out = fresh<T>();
  twice<<<blocks, threads>>>(in, out, count + extra);
  twice<<<blocks, threads>>>(out, out, count);
  show(out);
  cudaFree(out);
}

PROGRAM(one_past) { write_past<float>(bug ? 1 : 0); }
PROGRAM(one_past_bf16) { write_past<__nv_bfloat16>(bug ? 1 : 0); }

__global__ void copy_all(const double* in, double* out, int n) {
  if (const int i = this_index(); i < n) out[i] = in[i];
}

// It copies one red zone onto another.
PROGRAM(no_bounds_test) {
  double* out = fresh<double>();
  copy_all<<<blocks, threads>>>(upload(ramp<double>(5)), out, bug ? INT_MAX : count);
  show(out);
}

__global__ void histogram(const int* values, int* bins, int n) {
  if (const int i = this_index(); i < n) atomicAdd(&bins[values[i] / 10], 1);
}

PROGRAM(last_bin) {
  const int bins = bug ? 11 : 12;
  int* counts = upload(std::vector<int>(static_cast<std::size_t>(bins)));
  histogram<<<blocks, threads>>>(upload(ramp<int>(0)), counts, count);
  show(counts, bins);
}

PROGRAM(odd_bytes) {
  char* text = fresh<char>(13);
  set_all<<<1, threads>>>(text, 'a', bug ? 14 : 13);
  show(text, 13);
}

PROGRAM(overrun_struct) {
  const vectors v{bug ? count + 2 : count, upload(ramp<float>(5, count + 2)), fresh<float>()};
  root_of_struct<<<blocks, threads>>>(v);
  show(v.out);
}

PROGRAM(overrun_lambda) {
  int* out = fresh<int>();
  for_each<<<blocks, threads>>>(bug ? count + 1 : count,
                                [=] __device__(int i) { out[i] = i % 2 ? INT_MAX : i; });
  show(out);
}

PROGRAM(overrun_in_library) {
  float* x = upload(ramp<float>(5));
  library::divide(x, 2, bug ? count + 1 : count);
  twice<<<blocks, threads>>>(x, x, count);
  show(x);
}

__global__ void fill_rows(float* const* rows, int n) {
  if (const int i = this_index(); i < n) rows[0][i] = 1;
}

// Only the free can find it.
PROGRAM(overrun_through_table) {
  float* row = fresh<float>();
  fill_rows<<<blocks, threads>>>(upload(std::vector<float*>{row}), bug ? count + 1 : count);
  cudaDeviceSynchronize();
  cudaFree(row);
}

PROGRAM(overrun_pool) {
  cudaStream_t stream = new_stream();
  float* out = nullptr;
  std::vector<float> values(count);
  cudaMallocAsync(&out, bytes_of<float>(count), stream);
  set_all<<<blocks, threads, 0, stream>>>(out, 2.0F, bug ? count + 1 : count);
  cudaMemcpyAsync(values.data(), out, bytes_of<float>(count), cudaMemcpyDeviceToHost, stream);
  cudaFreeAsync(out, stream);
  cudaStreamSynchronize(stream);
  print_hash(values.data(), bytes_of<float>(count));
}

__global__ void fill_image(float* image, std::size_t pitch, unsigned width) {
  if (threadIdx.x < width) image[blockIdx.x * pitch / sizeof(float) + threadIdx.x] = 3;
}

void pitched_image(unsigned rows, unsigned width) {
  float* image = nullptr;
  std::size_t pitch = 0;
  std::vector<float> values(50);
  cudaMallocPitch(&image, &pitch, 10 * sizeof(float), 5);
  fill_image<<<rows, 32>>>(image, pitch, width);
  cudaMemcpy2D(values.data(), 10 * sizeof(float), image, pitch, 10 * sizeof(float), 5,
               cudaMemcpyDeviceToHost);
  print_hash(values.data(), bytes_of<float>(50));
  if (width == 10) show(image, static_cast<int>(5 * pitch / sizeof(float)));
}

PROGRAM(extra_row) { pitched_image(bug ? 6 : 5, 10); }
PROGRAM(missing_column) { pitched_image(5, bug ? 9 : 10); }

PROGRAM(long_copy) {
  float* x = upload(ramp<float>(1));
  put(x, ramp<float>(5, bug ? count + 1 : count));
  twice<<<blocks, threads>>>(x, x, count);
  show(x);
}

PROGRAM(long_download) { show(upload(ramp<float>(5)), bug ? 100 * count : count); }

// CUDA refuses the pitch, which is not the same as running past the end.
PROGRAM(narrow_pitch) {
  const std::vector<float> rows(2 * count);
  std::printf("%d\n",
              cudaMemcpy2D(fresh<float>(), 8, rows.data(), 1600, bug ? 1600 : 8, 1, cudaMemcpyHostToDevice));
}

PROGRAM(long_memset) {
  float* x = upload(ramp<float>(1));
  cudaMemset(x + 1, 0, bytes_of<float>(bug ? count : count - 1));
  show(x + 1, count - 1);
}

PROGRAM(short_grid) {
  float* out = fresh<float>();
  twice<<<bug ? count / threads : blocks, threads>>>(upload(ramp<float>(5)), out, count);
  show(out);
}

PROGRAM(last_integer) {
  int* out = fresh<int>();
  set_all<<<blocks, threads>>>(out, -1, bug ? count - 1 : count);
  show(out);
}

PROGRAM(wrong_output) {
  float* out = fresh<float>();
  float* other = fresh<float>();
  twice<<<blocks, threads>>>(upload(ramp<float>(5)), bug ? other : out, count);
  show(out);
}

struct padded {
  double value;
  int label;
};

__global__ void label_all(padded* out, int n) {
  if (const int i = this_index(); i < n) {
    out[i].value = i;
    out[i].label = i;
  }
}

// Nobody writes a struct's padding.
PROGRAM(padding) {
  padded* out = fresh<padded>();
  std::vector<padded> values(count);
  label_all<<<blocks, threads>>>(out, bug ? count - 1 : count);
  cudaMemcpy(values.data(), out, bytes_of<padded>(count), cudaMemcpyDeviceToHost);
  std::printf("%d\n", values[count - 2].label);
}

void release_early(float* pointer) { cudaFree(pointer); }

// The kernel does not follow the pointer, so there is no fault.
PROGRAM(freed) {
  float* in = upload(ramp<float>(5));
  float* out = upload(ramp<float>(6));
  if (bug) release_early(in);
  twice<<<1, 1>>>(in, out, 0);
  show(out);
}

PROGRAM(other_gpu) {
  float* in = upload(ramp<float>(5));
  cudaSetDevice(1);
  float* out = upload(ramp<float>(6));
  if (!bug) cudaDeviceEnablePeerAccess(0, 0);
  twice<<<blocks, threads>>>(in, out, bug ? 0 : count);
  show(out);
  show(in);
}

__global__ void gather(const float* table, vectors v, const float* bias, float* out, int n, float scale) {
  out[threadIdx.x] = table[n] + v.in[0] + v.out[0] + bias[0] * scale;
}

PROGRAM(fault) {
  std::vector<float> on_host(4);
  float* table = upload(ramp<float>(5));
  float* gone = upload(ramp<float>(5));
  float* out = fresh<float>(8);
  if (bug) release_early(gone);
  gather<<<1, 8>>>(table + 2, {7, gone, bug ? on_host.data() : table}, bug ? nullptr : table, out, 3, 0.5F);
  show(out, 8);
}
