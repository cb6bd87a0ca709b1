"""Starts `droves view`, and looks at its page as a person would."""

import contextlib
import io
import os
import re
import subprocess
import sys
import time

import numpy as np

PATIENCE = 90  # s; without a GPU, Chromium draws on the processor

# For the quadruped. The group `policy` has 3 commands, which are drawn anew in each step, then 12 joint positions.
STEERED_TASK = """task={
  every: 4, actions: {position: {joints: "*", scale: 0.25}},
  commands: {velocity: {x: [-0.5, 0.5], y: [-0.5, 0.5], yaw: [-1, 1], every: 0.02}},
  observations: {critic: {terms: {gravity: {}}}, policy: {terms: {command: {}, joint_position: {}}}},
  rewards: {alive: 1}}"""


def write_linear_policy(path, weights, batch=(1,)):
    from onnx import TensorProto, helper, numpy_helper, save

    inputs, outputs = (
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, [*batch, size])]
        for name, size in zip(("observations", "actions"), weights.shape, strict=True)
    )
    product = helper.make_node("MatMul", ["observations", "weights"], ["actions"])
    constants = [numpy_helper.from_array(weights.astype(np.float32), "weights")]
    graph = helper.make_graph([product], "policy", inputs, outputs, constants)
    save(helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]), path)
    return path


@contextlib.contextmanager
def serving(executable, *arguments):
    command = [executable, "view", *map(str, arguments), "--port", "0"]
    environment = os.environ | {"DROVES_PYTHON": sys.executable}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            url = re.search(r"http://\S+", process.stdout.readline())
            assert url, "the viewer did not start"
            yield url[0], process
        finally:
            process.terminate()


def wait_for(look, condition=bool):
    """What `look` returns, once that meets the condition."""
    deadline = time.monotonic() + PATIENCE
    while not condition(seen := look()):
        assert time.monotonic() < deadline, f"still {seen}"
        time.sleep(0.1)
    return seen


class Tab:
    def __init__(self, page, url):
        self.page = page
        self.errors = []
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", lambda error: self.errors.append(error))
        page.goto(f"{url}/?fixedDpr=0.5")
        self.status()

    def status(self):
        """The world, and the time or None."""
        text = self.page.get_by_role("status").filter(has_text="World").inner_text()
        world, seconds = re.match(r"World (\d+)(?: at (\S+) s)?", text).groups()
        return int(world), seconds and float(seconds)

    def let_change_leave(self):
        """viser sends one change in 50 ms, of all controls together, and drops any that a later one overtakes."""
        self.page.evaluate("new Promise(done => setTimeout(done, 60))")

    def tick(self, label, ticked=True):
        self.page.get_by_label(label, exact=True).evaluate("(box, on) => box.checked === on || box.click()", ticked)
        self.let_change_leave()

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).dispatch_event("click")
        self.let_change_leave()

    def type(self, label, value):
        self.page.get_by_role("textbox", name=label, exact=True).fill(str(value))
        self.let_change_leave()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option, exact=True).click()

    def slider_field(self, label):
        return self.page.get_by_text(label, exact=True).locator("xpath=following::input[@type='text'][1]")

    def colours(self):
        """The number of pixels of the 3D view in each of some strong hues, with the controls hidden."""
        from PIL import Image

        shot = self.page.screenshot(style="* {visibility: hidden !important} canvas {visibility: visible !important}")
        hue, saturation, value = np.asarray(Image.open(io.BytesIO(shot)).convert("HSV"), float).transpose(2, 0, 1) / 255
        hues = {"amber": 40, "green": 150, "blue": 210, "red": 350}
        strong = (saturation > 0.25) & (value > 0.35)
        return {name: int((strong & (abs(360 * hue - at) < 15)).sum()) for name, at in hues.items()}
