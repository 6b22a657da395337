"""wheel.py PATH PROGRAM: write a wheel of that name whose bin/cmem-tidy is PROGRAM."""

import sys
import zipfile
from pathlib import Path

path = Path(sys.argv[1])
name, version = path.name.split("-")[:2]
info = f"{name}-{version}.dist-info"
path.parent.mkdir(parents=True, exist_ok=True)
with zipfile.ZipFile(path, "w") as wheel:
    wheel.write(sys.argv[2], f"{name}-{version}.data/data/bin/cmem-tidy")
    wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
    wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: false\n")
    wheel.writestr(f"{info}/RECORD", "")
