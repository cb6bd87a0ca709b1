"""`python -m droves`: the command line, in a process that can run controllers in Python."""

import signal
import sys

from droves import _core


def main() -> int:
    arguments = sys.argv[1:]
    if arguments[:1] == ["view"]:
        from droves.view.__main__ import main as view

        return view(arguments[1:])
    if arguments[:1] == ["train"]:
        from droves.training.command import main as train

        return train(arguments[1:])
    if arguments[:1] == ["fit"]:
        from droves.fitting.command import main as fit

        return fit(arguments[1:])
    # Python's own handler would act only once the command has returned.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.execute([sys.executable, "-m", "droves"], arguments)


if __name__ == "__main__":
    sys.exit(main())
