"""Runtimes and searches, on real stills

Ours alone, with the default first.
"""

from functools import partial
from importlib.util import find_spec

from benchmarks.speed.cases import Options
from benchmarks.speed.contender import on_stills
from benchmarks.speed.report import Report
from benchmarks.speed.stills import compare


def measure(options: Options, report: Report) -> None:
    variants = {"default": {}, "fp32": {"precision": "fp32"}}
    if find_spec("onnxruntime"):
        variants["onnxruntime"] = {"runtime": "onnxruntime"}
        variants["onnxruntime, fp32"] = {"runtime": "onnxruntime", "precision": "fp32"}
    variants |= {search: {"search": search} for search in ("whole", "sliced")}
    chosen = {"runtime": options.runtime}
    compare({name: partial(on_stills, **chosen | settings) for name, settings in variants.items()}, options, report)
