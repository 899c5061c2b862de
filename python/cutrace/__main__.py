"""The command `cutrace`, which is the program that lies in this package."""

import os
import signal
import sys

from ._program import program


def main() -> None:
    # Python ignores these two, and the program would inherit that.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(program(), ["cutrace", *sys.argv[1:]])


if __name__ == "__main__":
    main()
