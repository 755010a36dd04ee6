import time

POLL_SECONDS = 0.01


def wait_for(condition, seconds=90):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(POLL_SECONDS)
    return outcome
