"""The JSON Schema says what the parser does.

Every place in some configs is probed with wrong keys and values, and the parser's answers are held against the schema.
The configs must reach all of the schema, and have every key that the parser knows.
"""

import copy
import json
import re
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

import droves
from droves._core import Config

jsonschema = pytest.importorskip("jsonschema")

REPO = Path(__file__).resolve().parents[2]
SAMPLES = REPO / "tests/fuzz/samples"
SCHEMA = json.loads((REPO / "configs/droves.schema.json").read_text())
WRONG = "zzzzzzzzzzzz"
OUT_OF_RANGE = "expected (a positive number|zero or a positive|a number from 0 to 1|a whole number, at least)"


def read(file):
    """As an editor would. For PyYAML, 1e-3 is text."""

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"^-?[\d.]+e-?\d+$"), None)
    return json.loads(json.dumps(yaml.load(file.read_text(), Loader)))  # without shared anchors


def fits(value, node):
    return jsonschema.Draft202012Validator({"$defs": SCHEMA["$defs"], **node}).is_valid(value)


def alternatives(node):
    if "$ref" in node:
        return alternatives(SCHEMA["$defs"][node["$ref"].split("/")[-1]])
    return [leaf for part in node["anyOf"] for leaf in alternatives(part)] if "anyOf" in node else [node]


def words_of(node):
    return {word for leaf in alternatives(node) for word in leaf.get("enum", [])}


def form_of(node, kind):
    return next(leaf for leaf in alternatives(node) if kind in leaf.get("type", ""))


def places(value, node=SCHEMA, path=()):
    yield path, value, node
    if isinstance(value, dict):
        form = form_of(node, "object")
        for key, item in value.items():
            if inner := form.get("properties", {}).get(key, form.get("additionalProperties")):
                yield from places(item, inner, (*path, key))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from places(item, form_of(node, "array")["items"], (*path, index))


def closed_maps(node):
    if isinstance(node, dict) and node.get("additionalProperties") is False:
        yield node
    for part in node.values() if isinstance(node, dict) else node if isinstance(node, list) else []:
        yield from closed_maps(part)


def changed(whole, path, value):
    if not path:
        return value
    whole = copy.copy(whole)
    whole[path[0]] = changed(whole[path[0]], path[1:], value)
    return whole


def answer(config, path, value):
    """The parser's complaint about the config with this value at that place, or None."""
    try:
        Config.from_text(json.dumps(changed(config, path, value)), ".", [])
    except droves.InputError as error:
        return str(error)
    return None


def listed(pattern, complaint):
    found = re.search(pattern, complaint or "")
    return set(re.split(", | and | or ", found[1])) if found else set()


@pytest.fixture(scope="module")
def all_places():
    configs = [read(file) for file in sorted(SAMPLES.glob("*.yaml"))]
    configs.append({"robots": [{"urdf": "puck.urdf", "arguments": {}}]})  # it needs Python, as no sample may
    return [(config, *place) for config in configs for place in places(config)]


@pytest.fixture(autouse=True)
def among_the_samples(tmp_path, monkeypatch):
    (tmp_path / "models").symlink_to(REPO / "models")
    (tmp_path / "configs").mkdir()
    for file in SAMPLES.iterdir():
        (tmp_path / "configs" / file.name).symlink_to(file)
    monkeypatch.chdir(tmp_path / "configs")


CONFIGS = sorted([*SAMPLES.glob("*.yaml"), *REPO.glob("configs/*.yaml"), *REPO.glob("tools/examples/*/*.yaml")])


@pytest.mark.parametrize("file", CONFIGS, ids=lambda file: f"{file.parent.name}/{file.name}")
def test_our_configs_fit(file):
    jsonschema.validate(read(file), SCHEMA)


def test_each_map_has_the_keys_that_the_parser_takes(all_places):
    taken, used, tried = defaultdict(set), defaultdict(set), set()
    taken[id(SCHEMA)] = {"folder", "set"}  # they are taken out before the rest is read
    for config, path, value, node in all_places:
        forms = [leaf for leaf in alternatives(node) if "properties" in leaf]
        if not forms or not isinstance(value, dict | list):
            continue
        form = forms[0]
        if isinstance(value, list):  # a vector, whose parts may be named too
            value = dict(zip(form["properties"], value, strict=False))
        if form.get("additionalProperties"):  # it also takes names of the user's own
            continue
        used[id(form)] |= set(value)
        renamed = {WRONG if index == 0 else key: item for index, (key, item) in enumerate(value.items())}
        retyped = [{**value, key: word} for key in value for word in words_of(form["properties"][key])]
        kept = ({key: item for key, item in other.items() if words_of(form["properties"][key])} for other in retyped)
        fresh = [other for other in kept if (id(form), str(other)) not in tried]
        tried |= {(id(form), str(other)) for other in fresh}
        for probe in [renamed, *({WRONG: 1, **other} for other in [value, *fresh])]:
            taken[id(form)] |= listed(rf'"{WRONG}".*\(the keys are (.*)\)$', answer(config, path, probe))

    keys = {id(form): set(form["properties"]) for form in closed_maps(SCHEMA)}
    assert [(wanted - used[form], wanted) for form, wanted in keys.items() if used[form] != wanted] == []
    assert [(wanted ^ taken[form], wanted) for form, wanted in keys.items() if taken[form] != wanted] == []


def test_each_choice_has_the_words_that_the_parser_takes(all_places):
    taken, offered = defaultdict(set), {}
    for config, path, value, node in all_places:
        if not isinstance(value, str):
            continue
        words = listed(rf'"{WRONG}", expected (\w+(?:, \w+)* or [\w ]+)$', answer(config, path, WRONG)) - {"a number"}
        if words_of(node):
            offered[id(node)] = words_of(node)
            taken[id(node)] |= words
        else:
            assert not words or path[-1] in ("term", "observations"), path  # those are names
    for node, words in offered.items():
        # An entry's other keys may narrow the choice, so the samples need not show all of these.
        assert taken[node] == words or (taken[node] < words and words & {"level_length", "gaussian"})


def test_each_number_has_the_range_that_the_parser_takes(all_places):
    disagreements = []
    for config, path, value, node in all_places:
        for probe in (-1, 0, 0.5, 2, True, WRONG) if isinstance(value, int | float) else ():
            complaint = answer(config, path, probe)
            is_about_range = re.search(f" is {re.escape(json.dumps(probe))}, {OUT_OF_RANGE}", complaint or "")
            if (complaint is None or is_about_range) and fits(probe, node) != (complaint is None):
                disagreements.append((path, probe))
    assert disagreements == []
