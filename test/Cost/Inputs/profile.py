"""Print a profile as ncu does: profile.py [--raw] 'KERNEL;NANOSECONDS;INSTRUCTIONS;REPLAYS'..."""

import csv
import sys

METRICS = [
    ("gpu__time_duration.sum", "ns"),
    ("smsp__inst_executed.sum", "inst"),
    ("sm__idc_divergent_instruction_replays.sum", "inst"),
]
HEAD = ["ID", "Process ID", "Kernel Name", "Block Size"]

is_raw = sys.argv[1] == "--raw"
launches = [each.split(";") for each in sys.argv[1 + is_raw :]]
print("==PROF== Connected to process 7 (main)")
print('1, "the program", prints')
out = csv.writer(sys.stdout, quoting=csv.QUOTE_ALL, lineterminator="\n")
if is_raw:
    out.writerow(HEAD + [name for name, _ in METRICS])
    out.writerow([""] * len(HEAD) + [unit for _, unit in METRICS])
else:
    out.writerow([*HEAD, "Metric Name", "Metric Unit", "Metric Value"])
for number, (kernel, *values) in enumerate(launches):
    head = [number, 7, kernel, "(256, 1, 1)"]
    cells = [f"{int(value):,}" if value else "" for value in values]
    if is_raw:
        out.writerow(head + cells)
        continue
    out.writerows(
        [*head, *metric, cell] for metric, cell in zip(METRICS, cells, strict=True) if cell
    )
