"""The three protocols. The book's chapter on methods says why there are three."""

from absa_lib.errors import unknown

HELD_OUT = "held-out"
"""Train on nine folds and choose one checkpoint on the tenth. The test set steers nothing."""
TEST_PICKED = "test-picked"
"""The best epoch of a `held-out` run by its test score. It needs no run of its own."""
AS_PUBLISHED = "as-published"
"""Train on everything, score the test set every few updates and keep each metric's maximum."""

PROTOCOLS = (HELD_OUT, TEST_PICKED, AS_PUBLISHED)

UPDATES_PER_TEST = 5


def trained_under(protocol: str) -> str:
    """The protocol of the run that a score comes from."""
    if protocol not in PROTOCOLS:
        raise unknown("protocol", protocol, PROTOCOLS)
    return HELD_OUT if protocol == TEST_PICKED else protocol
