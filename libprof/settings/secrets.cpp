#include "settings/secrets.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"
#include "settings/secret_names.h"

namespace gpuprofile {
namespace {

constexpr std::string_view mask = "***";
constexpr size_t not_found = std::string_view::npos;

/// How the tokens of well-known services start.
constexpr auto token_prefixes = std::to_array<std::string_view>(
    {"hf_", "sk-", "sk_live_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb-",
     "xoxp-", "nvapi-", "AKIA", "ASIA", "AIza", "eyJ"});
/// All that follows one of these is a secret.
constexpr auto secret_openings = std::to_array<std::string_view>(
    {"Bearer ", "bearer ", "PRIVATE KEY-----", "hooks.slack.com/", "discord.com/api/webhooks/"});

bool is_name_character(char c) { return is_word_character(c) || c == '-' || c == '.'; }

/// The name that `text` ends in.
std::string_view last_name(std::string_view text) {
  return text.substr(text.rend() - std::find_if_not(text.rbegin(), text.rend(), is_name_character));
}

Secrets secrets_after_option(std::string_view word) {
  return word.starts_with('-') && last_name(word) == word ? secrets_named_by(word) : Secrets::none;
}

/// As in `curl -u name:password`.
bool takes_a_login(std::string_view option) {
  return option == "-u" || (option.starts_with("--") && option.ends_with("user"));
}

/// Whether a secret follows the "=", ":" or blank between `before` and `after`.
bool introduces_a_secret(std::string_view before, char separator, std::string_view after) {
  const bool is_blank = blanks.find(separator) != not_found;
  // As in `password = x`, `{\"key\": x}` and `headers["token"]=x`.
  if (!is_blank) before = before.substr(0, before.find_last_not_of(" \t\"'\\]") + 1);
  const std::string_view name = last_name(before);
  if (takes_a_login(name))
    return after.substr(0, after.find_first_of(blanks)).find(':') != not_found;
  return (is_blank ? secrets_after_option(name) : secrets_named_by(name)) != Secrets::none;
}

/// An argument may hold a script, a URL or JSON, in which a value's end is anyone's guess. So all
/// that follows the first secret name goes.
void mask_after_secret_name(std::string& argument) {
  constexpr std::string_view separators = "=: \t\n";
  const std::string_view text = argument;
  for (size_t at = text.find_first_of(separators); at != not_found;
       at = text.find_first_of(separators, at + 1)) {
    if (!introduces_a_secret(text.substr(0, at), text[at], text.substr(at + 1))) continue;
    argument.replace(at + 1, not_found, mask);
    return;
  }
}

void mask_after_secret_opening(std::string& argument) {
  for (const std::string_view opening : secret_openings) {
    if (const size_t at = argument.find(opening); at != not_found)
      argument.replace(at + opening.size(), not_found, mask);
  }
}

/// "example.com:8080" rather than "name:password".
bool is_host_and_port(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  const std::string_view host = authority.substr(0, colon);
  return parse_natural(authority.substr(colon + 1)) &&
         (host == "localhost" || host.find('.') != not_found);
}

/// How much of an address, from behind its "://", is a name and password. People leave a
/// password's "/" and "@" unescaped, so it reaches to the last "@". Only on the web do paths have
/// an "@".
size_t login_size_in_url(std::string_view address, bool is_on_the_web) {
  const std::string_view authority = address.substr(0, address.find('/'));
  const size_t at_sign = authority.rfind('@');
  const bool has_password =
      authority.substr(0, at_sign).find(':') != not_found &&
      (at_sign != not_found || !is_on_the_web || !is_host_and_port(authority));
  return has_password ? address.rfind('@') : at_sign;
}

void mask_url_credentials(std::string& argument) {
  for (size_t at = argument.find("://"); at != not_found; at = argument.find("://", at)) {
    const std::string_view scheme = last_name(std::string_view(argument).substr(0, at));
    at += 3;
    const std::string_view rest = std::string_view(argument).substr(at);
    const size_t size =
        login_size_in_url(rest.substr(0, std::min(rest.find_first_of(blanks), rest.find("://"))),
                          scheme == "http" || scheme == "https");
    if (size != not_found) argument.replace(at, size, mask);
  }
}

/// "name:password@host", as in MySQL's data source names, but not an image's "name:tag@sha256:".
void mask_login_without_scheme(std::string& argument) {
  const size_t at_sign = argument.rfind('@');
  if (at_sign == not_found || argument.compare(at_sign, 8, "@sha256:") == 0) return;
  const size_t start = argument.find_last_of(blanks, at_sign) + 1;
  const size_t colon = argument.find(':', start);
  if (colon < at_sign && argument.find("://", start) > at_sign)
    argument.replace(colon + 1, at_sign - colon - 1, mask);
}

/// A file may be called "hf_model.bin", but its name has no long unbroken run of letters and
/// digits.
bool looks_random(std::string_view word) {
  constexpr int shortest_run = 16;
  int run = 0;
  for (const char c : word) {
    run = is_word_character(c) && c != '_' ? run + 1 : 0;
    if (run == shortest_run) return true;
  }
  return false;
}

void mask_known_tokens(std::string& argument) {
  for (const std::string_view prefix : token_prefixes) {
    for (size_t at = argument.find(prefix); at != not_found; at = argument.find(prefix, at + 1)) {
      if (at > 0 && is_name_character(argument[at - 1])) continue;
      const auto start = argument.begin() + at;
      const std::string_view word(start,
                                  std::find_if_not(start, argument.end(), is_name_character));
      if (looks_random(word)) argument.replace(at, word.size(), mask);
    }
  }
}

/// A secret may itself start with a dash, so only a long option ends the wait for one.
bool is_long_option(std::string_view word) {
  return word.starts_with("--") && !word.starts_with("---");
}

}  // namespace

std::vector<std::string> mask_secrets(std::vector<std::string> command) {
  std::string before;
  bool is_in_list = false;
  for (std::string& argument : command) {
    const std::string_view option = std::string_view(before).substr(0, before.find('='));
    const bool had_value = option.size() < before.size();
    if (had_value && secrets_after_option(option) == Secrets::several) is_in_list = true;
    const Secrets announced = secrets_after_option(before);
    is_in_list = announced == Secrets::several ? !is_long_option(argument)
                                               : is_in_list && !argument.starts_with('-');
    const bool is_secret = is_in_list || (announced == Secrets::one && !is_long_option(argument)) ||
                           (takes_a_login(before) && argument.find(':') != not_found);
    before = argument;
    if (is_secret) argument = mask;
    mask_url_credentials(argument);
    mask_after_secret_name(argument);
    mask_after_secret_opening(argument);
    mask_login_without_scheme(argument);
    mask_known_tokens(argument);
  }
  return command;
}

}  // namespace gpuprofile
