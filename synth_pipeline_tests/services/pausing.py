"""The command, which stops itself the first time that it opens or renames a certain file.

Usage: pausing.py open|os.rename PATTERN survive|die ARGUMENTS. With `die`, a write beyond the limit
on file size brings SIGKILL at that very byte, where it would otherwise fail as on a full disk.
"""

import os
import re
import signal
import sys

from synth_pipeline.cli import main

if __name__ == "__main__":
    event, pattern, when_full, *arguments = sys.argv[1:]
    paused = False

    def pause(name, details):
        global paused
        if name == event and not paused and re.search(pattern, str(details)):
            paused = True
            os.kill(os.getpid(), signal.SIGSTOP)

    if when_full == "die":
        signal.signal(signal.SIGXFSZ, lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    sys.addaudithook(pause)
    main(arguments)
