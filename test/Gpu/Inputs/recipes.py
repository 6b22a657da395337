"""Print a program that compares each recipe of --explain with the table: recipes.py CMEM_TIDY."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

TYPES = "struct Ray { float3 from; int hits; };\nstruct Model { float step, bias[5]; };\n"
# The element, the extents, and how many recipes suit them.
TABLES = {
    "scalars": ("float", [100], 3),
    "bytes": ("unsigned char", [256], 3),
    "vectors": ("int4", [33], 3),
    "triples": ("float3", [27], 2),
    "rays": ("Ray", [10], 2),
    "plane": ("short", [12, 5], 3),
    "cube": ("float2", [3, 4, 5], 3),
    "reals": ("double", [7, 9], 2),
    "pointers": ("const float *", [8], 2),
    "model": ("Model", [], 1),
}
HEAD = """#include <cstdio>
#include <cstring>
#include <vector>
template <class T, class Upload, class Launch>
bool agrees(const void *symbol, std::vector<int> extents, Upload upload, Launch launch, Launch original) {
  size_t bytes = 0;
  cudaGetSymbolSize(&bytes, symbol);
  std::vector<unsigned char> values(bytes);
  for (size_t i = 0; i < bytes; ++i) values[i] = 1 + i * 7 % 61;
  const int count = 1000;
  int *index;
  T *out;
  cudaMallocManaged(&index, count * (extents.size() + 1) * sizeof(int));
  cudaMallocManaged(&out, 2 * count * sizeof(T));
  for (size_t i = 0; i < count * extents.size(); ++i) index[i] = i * 2654435761u / 97 % extents[i % extents.size()];
  if (cudaMemcpyToSymbol(symbol, values.data(), bytes) || upload(values.data())) return false;
  original(index, out, count);
  launch(index, out + count, count);
  return !cudaDeviceSynchronize() && *(char *)out && !memcmp(out, out + count, count * sizeof(T));
}
"""


def main() -> None:
    source, calls = TYPES, ""
    for name, (element, extents, _) in TABLES.items():
        rank = len(extents)
        subscripts = "".join(f"[index[{rank} * t + {axis}]]" for axis in range(rank))
        parameters = f"(const int *index, {element} *out, int count)"
        source += f"""__constant__ {element} {name}{"".join(f"[{n}]" for n in extents)};
__global__ void original_{name}{parameters} {{
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  if (t < count) out[t] = {name}{subscripts};
}}
void start_{name}{parameters} {{ original_{name}<<<4, 256>>>(index, out, count); }}
"""
    print(HEAD + source)
    with tempfile.TemporaryDirectory() as scratch:
        unit = Path(scratch, "tables.cu")
        unit.write_text(source)
        for name, (element, extents, count) in TABLES.items():
            command = [sys.argv[1], "--explain", name, str(unit), "--", "-rdc=false"]
            text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
            recipes = re.findall(r"^```cuda\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
            assert len(recipes) == count, text
            for number, code in enumerate(recipes):
                space = f"{name}{number}"
                print(f"namespace {space} {{\n{code}}}")
                calls += (
                    f"  if (!agrees<{element}>(&{name}, {{{str(extents)[1:-1]}}}, [](void *v) "
                    f"{{ return {space}::upload_{name}(v); }}, {space}::launch_{name}, "
                    f'start_{name})) status = puts("{space} differs");\n'
                )
    print(f"int main() {{\n  int status = 0;\n{calls}  return status != 0;\n}}")


main()
