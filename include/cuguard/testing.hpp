// Tests a kernel against the CPU, in any test framework. <cuguard/doctest.hpp> and <cuguard/gtest.hpp> add
// assertions for those two.
#pragma once

#include <vector>

#include "detail/hide_macros.hpp"

#include "cuguard.hpp"
#include "detail/kernel_test/edge_inputs.hpp"
#include "detail/kernel_test/kernel_call.hpp"
#include "detail/kernel_test/stress_kernels.hpp"
#include "detail/kernel_test/test_adapter.hpp"

CUGUARD_DETAIL_BEGIN_PUBLIC

/// Compares `actual` with `expected`, a contiguous range on the host. `actual` is another such range, or a
/// pointer to as many elements in any memory; the device that it belongs to is waited for first. `expected`
/// may hold floats or doubles where `actual` has narrower numbers.
///
///     cuguard::compare(on_device, expected).raise();
template <class Actual, class Expected>
[[nodiscard]] CUGUARD_DETAIL_HIDDEN report compare(const Actual& actual, const Expected& expected,
                                                   const canary_options& options = {},
                                                   const char* file = __builtin_FILE(),
                                                   int line = __builtin_LINE()) {
  using given = detail::element_of<Expected>;
  constexpr bool is_pointer = std::is_pointer<Actual>::value;
  const auto [start, count] = [&] {
    if constexpr (is_pointer) {
      return std::pair{actual, std::size(expected)};
    } else {
      return std::pair{std::data(actual), std::size(actual)};
    }
  }();
  using element = std::decay_t<decltype(*start)>;
  static_assert(
      std::is_same<element, given>::value || detail::is_wider<given, element>(),
      "cuguard::compare takes the result first, then the expected values, with the same element type "
      "or as float or double where that is wider");
  detail::buffer_request output{
      detail::layout_of<element>(),           std::size(expected), start, &options, std::data(expected),
      detail::wider_type_of<given, element>()};
  return detail::run_comparison(output, count, is_pointer, file, line);
}

/// The same, for a braced list of expected values.
template <class Actual, class Element>
[[nodiscard]] CUGUARD_DETAIL_HIDDEN report compare(const Actual& actual,
                                                   std::initializer_list<Element> expected,
                                                   const canary_options& options = {},
                                                   const char* file = __builtin_FILE(),
                                                   int line = __builtin_LINE()) {
  return cuguard::compare(actual, value_list<Element>(expected), options, file, line);
}

/// A buffer that the kernel reads, and must not change. `values` is a contiguous range on the host.
template <class Range>
CUGUARD_DETAIL_HIDDEN auto input(const Range& values) {
  return detail::buffer_holding<buffer_role::input>(std::data(values), std::size(values));
}
template <class Element>
CUGUARD_DETAIL_HIDDEN auto input(std::initializer_list<Element> values) {
  return detail::buffer_holding<buffer_role::input>(values.begin(), values.size());
}

/// A buffer that the kernel must overwrite in full. It starts as poison on the GPU, and as zeros on the CPU.
template <class Element>
CUGUARD_DETAIL_HIDDEN test_buffer<Element, buffer_role::output> output(const buffer_shape& shape) {
  return test_buffer<Element, buffer_role::output>().shape(shape);
}

/// A buffer that the kernel changes in place. Each operation works on a copy of `values`.
template <class Range>
CUGUARD_DETAIL_HIDDEN auto inout(const Range& values) {
  return detail::buffer_holding<buffer_role::inout>(std::data(values), std::size(values));
}
template <class Element>
CUGUARD_DETAIL_HIDDEN auto inout(std::initializer_list<Element> values) {
  return detail::buffer_holding<buffer_role::inout>(values.begin(), values.size());
}

/// A workspace. It starts as poison and has guard bands, but is not compared.
template <class Element>
CUGUARD_DETAIL_HIDDEN test_buffer<Element, buffer_role::scratch> scratch(const buffer_shape& shape) {
  return test_buffer<Element, buffer_role::scratch>().shape(shape);
}

/// Any string converts to this, and thereby tells test_kernel the caller's line.
struct test_name {
  template <class Text, class = std::enable_if_t<std::is_constructible<std::string, const Text&>::value>>
  test_name(const Text& name, const char* in_file = __builtin_FILE(), int at_line = __builtin_LINE())
      : text(name), file(in_file), line(at_line) {}

  std::string text;
  const char* file;
  int line;
};

CUGUARD_DETAIL_END_PUBLIC

CUGUARD_DETAIL_BEGIN_HOT
inline namespace CUGUARD_DETAIL_MODE {

/// An operation that cannot be captured may throw anything.
template <class Operations>
report run_catching_all(const test_request& request, char* image, cudaStream_t stream, bool& threw) {
#if CUGUARD_DETAIL_EXCEPTIONS
  try {
    return run_on_gpu<Operations>(request, image, stream, threw);
  } catch (...) {
    threw = true;
    return {};
  }
#else
  return run_on_gpu<Operations>(request, image, stream, threw);
#endif
}

/// `Positions` covers the arguments that the operations get.
template <bool Stresses, class CpuOperation, class GpuOperation, class... Arguments, std::size_t... Positions>
report run_kernel_test(const test_name& name, CpuOperation& cpu_op, GpuOperation& gpu_op,
                       [[maybe_unused]] const void* shared_filler, const canary_options& options,
                       std::tuple<Arguments&...> arguments, std::index_sequence<Positions...>) {
  using operations = kernel_operations<CpuOperation, GpuOperation,
                                       std::tuple_element_t<Positions, std::tuple<Arguments...>>...>;
  static_assert(operations::checks_something,
                "cuguard::test_kernel needs a cuguard::output or a cuguard::inout, or it could never fail");
  static_assert(
      operations::cpu_fits,
      "cuguard::test_kernel: the CPU operation must take the arguments in their order: const T* for an "
      "input, T* for an output or inout, and any other value as it is. T may be float or double if the "
      "buffer's is narrower");
  static_assert(
      operations::gpu_fits,
      "cuguard::test_kernel: the GPU operation must take the arguments in their order: const T* for an "
      "input, T* for an output or inout, any other value as it is, and perhaps a cudaStream_t last");
  if constexpr (operations::checks_something && operations::cpu_fits && operations::gpu_fits) {
    argument_list described(options, sizeof...(Positions));
    (described.add(std::get<Positions>(arguments)), ...);
    operations calls{cpu_op, gpu_op, {std::get<Positions>(arguments)...}};
    const test_request request{{check_kind::kernel_test, name.text.c_str(), "", described.description()},
                               name.file,
                               name.line,
                               described.buffers().data(),
                               described.buffers().size(),
                               &calls,
                               operations::on_cpu,
                               run_on_gpu<operations>};
    if constexpr (Stresses) {
      return run_stress(
          request, {options, operations::takes_stream::value, shared_filler, run_catching_all<operations>});
    } else {
      return run_test(request);
    }
  } else {
    return {};
  }
}

/// Sets a last argument that is the options apart from the others.
template <bool Stresses, class CpuOperation, class GpuOperation, class... Arguments>
report run_with_options(const test_name& name, CpuOperation& cpu_op, GpuOperation& gpu_op,
                        const void* shared_filler, Arguments&... arguments) {
  const auto all = std::tie(arguments...);
  if constexpr (ends_with_options<Arguments...>()) {
    constexpr std::size_t last = sizeof...(Arguments) - 1;
    return run_kernel_test<Stresses>(name, cpu_op, gpu_op, shared_filler, std::get<last>(all), all,
                                     std::make_index_sequence<last>());
  } else {
    return run_kernel_test<Stresses>(name, cpu_op, gpu_op, shared_filler, {}, all,
                                     std::index_sequence_for<Arguments...>());
  }
}

}  // namespace CUGUARD_DETAIL_MODE
CUGUARD_DETAIL_END_HOT

CUGUARD_DETAIL_BEGIN_PUBLIC
inline namespace CUGUARD_DETAIL_MODE {

/// Runs `gpu_op` once, and compares each output with what `cpu_op` gives. Both get the arguments in order: a
/// buffer as a pointer, and any other value as it is. `gpu_op` is a host function that launches the kernel,
/// and may take a stream last. A canary_options after the arguments applies to all the outputs. `cpu_op` may
/// take float* or double* for a narrower buffer. A failure is in the report; only the operations' own
/// exceptions are thrown.
///
///     cuguard::test_kernel("relu", relu_cpu, relu_gpu, cuguard::input(x), cuguard::output<float>(n),
///     n).raise();
template <class CpuOperation, class GpuOperation, class... Arguments>
[[nodiscard]] CUGUARD_DETAIL_HIDDEN report test_kernel(const test_name& name, CpuOperation&& cpu_op,
                                                       GpuOperation&& gpu_op, Arguments&&... arguments) {
  return detail::run_with_options<false>(name, cpu_op, gpu_op, nullptr, arguments...);
}

/// As test_kernel, but runs `gpu_op` many times: repeated, with other contents in the memory that it should
/// not read, with its inputs arriving late on its stream, and from a graph. The report names the condition
/// that broke it. If `gpu_op` itself waits for longer than canary_options::timeout, the process ends.
///
///     cuguard::stress_kernel("sum", sum_cpu, sum_gpu, cuguard::input(x), cuguard::scratch<float>(blocks),
///                            cuguard::output<float>(1), n).raise();
template <class CpuOperation, class GpuOperation, class... Arguments>
[[nodiscard]] static report stress_kernel(const test_name& name, CpuOperation&& cpu_op, GpuOperation&& gpu_op,
                                          Arguments&&... arguments) {
  using dependent =
      std::conditional_t<sizeof...(Arguments) == 0, int, void>;  // so that only a call adds the kernel
  return detail::run_with_options<true>(name, cpu_op, gpu_op, detail::this_files_shared_filler<dependent>(),
                                        arguments...);
}

}  // namespace CUGUARD_DETAIL_MODE

/// `count` elements whose numbers are spread evenly from `low` to `high`, both included. They depend on
/// nothing but the arguments, so they are the same on every platform.
template <class Element>
CUGUARD_DETAIL_HIDDEN std::vector<Element> random(std::size_t count, std::uint64_t seed, double low,
                                                  double high) {
  static_assert(!std::is_same<Element, bool>::value,
                "std::vector<bool> is no array: use unsigned char, from 0 to 1");
  std::vector<Element> values(count);
  detail::fill_random(detail::layout_of<Element>(), values.data(), count, seed, {low, high, true});
  return values;
}

/// The same from -1 to 1; integers from -100, or from 0, to 100.
template <class Element>
CUGUARD_DETAIL_HIDDEN std::vector<Element> random(std::size_t count, std::uint64_t seed = 0) {
  static_assert(!std::is_same<Element, bool>::value,
                "std::vector<bool> is no array: use unsigned char, from 0 to 1");
  std::vector<Element> values(count);
  detail::fill_random(detail::layout_of<Element>(), values.data(), count, seed, {});
  return values;
}

/// One of edge_inputs.
template <class Element>
struct edge_input {
  std::string name;
  std::vector<Element> values;
};

/// `count` elements of each kind of data on which kernels go wrong: with ties, mostly zeros, constant,
/// sorted, at a large offset, over a wide range, and more. All are finite.
///
///     for (const auto& data : cuguard::edge_inputs<float>(n)) test(data.name, data.values);
template <class Element>
CUGUARD_DETAIL_HIDDEN std::vector<edge_input<Element>> edge_inputs(std::size_t count,
                                                                   std::uint64_t seed = 0) {
  static_assert(!std::is_same<Element, bool>::value, "std::vector<bool> is no array: use unsigned char");
  std::vector<edge_input<Element>> inputs;
  for (const detail::edge_kind& kind : detail::edge_kinds()) {
    inputs.push_back({kind.name, std::vector<Element>(count)});
    detail::fill_with_edge(detail::layout_of<Element>(), inputs.back().values.data(), count, seed, kind);
  }
  return inputs;
}

/// The sizes at which kernels go wrong, up to `largest`: 0, 1, and those around multiples of warps and
/// blocks.
CUGUARD_DETAIL_HIDDEN inline std::vector<std::size_t> edge_sizes(std::size_t largest = 2049) {
  std::vector<std::size_t> sizes;
  for (std::size_t size = 0; size <= 3 && size <= largest; ++size) sizes.push_back(size);
  for (std::size_t multiple = 32; multiple != 0 && multiple - 1 <= largest; multiple *= 2) {
    for (std::size_t size = multiple - 1; size <= multiple + 1 && size <= largest; ++size)
      sizes.push_back(size);
  }
  return sizes;
}

/// Empty if a test can use the GPU. A note if the machine has none; an error if it has a broken one, if it
/// must have one (CUGUARD_REQUIRE_GPU=1), or if an earlier test's fault has killed the context.
[[nodiscard]] CUGUARD_DETAIL_HIDDEN inline report find_gpu() { return detail::find_gpu_for_test(); }

CUGUARD_DETAIL_END_PUBLIC

#if CUGUARD_DETAIL_WITH_DEFINITIONS
#include "detail/kernel_test/definitions.hpp"
#endif

#include "detail/restore_macros.hpp"
