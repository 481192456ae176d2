"""Export an encoder for ONNX Runtime: fused by its transformer optimizer, then quantised to int8.

Usage: onnx_export.py ENCODER PATH
"""

import sys
import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.transformers.optimizer import optimize_model
from transformers import AutoModel, logging


def export(encoder: str, path: Path) -> None:
    # The optimizer knows attention only in its plain form.
    model = AutoModel.from_pretrained(encoder, add_pooling_layer=False, attn_implementation="eager").eval()
    config, ids, names = model.config, torch.full((2, 9), 100), ["input_ids", "attention_mask"]
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        plain, fused, quantised = (str(Path(folder, name + ".onnx")) for name in ("plain", "fused", "quantised"))
        axes = {name: {0: "batch", 1: "piece"} for name in names}
        inputs = (ids, torch.ones_like(ids))
        torch.onnx.export(model, inputs, plain, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
        optimized = optimize_model(plain, "bert", config.num_attention_heads, config.hidden_size)
        fusions = optimized.get_fused_operator_statistics()
        if fusions["Attention"] != config.num_hidden_layers or not fusions["SkipLayerNormalization"]:
            sys.exit(f"the optimizer fused only {fusions}, which would be unfair to ONNX Runtime")
        optimized.save_model_to_file(fused)
        extra = {"DefaultTensorType": onnx.TensorProto.FLOAT}
        quantize_dynamic(fused, quantised, weight_type=QuantType.QInt8, extra_options=extra)
        Path(quantised).rename(path)


if __name__ == "__main__":
    logging.set_verbosity_error()
    export(sys.argv[1], Path(sys.argv[2]))
