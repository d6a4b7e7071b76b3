"""The `gpuprofile` that pip puts on the PATH. It becomes the real command."""

import os
import signal
import sys


def main() -> None:
    # A profiled program must not inherit what Python has changed as it started: it ignores these
    # two signals, and may set LC_CTYPE.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    with open("/proc/self/environ", "rb") as file:
        entries = (entry.partition(b"=") for entry in file.read().split(b"\0"))
        environment = {name: value for name, _, value in entries if name}
    command = os.path.join(os.path.dirname(__file__), "native/bin/gpuprofile")
    os.execve(command, [command, *sys.argv[1:]], environment)


if __name__ == "__main__":
    main()
