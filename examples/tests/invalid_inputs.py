"""Invalid calls, each as (source, exception type, substring of the error message).

The calls are source text, so that other interpreters can run them too. Evaluate each after
SETUP_SOURCE, in a namespace where train is train_primal, train_dual or fit. fit has no options, so
only INVALID_DATASET_CALLS applies to it. Those are the first items of INVALID_CALLS.
"""

SETUP_SOURCE = """
from perceptron import *
X, Y, nan, inf = [[3, 3], [4, 3], [1, 1]], [1, 1, -1], float("nan"), float("inf")
model = train_primal(X, Y) if train is fit else train(X, Y)

def repeat_forever(*values):
    while True:
        yield from values
"""

BE_ITERABLE = " must be a sequence or an iterator, got "
BE_NUMBER = " must be an int, float or Fraction, got "
BE_INTEGER = " must be a non-negative integer, got "
BE_PRESENT = " must not be a missing value, got "
BE_SCALE = " must be (center, spread), spread >= 0, got "
RETURN_INDEX = "choose must return an index "


def build_calls(error_type, messages):
    """Return (source, error_type, message) for each source in the dict messages."""
    return [(source, error_type, message) for source, message in messages.items()]


DATASET_TYPE_ERRORS = {
    "train(None, Y)": "points" + BE_ITERABLE + "None",
    "train({'a': [1, 2], 'b': [3, 4]}, [0, 1])": "points" + BE_ITERABLE + "{",
    "train([[3], ['4'], [1]], Y)": "points[1][0]" + BE_NUMBER + "'4'",
    "train([[3], [4], [None]], Y)": "points[2][0]" + BE_NUMBER + "None",
    "train([[3], [4j], [1]], Y)": "points[1][0]" + BE_NUMBER + "4j",
    "train([[3, 3], '43', [1, 1]], Y)": "points[1]" + BE_ITERABLE + "'43'",
    "train([[3], {0: 4}, [1]], Y)": "points[1]" + BE_ITERABLE + "{0: 4}",
    "train([[3], {4}, [1]], Y)": "points[1]" + BE_ITERABLE + "{4}",
    "train([3, 4, 1], Y)": "points[0]" + BE_ITERABLE + "3",
    "train(X[:2], {0, 1})": "labels" + BE_ITERABLE + "{",
    "train(X, [[1], [1], [0]])": "labels[0] must be a single value, got [1]",
}

DATASET_VALUE_ERRORS = {
    "train([], [])": "points must not be empty",
    "train([[], []], [0, 1])": "points[0] must have length 1 or more, got 0",
    "train([[3, 3], [4], [1, 1]], Y)": "points[1] must have length 2, got 1",
    "train([[3], [4], [1, 1]], Y)": "points[2] must have length 1, got 2",
    "train([[3, nan], [4, 3], [1, 1]], Y)": "points[0][1] must be finite, got nan",
    "train([[3], [-inf], [1]], Y)": "points[1][0] must be finite, got -inf",
    "train(X, [1, -1])": "labels must have 3 items, one per point, got 2",
    "train(X, Y + [1])": "labels must have 3 items, one per point, got 4",
    "train(X, [1, 1, 1])": "labels must contain two classes, got [1, 1, 1]",
    "train(X, [0, 1, 2])": (
        "labels[2] must be one of the classes (0, 1), got 2; "
        "for more classes, see examples/multiclass.py"
    ),
    "train(X, [nan, 1, 1])": "labels[0]" + BE_PRESENT + "nan",
    "train(X, [1, 1, nan])": "labels[2]" + BE_PRESENT + "nan",
    "train(X, [0, 1, nan])": "labels[2]" + BE_PRESENT + "nan",
    "train(X, [None, 1, 0])": "labels[0]" + BE_PRESENT + "None",
    "train(X, [1, None, 0])": "labels[1]" + BE_PRESENT + "None",
    "train(X, [0, 1, None])": "labels[2]" + BE_PRESENT + "None",
    "train(X, [1, 1, 'a'])": "labels[2] must sort together with 1, got 'a'",
    "train(X, [{1}, {1}, {2}])": "labels[2] must sort together with {1}, got {2}",
    "train(X, repeat_forever(0, 1))": "labels must have at most 3 items",
    "train(repeat_forever([1], [2]), Y)": "points must have at most 3 items",
    "train([[3], repeat_forever(4), [1]], Y)": "points[1] must have at most 1 item",
}

TYPE_ERRORS = {
    # Training options.
    "train(X, Y, eta='1')": "eta" + BE_NUMBER + "'1'",
    "train(X, Y, max_updates=None)": "max_updates must be a non-negative integer, got None",
    "train(X, Y, on_step=True)": "on_step must be callable, got True",
    "train_primal(X, Y, start=([1, 1], 0))": (
        "start must be a Model or a DualModel, got ([1, 1], 0)"
    ),
    # Choosers.
    "train(X, Y, choose='first')": "choose must be callable, got 'first'",
    "train(X, Y, choose=seeded)": "choose must be an instance, such as seeded(1)",
    "train(X, Y, choose=scripted(['0']))": "choose must return an index, got '0'",
    "scripted({0, 2})": "indices" + BE_ITERABLE + "{",
    "seeded(None)": "seed must be a non-negative integer, got None",
    # Kernels.
    "train_dual(X, Y, kernel='rbf')": "kernel must be callable, got 'rbf'",
    "train_dual(X, Y, kernel=lambda u, v: u)": "kernel(u, v)" + BE_NUMBER + "[3, 3]",
    "gram_matrix(X, lambda u, v: v[0] != 4 or 'a')": "kernel(u, v)" + BE_NUMBER + "'a'",
    "gram_matrix(X, None)": "kernel must be callable, got None",
    "dot(['1'], [2])": "u[0]" + BE_NUMBER + "'1'",
    # Models.
    "model.predict(X)": "point must be one point, got a matrix",
    "Model([1], '0')": "bias" + BE_NUMBER + "'0'",
    "Model([1], 0, 'ab')": "classes" + BE_ITERABLE + "'ab'",
    "Model([1], 0, scales=3)": "scales" + BE_ITERABLE + "3",
    "Model([1, 1], 0, scales=[20, 5])": "scales[0]" + BE_ITERABLE + "20",
    "Model([1], 0, scales=[(0, '1')])": "scales[0][1]" + BE_NUMBER + "'1'",
    "DualModel(X, Y, 0, 'dot')": "kernel must be callable, got 'dot'",
}

VALUE_ERRORS = {
    # Training options.
    "train(X, Y, eta=0)": "eta must be positive, got 0",
    "train(X, Y, eta=-1)": "eta must be positive, got -1",
    "train(X, Y, eta=inf)": "eta must be finite, got inf",
    "train(X, Y, eta=nan)": "eta must be finite, got nan",
    "train(X, Y, max_updates=-1)": "max_updates" + BE_INTEGER + "-1",
    "train(X, Y, max_updates=2.5)": "max_updates" + BE_INTEGER + "2.5",
    "train(X, Y, max_updates=inf)": "max_updates must be finite, got inf",
    "train_primal(X, Y, start=Model([1], 0))": "start.weights must have length 2, got 1",
    "train_primal(X, Y, start=Model(Y, 0))": "start.weights must have length 2, got 3",
    "train_primal(X, Y, start=DualModel(X, Y, 0, max))": "its kernel is not dot",
    "train_primal(X, [1, 1, 0], start=model)": "labels[2] must be one of the classes (-1, 1)",
    # Choosers.
    "train(X, Y, choose=scripted([3]))": RETURN_INDEX + "from 0 to 2, got 3",
    "train(X, Y, choose=scripted([-1]))": RETURN_INDEX + "from 0 to 2, got -1",
    "train(X, Y, choose=scripted([0.5]))": RETURN_INDEX + "from 0 to 2, got 0.5",
    "train(X, Y, choose=scripted([0, 1]))": "the index of a point with margin <= 0, got 1",
    "train(X, Y, choose=scripted([0, 2]))": RETURN_INDEX + "while mistakes remain, got None",
    "train(X, Y, choose=lambda *_: None, best_effort=True)": RETURN_INDEX + "while mistakes remain",
    "seeded(0.5)": "seed" + BE_INTEGER + "0.5",
    # Kernels.
    "train_dual(X, Y, kernel=lambda u, v: nan)": "kernel(u, v) must be finite, got nan",
    "train_dual(X, Y, kernel=lambda u, v: inf)": "overflow or error in kernel",
    "DualModel(X, Y, 0, lambda u, v: nan).predict([1, 1])": "kernel(u, v) must be finite, got nan",
    "gram_matrix([[1e200]])": "overflow in the Gram matrix",
    "gram_matrix([[1]] * 10001)": "points must have at most 10000 items, got 10001",
    "dot([1, 2], [1, 2, 3])": "v must have length 2, got 3",
    # Prediction.
    "model.predict([1])": "point must have length 2, got 1",
    "model.predict([1, 2, 3])": "point must have length 2, got 3",
    "model.predict([1, nan])": "point[1] must be finite, got nan",
    "model.predict(repeat_forever(1))": "point must have at most 2 items",
    "model.predict([1e308, 1e308])": "overflow in w.x + b",
    # Constructors.
    "Model([], 0)": "weights must have length 1 or more, got 0",
    "Model([1, inf], 0)": "weights[1] must be finite, got inf",
    "Model([1], 0, repeat_forever(0, 1))": "classes must have at most 2 items",
    "Model([1], 0, (1, -1))": "classes must be two labels in ascending order, got [1, -1]",
    "Model([1], 0, (0, 1, 2))": "classes must be two labels in ascending order, got [0, 1, 2]",
    "Model([1], 0, (1, 1))": "classes must contain two classes, got [1, 1]",
    "Model([1, 1], 0, scales=[(0, 1)])": "scales must have length 2, got 1",
    "Model([1], 0, scales=repeat_forever((0, 1)))": "scales must have at most 1 item",
    "Model([1], 0, scales=[])": "scales must not be empty",
    "Model([1], 0, scales=[(0, 1, 2)])": "scales[0]" + BE_SCALE + "(0, 1, 2)",
    "Model([1], 0, scales=[(0, -1)])": "scales[0]" + BE_SCALE + "(0, -1)",
    "Model([1], 0, scales=[(nan, 1)])": "scales[0][0] must be finite, got nan",
    "DualModel([], [], 0, dot)": "support must not be empty",
    "DualModel(X, [1, 2], 0, dot)": "coefficients must have length 3, got 2",
}

# Which operation overflows first depends on the form of training.
OVERFLOWING_CALLS = [
    "train([[1e200], [-1e200]], [1, -1])",
    "train([[1e200, 1e200], [1e200, -1e200]], [1, -1])",
    "train([[1e200], [1e200]], [1, -1], choose=worst, best_effort=True)",
    "train([[1e200], [-1e200]], [1, -1], max_updates=1)",
    "train([[10**200, 0.5], [1, 0.5]], [1, -1])",
    "train([[10**400], [1]], [1, -1], eta=0.5)",
    "train([[1], [-1.25]], [1, -1], eta=1e308)",
    "train([[1], [1]], [1, 0], eta=1e307, best_effort=True)",
    "train([[0], [0]], [1, 0], eta=10**400, best_effort=True, max_updates=1)",
    "train([[1e-9], [-1.0], [-2.0]], [1, 1, 0], eta=10**308)",
    "train_primal(X, Y, eta=0.5, start=Model([0, 0], 10**400))",
    "Model([0], 10**400).learn([1], -1, 0.5)",
    "Model([0], 0, (0, 1), [(0, 1)]).learn([10**400], 1)",
    "Model([0], 0, (0, 1), [(0, 1e-300)]).learn([1e100], 1)",
]

ATTRIBUTE_ERRORS = {
    "setattr(DualModel(X, Y, 0, dot), 'weights', [9, 9])": "weights cannot be set",
    "setattr(DualModel(X, Y, 0, dot), 'coefficients', Y)": "coefficients cannot be set",
    "DualModel(X, Y, 0, lambda u, v: 1).weights": "weights requires kernel=dot",
}

INVALID_DATASET_CALLS = [
    *build_calls(TypeError, DATASET_TYPE_ERRORS),
    *build_calls(ValueError, DATASET_VALUE_ERRORS),
]
INVALID_CALLS = [
    *INVALID_DATASET_CALLS,
    *build_calls(TypeError, TYPE_ERRORS),
    *build_calls(ValueError, VALUE_ERRORS),
    *build_calls(ValueError, dict.fromkeys(OVERFLOWING_CALLS, "overflow in ")),
    *build_calls(AttributeError, ATTRIBUTE_ERRORS),
]
