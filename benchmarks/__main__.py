"""`python -m benchmarks [NAME ...]` runs each module's `run()` on one BLAS thread."""

import importlib
import pkgutil
import sys

from threadpoolctl import threadpool_limits

import benchmarks

names = sys.argv[1:] or [m.name for m in pkgutil.iter_modules(benchmarks.__path__)]
modules = [importlib.import_module(f"benchmarks.{name}") for name in names if name != "__main__"]
with threadpool_limits(1):
    for module in modules:
        for row in module.run() if hasattr(module, "run") else []:
            outcome = {True: "met", False: "MISSED", None: ""}[row.met]
            print(f"{row.workload:<62} {row.measured:>10} {row.target:>10} {outcome}", flush=True)
            if row.details:
                print(f"    {row.details}", flush=True)
