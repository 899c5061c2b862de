"""Holds scene.schema.json to the parser: the same keys in every place, and the same verdict on many values of each.

Usage, in scenes/: schema_test.py SCENE_VERDICTS
"""

import json
import re
import subprocess
import sys
import unittest
from pathlib import Path

from jsonschema import Draft7Validator

PARSER = sys.argv.pop(1)
SCHEMA = json.loads(Path("schema/scene.schema.json").read_text())
IMAGE, MODEL = "textures/wheel.png", "models/cube.obj"
NEEDED = {
    "constant": {"color": 1},
    "image": {"file": IMAGE},
    "mesh": {"file": MODEL},
    "scatter": {"count": 0, "min": [0, 0, 0], "max": [9, 9, 9]},
}
PROBES = [-1, 0, 0.5, 1, 2, 180, 1e10, True, "m", [2, 3], [-1, 0.5], [0.1, 0.2, 0.3], [-1, 2, 3], [1, 2, 3], [], {}]
PROBES += [{"keys": [[0, 0.5]]}, {"keys": [[0, [-1, 2, 3]]]}, {"file": IMAGE}, {"file": IMAGE, "channel": "r"}]
PROBES += [[[0, 0]], [[0, 0, 0]], [[0, 0, -0.5]], [[0, 0, 0, 1]]]
PROBES += [[[1, 2, 0, 3], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], [[0, 0, 0]] * 4, {"keys": [[0, [-1, 0.5]]]}]
# What a schema cannot know: files, names, and how one value bears on another.
BEYOND_A_SCHEMA = re.compile(
    "No such file|unknown (material|object name)|no (clip|variant)|no size|no area|is below|is wider"
    "|smallest, largest|copies fit|at most .* frames|works only in|of these for"
)


def verdicts(scenes):
    lines = "".join(json.dumps(scene) + "\n" for scene in scenes)
    return subprocess.run([PARSER], input=lines, capture_output=True, text=True, check=True).stdout.splitlines()


def known_words(scene):
    """What the parser offers in place of the "?" in a scene."""
    offer = re.search(r'unknown (?!material|object name).* "\?"; (.*)', verdicts([scene])[0])
    return set(re.findall('"(.*?)"', offer[1])) if offer else set()


def within(wrap, **keys):
    return lambda members: wrap({**keys, **members})


def material(own):
    return {"materials": {"m": own}}


def one_object(own):
    return {"objects": [own]}


def places():
    """For each kind of JSON object in a scene, a function from its members to a whole scene."""
    yield lambda members: members
    yield lambda members: {"film": members}
    yield lambda members: {"camera": members}
    yield within(lambda own: {"animation": own}, duration=1)
    yield within(lambda own: {"camera": {"aperture": own}}, keys=[[0, 1]])
    for wrap in (lambda own: {"environment": own}), material, one_object:
        for kind in sorted(known_words(wrap({"type": "?"}))):
            yield within(wrap, type=kind, **NEEDED.get(kind, {}))
    for slot in "color", "emission", "roughness", "anisotropy", "normal", "iridescence_thickness":
        yield within(lambda own, slot=slot: material({"type": "principled", slot: own}), file=IMAGE)
    yield within(lambda own: material({"type": "clear", "medium": own}), density=1)
    yield within(one_object, type="mesh", positions=[[0, 0, 0]], triangles=[])
    scatter = within(one_object, type="scatter", **NEEDED["scatter"])
    yield within(lambda own: scatter({"materials": [own]}), material={"type": "glass"})
    yield within(lambda own: scatter({"materials": [{"material": {"type": "glass", "ior": own}}]}), random=[1, 2])


def disagreements(schema, chosen_places):
    validator = Draft7Validator(schema)
    scenes = []
    for place in chosen_places:
        keys = known_words(place({"?": 0}))
        errors = [e for e in validator.iter_errors(place({"?": 0})) if e.validator == "additionalProperties"]
        if not errors or set(errors[0].schema["properties"]) != keys:
            yield f"the parser's keys are {sorted(keys)} in {place({'?': 0})}"
        for key in sorted(keys):
            words = known_words(place({key: "?"}))
            if words and [set(e.validator_value) for e in validator.iter_errors(place({key: "?"}))] != [words]:
                yield f"the parser's choices are {sorted(words)} in {place({key: '?'})}"
            scenes += [place({key: value}) for value in (["?", 1] if words else PROBES)]
    for scene, verdict in zip(scenes, verdicts(scenes), strict=True):
        if not BEYOND_A_SCHEMA.search(verdict) and validator.is_valid(scene) != (verdict == "accepted"):
            yield f"{json.dumps(scene)}: {verdict}"


class SchemaTest(unittest.TestCase):
    def test_agrees_with_the_parser(self):
        Draft7Validator.check_schema(SCHEMA)
        every_place = list(places())
        self.assertGreater(len(every_place), 30)
        self.assertEqual(list(disagreements(SCHEMA, every_place)), [])

    def test_finds_planted_faults(self):
        for right, wrong in ('"spp"', '"samples"'), ('"aces"', '"filmic"'), ('"maximum": 64', '"maximum": 1'):
            planted = json.loads(json.dumps(SCHEMA).replace(right, wrong))
            self.assertTrue(list(disagreements(planted, [lambda members: {"film": members}])), wrong)

    def test_accepts_the_sample_scenes(self):
        for file in Path().glob("*.json"):
            with self.subTest(file):
                Draft7Validator(SCHEMA).validate(json.loads(re.sub(r"(?m)^\s*//.*", "", file.read_text())))


if __name__ == "__main__":
    unittest.main()
