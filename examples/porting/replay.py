"""Run the test vectors in vectors.json against perceptron.py, on any interpreter or device."""

import json
import sys

# A perceptron.py or perceptron.mpy beside this file takes precedence over the checkout's.
sys.path.insert(1, (sys.path[0] or ".") + "/../..")
import perceptron

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HAS_FLOAT64 = 1.0 + 2.0**-40 != 1.0


def quadratic(u: "Any", v: "Any") -> "Any":
    """Return (u.v + 1)^2, the kernel that the vectors call "quadratic"."""
    base = perceptron.dot(u, v) + 1
    return base * base


KERNELS = {"quadratic": quadratic}  # A case that uses dot has no kernel option.


def decode_numbers(value: "Any") -> "Any":
    """Return value with each "p/q", "inf" and "nan" in it converted to a float.

    Lists and dicts are modified in place, to save memory.
    """
    if isinstance(value, (dict, list)):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            value[key] = decode_numbers(value[key])
        return value
    if value in ("inf", "nan"):
        return float(value)
    if isinstance(value, str) and "/" in value:
        numerator, denominator = value.split("/")
        return int(numerator) / int(denominator)
    return value


def load_cases() -> "Any":
    """Return an iterator over the cases of vectors.json."""
    with open(__file__.rsplit("replay", 1)[0] + "vectors.json") as file:
        return map(decode_numbers, json.load(file)["cases"])


def create_chooser(options: "dict[str, Any]") -> "Any":
    """Remove the chooser's entries from options, and return the chooser."""
    name = options.pop("choose", "cyclic")
    if name == "seeded":
        return perceptron.seeded(options.pop("seed"))
    if name == "scripted":
        return perceptron.scripted(options.pop("script"))
    return getattr(perceptron, name)


def expand_dataset(case: "dict[str, Any]") -> "tuple[list[Any], list[Any]]":
    """Return the case's points and labels, repeated according to its "counts"."""
    points, labels = case["points"], case["labels"]
    if "counts" not in case:
        return points, labels
    indices = [i for i, count in enumerate(case["counts"]) for _ in range(count)]
    return [points[i] for i in indices], [labels[i] for i in indices]


def classify_error(error: Exception) -> str:
    """Return the vectors' failure name for an error, from the first word of its message."""
    failures = {"overflow": "overflow", "feature": "overflow", "choose": "bad_pick"}
    return failures.get(str(error).split()[0], "bad_input")


def train_model(case: "dict[str, Any]", result: "dict[str, Any]") -> "Any":
    """Return the case's model. Record the selected and the rejected indices in result."""
    form, options, selected_indices = case["form"], dict(case["options"]), result["picks"]
    if "start" in options:
        options["start"] = perceptron.Model(**options["start"])
    if form == "predict":
        return options["start"]
    points, labels = expand_dataset(case)
    if form == "fit":
        return perceptron.fit(points, labels)
    if form == "learn":
        model = options.pop("start")
        for i in range(len(points)):
            try:
                if model.learn(points[i], labels[i], **options):
                    selected_indices.append(i)
            except (TypeError, ValueError) as error:
                result["refused"].append([i, classify_error(error)])
        return model
    options["choose"] = create_chooser(options)
    if "kernel" in options:
        options["kernel"] = KERNELS[options["kernel"]]
    options["on_step"] = lambda number, index, vector, bias: selected_indices.append(index)
    return getattr(perceptron, "train_" + form)(points, labels, **options)


def run_case(case: "dict[str, Any]") -> "dict[str, Any]":
    """Return the case's actual result, in the format of its "expect"."""
    result: dict[str, Any] = {"picks": [], "refused": []}
    try:
        try:
            model = train_model(case, result)
        except perceptron.NotConverged as error:
            result["failure"], model = "not_converged", error.model
        probes = case.get("probes", [])
        result["decisions"] = [model.decision(point) for point in probes]
        result["predictions"] = [model.predict(point) for point in probes]
    except (TypeError, ValueError) as error:
        return {"failure": classify_error(error)}
    for name in "alpha", "weights", "bias", "updates", "converged":
        result[name] = getattr(model, name, None)
    result["scales"] = [list(scale) for scale in getattr(model, "scales", None) or ()]
    return {name: result[name] for name in result if name in case["expect"] or name == "failure"}


def main() -> None:
    """Run every case that this interpreter supports, and exit with status 1 if any fails."""
    passed = failed = skipped = 0
    for case in load_cases():
        if not (HAS_FLOAT64 or case["exact32"]):
            skipped += 1
            continue
        result = run_case(case)
        if result == case["expect"]:
            passed += 1
        else:
            failed += 1
            print("FAILED", case["name"], "\n  expected", case["expect"], "\n  got     ", result)
    print(passed, "passed,", failed, "failed,", skipped, "skipped because they need float64")
    if failed:
        sys.exit(1)


if __name__ == "__main__":
    main()
