"""Run a command that can write no byte to a file, as on a full disk. Pipes still work."""

import os
import resource
import signal
import sys

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGXFSZ])
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
os.execvp(sys.argv[1], sys.argv[1:])
