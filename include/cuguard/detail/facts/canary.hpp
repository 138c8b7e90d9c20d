// What canaries, kernel tests and comparisons find out.
#pragma once

#include "elements.hpp"

CUGUARD_DETAIL_BEGIN

enum class check_kind : unsigned char { builtin, canary, kernel_test, comparison };

/// What a finding is about.
struct check_subject {
  check_kind kind = check_kind::canary;
  const char* name = "";
  const char* buffer = "";     ///< empty where there is only one
  const char* arguments = "";  ///< the sizes and values that a kernel test was given
};

/// An error that fails an output although each result is within the default tolerance.
enum class systematic_error : unsigned char {
  none,
  factor,        ///< on the expected values, or on the changes that are expected of an inout
  small_values,  ///< those that only the typical magnitude would excuse
  left_alone     ///< elements of an inout that should have changed
};

/// A given tolerance is `absolute + relative * |expected|`, or `ulps` representable values. The default is
/// 1 ULP + `absolute` + `relative` times the greatest of |expected|, its sensitivity and the two scales.
struct applied_tolerance {
  double absolute = 0;
  double relative = 0;
  double ulps = 0;
  bool equal_nan = false;
  bool is_default = false;
  precision arithmetic = precision::automatic;  ///< stays so for integers
  double least_scale = 0;
  double sum_scale = 0;         ///< for sums that may have cancelled, and for no more than 1% of a result
  double typical_change = 0;    ///< of an inout
  bool follows_inputs = false;  ///< the sensitivities have been measured
  systematic_error broken_by = systematic_error::none;  ///< makes the results that share in it wrong
};

struct wrong_number {
  std::size_t element = 0;
  const char* field = "";
  number_bits expected = 0;
  number_bits actual = 0;
  double error = 0;
  double allowed = 0;
  bool unwritten = false;
};

enum class pattern_kind : unsigned char {
  none,
  accumulated,      ///< each result is the expected one plus the old contents
  unwritten_tail,   ///< from element `boundary` on
  unwritten_edges,  ///< the last `rows` rows and the last `columns` columns
  unwritten_rows,   ///< `rows` whole rows, the first of them `boundary`
  unwritten_some,
  unwritten_tiles,  ///< all but the first `rows` by `columns`, which one block could have written
  first_block,      ///< only the elements before `boundary` are right
  first_row,
  shifted,        ///< by `shift` elements
  transposed,     ///< as a matrix of `rows` by `columns`
  scaled,         ///< by `amount`
  change_scaled,  ///< the change to an inout is `amount` times the expected one
  offset,         ///< by `amount`
  rounded,        ///< every result is a value of `narrow_type`
  biased,         ///< by a factor of `amount` on average, though each result is within the tolerance
  change_biased,
  small_values  ///< they all err the same way, or whole stretches of them are wrong
};

struct error_pattern {
  pattern_kind kind = pattern_kind::none;
  std::size_t boundary = 0;
  std::size_t rows = 0;
  std::size_t columns = 0;
  long long shift = 0;
  double amount = 0;
  number_type narrow_type{};
  pattern_kind rival = pattern_kind::none;  ///< a factor or an offset of `amount` that fits as well
};

enum class likeness : unsigned char {
  structured,  ///< the errors follow a pattern, their neighbours or the values
  too_large,
  too_few,    ///< results have errors, and those are small
  rounding,   ///< that `arithmetic` would pass
  cancelled,  ///< tiny beside the few results that do not cancel
  built_up    ///< in `arithmetic`, to a few times what that passes
};

/// Whether the errors of a wrong output look like rounding.
struct rounding_facts {
  likeness kind = likeness::structured;
  precision arithmetic = precision::automatic;
  double greatest = 0;  ///< of the errors, relative to the data
  double enough = 0;    ///< an absolute tolerance that would pass them, where they look like rounding
  double factor = 1;    ///< of the results to the expected values on average; 1 unless it is beyond chance
  double usual = 0;     ///< the errors' root mean square, relative to the data
  bool reference_may_be_at_fault = false;
};

/// Where the errors of a matrix lie. Each cell stands for a tile of elements.
struct error_map {
  static constexpr std::size_t max_rows = 12;
  static constexpr std::size_t max_columns = 64;
  std::size_t rows = 0;  ///< 0 when there is no map
  std::size_t tile_rows = 1;
  std::size_t tile_columns = 1;
  char cells[max_rows][max_columns + 1] = {};
};

/// One output against its expectation. The counts are of elements, however many numbers each has.
struct comparison_facts {
  static constexpr std::size_t max_samples = 6;
  number_type type;
  dimensions shape;
  std::size_t count = 0;
  applied_tolerance tolerance;
  double used = 0;  ///< the greatest share of its tolerance that a right number took
  std::size_t wrong = 0;
  std::size_t unwritten = 0;           ///< wrong, and still holding what they held before
  std::size_t nans = 0;                ///< wrong because the result is NaN
  std::size_t first_expected_nan = 0;  ///< among the wrong elements; `count` if there is none
  bool untouched = false;
  bool all_zero = false;
  bool poisoned = false;
  bool has_inputs = false;
  bool expects_no_change = false;   ///< of an inout
  bool started_as_nan = false;      ///< the first element that is wrongly NaN was NaN before, too
  bool knows_old_contents = false;  ///< if not, `unwritten` counts what looks like a memset's filling
  wrong_number first;
  wrong_number last;
  wrong_number worst;  ///< furthest beyond what it was allowed
  wrong_number first_nan;
  wrong_number greatest_absolute;  ///< these two are among the finite results; `error` is 0 if there is none
  wrong_number greatest_relative;
  wrong_number samples[max_samples];
  std::size_t sample_count = 0;
  error_pattern pattern;
  rounding_facts rounding;
  error_map map;
};

/// A byte that, repeated, is such a number in every floating-point format, whatever a workspace is cast to.
/// In integers they are -1, large, and large and negative.
enum class filling : unsigned char {
  nan = 0xFF,
  huge = 0x7B,
  hugely_negative = 0xFB,
  moderate = 0x4B,
  zero = 0
};

/// Bytes that changed where none should have.
struct stray_writes {
  std::size_t bytes = 0;
  long long first = 0;  ///< the offset from the buffer's start; within its extent, that is a row's padding
};

/// The fault that killed a context, as far as this thread saw it. It starts as zeros.
struct fault_record {
  bool known;
  bool failed_a_test;    ///< so the run cannot end as a success
  bool test_is_certain;  ///< false when the fault was only noticed after that test had ended
  char test[160];        ///< the test framework's name for it; may be empty
  char operation[120];   ///< the canary or kernel test that faulted; may be empty
  char place[200];
};

struct builtin_result {
  const char* name = "";
  bool launched = false;
  std::size_t bytes = 0;
  comparison_facts values;
  stray_writes overrun;
};

CUGUARD_DETAIL_END
