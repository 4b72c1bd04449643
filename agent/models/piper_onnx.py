"""Cuts a Piper voice in two, so that a clause can begin to sound before all of it is made."""

import shutil
from pathlib import Path

import onnx
from onnx import TensorProto, helper


def convert(source: Path, target: Path) -> None:
    """The encoder turns phonemes into frames, and the decoder any stretch of frames into sound."""
    [file] = source.glob("*.onnx")
    model = onnx.load(file)
    graph = model.graph
    frames = next(node.input[0] for node in graph.node if "dec.conv_pre.weight" in node.input)
    graph.value_info.append(helper.make_tensor_value_info(frames, TensorProto.FLOAT, [None] * 3))
    extract = onnx.utils.Extractor(model).extract_model
    onnx.save(extract([each.name for each in graph.input], [frames]), target / "encoder.onnx")
    onnx.save(extract([frames], ["output"]), target / "decoder.onnx")
    shutil.copyfile(f"{file}.json", target / "voice.json")
