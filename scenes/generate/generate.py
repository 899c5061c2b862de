#!/usr/bin/env python3
"""Writes everything in scenes/models and scenes/textures. It needs only Python's standard library."""

from patterns import write_patterns
from still_life import write_still_life
from toys import write_toys

if __name__ == "__main__":
    write_patterns()
    write_still_life()
    write_toys()
