"""Races cutrace against Mitsuba 3: how long does each take to reach the same error?"""


class RaceError(Exception):
    """The race cannot be run, or would not be fair."""
