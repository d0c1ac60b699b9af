"""What PyTorch's newer ONNX exporter writes is read: python -m benchmarks.exporter [--keep]

With --keep, its files replace those that the tests read.
"""

import sys
import tempfile
from pathlib import Path

import onnx
import torch

from tests.test_onnx_import import assert_the_chain_is_read
from tests.test_skips_elsewhere import assert_the_resnet_is_read
from tests.torch_models import EXPORTED, chain, resnet


def keep(path):
    """In one file, and without the stack traces, which name the writer's folders."""
    model = onnx.load(path)
    for node in model.graph.node:
        del node.metadata_props[:]
    onnx.save(model, EXPORTED / path.name)


if __name__ == "__main__":
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        for make, check in (chain, assert_the_chain_is_read), (resnet, assert_the_resnet_is_read):
            path = Path(folder, f"{make.__name__}.onnx")
            torch.onnx.export(*make(torch), path, dynamo=True, verbose=False)
            check(path)
            print(f"{path.name} from PyTorch {torch.__version__} is read", flush=True)
            if "--keep" in sys.argv:
                keep(path)
