"""Where the local model's arithmetic is done, and in which number format."""

import warnings
from typing import Any

import torch

# What a graphics card needs beside the weights, for what it has read.
SPARE_GPU_BYTES = 1.5e9
# Inputs are mixed in blocks of at most this many before they are rounded to 8 bits.
LARGEST_BLOCK = 64


def make_quick(model: Any) -> None:
    """Moves a model to a GPU that has room for it, or else gives it 8-bit weights for the processor."""
    if gpu := _gpu_with_room_for(model.get_memory_footprint()):
        model.to(gpu)
        return

    abilities = torch.cpu.get_capabilities()
    linear = VnniLinear if abilities.get("avx512_vnni") else PortableLinear
    dtype = torch.bfloat16 if abilities.get("avx512_bf16") else torch.float32

    names = [name for name, module in model.named_modules() if isinstance(module, torch.nn.Linear)]
    for name in names:
        model.set_submodule(name, linear(model.get_submodule(name), dtype))
    # The table of tokens is only looked up in, and would take twice the memory in float32.
    for module in (model.model.layers, model.model.norm):
        for parameter in module.parameters():
            parameter.data = parameter.data.to(dtype)


def _gpu_with_room_for(size: int) -> str:
    if torch.cuda.is_available() and torch.cuda.mem_get_info()[0] > size + SPARE_GPU_BYTES:
        return "cuda"
    if torch.backends.mps.is_available() and torch.mps.recommended_max_memory() > size + SPARE_GPU_BYTES:
        return "mps"
    return ""


class Int8Linear(torch.nn.Module):
    """A linear layer whose weights and inputs are rounded to 8 bits, each row on its own scale.

    A few of a language model's inputs are far larger than the rest, which would all round to zero. So both
    sides are first mixed by one rotation, which spreads the large ones out and leaves the product as it was.
    """

    def __init__(self, original: torch.nn.Linear, dtype: torch.dtype) -> None:
        super().__init__()
        self.rotation = _hadamard(original.in_features).to(dtype)
        self.offset = None if original.bias is None else original.bias.detach().to(dtype)

        self.rounded = torch.empty(original.weight.shape, dtype=torch.int8)
        self.scales = torch.empty(original.out_features, 1, dtype=dtype)
        # A few rows at a time stay in the processor's cache.
        for start in range(0, original.out_features, 64):
            rows = slice(start, start + 64)
            self.rounded[rows], self.scales[rows] = self._round(original.weight.detach()[rows])

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rounded, scales = self._round(inputs.reshape(-1, inputs.shape[-1]))
        outputs = self._multiply(rounded).mul_(scales)
        if self.offset is not None:
            outputs += self.offset
        return outputs.unflatten(0, inputs.shape[:-1])

    def _multiply(self, rounded: torch.Tensor) -> torch.Tensor:
        raise NotImplementedError

    def _round(self, rows: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Whole numbers from -127 to 127, and what to multiply each row by to undo the rounding."""
        blocks = rows.to(self.rotation.dtype).reshape(-1, len(self.rotation))
        mixed = (blocks @ self.rotation).view(rows.shape)
        scales = mixed.abs().amax(1, keepdim=True).clamp_(min=1e-12).div_(126)
        return mixed.div_(scales).round_(), scales


class VnniLinear(Int8Linear):
    """For processors with AVX-512's instructions for 8-bit products."""

    def _multiply(self, rounded: torch.Tensor) -> torch.Tensor:
        # With the weights first, they need no repacking.
        sums = torch._int_mm(self.rounded, rounded.to(torch.int8).t())
        return sums.to(self.scales.dtype).mul_(self.scales).t()


class PortableLinear(Int8Linear):
    """For every other processor, through torch's FBGEMM on x86 and its QNNPACK on ARM."""

    def __init__(self, original: torch.nn.Linear, dtype: torch.dtype) -> None:
        super().__init__(original, dtype)
        if "x86" not in torch.backends.quantized.supported_engines:
            torch.backends.quantized.engine = "qnnpack"
        # torch calls these tensors deprecated, and has nothing else as quick on such processors.
        with warnings.catch_warnings(action="ignore"):
            weights = torch._make_per_tensor_quantized_tensor(self.rounded, 1.0, 0)
            self.packed = torch.ops.quantized.linear_prepack(weights, None)
        del self.rounded

    def _multiply(self, rounded: torch.Tensor) -> torch.Tensor:
        # Older x86 processors overflow unless the inputs give up a bit.
        spares_a_bit = torch.backends.quantized.engine != "qnnpack"
        sums = torch.ops.quantized.linear_dynamic(rounded.float(), self.packed, spares_a_bit)
        return sums.to(self.scales.dtype).mul_(self.scales.t())


def _hadamard(width: int) -> torch.Tensor:
    """A rotation of the largest block that divides the width."""
    rotation = torch.ones(1, 1)
    while len(rotation) < LARGEST_BLOCK and width % (2 * len(rotation)) == 0:
        rotation = torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]), rotation)
    return rotation / len(rotation) ** 0.5
