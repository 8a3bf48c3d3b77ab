"""The module that deflates and inflates: ISA-L, or the slower zlib where that has no wheel, as on Windows for ARM."""

import importlib
import importlib.util

zlib = importlib.import_module("isal.isal_zlib" if importlib.util.find_spec("isal") else "zlib")
