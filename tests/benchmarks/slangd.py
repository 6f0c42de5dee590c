"""slangd.py FOLDER: the official language server on stdio. The slangtorch wheel has it only inside a library."""

import ctypes
import sys
from pathlib import Path

SYMBOL = "_ZN5Slang17runLanguageServerENS_28LanguageServerStartupOptionsE"
PERIODIC_DIAGNOSTICS = 0x100  # the second of two one-byte flags, which are passed in one register

library = ctypes.CDLL(str(next(Path(sys.argv[1]).glob("libslang-compiler.so*"))))
sys.exit(library[SYMBOL](PERIODIC_DIAGNOSTICS) < 0)
