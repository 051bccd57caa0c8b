"""Fuzzes every parser with atheris, starting from valid samples: `python -m fuzz [TARGET...]`. It is not part of CI."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1] / "test"))  # the samples are written by the tests' helpers
