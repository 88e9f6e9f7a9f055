"""Every kernel is compiled with bounds checks, and hypothesis draws the same examples on every run."""

import gc
import os
import signal

os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["LANGUAGE"] = "en"  # whatever the machine's locale

from hypothesis import HealthCheck, settings

# A script's background jobs start out deaf to Ctrl-C, and so would the processes that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)

gc.set_threshold(100_000)  # at the usual rate, looking for garbage takes a twentieth of the suite's time

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
