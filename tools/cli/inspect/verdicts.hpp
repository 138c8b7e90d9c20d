// What each GPU can run of one binary, and how much that binary matters.
#pragma once

#include <cuguard/detail/arch/coverage.hpp>

#include "file_walk.hpp"
#include "gpu_names.hpp"

namespace cuguard::cli {

/// What binaries are judged against.
struct deployment {
  std::vector<named_gpu> gpus;   ///< none for the table of generations
  int driver_version = 0;        ///< its CUDA version; 0 when unknown
  bool is_this_machine = false;  ///< so a library that is not found here will not be found at run time
  bool strict = false;
  bool wants_local_gpus = false;  ///< --gpu auto
  bool is_environment = false;    ///< the files are all that is installed, rather than what the user will run
  bool dependencies_count = false;  ///< linked libraries are listed, and their faults are errors
  std::string pip = "pip";          ///< the command that installs into this environment

  /// Adds a GPU, unless one of the same kind is there.
  void add(const named_gpu& gpu);
};

enum class outcome : unsigned char { no_gpu_code, native, jit, unknown, partial, none };

/// As the JSON has it.
const char* outcome_name(outcome verdict);

struct CUGUARD_DETAIL_HIDDEN gpu_verdict {
  int capability = 0;
  outcome verdict = outcome::no_gpu_code;
  detail::coverage code{};
  bool driver_too_old = false;  ///< for how the binary was built, whatever its targets
  bool wrong_cpu = false;       ///< the GPU comes with a processor that the binary is not for
  bool is_stray = false;        ///< partial, but what runs is only a few stray modules of a framework

  bool lacks_code() const { return verdict == outcome::none || is_stray; }
  bool cannot_run() const { return lacks_code() || driver_too_old; }
};

/// How much it matters when a file cannot run. From most to least.
enum class file_role : unsigned char {
  needed,
  doubtful,     ///< its package may do without it
  alternative,  ///< one of several that share the GPUs between them
  optional,     ///< it serves a feature that few programs use
  unused,       ///< nothing here would load it
};

/// A file once its modules have been judged, and dropped.
struct CUGUARD_DETAIL_HIDDEN file_verdicts : binary_file {
  int cuda_major = 0;  ///< of the toolkit that built it; 0 where the file does not show that
  int modules = 0;
  u64 code_size = 0;
  std::vector<std::string> targets{};
  std::vector<gpu_verdict> gpus{};

  file_role role = file_role::needed;
  python_package owner{};  ///< the framework that pulls in a library of NVIDIA's, and otherwise `package`
  std::string variants{};  ///< the same for files of which a package loads one, and empty for others

  bool cannot_run() const;
  bool is_nvidias() const;
  /// A cubin or PTX file among others, of which a program loads the one that suits.
  bool is_picked_by_program() const { return code.is_bare && found != origin::named; }
};

file_verdicts measure_file(binary_file file, const deployment& where);

/// The same with its findings, for a file that stands alone.
file_verdicts judge_file(binary_file file, const deployment& where, report& out);

/// Warns of each capability that no known GPU has: it may be a new one, but is more often a slip.
void judge_gpus(const deployment& where, report& out);

/// Reports each GPU that the driver cannot drive, whatever the binary.
void judge_driver(const deployment& where, report& out);

}  // namespace cuguard::cli
