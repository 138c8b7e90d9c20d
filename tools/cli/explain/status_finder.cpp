#include "status_finder.hpp"

#include "cuguard/detail/catalogue/statuses.hpp"
#include "line_context.hpp"
#include "reporter.hpp"

namespace cuguard::cli::pasted {
namespace {

constexpr string_view announcers[] = {"err",     "error",  "code",     "status",
                                      "failure", "result", "returned", "error_t"};

bool announces_code(string_view lowered) {
  return any_of(announcers, [&](string_view word) { return ends_with(lowered, word); });
}

std::optional<pattern_match> match_phrase(string_view text, size_t at,
                                          const std::vector<word_reading>& word) {
  static const pattern_set patterns = [] {
    pattern_set all;
    for (size_t i = 0; i < known_phrases().size(); ++i) all.add(known_phrases()[i].text, i);
    return all;
  }();
  return patterns.match(text, at, word);
}

std::string lowered_without_marks(string_view text) {
  std::string out = lower(text);
  out.erase(std::remove(out.begin(), out.end(), prefix_end), out.end());
  return out;
}

/// The rest of the line, and of the next if this one may be wrapped, in lower case.
std::string text_after(string_view text, size_t at) {
  const string_view rest = text.substr(std::min(at, text.size()), 100);
  return lowered_without_marks(rest.substr(0, rest.find(line_end)));
}

/// Whether the word before `at` is one such as "error" or "code", with no more than punctuation after it.
bool follows_announcer(string_view text, size_t at) {
  std::string before;
  for (size_t steps = 0; at > 0 && before.size() < 8 && steps < 20; ++steps) {
    const char c = text[--at];
    if (c == prefix_end) {
      // The word is in the prefix if the line before was a like report, and before it if this one is wrapped.
      if (!before.empty()) break;
      if (follows_announcer(text, at)) return true;
      while (at > 0 && !is_break(text[at - 1])) --at;
    } else if (is_word_part(c)) {
      if (before.empty() && is_digit(c)) return false;
      before.insert(before.begin(), lower(c));
    } else if (c == line_end || (!is_break(c) && (!before.empty() || !contains(" :=([#'\"", {&c, 1})))) {
      break;
    }
  }
  return announces_code(before);
}

/// Whether what follows a number leaves it a code, and not a line, size, version or count.
bool stands_as_code(string_view after) {
  if (after.empty() || is_break(after[0]) || !is_word_part(char_at(after, 1)))
    return !starts_with(after, "%");
  if (after[0] != ' ') return !is_digit(after[1]);
  // In "error: 2 devices" a noun follows. A code is followed by punctuation or by a word such as these.
  return is_one_of(leading_word(after.substr(1)),
                   {"at", "in", "on", "from", "for", "when", "while", "during", "after", "line", "occurred",
                    "happened", "was", "detected", "encountered", "raised", "returned", "reported"});
}

/// The code whose message comes next, if one does.
std::optional<recognised_error> message_after(string_view text, size_t at) {
  for (size_t steps = 0; steps < 8 && !is_word_part(char_at(text, at)); ++steps) {
    at = is_break(char_at(text, at)) ? after_prefix(text, at) : at + 1;
  }
  std::vector<word_reading> word;
  read_word(text, at, word);
  const std::optional<pattern_match> match = match_phrase(text, at, word);
  return match ? std::optional(known_phrases()[match->owner].error) : std::nullopt;
}

std::optional<recognised_error> error_numbered(string_view text, size_t at, const word_reading& number) {
  const std::optional<int> code = parse_number(number.lowered);
  if (!code || *code == 0 || !follows_announcer(text, at) || is_line_label(text, at)) return std::nullopt;
  const std::optional<api> source = reporter_of_number(text, at);
  if (source && !is_cuda(*source)) {
    return stands_as_code(text_after(text, number.end)) ? std::optional(recognised_error{*source, *code})
                                                        : std::nullopt;
  }
  // A number with its own message after it needs no other context.
  const std::optional<recognised_error> worded = message_after(text, number.end);
  if (worded && is_cuda(worded->api) && worded->code == *code)
    return cuda_error(*code, source == api::driver);
  const std::string after = text_after(text, number.end);
  const bool starts_line = is_break(char_at(text, at - (char_at(text, at - 1) == ' ' ? 2 : 1)));
  const bool may_be_rank = starts_line && starts_with(after, ": ");
  if (!source || may_be_rank || !stands_as_code(after)) return std::nullopt;
  // "CUDA error 13 in cublasSgemm" could be either API's 13.
  for (const auto& [prefix, library] : library_prefixes) {
    if (contains(after, " " + std::string(prefix)) && detail::find_library_entry(library, *code))
      return std::nullopt;
  }
  return cuda_error(*code, source == api::driver);
}

std::optional<recognised_error> error_worded(string_view text, size_t at, const pattern_match& match) {
  const phrase& known = known_phrases()[match.owner];
  if (known.text == general_term && is_in_prose(text, at)) return std::nullopt;
  const std::string after = known.everyday ? text_after(text, match.end) : "";
  // The C library words some errno values as CUDA words its codes, but starts with a capital.
  const bool may_be_errno = known.everyday && (is_upper(text[at]) || contains(after, "errno"));
  const std::optional<api> source = reporter_of_message(text, at, may_be_errno);
  if (known.everyday) {
    if (!source || (is_cuda(*source) ? known.error.api == api::nccl : *source != known.error.api))
      return std::nullopt;
  }
  if (!is_cuda(known.error.api)) return known.error;
  int code = known.error.code;
  if (known.text == "unknown error" && starts_with(after, " (")) {
    // TensorFlow calls any code that it cannot name unknown.
    code = parse_number(string_view(after).substr(2, after.find(')') - 2)).value_or(code);
  }
  return cuda_error(code, source == api::driver);
}

/// Whether two sightings with this text between them are two spellings in one report.
bool is_one_report(string_view between) {
  const std::string lowered = lowered_without_marks(between);
  const bool only_next_line = any_of(lowered, is_break) && lowered.find_first_not_of(" \v\f.'\"") == npos;
  return !only_next_line && !contains_any(lowered, {"\n", "cuda error", "cuda fail", "nccl"});
}

/// "cuda 700", "cublas 13" or "error code: 209".
std::optional<recognised_error> words_and_number(const std::string& text) {
  const std::vector<std::string> words = split(text, " :=#(");
  const std::optional<int> code = words.size() > 1 ? parse_number(words.back()) : std::nullopt;
  if (!code || words.size() > 3) return std::nullopt;
  const auto announces = [](const std::string& word) {
    return is_one_of(word,
                     {"err", "error", "code", "errorcode", "error_code", "status", "failure", "result"});
  };
  if (std::all_of(words.begin(), words.end() - 1, announces)) return cuda_error(*code, false);
  if (words.size() == 3 && (!announces(words[1]) || contains(text, "="))) return std::nullopt;
  for (const auto& [prefix, library] : library_prefixes) {
    if (words[0] == prefix && detail::find_library_entry(library, *code))
      return recognised_error{library, *code};
  }
  const bool is_release = *code >= 7 && *code < 20;  // "CUDA 12"
  const recognised_error error = cuda_error(*code, false);
  if (!starts_with(text, "cuda ") || (is_release && words.size() == 2) ||
      !detail::find_catalogue_entry(*code, error.api == api::driver))
    return std::nullopt;
  return error;
}

}  // namespace

std::vector<recognised_error> recognise_typed(string_view typed) {
  // TensorRT numbers its own errors as "Error Code 6:", even those that CUDA caused.
  if (starts_with(typed, "Error Code") && ends_with(typed, ":")) return {};
  const std::string text = lower(unquoted(typed));
  if (const std::optional<int> code = parse_number(text)) return {cuda_error(*code, false)};
  if (const known_name* name = find_name(text)) return {name->error};
  if (const std::optional<recognised_error> error = words_and_number(text)) return {*error};
  if (text == runtime_message(0)) return {{api::runtime, 0}};
  for (const phrase& known : known_phrases()) {
    if (known.text == text) return {known.error};
  }
  const std::string squashed = squash(text);
  for (const known_name& name : known_names()) {
    if (name.squashed == squashed) return {name.error};
  }

  std::optional<api> library;
  for (const auto& [prefix, which] : library_prefixes) {
    if (starts_with(squashed, prefix)) library = which;
  }
  const std::string stem = stem_of(squashed);
  std::vector<recognised_error> found;
  for (const known_name& name : known_names()) {
    if (name.stem != stem || (library && name.error.api != *library)) continue;
    if (is_cuda(name.error.api)) return {name.error};
    // After "cuda" the words are CUDA's own, and only happen to spell a library's status.
    if (!starts_with(squashed, "cuda")) found.push_back(name.error);
  }
  return found;
}

std::optional<status_finder::sighting> status_finder::sight(string_view text, size_t at,
                                                            const std::vector<word_reading>& word) {
  if (is_digit(text[at])) {
    const bool was_cut = word.size() > 1 && text[word[0].end] == cut_end && is_number(word[1].lowered);
    const word_reading& number = word[was_cut ? 1 : 0];
    const std::optional<recognised_error> error = error_numbered(text, at, number);
    return error ? std::optional(sighting{*error, spelt_as::number, number.end}) : std::nullopt;
  }
  for (auto reading = word.rbegin(); reading != word.rend(); ++reading) {
    const known_name* name = may_start_name(reading->lowered) ? find_name(reading->lowered) : nullptr;
    // Success shows up in failed comparisons.
    if (name && name->error.code != 0) return sighting{name->error, spelt_as::name, reading->end};
  }
  const std::optional<pattern_match> match = match_phrase(text, at, word);
  const std::optional<recognised_error> error = match ? error_worded(text, at, *match) : std::nullopt;
  return error ? std::optional(sighting{*error, spelt_as::message, match->end}) : std::nullopt;
}

size_t status_finder::look(string_view text, size_t origin, size_t at,
                           const std::vector<word_reading>& word) {
  const std::optional<sighting> seen = sight(text, at, word);
  if (!seen) return at;
  if (seen->spelling != spelt_as::name && has_foreign_reporter(text, at)) return seen->end;
  const std::pair<api, int> status(seen->error.api, seen->error.code);
  const bool is_open = failures_.count(status) == 0;
  if (is_open && (is_about_source(text, at, seen->end) || is_mention(text, at, seen->end))) return seen->end;
  constexpr size_t longest_report = 160;
  const size_t distance = held_ ? origin + at - held_->end : npos;
  weigh({seen->error, seen->spelling, origin + seen->end},
        distance <= std::min(at, longest_report) && is_one_report(text.substr(at - distance, distance)));
  held_is_warning_ = is_open && is_printed_as_warning(text, at);
  if (is_open && !held_is_warning_) failures_.insert(status);
  return seen->end;
}

void status_finder::weigh(const sighting& next, bool same_report) {
  if (same_report && next.spelling != held_->spelling) {
    const bool next_is_firmer = next.spelling > held_->spelling;
    const sighting firmer = next_is_firmer ? next : *held_, weaker = next_is_firmer ? *held_ : next;
    const bool both_cuda = is_cuda(firmer.error.api) && is_cuda(weaker.error.api);
    // A library's status and the message of the CUDA error behind it are two errors.
    if (both_cuda || weaker.spelling == spelt_as::number || firmer.error.api == weaker.error.api) {
      const bool share_message = both_cuda && firmer.spelling == spelt_as::message &&
                                 runtime_message(firmer.error.code) == runtime_message(weaker.error.code);
      held_ = sighting{share_message ? weaker.error : firmer.error, firmer.spelling, next.end};
      // Once a message has been matched to its name, a further message is another error.
      if (next.spelling == spelt_as::message && firmer.spelling == spelt_as::name) flush();
      return;
    }
  }
  flush();
  held_ = next;
}

void status_finder::flush() {
  if (held_) found_(held_->error, held_is_warning_);
  held_.reset();
}

}  // namespace cuguard::cli::pasted
