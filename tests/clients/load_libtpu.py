"""Loads libtpu as a framework does, so that it reads its environment. It opens no device."""

import ctypes
import importlib.util
import os
import socket
from pathlib import Path

assert os.environ["TPU_SKIP_MDS_QUERY"] and [name for _, name in socket.if_nameindex()] == ["lo"]
library = ctypes.CDLL(str(Path(importlib.util.find_spec("libtpu").origin).with_name("libtpu.so")))
library.GetPjrtApi.restype = ctypes.POINTER(ctypes.c_void_p)
# PJRT_Api has its size, an extension, a version of three words and three functions for errors before this one.
initialize = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(library.GetPjrtApi()[8])
raise SystemExit(1 if initialize((ctypes.c_size_t * 2)(16, 0)) else 0)
