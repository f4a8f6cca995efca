"""The durability tests at their full size: 100 kills, 200 stale saves, 200 random sequences of edits.

python benchmarks/durability.py
"""

import sys
from pathlib import Path

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main([str(Path(__file__).parent.parent / "tests/durability"), "--full", "-q", *sys.argv[1:]]))
