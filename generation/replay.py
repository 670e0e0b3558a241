"""An LSTM for training on a GPU, in bfloat16 and as CUDA graphs.

cuDNN launches several kernels for each token of a sentence, and launching them takes longer than
running them. A graph records the launches for one shape of batch, and repeats them in one call.
"""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

# Batches are padded to multiples of these, so that a training meets about a hundred shapes.
STEPS, ROWS = 4, 64


class Recording(NamedTuple):
    """A graph reads and writes fixed places in memory."""

    forward: torch.cuda.CUDAGraph
    backward: torch.cuda.CUDAGraph
    inputs: list[Tensor]  # the embedded tokens, and the weights
    input_gradients: list[Tensor]
    states: Tensor
    state_gradients: Tensor


class ReplayedLstm:
    """All shapes share their memory, so each call needs its backward pass before the next call.

    `torch.cuda.make_graphed_callables` would keep a set of inputs and outputs for each shape.
    """

    def __init__(self, lstm: nn.LSTM) -> None:
        self.lstm = lstm
        # Matrices and then biases, as cuDNN lays them out. It would copy any other order.
        self.weights = dict(sorted(lstm.named_parameters(), key=lambda named: -named[1].dim()))
        self.stream, self.pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()
        self.recordings: dict[torch.Size, Recording] = {}
        self.buffers: dict[tuple[str, int], Tensor] = {}

    def __call__(self, read: Tensor) -> Tensor:
        """The last layer's states, for steps x rows x embedding."""
        steps, rows, _ = read.shape
        read = nn.functional.pad(read, (0, 0, 0, -rows % ROWS, 0, -steps % STEPS))
        weights = torch.cat([weight.flatten() for weight in self.weights.values()])
        if read.shape not in self.recordings:
            self.recordings[read.shape] = self._record(read.shape, weights.shape)
        return _Replay.apply(self.recordings[read.shape], read, weights)[:steps, :rows]

    @torch.autocast("cuda", enabled=False)  # under it, cuDNN takes float16 and gradients underflow
    def _record(self, read: torch.Size, weights: torch.Size) -> Recording:
        shapes, written = {"read": read, "weights": weights}, (*read[:2], self.lstm.hidden_size)
        new = Recording(
            torch.cuda.CUDAGraph(),
            torch.cuda.CUDAGraph(),
            [self._buffer(name, shape) for name, shape in shapes.items()],
            [self._buffer(f"{name} gradients", shape) for name, shape in shapes.items()],
            self._buffer("states", written),
            self._buffer("state gradients", written),
        )
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            inputs = [tensor.detach().requires_grad_() for tensor in new.inputs]
            # cuDNN sets itself up in a first pass, which cannot be recorded.
            torch.autograd.grad(self._states(*inputs), inputs, new.state_gradients)
            free, total = torch.cuda.mem_get_info()
            if free < total / 2:
                torch.cuda.empty_cache()  # torch cannot do so while it records
            # Relaxed, as the garbage collector may free other graphs meanwhile.
            new.forward.capture_begin(self.pool, capture_error_mode="relaxed")
            states = self._states(*inputs)
            new.states.copy_(states.detach())
            new.forward.capture_end()
            new.backward.capture_begin(self.pool, capture_error_mode="relaxed")
            gradients = torch.autograd.grad(states, inputs, new.state_gradients)
            for buffer, gradient in zip(new.input_gradients, gradients, strict=True):
                buffer.copy_(gradient)
            new.backward.capture_end()
        torch.cuda.current_stream().wait_stream(self.stream)
        return new

    def _buffer(self, role: str, shape: tuple[int, ...]) -> Tensor:
        size = torch.Size(shape).numel()
        key = role, size.bit_length()
        if key not in self.buffers:
            self.buffers[key] = torch.zeros(2 ** key[1], dtype=torch.bfloat16, device="cuda")
        return self.buffers[key][:size].view(shape)

    def _states(self, read: Tensor, flat: Tensor) -> Tensor:
        lstm = self.lstm
        parts = flat.split([weight.numel() for weight in self.weights.values()])
        by_name = dict(zip(self.weights, parts, strict=True))
        weights = [by_name[name].view_as(weight) for name, weight in lstm.named_parameters()]
        start = read.new_zeros(lstm.num_layers, read.shape[1], lstm.hidden_size)
        flags: dict = {"dropout": 0.0, "train": True, "bidirectional": False, "batch_first": False}
        return torch.lstm(read, (start, start), weights, True, lstm.num_layers, **flags)[0]


class _Replay(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, recording: Recording, *inputs: Tensor) -> Tensor:
        context.recording = recording
        for buffer, tensor in zip(recording.inputs, inputs, strict=True):
            buffer.copy_(tensor)
        recording.forward.replay()
        return recording.states.detach()

    @staticmethod
    def backward(context: Any, gradients: Tensor) -> tuple[Tensor | None, ...]:
        context.recording.state_gradients.copy_(gradients)
        context.recording.backward.replay()
        return None, *(buffer.float() for buffer in context.recording.input_gradients)
