"""damage.py FATBIN: writes copies of a packed fatbin, each with one thing wrong."""

import struct
import sys
from pathlib import Path

original = Path(sys.argv[1]).read_bytes()
ENTRY = 16


def write(name, offset, layout, value):
    data = bytearray(original)
    struct.pack_into(layout, data, offset, value)
    Path(f"{name}.fatbin").write_bytes(data)


Path("cut.fatbin").write_bytes(original[: len(original) // 2])
write("version", 4, "<H", 2)
write("kind", ENTRY, "<H", 77)
write("payload", ENTRY + 8, "<Q", 1 << 63)
write("huge", ENTRY + 56, "<Q", 1 << 40)
write("garbled", ENTRY + struct.unpack_from("<I", original, ENTRY + 4)[0], "<Q", 0)
