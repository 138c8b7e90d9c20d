// The findings of the built-in canaries and of the copies between two devices.
#pragma once

#include "canary_mismatch.hpp"
#include "canary_verdicts.hpp"

CUGUARD_DETAIL_BEGIN

inline bool has_passed(const builtin_result& result) {
  return result.values.wrong == 0 && result.overrun.bytes == 0;
}

/// One broken GPU fails many canaries in the same way, which is one finding with several names. `alike` says
/// for each canary whether it failed in that way.
template <class Predicate>
bool is_first_of_its_kind(const list<builtin_result>& results, std::size_t index, std::string& others,
                          Predicate alike) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (i == index || !alike(results[i])) continue;
    if (i < index) return false;
    append_item(others, ", ", "%s", results[i].name);
  }
  return true;
}

inline void blame_the_gpu(const builtin_result& result, const std::string& others, finding& item) {
  if (!others.empty()) item.fact("likewise", "%s", others.c_str());
  if (!result.launched) return;
  item.hint(
          "the launch reported success, so suspect the GPU or its driver: look for Xid messages in dmesg, "
          "and "
          "at nvidia-smi -q -d ECC")
      .hint(
          "try the same program on another card, and run a GPU memory test; a card that keeps failing needs "
          "replacing");
}

inline void builtin_failures(const list<builtin_result>& results, const device_facts& device, report& out) {
  for (std::size_t i = 0; i < results.size(); ++i) {
    const builtin_result& result = results[i];
    const check_subject subject{check_kind::builtin, result.name};
    const auto same_values = [&](const builtin_result& other) {
      return classify(other.values) == classify(result.values);
    };
    const auto overran = [](const builtin_result& other) { return other.overrun.bytes > 0; };
    if (std::string others;
        result.values.wrong > 0 && is_first_of_its_kind(results, i, others, same_values)) {
      blame_the_gpu(result, others, wrong_values(subject, result.values, device, out));
    }
    if (std::string others; overran(result) && is_first_of_its_kind(results, i, others, overran)) {
      blame_the_gpu(result, others, overrun(subject, result.bytes, result.overrun, device, out));
    }
  }
}

/// Copies to and from the device have worked, or the kernels would not have run. `kernel` is any of them.
inline void judge_builtins(const list<builtin_result>& results, bool copies_within,
                           const kernel_facts& kernel, const device_facts& device, report& out) {
  std::string passed = printed("copy to the device, copy from it%s", copies_within ? ", copy within it" : "");
  bool all_passed = copies_within;
  for (const builtin_result& result : results) {
    if (has_passed(result)) append_item(passed, ", ", "%s", result.name);
    all_passed = all_passed && has_passed(result);
  }
  if (!all_passed) {
    if (!copies_within) broken_copy("device to device", device, out);
    builtin_failures(results, device, out);
    out.findings()[out.findings().size() - 1].fact("passed", "%s", passed.c_str());
    return;
  }
  finding& item = out.note(ids::canary_passed, "the built-in canaries pass on the %s", device.name);
  add_device(item.fact("ran", "%s", passed.c_str()), device);
  if (kernel.known) {
    item.fact("build", "compute_%d, running as sm_%d%s", kernel.virtual_arch, kernel.machine_arch,
              kernel.virtual_arch < 53 ? "; this target only converts to f16" : "");
  }
  item.fact("covers", "the GPU, and code built like this file; not other files or libraries");
}

inline void file_has_no_kernels(const device_facts& device, report& out) {
  add_device(out.warning(ids::canary_not_run,
                         "no canary ran, since preflight() was called from a file without kernels"),
             device)
      .hint("call it from a .cu file that is built like your own kernels");
}

inline void peers_are_one_device(int device, report& out) {
  out.error(ids::input_invalid, "check_peers was given device %d twice", device)
      .hint("name two different devices");
}

inline void broken_peer_copy(int from, int to, bool access_on, report& out) {
  const char* state = access_on ? "on" : "off";
  finding& item = out.error(ids::canary_peer,
                            "with peer access %s, a copy from device %d to device %d reports success, "
                            "but its data does not arrive",
                            state, from, to);
  item.fact("peer_access", "%s", state).fact("from", "%d", from).fact("to", "%d", to);
  if (!access_on) {
    item.hint(
        "each device's own copies work: look for Xid or IOMMU messages in dmesg, and update the driver");
    return;
  }
  item.hint("with access off the copy is right, so leave it off for now (for NCCL: NCCL_P2P_DISABLE=1)");
  item.hint(
      "the usual cause is an IOMMU or PCIe ACS that drops direct traffic: boot with iommu=pt, or turn them "
      "off");
}

inline void peers_passed(int first, int second, bool direct, report& out) {
  out.note(ids::canary_passed, "copies between devices %d and %d are right in both directions", first, second)
      .fact("peer_access", "%s",
            direct ? "off and on" : "off alone: these devices cannot reach each other directly");
}

CUGUARD_DETAIL_END
