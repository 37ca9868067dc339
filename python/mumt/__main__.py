"""`python -m mumt` is `mumt` with this interpreter for Python functions."""

import os
import sys

from mumt.binary import find

os.environ.setdefault("MUMT_PYTHON", sys.executable)
os.execv(find(), ["mumt", *sys.argv[1:]])
