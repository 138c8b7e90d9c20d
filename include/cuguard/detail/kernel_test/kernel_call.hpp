// Hands the arguments of test_kernel to its two operations.
#pragma once

#include <tuple>

#include "buffers.hpp"

CUGUARD_DETAIL_BEGIN_HOT

/// What an operation is given for an argument: any value as it is, and a buffer as a pointer.
template <class Argument>
struct argument_traits {
  static constexpr bool is_buffer = false;
  static constexpr bool is_checked = false;
  using passed = Argument&;
  using widening = Argument&;
};

template <class Element, buffer_role Role>
struct argument_traits<test_buffer<Element, Role>> {
  static constexpr bool is_buffer = true;
  static constexpr bool is_checked = Role == buffer_role::output || Role == buffer_role::inout;
  using element = std::conditional_t<Role == buffer_role::input, const Element, Element>;
  using passed = element*;
  using widening = reference_pointer<element>;
};

template <class Element, buffer_role Role>
struct argument_traits<const test_buffer<Element, Role>> : argument_traits<test_buffer<Element, Role>> {};

/// Collects the buffers of a test, and a line that tells it from the others of a sweep.
class argument_list {
 public:
  argument_list(const canary_options& options, std::size_t count) : options_(options) {
    names_.reserve(count);  // the requests point into these
  }

  template <class Element, buffer_role Role>
  void add(const test_buffer<Element, Role>& buffer) {
    if constexpr (argument_traits<test_buffer<Element, Role>>::is_checked) {
      add_buffer(layout_of<Element>(), Role, carried::by(buffer));
    } else {
      add_buffer(input_layout_of<Element>(), Role, carried::by(buffer));
    }
  }

  template <class Value>
  void add([[maybe_unused]] const Value& value) {
    constexpr number_type type = number_type_of<Value>();
    if constexpr (type.size == sizeof(Value)) {
      describe(
          printed("%.*g", type.kind <= number_kind::unsigned_integer ? 17 : 6, load_number(type, &value)));
    } else {
      describe("...");
    }
  }

  std::vector<buffer_request>& buffers() { return buffers_; }
  const char* description() const { return description_.c_str(); }

 private:
  void describe(const std::string& argument) {
    description_.append(position_++ == 0 ? "" : ", ").append(argument);
  }

  void add_buffer(const element_layout& layout, buffer_role role, const buffer_description& given) {
    buffer_request buffer{layout, given.count};
    buffer.is_sized_by_shape = role == buffer_role::output || role == buffer_role::scratch;
    if (!buffer.is_sized_by_shape) buffer.contents = given.contents.empty() ? "" : given.contents.data();
    if (role == buffer_role::output || role == buffer_role::inout)
      buffer.options = given.options ? &*given.options : &options_;
    buffer.shape = carried::by(given.shape);
    buffer.has_pitch = given.pitch.has_value();
    buffer.pitch = given.pitch.value_or(0);
    names_.push_back(given.name.empty() ? printed("argument %lld", position_ + 1) : given.name);
    buffer.name = names_.back().c_str();
    buffers_.push_back(buffer);

    const char* const roles[] = {"input", "output", "inout", "scratch"};
    std::string text = given.name.empty() ? roles[static_cast<int>(role)] : given.name;
    const bool has_shape = buffer.shape.rank > 0;
    if (!has_shape)
      text += printed("[%lld", buffer.is_sized_by_shape ? 1 : static_cast<long long>(given.count));
    for (std::size_t axis = 0; axis < buffer.shape.rank; ++axis) {
      text += printed(axis == 0 ? "[%lld" : ", %lld", buffer.shape.sizes[axis]);
    }
    describe(text + ']' + (buffer.has_pitch ? printed(" pitch %lld", buffer.pitch) : ""));
  }

  const canary_options& options_;
  std::vector<std::string> names_;
  std::vector<buffer_request> buffers_;
  std::string description_;
  long long position_ = 0;
};

template <class CpuOperation, class GpuOperation, class... Arguments>
struct kernel_operations {
  static constexpr bool checks_something = (argument_traits<Arguments>::is_checked || ...);
  using cpu_takes_own_types =
      std::is_invocable<CpuOperation&, typename argument_traits<Arguments>::passed...>;
  static constexpr bool cpu_fits = std::disjunction<
      cpu_takes_own_types,
      std::is_invocable<CpuOperation&, typename argument_traits<Arguments>::widening...>>::value;
  using takes_stream =
      std::is_invocable<GpuOperation&, typename argument_traits<Arguments>::passed..., cudaStream_t>;
  static constexpr bool gpu_fits = std::disjunction<
      takes_stream, std::is_invocable<GpuOperation&, typename argument_traits<Arguments>::passed...>>::value;

  CpuOperation& cpu;
  GpuOperation& gpu;
  std::tuple<Arguments&...> arguments;

  static void on_cpu(void* operations, reference_run& run) {
    const kernel_operations& self = *static_cast<kernel_operations*>(operations);
    const auto pointer = [&](auto traits, std::size_t index) {
      return typename decltype(traits)::widening{run, index};
    };
    using own = std::tuple<typename argument_traits<Arguments>::passed...>;
    using widening = std::tuple<typename argument_traits<Arguments>::widening...>;
    static_cast<void>(std::apply(
        self.cpu,
        self.template passed<std::conditional_t<cpu_takes_own_types::value, own, widening>>(pointer)));
  }

  static report on_gpu(const test_request& request, char* image, cudaStream_t stream) {
    const kernel_operations& self = *static_cast<kernel_operations*>(request.operations);
    const auto pointer = [&](auto traits, std::size_t index) {
      return request.buffer_in<typename decltype(traits)::element>(image, index);
    };
    return std::apply(
        [&](auto&&... each) { return call_operation(self.gpu, stream, each...); },
        self.template passed<std::tuple<typename argument_traits<Arguments>::passed...>>(pointer));
  }

 private:
  template <class Argument, class Pointer>
  static decltype(auto) pass(Argument& argument, const Pointer& pointer, std::size_t& next_buffer) {
    if constexpr (argument_traits<Argument>::is_buffer) {
      return pointer(argument_traits<Argument>(), next_buffer++);
    } else {
      return argument;  // NOLINT(bugprone-return-const-ref-from-parameter): it outlives the test
    }
  }

  /// The braces make the arguments take their buffers in order.
  template <class Tuple, class Pointer>
  Tuple passed(const Pointer& pointer) const {
    std::size_t next_buffer = 0;
    return std::apply([&](Arguments&... each) { return Tuple{pass(each, pointer, next_buffer)...}; },
                      arguments);
  }
};

/// Whether the last argument is the options, which the operations do not get.
template <class... Arguments>
constexpr bool ends_with_options() {
  const bool is_options[] = {false, std::is_same<std::decay_t<Arguments>, canary_options>::value...};
  return is_options[sizeof...(Arguments)];
}

CUGUARD_DETAIL_END_HOT
