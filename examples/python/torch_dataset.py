"""A PyTorch Dataset that renders new views of its models whenever it is asked, and a network that learns from it.

Usage: torch_dataset.py MODEL...
"""

import sys

import cutrace as ct
import torch


class RenderedViews(torch.utils.data.Dataset):  # type: ignore[misc]
    """Pairs of a picture and its normals, as channels x height x width."""

    def __init__(self, files: list[str], length: int, device: str) -> None:
        self.models = [ct.load(file, normalize=True) for file in files]
        self.length = length
        self.renderer = ct.Renderer(device)

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, index: int) -> tuple[torch.Tensor, torch.Tensor]:
        turn, tilt = torch.rand(2)
        cameras = ct.Cameras(ct.orbit(azimuth=360 * turn, elevation=60 * tilt - 15, distance=1.8), fov=40)
        model = self.models[index % len(self.models)]
        out = self.renderer.render(
            model, cameras, size=64, spp=8, seed=index, transparent=True, passes=["color", "normal"]
        )
        color, normal = (torch.from_dlpack(values[0]).permute(2, 0, 1) for values in out.values())
        return color, normal


def main() -> None:
    # On a GPU the training process renders, and the pictures never leave the card. On the CPU, workers do.
    device, workers = ("cuda", 0) if torch.cuda.is_available() else ("cpu", 2)
    loader = torch.utils.data.DataLoader(RenderedViews(sys.argv[1:], 96, device), batch_size=8, num_workers=workers)
    layers = torch.nn.Conv2d(4, 16, 3, padding=1), torch.nn.ReLU(), torch.nn.Conv2d(16, 3, 3, padding=1)
    network = torch.nn.Sequential(*layers).to(device)
    optimizer = torch.optim.Adam(network.parameters(), lr=0.01)
    for step, (color, normal) in enumerate(loader):
        loss = torch.nn.functional.mse_loss(network(color), normal)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        print(f"step {step}: loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
