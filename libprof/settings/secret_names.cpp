#include "settings/secret_names.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"

namespace gpuprofile {
namespace {

/// These may stand anywhere in a word, as in `PGPASSWORD` and `SECRETSTRING`.
constexpr auto secret_fragments = std::to_array<std::string_view>(
    {"secret", "passw", "passphrase", "passcode", "credential", "apikey", "apitoken"});
/// A word may end in one of these, as `sshkey` does.
constexpr auto secret_endings =
    std::to_array<std::string_view>({"token", "key", "pass", "pwd", "auth", "authorization",
                                     "authentication", "signature", "cookie"});
/// These are too short to mean anything but as a whole word.
constexpr auto secret_words = std::to_array<std::string_view>(
    {"sig", "pw", "cred", "jwt", "otp", "totp", "pat", "psk", "sas", "hmac", "bearer", "webhook"});
constexpr auto innocent_words = std::to_array<std::string_view>(
    {"bypass", "compass", "lowpass", "highpass", "bandpass", "multipass", "monkey", "hotkey"});

/// Tokens are mostly a language model's. They are secrets after one of these.
constexpr auto kinds_of_secret_tokens =
    std::to_array<std::string_view>({"api", "access", "hf", "refresh", "session", "secret"});
/// A word that ends in "pass" or "token" is harmless after one of these.
constexpr auto harmless_qualifiers = std::to_array<std::string_view>(
    {"single", "multi", "two", "forward", "backward", "per", "bos", "eos", "pad", "unk", "stop"});
/// A name that ends with one of these says something about a secret, and holds none.
constexpr auto harmless_last_words = std::to_array<std::string_view>(
    {"file", "path", "dir", "mode", "type", "method", "dim", "size", "len", "length", "count",
     "limit", "budget", "heads", "figs", "through"});

bool is_among(std::string_view word, const auto& list) {
  return std::ranges::find(list, word) != list.end();
}

/// In lower case. `X-Amz-Signature`, `db.password2` and `apiKey` are split as a person would.
std::vector<std::string> words_of_name(std::string_view name) {
  std::vector<std::string> words;
  char before = 0;
  for (const char c : name) {
    if (is_lower(c) || is_upper(c)) {
      const bool goes_on = is_upper(before) || (is_lower(before) && is_lower(c));
      if (!goes_on) words.emplace_back();
      words.back() += c;
    }
    before = c;
  }
  for (std::string& word : words) word = lower_case(word);
  return words;
}

bool is_secret_word(std::string_view word) {
  const auto ends_it = [&](std::string_view ending) { return word.ends_with(ending); };
  return is_among(word, secret_words) || has_any(word, secret_fragments) ||
         (std::ranges::any_of(secret_endings, ends_it) && !is_among(word, innocent_words));
}

Secrets secrets_in_word(std::string_view word, std::string_view word_before) {
  if (word.ends_with("tokens")) {
    const std::string_view kind = word == "tokens" ? word_before : word.substr(0, word.size() - 6);
    return is_among(kind, kinds_of_secret_tokens) || kind.ends_with("auth") ? Secrets::several
                                                                            : Secrets::none;
  }
  if ((word == "pass" || word == "token") && is_among(word_before, harmless_qualifiers))
    return Secrets::none;
  if (word.ends_with('s') && !word.ends_with("ss") &&
      is_secret_word(word.substr(0, word.size() - 1)))
    return Secrets::several;
  return is_secret_word(word) ? Secrets::one : Secrets::none;
}

/// In capitals, nothing shows where one word ends and the next begins: `HFTOKENPROD`.
bool has_secret_in_capitals(std::string_view name) {
  const size_t token = name.find("TOKEN");
  const std::string_view rest = token != name.npos ? name.substr(token) : "";
  return contains(name, "KEY") ||
         (!rest.empty() && !rest.starts_with("TOKENS") && !rest.starts_with("TOKENIZ"));
}

}  // namespace

Secrets secrets_named_by(std::string_view name) {
  const std::vector<std::string> words = words_of_name(name);
  if (words.empty() || name.starts_with("--no-") || is_among(words.back(), harmless_last_words))
    return Secrets::none;
  bool names_one = has_secret_in_capitals(name);
  std::string_view before;
  for (const std::string& word : words) {
    const Secrets named = secrets_in_word(word, std::exchange(before, word));
    if (named == Secrets::several) return named;
    names_one = names_one || named == Secrets::one;
  }
  return names_one ? Secrets::one : Secrets::none;
}

}  // namespace gpuprofile
