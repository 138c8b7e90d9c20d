#include <doctest/doctest.h>

#include <cctype>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <set>
#include <sstream>
#include <string>
#include <vector>

#include "cuguard/detail/catalogue/statuses.hpp"

namespace {

using namespace cuguard::detail;
constexpr size_t npos = std::string::npos;

/// Empty if the toolkit lacks the header. The variable lets one build be tried against other toolkits.
std::string toolkit_header(const std::string& name) {
  const char* folder = std::getenv("CUGUARD_TOOLKIT_INCLUDE");
  std::ifstream file(std::string(folder && *folder ? folder : CUGUARD_TOOLKIT_INCLUDE) + "/" + name);
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

struct enumerator {
  std::string name;
  int code;
  std::string comment;  ///< The words of the comments that stand before it.
};

std::string words_of(const std::string& comment) {
  std::istringstream in(comment);
  std::string out;
  for (std::string word; in >> word;) {
    if (word != "*") out += word + " ";
  }
  return out;
}

/// The members of the enumeration that begins with `first`, but for aliases of other members.
std::vector<enumerator> enumerators(const std::string& header, const std::string& first) {
  std::vector<enumerator> members;
  std::string declaration, comment;
  const auto finish_member = [&] {
    std::string name;
    std::istringstream(declaration.substr(0, declaration.find('='))) >> name;
    if (name == first || (!name.empty() && !members.empty())) {
      REQUIRE_MESSAGE(declaration.find('=') != npos, name << " has no explicit value");
      const char* value = declaration.c_str() + declaration.find('=') + 1;
      char* end = nullptr;
      const long code = std::strtol(value, &end, 0);
      if (end != value) members.push_back({name, static_cast<int>(code), words_of(comment)});
    }
    declaration.clear();
    comment.clear();
  };
  for (size_t at = 0; at < header.size(); ++at) {
    const char c = header[at];
    if (header.compare(at, 2, "/*") == 0) {
      const size_t end = header.find("*/", at);
      if (end == npos) break;
      comment += header.substr(at, end - at);
      at = end + 1;
    } else if (c == '#' || header.compare(at, 2, "//") == 0) {
      at = header.find('\n', at);
      if (at == npos) break;
    } else if (c == ',' || c == '}') {
      finish_member();
      if (c == '}' && !members.empty()) break;
    } else if (c == '{' || c == ';') {
      declaration.clear();
    } else {
      declaration += c;
    }
  }
  return members;
}

void check_against_toolkit(const std::string& header, const std::string& first, bool driver) {
  const std::vector<enumerator> codes = enumerators(toolkit_header(header), first);
  // The counts of CUDA 12.0: fewer means that the header is missing or was misread.
  REQUIRE(codes.size() >= (driver ? 92u : 127u));
  for (const enumerator& code : codes) {
    CAPTURE(code.name);
    const catalogue_entry* entry = find_catalogue_entry(code.code, driver);
    CHECK(entry != nullptr);
    if (!entry) continue;
    CHECK(code.name == (driver ? entry->driver_name : entry->runtime_name));
    // After an assert, cuda.h asks only for a new context, where driver_types.h asks for a restart.
    const bool demands_restart = code.comment.find("terminated and relaunched") != npos;
    CHECK(entry->sticky == (demands_restart || code.name == "CUDA_ERROR_ASSERT"));
  }
}

}  // namespace

TEST_CASE("every cudaError_t of the installed toolkit has its own entry, name and stickiness") {
  check_against_toolkit("driver_types.h", "cudaSuccess", false);
}

TEST_CASE("every CUresult of the installed toolkit has its own entry, name and stickiness") {
  check_against_toolkit("cuda.h", "CUDA_SUCCESS", true);
}

TEST_CASE("every status of the installed libraries has its own entry and name") {
  const struct {
    api library;
    std::vector<std::string> headers;
    std::string success;
  } libraries[] = {{api::cublas, {"cublas_api.h"}, "CUBLAS_STATUS_SUCCESS"},
                   {api::cusparse, {"cusparse.h"}, "CUSPARSE_STATUS_SUCCESS"},
                   {api::cusolver, {"cusolver_common.h"}, "CUSOLVER_STATUS_SUCCESS"},
                   {api::cufft, {"cufft.h"}, "CUFFT_SUCCESS"},
                   {api::curand, {"curand.h"}, "CURAND_STATUS_SUCCESS"},
                   {api::cudnn, {"cudnn.h", "cudnn_graph.h", "cudnn_ops_infer.h"}, "CUDNN_STATUS_SUCCESS"},
                   {api::nccl, {"nccl.h"}, "ncclSuccess"},
                   {api::nvrtc, {"nvrtc.h"}, "NVRTC_SUCCESS"}};
  for (const auto& library : libraries) {
    CAPTURE(library.success);
    CHECK(find_library_entry(library.library, 0) != nullptr);
    std::string text;
    for (const std::string& header : library.headers) text += toolkit_header(header);
    if (text.empty()) {
      MESSAGE("skipped, because the toolkit has no " << library.headers[0]);
      continue;
    }
    const std::vector<enumerator> statuses = enumerators(text, library.success);
    CHECK(statuses.size() >= 8);
    for (const enumerator& status : statuses) {
      if (status.name == "ncclNumResults") continue;  // A count, not a status.
      CAPTURE(status.name);
      const status_facts* entry = find_library_entry(library.library, status.code);
      CHECK(status.name == (entry ? entry->name : "no entry"));
    }
  }
}

TEST_CASE("no two codes share a meaning or a fix, and each reads as part of a report") {
  std::set<std::string> meanings, fixes;
  const auto check = [&](const std::string& meaning, const std::string& fix) {
    CAPTURE(meaning);
    CHECK(meanings.insert(meaning).second);
    CHECK(fixes.insert(fix).second);
    REQUIRE(meaning.size() > 10);
    CHECK(meaning.size() <= 100);
    CHECK(meaning.find('\n') == npos);
    CHECK(meaning.back() != '.');
    const bool sentence_case = std::isupper(meaning[0]) && !std::isupper(meaning[1]);
    CHECK_FALSE(sentence_case);
    std::istringstream hints(fix + "\n");
    for (std::string hint; std::getline(hints, hint);) CHECK(hint.size() > 20);
  };
  for (const catalogue_entry& entry : cuda_codes) check(entry.meaning, entry.fixes);
  for (const status_facts& entry : library_statuses) check(entry.meaning, entry.fixes);
}

TEST_CASE("each entry is the one that its number finds, and has a one-word category") {
  for (const catalogue_entry& entry : cuda_codes) {
    CAPTURE(entry.code);
    CHECK((entry.runtime_name || entry.driver_name));
    if (entry.runtime_name) CHECK(find_catalogue_entry(entry.code, false) == &entry);
    if (entry.driver_name) CHECK(find_catalogue_entry(entry.code, true) == &entry);
    const std::string category = entry.category;
    CHECK((!category.empty() && category.find_first_not_of("abcdefghijklmnopqrstuvwxyz") == npos));
  }
  for (const status_facts& entry : library_statuses) {
    CHECK(find_library_entry(entry.source, entry.code) == &entry);
  }
}

TEST_CASE("only the codes that demand a restart are sticky, whichever toolkit is installed") {
  std::set<int> sticky;
  for (const catalogue_entry& entry : cuda_codes) {
    if (entry.sticky) sticky.insert(entry.code);
  }
  CHECK(sticky == std::set<int>{226, 700, 702, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911});
}

TEST_CASE("a code that an API lacks does not borrow another API's entry") {
  CHECK(find_catalogue_entry(202, false) == nullptr);
  CHECK(find_catalogue_entry(35, true) == nullptr);
  CHECK(find_catalogue_entry(12345, false) == nullptr);
  CHECK(find_library_entry(api::cublas, 2) == nullptr);
  CHECK(find_library_entry(api::runtime, 1) == nullptr);
}

TEST_CASE("a library's vague status invites a look at the runtime, and a precise one does not") {
  CHECK(find_library_entry(api::cublas, 1)->may_hide_cause);
  CHECK(find_library_entry(api::cudnn, 8)->may_hide_cause);
  CHECK(find_library_entry(api::cudnn, 5000)->may_hide_cause);
  CHECK(find_library_entry(api::nccl, 1)->may_hide_cause);
  CHECK_FALSE(find_library_entry(api::cublas, 7)->may_hide_cause);
  CHECK_FALSE(find_library_entry(api::nvrtc, 1)->may_hide_cause);
}
