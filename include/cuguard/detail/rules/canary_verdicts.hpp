// The findings on a canary or a kernel test as a whole: refused, not run, faulted or passed.
#pragma once

#include "canary_wording.hpp"
#include "module_rules.hpp"

CUGUARD_DETAIL_BEGIN

/// Why a canary or a test is not run at all.
inline report refusal(const std::string& flaw, const char* fix) {
  report out;
  out.error(ids::input_invalid, "%s", flaw.c_str()).hint("%s", fix);
  return out;
}

/// What a refusal calls its subject.
inline std::string refused_text(const check_subject& subject) {
  return *subject.buffer ? output_text(subject) : subject_text(subject);
}

inline report refusal_of_nan(const std::string& what, std::size_t index) {
  report out = refusal(printed("%s expects NaN at index %zu, which no result can equal", what.c_str(), index),
                       "check the CPU reference, and choose inputs that it is defined for");
  out.findings()[0].hint("if NaN is the right result, set canary_options::equal_nan");
  return out;
}

/// A check that could not run is never a pass. Its cause is in `out` already.
inline finding& not_run(const char* what, report& out) {
  return out.error(ids::canary_not_run, "%s could not run, so nothing is proven", what);
}

inline void check_not_run(const check_subject& subject, report& out) {
  add_subject(not_run(subject_text(subject).c_str(), out), subject);
}

inline void operation_faulted(const check_subject& subject, report& out) {
  finding& item = out.error(ids::canary_not_run, "%s faulted on the GPU, so its results could not be read",
                            subject_text(subject).c_str());
  add_subject(item, subject)
      .hint("run this test alone under compute-sanitizer, which names the line and the thread");
}

/// The report of the guard that threw is in `out` already.
inline void operation_threw(const check_subject& subject, report& out) {
  add_subject(out.error(ids::canary_not_run, "%s did not finish, because a guard in its GPU operation failed",
                        subject_text(subject).c_str()),
              subject);
}

/// For right results beside a call that failed, since no other finding then says which test of a sweep it
/// was.
inline void name_the_test(const check_subject& subject, std::size_t elements, report& out) {
  for (finding& item : out.findings()) {
    if (item.severity() != severity::error || !item.evidence("canary").empty()) continue;
    add_subject(item, subject);
    if (elements == 0) item.fact("size", "0, and CUDA refuses a grid of no blocks: return before the launch");
  }
}

inline std::string killer_text(const fault_record& fault) {
  std::string killer;
  if (*fault.test) {
    append_item(killer, "",
                fault.test_is_certain ? "the test \"%s\"" : "the test \"%s\", or GPU work after it",
                fault.test);
  }
  if (*fault.operation) append_item(killer, ": ", "%s", fault.operation);
  if (*fault.place) append_item(killer, " ", "at %s", fault.place);
  return killer.empty() ? printed("GPU work that was started before this") : killer;
}

inline void device_is_still_busy(const char* what, const fault_record& fault, report& out) {
  out.error(ids::canary_not_run, "%s could not run: a kernel that timed out is still running", what)
      .fact("killed_by", "%s", killer_text(fault).c_str())
      .hint("this is not the cause: fix that kernel first, or give each test its own process");
}

/// `what` found the context dead before it had run anything.
inline finding& context_is_dead(const char* what, const fault_record& fault, report& out) {
  finding& item = out.error(ids::canary_not_run,
                            "%s could not run: the CUDA context is dead, after an earlier fault", what);
  item.fact("killed_by", "%s", killer_text(fault).c_str());
  return item.hint("this is not the cause: fix that fault first, since a process cannot use CUDA after one")
      .hint("to run the other tests meanwhile, give each its own process, as ctest's test discovery does");
}

/// What a pass says of the outputs, each with its name if it has one.
struct passed_outputs {
  std::size_t elements = 0;
  std::string tolerances;
  std::string used;
  std::string unproven;
  std::string blank;
};

inline void add_passed_output(const char* name, const comparison_facts& facts, passed_outputs& passed) {
  const char* colon = *name ? ": " : "";
  append_item(passed.tolerances, "; ", "%s%s%s", name, colon, tolerance_text(facts.tolerance).c_str());
  const double percent = 100 * facts.used;
  append_item(passed.used, "; ", "%s%s%.*g%%", name, colon, percent < 10 ? 2 : 3,
              percent < 10 ? percent : std::ceil(percent));
}

inline void check_passed(const check_subject& subject, const passed_outputs& passed,
                         const device_facts& device, report& out) {
  finding& item = out.note(ids::canary_passed, "%s passes, in %s%s", subject_text(subject).c_str(),
                           passed.elements > 1 ? "all " : "", counted(passed.elements, "element").c_str());
  add_subject(add_device(item, device), subject)
      .fact("tolerance", "%s", passed.tolerances.c_str())
      .fact("used", "%s of the tolerance", passed.used.c_str());
  if (!passed.blank.empty())
    item.fact("zeros", "all of %s is zero, as a reference that writes nothing leaves it",
              passed.blank.c_str());
  if (passed.unproven.empty()) return;
  item.fact("unproven", "the reference leaves %s unchanged, so the test proved nothing there",
            passed.unproven.c_str())
      .hint("choose inputs that change it, such as a learning rate that is large enough for its type");
}

inline void broken_copy(const char* way, const device_facts& device, report& out) {
  finding& item =
      out.error(ids::canary_transfer, "a copy (%s) reports success, but its data does not arrive", way);
  add_device(item.fact("direction", "%s", way), device)
      .hint("no kernel is at fault: look for Xid or IOMMU messages in dmesg, and at nvidia-smi -q -d ECC")
      .hint("if it persists, run a GPU memory test, and try the card in another slot, without a riser");
}

/// A library with its own static runtime keeps its launch errors to itself, so its targets must speak. Names
/// such libraries in `item`, and returns a warning for each that cannot run at all.
inline report name_unfit_libraries(const code_facts& facts, finding& item) {
  std::string names;
  report causes;
  for (const gpu_binary& binary : facts.binaries) {
    const coverage sum = judge_binary(binary, facts.loader);
    const bool wholly = sum.unusable == sum.modules;
    if (sum.unusable == 0 || (!wholly && is_nvidia_library(binary.path.c_str()))) continue;
    append_item(names, ", ", "%s%s", binary.path.c_str(), wholly ? "" : " (in part)");
    if (wholly) causes.findings()[cannot_load(binary, sum, facts, causes)].at_most(severity::warning);
  }
  if (!names.empty()) {
    item.fact("cannot_run", "%s", names.c_str())
        .hint("if the operation uses one of these, its launch fails unseen: rebuild it for this GPU");
  }
  return causes;
}

CUGUARD_DETAIL_END
