"""Words against pictures: what a model's scores mean in one collection, and which common things it shows."""

import re
from pathlib import Path

THINGS = re.split(r", |\n", Path(__file__).with_name("things.txt").read_text(encoding="utf-8").strip())
