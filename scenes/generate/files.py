"""Writes PNG, OBJ with MTL, and GLB."""

import json
import struct
import zlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from surfaces import Mesh, Vec

SCENES = Path(__file__).resolve().parent.parent
Paint = Callable[[float, float], Vec]


@dataclass(frozen=True)
class Material:
    name: str
    color: Vec = (1, 1, 1)
    roughness: float = 0.3
    metallic: float = 0
    textured: bool = False
    """Its colour is textures/NAME.png."""


Model = Sequence[tuple[Material, Mesh]]


def write_png(name: str, width: int, height: int, paint: Paint, samples: int = 2) -> None:
    """`paint` gives sRGB from 0 to 255 for (u, v), with v = 0 at the bottom."""
    offsets = [((i + 0.5) / samples, (j + 0.5) / samples) for i in range(samples) for j in range(samples)]
    rows = bytearray()
    for y in range(height):
        rows.append(0)
        for x in range(width):
            colors = [paint((x + i) / width, 1 - (y + j) / height) for i, j in offsets]
            rows.extend(round(sum(channel) / len(colors)) for channel in zip(*colors, strict=True))

    def chunk(kind: bytes, data: bytes) -> bytes:
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    data = b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(rows, 9)) + chunk(b"IEND", b"")
    (SCENES / "textures" / f"{name}.png").write_bytes(data)


def numbers(values: Iterable[float]) -> str:
    return " ".join(f"{round(value, 4) + 0.0:g}" for value in values)


def write_obj(name: str, model: Model) -> None:
    lines = [f"mtllib {name}.mtl"]
    known: dict[str, dict[str, int]] = {"v": {}, "vt": {}, "vn": {}}

    def index(kind: str, values: Iterable[float]) -> int:
        text = numbers(values)
        if text not in known[kind]:
            known[kind][text] = len(known[kind]) + 1
            lines.append(f"{kind} {text}")
        return known[kind][text]

    for material, mesh in model:
        corners = [
            f"{index('v', position)}/{index('vt', uv) if material.textured else ''}/{index('vn', normal)}"
            for position, uv, normal in zip(mesh.positions, mesh.uvs, mesh.normals, strict=True)
        ]
        lines.append(f"usemtl {material.name}")
        lines.extend("f " + " ".join(corners[i] for i in face) for face in mesh.faces)
    (SCENES / "models" / f"{name}.obj").write_text("\n".join(lines) + "\n")

    library = [
        f"newmtl {own.name}\nKd {numbers(own.color)}\nKs 0.5 0.5 0.5\nPr {own.roughness}\nPm {own.metallic}\n"
        + (f"map_Kd ../textures/{own.name}.png\n" if own.textured else "")
        for own in dict.fromkeys(material for material, _ in model)
    ]
    (SCENES / "models" / f"{name}.mtl").write_text("\n".join(library))


def write_glb(name: str, model: Model) -> None:
    binary = bytearray()
    tables: dict[str, list[object]] = {}

    def entry(table: str, **keys: object) -> int:
        tables.setdefault(table, []).append(keys)
        return len(tables[table]) - 1

    def view(data: bytes) -> int:
        start = len(binary)
        binary.extend(data + bytes(-len(data) % 4))
        return entry("bufferViews", buffer=0, byteOffset=start, byteLength=len(data))

    def accessor(code: str, rows: Sequence[Sequence[float]]) -> int:
        layout = struct.Struct(f"<{len(rows[0])}{code}")
        data = b"".join(layout.pack(*row) for row in rows)
        columns = list(zip(*layout.iter_unpack(data), strict=True))
        return entry(
            "accessors",
            bufferView=view(data),
            componentType={"f": 5126, "H": 5123}[code],
            count=len(rows),
            type=("SCALAR", "VEC2", "VEC3")[len(columns) - 1],
            min=[min(column) for column in columns],
            max=[max(column) for column in columns],
        )

    def material_entry(own: Material) -> int:
        pbr = {"baseColorFactor": [*own.color, 1], "roughnessFactor": own.roughness, "metallicFactor": own.metallic}
        if own.textured:
            png = view((SCENES / "textures" / f"{own.name}.png").read_bytes())
            image = entry("images", bufferView=png, mimeType="image/png")
            pbr["baseColorTexture"] = {"index": entry("textures", source=image)}
        return entry("materials", name=own.name, pbrMetallicRoughness=pbr)

    materials = {own: material_entry(own) for own in dict.fromkeys(material for material, _ in model)}
    primitives = [
        {
            "attributes": {
                "POSITION": accessor("f", mesh.positions),
                "NORMAL": accessor("f", mesh.normals),
                "TEXCOORD_0": accessor("f", [(u, 1 - v) for u, v in mesh.uvs]),
            },
            "indices": accessor("H", [[f[i]] for f in mesh.faces for k in range(2, len(f)) for i in (0, k - 1, k)]),
            "material": materials[material],
        }
        for material, mesh in model
    ]
    entry("scenes", nodes=[entry("nodes", name=name, mesh=entry("meshes", name=name, primitives=primitives))])
    entry("buffers", byteLength=len(binary))
    text = json.dumps({"asset": {"version": "2.0"}, "scene": 0, **tables}, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(binary), b"BIN") + binary
    (SCENES / "models" / f"{name}.glb").write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)
