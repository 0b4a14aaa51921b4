"""Online learning on a MicroPython device, with saves that survive a power failure.

A fan should run when the air is hot and stale. The device ships with a model from `fit`, but its
owner prefers a lower threshold, and corrects each wrong prediction. The features are raw degrees
Celsius and parts per million of CO2; the model's scales let `learn` use them directly.
"""

import json
import os
import sys

sys.path.insert(1, (sys.path[0] or ".") + "/..")  # Use the checkout's perceptron.py, if any.
from perceptron import Model

MODEL_FILE, TEMPORARY_FILE = "fan_model.json", "fan_model.new"
FIELDS = "weights", "bias", "classes", "scales"

SAVE_HINT = """\
  If the drive is full, free some space. CircuitPython's drive is writable by the device or by the
  computer, but not by both. To select with a jumper, put this in boot.py, with an unused pin:

      import board, digitalio, storage
      pin = digitalio.DigitalInOut(board.D2)
      pin.switch_to_input(pull=digitalio.Pull.UP)
      storage.remount("/", readonly=pin.value)

  After a reset with that pin connected to GND the device can write; otherwise the computer can."""

rename = getattr(os, "replace", os.rename)  # MicroPython has only rename, which also overwrites.


def create_default_model() -> Model:
    """Return the factory model. This is the output of print(fit(points, labels)), rounded."""
    return Model([1.8387, 0.017754], -72.816, ("off", "on"), [(25.0, 7.7), (1240.0, 620.0)])


class SimulatedSensor:
    """A pseudorandom source of 15 to 35 degrees, and 400 to 2000 parts per million."""

    state = 1

    def read_point(self) -> "list[float]":
        """Return the next temperature and CO2 concentration."""
        self.state = self.state * 75 % 65537
        return [15 + self.state % 201 / 10, 400 + self.state // 201 * 5]


def simulate_owner(point: "list[float]") -> str:
    """Return the true label, by a rule that the model does not know."""
    temperature, co2 = point
    return "on" if temperature + co2 / 100 > 34.02 else "off"


def read_model(path: str) -> Model:
    """Return the model in the file at path. Raise ValueError if the file is truncated."""
    with open(path) as file:
        text = file.read()
    if not text.rstrip().endswith("}"):  # MicroPython's json accepts a truncated object.
        raise ValueError(path + " is truncated")
    return Model(**json.loads(text))


def load_model() -> "Model | None":
    """Return the model of the last complete save, or None if there has been none."""
    file_names = os.listdir()
    if MODEL_FILE in file_names:
        return read_model(MODEL_FILE)
    # On littlefs a rename is atomic. On FAT, MicroPython removes the old file and then renames,
    # so a power failure between the two leaves only the temporary file.
    try:
        return read_model(TEMPORARY_FILE) if TEMPORARY_FILE in file_names else None
    except ValueError:  # The first save was interrupted.
        return None


def save_model(model: Model) -> None:
    """Save model atomically: write a temporary file, and then rename it."""
    if MODEL_FILE not in os.listdir() and load_model():  # The temporary file is the only copy.
        rename(TEMPORARY_FILE, MODEL_FILE)
    with open(TEMPORARY_FILE, "w") as file:
        json.dump({field: getattr(model, field) for field in FIELDS}, file)
        file.flush()  # On MicroPython, this writes to flash.
        if hasattr(os, "fsync"):
            os.fsync(file.fileno())
    rename(TEMPORARY_FILE, MODEL_FILE)


def main() -> None:
    """Simulate eight days, and save the model after each."""
    saved_model = load_model()
    model = saved_model or create_default_model()
    print("Loaded" if saved_model else "Default", model)

    sensor = SimulatedSensor()
    for day in range(1, 9):
        mistake_count = 0
        for _ in range(1000):  # No point is stored, so memory use is constant.
            point = sensor.read_point()
            mistake_count += model.learn(point, simulate_owner(point))
        print("  day", day, "had", mistake_count, "mistakes in 1000 points")
        if mistake_count:  # To limit flash wear, save at most daily, and only after a change.
            try:
                save_model(model)
            except OSError as error:
                print("  Saving failed, so a restart will lose these updates:", error)
                print(SAVE_HINT)
    print("Final", model)


if __name__ == "__main__":
    main()
