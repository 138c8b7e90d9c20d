// A canary, a kernel test or a comparison with its types erased, so that the work is in no template.
#pragma once

#include "../compare/options.hpp"
#include "../facts/canary.hpp"
#include "../hot/check.hpp"
#include "../report/report.hpp"
#include "test_history.hpp"

CUGUARD_DETAIL_BEGIN

struct buffer_request {
  element_layout layout;
  std::size_t count = 0;
  const void* contents = nullptr;           ///< what it holds at first; null for a pure output or scratch
  const canary_options* options = nullptr;  ///< null for an input or scratch
  const void* expected = nullptr;           ///< null where the CPU works it out
  number_type wider_type{};                 ///< of `expected`; its size is 0 if that is the buffer's own
  const char* name = "";
  dimensions shape{};
  bool is_sized_by_shape = false;  ///< and not by `count`
  bool has_pitch = false;
  long long pitch = 0;

  // The runner settles these. Without a pitch, the buffer is one row.
  std::size_t rows = 1;
  std::size_t columns = 0;
  std::size_t contents_pitch = 0;
  std::size_t offset = 0;  ///< in the image that holds all the buffers
};

inline bool is_poisoned(const buffer_request& buffer) {
  return buffer.options && !buffer.contents && carried::by(buffer.options->initial).type.size == 0;
}

inline bool is_scratch(const buffer_request& buffer) { return !buffer.options && !buffer.contents; }

inline bool has_contents(const buffer_request& buffer) { return !is_poisoned(buffer) && !is_scratch(buffer); }

class reference_run;

/// A buffer for the CPU reference: of its own type, or of `wider` numbers if that has a size.
CUGUARD_DETAIL_API void* reference_buffer(reference_run& run, std::size_t index, number_type wider);

struct test_request {
  check_subject subject;
  const char* file;
  int line;
  buffer_request* buffers;
  std::size_t buffer_count;
  void* operations = nullptr;
  void (*on_cpu)(void* operations, reference_run& run) = nullptr;
  /// Gets an image in which the buffers lie at their offsets.
  report (*on_gpu)(const test_request& request, char* image, cudaStream_t stream, bool& threw) = nullptr;

  template <class Element>
  Element* buffer_in(char* image, std::size_t index) const {
    return reinterpret_cast<Element*>(image + buffers[index].offset);
  }
};

struct stress_request {
  const canary_options& options;
  bool takes_stream;
  const void* fill_shared_memory;  ///< a kernel of the caller's file, or null where that has none
  /// As the request's on_gpu, but it takes any exception for a failure of the operation.
  decltype(test_request::on_gpu) on_gpu_catching_all;
};

/// Whether `Wide` is float or double, and `Element` a floating-point number with fewer bytes.
template <class Wide, class Element>
constexpr bool is_wider() {
  constexpr number_type type = number_type_of<Element>();
  return std::is_floating_point<Wide>::value && type.kind >= number_kind::binary_float &&
         type.size == sizeof(Element) && sizeof(Element) < sizeof(Wide) && sizeof(Wide) <= 8;
}

template <class Wide, class Element>
constexpr number_type wider_type_of() {
  return is_wider<Wide, Element>() ? number_type_of<Wide>() : number_type{};
}

/// Becomes the pointer that a CPU reference takes: to `Element`, or to float or double if that is wider.
template <class Element>
struct reference_pointer {
  template <class Number, class Plain = std::remove_const_t<Number>, class Own = std::remove_const_t<Element>,
            class = std::enable_if_t<std::is_same<Plain, Own>::value || is_wider<Plain, Own>()>>
  operator Number*() const {
    static_assert(std::is_const<Number>::value || !std::is_const<Element>::value,
                  "cuguard: the CPU operation must take an input as a pointer to const");
    return static_cast<Number*>(reference_buffer(run, index, wider_type_of<Plain, Own>()));
  }

  reference_run& run;
  std::size_t index;
};

CUGUARD_DETAIL_API report run_test(const test_request& request);
CUGUARD_DETAIL_API report run_stress(const test_request& request, const stress_request& stress);
/// `output.contents` is the result, which is on the host unless `may_be_on_device`.
CUGUARD_DETAIL_API report run_comparison(buffer_request& output, std::size_t result_count,
                                         bool may_be_on_device, const char* file, int line);
CUGUARD_DETAIL_API report find_gpu_for_test();

// The single header has facts/numbers.hpp only among the definitions.
CUGUARD_DETAIL_API double load_number(number_type type, const void* from);
CUGUARD_DETAIL_API void store_number(number_type type, void* to, double value);
CUGUARD_DETAIL_API std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index);

/// Calls a GPU operation, with the stream if it takes one. A returned status or report is checked.
template <class Operation, class... Arguments>
report call_operation(Operation& operation, cudaStream_t stream, Arguments&&... arguments) {
  const auto call = [&] {
    if constexpr (std::is_invocable<Operation&, Arguments&..., cudaStream_t>::value) {
      return operation(arguments..., stream);
    } else {
      static_assert(std::is_invocable<Operation&, Arguments&...>::value,
                    "a cuguard canary's GPU operation takes (T* out[, cudaStream_t]), or with inputs "
                    "(const In*, Out*, size_t n[, cudaStream_t])");
      static_cast<void>(stream);
      return operation(arguments...);
    }
  };
  using result = decltype(call());
  if constexpr (std::is_same<result, report>::value) {
    return call();
  } else if constexpr (std::is_same<decltype(api_of(static_cast<result*>(nullptr))), api>::value) {
    return checked_call<call_kind::other>().diagnose_failure(code_of(call()), {});
  } else {
    static_cast<void>(call());
    return {};
  }
}

inline namespace CUGUARD_DETAIL_MODE {

/// A guard that fails inside the operation fails this test, and does not end a sweep of them.
template <class Operations>
report run_on_gpu(const test_request& request, char* image, cudaStream_t stream,
                  [[maybe_unused]] bool& threw) {
#if CUGUARD_DETAIL_EXCEPTIONS
  try {
    return Operations::on_gpu(request, image, stream);
  } catch (const failure& thrown) {
    threw = true;
    return thrown.report();
  }
#else
  return Operations::on_gpu(request, image, stream);
#endif
}

}  // namespace CUGUARD_DETAIL_MODE

CUGUARD_DETAIL_END
