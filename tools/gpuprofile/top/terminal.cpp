#include "top/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <string>
#include <system_error>

#include "cli/output.h"
#include "text/formatted.h"

namespace gpuprofile::tool {
namespace {

/// The second screen, with no cursor and no wrapping; and the reverse.
constexpr std::string_view enter_screen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view leave_screen = "\x1b[?7h\x1b[?25h\x1b[?1049l";

/// It may be gone, and then there is nothing to restore.
void send_to_terminal(std::string_view codes) {
  static_cast<void>(std::fwrite(codes.data(), 1, codes.size(), stdout));
  static_cast<void>(std::fflush(stdout));
}

bool key_asks_to_quit() {
  char key = 0;
  return read(STDIN_FILENO, &key, 1) != 1 || key == 'q' || key == 'Q';
}

}  // namespace

Terminal::Terminal() {
  sigset_t taken;
  sigemptyset(&taken);
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGTSTP, SIGWINCH, SIGCONT})
    sigaddset(&taken, number);
  signals_ = signalfd(-1, &taken, SFD_CLOEXEC);
  if (signals_ < 0) throw std::system_error(errno, std::generic_category(), "cannot take signals");
  sigprocmask(SIG_BLOCK, &taken, &mask_before_);
  if (termios modes{}; tcgetattr(STDIN_FILENO, &modes) == 0) modes_before_ = modes;
  borrow();
}

Terminal::~Terminal() {
  give_back();
  close(signals_);
  sigprocmask(SIG_SETMASK, &mask_before_, nullptr);
}

void Terminal::borrow() {
  if (modes_before_) {
    termios modes = *modes_before_;
    modes.c_lflag &= ~(ICANON | ECHO);
    modes.c_cc[VMIN] = 1;
    tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  }
  send_to_terminal(enter_screen);
}

void Terminal::give_back() {
  send_to_terminal(leave_screen);
  if (modes_before_) tcsetattr(STDIN_FILENO, TCSANOW, &*modes_before_);
}

ScreenSize Terminal::size() {
  winsize window{};
  const bool known =
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col > 0 && window.ws_row > 0;
  return known ? ScreenSize{window.ws_col, window.ws_row} : ScreenSize{80, 24};
}

// Each row is cleared and written in turn, since clearing the whole screen flickers.
void Terminal::show(std::string_view lines) {
  std::string codes;
  for (size_t row = 1, rows = size().rows; row <= rows; ++row) {
    const std::string_view line = lines.substr(0, lines.find('\n'));
    codes += formatted("\x1b[{}H\x1b[K{}", row, line);
    lines.remove_prefix(std::min(line.size() + 1, lines.size()));
  }
  print(codes);
}

bool Terminal::wait(std::chrono::milliseconds longest) {
  std::array<pollfd, 2> sources = {{{.fd = signals_, .events = POLLIN},
                                    {.fd = modes_before_ ? STDIN_FILENO : -1, .events = POLLIN}}};
  poll(sources.data(), sources.size(), static_cast<int>(longest.count()));
  if (sources[0].revents != 0) return take_signal();
  return sources[1].revents == 0 || !key_asks_to_quit();
}

bool Terminal::take_signal() {
  signalfd_siginfo taken{};
  if (read(signals_, &taken, sizeof taken) != sizeof taken) return false;
  if (taken.ssi_signo == SIGTSTP) {
    give_back();
    static_cast<void>(raise(SIGSTOP));
  }
  if (taken.ssi_signo == SIGCONT) borrow();
  return taken.ssi_signo == SIGTSTP || taken.ssi_signo == SIGCONT || taken.ssi_signo == SIGWINCH;
}

}  // namespace gpuprofile::tool
