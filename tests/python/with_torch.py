"""Tries the module with PyTorch. It needs no pytest, so that it runs wherever PyTorch is installed.

Usage: with_torch.py DEVICE
"""

import sys

import cutrace as ct
import torch
from support import HALVES, SQUARE, card


def depth_tensor(renderer, scene):
    return torch.from_dlpack(renderer.render(scene, size=512, spp=1, passes=["depth"])["depth"])


def tensors_come_in(renderer, device):
    for dtype in torch.float32, torch.bfloat16:
        positions = torch.tensor(SQUARE, dtype=dtype, device=device, requires_grad=True)
        scene = ct.Scene(card(positions=positions, triangles=torch.tensor(HALVES, device=device)))
        scene.update("card", positions=positions + torch.tensor([0, 0, 0.5], dtype=dtype, device=device))
        assert (depth_tensor(renderer, scene) == 1.5).all()


def results_are_not_copied(renderer, device):
    for array in renderer.render(ct.Scene(card()), passes=["color", "image", "id", "normal"]).values():
        first, second = torch.from_dlpack(array), torch.from_dlpack(array)
        assert first.data_ptr() == second.data_ptr() and first.is_contiguous()
        assert (first.device, first.shape) == (device, array.shape)


def a_busy_stream_reads_a_result_that_was_let_go(renderer, device):
    scenes = [ct.Scene(card(translate=[0, 0, z])) for z in (0, 1)]
    with torch.cuda.stream(torch.cuda.Stream(device)):
        busy = torch.zeros(4096, 4096, device=device)
        means = []
        for scene in scenes * 4:
            depth = depth_tensor(renderer, scene)
            for _ in range(8):
                busy = busy @ busy
            means.append(depth.mean())
            del depth
        assert torch.stack(means).tolist() == [2, 1] * 4


def the_current_card_stays(renderer, device):
    torch.cuda.set_device(last := torch.cuda.device_count() - 1)
    ct.Renderer(renderer.device).render(ct.Scene(card()))
    assert torch.cuda.current_device() == last


def main():
    renderer = ct.Renderer(sys.argv[1])
    device = torch.device(renderer.device.split(",")[0])
    on_gpu = [a_busy_stream_reads_a_result_that_was_let_go, the_current_card_stays] if device.type == "cuda" else []
    for check in tensors_come_in, results_are_not_copied, *on_gpu:
        check(renderer, device)
        print(f"{check.__name__.replace('_', ' ')}: passed")


if __name__ == "__main__":
    main()
