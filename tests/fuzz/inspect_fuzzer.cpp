// Feeds arbitrary bytes to all that inspect does with a file, and short ones to its name parsers too.
#include <cstdint>
#include <cstdlib>
#include <cuguard/detail/arch/coverage.hpp>

#include "cli/inspect/formats/elf_links.hpp"
#include "cli/inspect/formats/packed_file.hpp"
#include "cli/inspect/inspection.hpp"
#include "cli/inspect/loader_search.hpp"
#include "cli/run/logged_failure.hpp"

namespace {

using namespace cuguard;

void inspect(const cli::byte_source& bytes) {
  cli::inspect_options options;
  options.gpus = {{"T4", 75}, {"B200", 100}};
  options.driver_version = 12020;
  options.strict = true;
  report findings;
  const cli::file_verdicts file =
      judge_file({"fuzzed", cli::origin::named, cli::read_code(bytes)}, options, findings);
  for (const cli::gpu_verdict& gpu : file.gpus) {
    const bool adds_up = gpu.code.native + gpu.code.jit + gpu.code.unusable <= file.modules;
    if (!adds_up || (gpu.verdict == cli::outcome::none && findings.ok())) std::abort();
  }
  if (verdict_table({file}, options).empty() || cli::verdict_json({file}).members().empty()) std::abort();
}

/// The reader of check_modules(), which in a process follows the same wrappers through memory.
void read_as_if_loaded(const cli::byte_source& bytes) {
  const cli::elf_image image(bytes);
  detail::gpu_binary binary;
  if (!read_registered_code(space_of(image), image.wrappers(), binary)) judge_binary(binary, {80, 13000});
}

template <class Refusal, class Work>
void allowing(Work work) {
  try {
    work();
  } catch (const Refusal& refusal) {
    if (!*refusal.what()) std::abort();
  }
}

void unpack(const cli::byte_source& bytes, int depth, cli::unpack_budget& budget) {
  for_each_packed(bytes, depth, budget, [&](cli::packed_member& member) {
    const cli::byte_source contents = member.unpack();
    if (cli::is_packed(member.head)) return unpack(contents, depth + 1, budget);
    allowing<cli::unreadable>([&] { inspect(contents); });
  });
}

void read_as_package_files(const std::string& text) {
  cli::package_index packages;
  packages.add("ops-1.dist-info/METADATA", text);
  packages.add("ops-1.dist-info/RECORD", text);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer chooses the name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const cli::byte_source bytes = detail::memory_source(data, size);
  allowing<cli::unreadable>([&] { inspect(bytes); });
  allowing<cli::unreadable>([&] { read_as_if_loaded(bytes); });
  cli::read_symbols(bytes);
  cli::read_loader_cache(bytes);
  if (cli::is_packed(cli::head_of(bytes))) {
    cli::unpack_budget budget(size);
    budget.spend((cli::u64{1} << 30) - (cli::u64{1} << 20));  // leaves 1 MiB, so that a run is never long
    allowing<cli::over_limit>([&] { allowing<cli::unreadable>([&] { unpack(bytes, 1, budget); }); });
  }
  if (size > 0 && size < 96 && data[0] != 0) {
    const std::string text(data, data + size);
    read_as_package_files(text);
    cli::parse_status_line(text);
    allowing<cli::wrong_usage>([&] { cli::parse_gpus(text); });
    allowing<cli::wrong_usage>([&] { cli::parse_driver(text); });
  }
  return 0;
}
