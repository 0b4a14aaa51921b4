# SPDX-License-Identifier: MIT. Copyright (c) 2027 The perceptron authors.
# The next line stops a host project's ruff from introducing syntax that MicroPython lacks.
# ruff: noqa
"""The perceptron of Li Hang's Statistical Learning Methods (2nd edition, 2019), chapter 2.

Textbook algorithms:  dot, gram_matrix, train_primal (Algorithm 2.1), train_dual (Algorithm 2.2)
Choosers:             cyclic, first, worst, seeded, scripted
Results:              Model, DualModel, NotConverged
Input validation:     validate_dataset
Noisy, raw data:      fit, in the optional last section

>>> model = train_primal([[3, 3], [4, 3], [1, 1]], [1, 1, -1])
>>> model.weights, model.bias, model.predict([5, 2])
([1, 1], -3, 1)

The model is f(x) = sign(w.x + b), where w.x is the inner product and sign(0) = +1. A point x is a
vector of ints, floats or Fractions. The labels are any two values that sort: y is +1 for the larger
and -1 for the smaller. The (functional) margin of point i is y_i (w.x_i + b), and the point is a
mistake if its margin is <= 0. Indices start at 0.

Training minimizes the perceptron loss, which is summed over the set M of mistakes:

    L(w, b) = -sum(y_i (w.x_i + b) for i in M)

The gradient of term i is -y_i x_i with respect to w, and -y_i with respect to b. So the update

    w <- w + eta y_i x_i,  b <- b + eta y_i

is one step of stochastic gradient descent on L, with learning rate eta.

The textbook does not specify which mistake to update on next. Here a callback, the chooser, selects
it. There are three other differences from the textbook. Training stops after max_updates, since it
would not terminate on data that is not linearly separable. The dual form computes rows of the Gram
matrix on demand. It also updates the margins incrementally, instead of summing each from scratch.

Invalid input, a missing value or an overflow raises TypeError or ValueError. A call that raises
modifies neither its arguments nor the model.

The file imports nothing, and runs unchanged on CPython 3.8+, PyPy and MicroPython. To support
minimal MicroPython builds, it has no f-string, no property, and no int literal above 2**30.

For the shortest statement of both algorithms, read the 50-line listing under "Level 2" of the
porting guide. That is examples/porting/README.md in the project's repository, beside test vectors.
"""

__version__ = "5.0.0"
__all__ = [
    "dot",
    "gram_matrix",
    "train_primal",
    "train_dual",
    "cyclic",
    "first",
    "worst",
    "seeded",
    "scripted",
    "Model",
    "DualModel",
    "NotConverged",
    "validate_dataset",
]

TYPE_CHECKING = False  # Type checkers treat this name as True.
if TYPE_CHECKING:
    from typing import Any, Callable, Iterable, Sequence, SupportsFloat

    Number = SupportsFloat  # An int, float or Fraction. After validation it is annotated as float.
    ArrayLike = Iterable[Any]  # Input that has not been validated.
    Vector = Sequence[float]
    Matrix = Sequence[Vector]
    Classes = tuple[Any, Any]  # The negative label and the positive label.
    Scale = tuple[float, float]  # The center and spread of one feature.
    Scales = Sequence[Scale]
    Hyperplane = tuple[list[float], float]  # w and b.
    Kernel = Callable[[Vector, Vector], Number]
    MarginFunction = Callable[[int], float]
    Chooser = Callable[[MarginFunction, int, int], int | None]
    StepCallback = Callable[[int, int, list[float], float], object]


# ---- The inner product and the Gram matrix

_DECISION_OVERFLOW = "overflow in w.x + b; rescale points or reduce eta"
_GRAM_OVERFLOW = "overflow in the Gram matrix; rescale points"
_UPDATE_OVERFLOW = "overflow in updating or averaging the weights; rescale points or reduce eta"


def dot(u: "ArrayLike", v: "ArrayLike") -> float:
    """Return the inner product u[0] v[0] + u[1] v[1] + ..., summed from left to right.

    Raise ValueError if u and v are empty or differ in length, or if the sum overflows.
    """
    u = _validate_vector(u, "u")
    v = _validate_vector(v, "v", len(u))
    return _compute_affine(u, v, 0, None, "overflow in dot(u, v); rescale u or v")


def _compute_affine(
    w: "Vector",
    x: "Vector",
    b: float = 0,
    indices: "Sequence[int] | None" = None,
    overflow_message: str = _DECISION_OVERFLOW,
) -> float:
    """Return w.x + b. Hot loops pass list(range(len(w))) as indices, which iterates faster."""
    total: float = 0
    try:
        # The rounding of the built-in sum() differs between interpreters.
        for k in range(len(w)) if indices is None else indices:
            total += w[k] * x[k]
        total += b
    except OverflowError:  # An int was too large to convert to a float.
        raise ValueError(overflow_message)
    if total - total:  # This is _check_finite, inlined for speed.
        raise ValueError(overflow_message)
    return total


def _add_scaled_vector(u: "Vector", factor: float, v: "Vector") -> "list[float]":
    """Return u + factor v. The caller handles OverflowError."""
    return [uk + factor * vk for uk, vk in zip(u, v)]


def gram_matrix(points: "ArrayLike", kernel: "Kernel" = dot) -> "list[list[float]]":
    """Return the Gram matrix G as a list of rows, where G[i][j] = kernel(points[i], points[j]).

    kernel takes two points and returns a number. Raise ValueError if that number is not finite, or
    if there are more than 10,000 points.

    >>> gram_matrix([[3, 3], [4, 3], [1, 1]])
    [[18, 21, 6], [21, 25, 7], [6, 7, 2]]
    """
    max_count = 10_000  # A float matrix of this order takes 3 GB on CPython.
    x = _validate_matrix(points, "points", max_count)
    if len(x) > max_count:
        raise ValueError("points must have at most %d items, got %d" % (max_count, len(x)))
    _check_callable(kernel, "kernel")
    return [_compute_gram_row(xi, x, kernel) for xi in x]


def _compute_gram_row(xi: "Vector", x: "Matrix", kernel: "Kernel") -> "list[float]":
    """Return kernel(xi, xj) for each xj in x."""
    if kernel is not dot:
        return [_call_kernel(kernel, xi, xj) for xj in x]
    indices = list(range(len(xi)))  # The points are already validated, so do not call dot.
    return [_compute_affine(xi, xj, 0, indices, _GRAM_OVERFLOW) for xj in x]


# ---- Algorithm 2.1: the primal form


def cyclic(margin: "MarginFunction", count: int, last: int) -> "int | None":
    """Return the index of the first mistake after last, wrapping around, or None if there is none.

    This is the default chooser. Training calls a chooser before each update with these arguments:

    margin   a function; margin(i) is the current margin of point i, which is <= 0 for a mistake
    count    the number of points
    last     the index selected for the previous update, or -1 before the first update
    """
    for indices in (range(last + 1, count), range(last + 1)):
        for i in indices:
            if margin(i) <= 0:
                return i
    return None


def train_primal(
    points: "ArrayLike",
    labels: "ArrayLike",
    *,
    choose: "Chooser" = cyclic,
    eta: "Number" = 1,
    start: "Model | DualModel | None" = None,
    max_updates: int = 100_000,
    best_effort: bool = False,
    on_step: "StepCallback | None" = None,
) -> "Model":
    """Run Algorithm 2.1, and return a Model that gives every point a positive margin.

    points       an iterable of vectors of equal length, a 2-D array or a data frame
    labels       one per point, with exactly two distinct values; the larger is the positive class
    choose       selects the mistake for the next update: cyclic, first, worst, seeded(seed),
                 scripted(indices), or any function with the signature of cyclic
    eta          the learning rate; must be positive
    start        a Model, or a DualModel whose kernel is dot, to warm-start from. The result keeps
                 its classes and scales, so labels may then contain only one class.
    max_updates  the maximum number of updates; a non-negative integer
    best_effort  if mistakes remain after max_updates, return the averaged perceptron: the mean of
                 the (w, b) after each update, weighted by 1 plus the number of points that choose
                 found to have a positive margin before the next update
    on_step      called after each update as on_step(update number from 1, index, copy of w, b)

    A margin of exactly 0 is a mistake. Arithmetic on ints and Fractions is exact, except that an
    average of ints is a float. Raise NotConverged if mistakes remain after max_updates and
    best_effort is false. Raise TypeError or ValueError for invalid input, for a selected point that
    is not a mistake, or for an overflow.
    """
    x, y, classes = _validate_binary_dataset(points, labels, start)  # Each y[i] is +1 or -1.
    choose, eta, max_updates = _validate_options(choose, eta, max_updates, on_step)
    sample_count, feature_indices = len(x), list(range(len(x[0])))

    # Step 1: initialize w and b.
    w: list[float] = start.weights if start else [0] * len(feature_indices)
    b = start.bias if start else 0

    def margin(i: int) -> float:  # y_i (w.x_i + b), for the current w and b
        return y[i] * _compute_affine(w, x[i], b, feature_indices, _DECISION_OVERFLOW)

    average = _StateAverage(margin) if best_effort else None
    last, updates = -1, 0
    while updates < max_updates:
        # Steps 2 and 4: select a point whose margin is <= 0, and stop if there is none.
        i = _select_mistake(choose, margin, sample_count, last, average)
        if i is None:
            break
        try:
            if average and updates:
                average.add_state(w + [b])
            # Step 3: w <- w + eta y_i x_i, b <- b + eta y_i.
            w = _add_scaled_vector(w, eta * y[i], x[i])
            b = b + eta * y[i]
        except OverflowError:
            raise ValueError(_UPDATE_OVERFLOW)
        last, updates = i, updates + 1
        if on_step is not None:
            on_step(updates, i, list(w), b)

    # Training has also converged if the last permitted update removed every mistake.
    mistake_count = _count_mistakes(margin, sample_count) if updates == max_updates else 0
    if mistake_count and average and updates:
        w, b = average.compute_mean(w + [b])
    model = Model(w, b, classes, getattr(start, "scales", None))
    _check_convergence(model, updates, mistake_count, sample_count, best_effort)
    return model


# ---- Algorithm 2.2: the dual form


def train_dual(
    points: "ArrayLike",
    labels: "ArrayLike",
    *,
    kernel: "Kernel" = dot,
    choose: "Chooser" = cyclic,
    eta: "Number" = 1,
    max_updates: int = 100_000,
    best_effort: bool = False,
    on_step: "StepCallback | None" = None,
) -> "DualModel":
    """Run Algorithm 2.2, and return a DualModel that gives every point a positive margin.

    The dual form represents w as the sum of alpha_j y_j x_j, so it uses the points only through
    their Gram matrix. The decision function is the sum of alpha_j y_j kernel(x_j, x), plus b.

    kernel       a symmetric function of two points (lists or tuples) that returns a number and does
                 not modify them. A kernel other than dot can give a nonlinear decision boundary.
    on_step      called after each update as on_step(update number from 1, index, copy of alpha, b)

    points, labels, choose, eta, max_updates and best_effort are as in train_primal. With kernel=dot
    and exact arithmetic, both forms select the same points. With floats they round differently, so
    they may select different points and return different hyperplanes.

    A margin of exactly 0 is a mistake. Raise NotConverged if mistakes remain after max_updates and
    best_effort is false. Raise TypeError or ValueError for invalid input, for a selected point that
    is not a mistake, for an overflow, or for a kernel value that is not a finite number.
    """
    x, y, classes = _validate_binary_dataset(points, labels)  # Each y[i] is +1 or -1.
    choose, eta, max_updates = _validate_options(choose, eta, max_updates, on_step)
    _check_callable(kernel, "kernel")
    sample_count, gram = len(x), _LazyGramMatrix(x, kernel)

    # Step 1: alpha <- 0, b <- 0.
    alpha: list[float] = [0] * sample_count
    b: float = 0

    # sums[i] is the running sum of alpha_j y_j gram[j][i] over all j. An update changes only
    # alpha_i, so it adds a multiple of gram[i] to sums.
    sums: list[float] = [0] * sample_count

    def margin(i: int) -> float:  # y_i (sums[i] + b), for the current sums and b
        try:
            return y[i] * (sums[i] + b)
        except OverflowError:
            raise ValueError(_DECISION_OVERFLOW)

    def recompute_sums() -> None:  # Discards the rounding error that sums has accumulated.
        sums[:] = list(map(_build_dual_model(x, y, alpha, 0, kernel, classes).decision, x))

    average = _StateAverage(margin) if best_effort else None
    last, updates = -1, 0
    while updates < max_updates:
        # Steps 2 and 4: select a point whose margin is <= 0, and stop if there is none.
        i = _select_mistake(choose, margin, sample_count, last, average, recompute_sums)
        if i is None:
            break
        try:
            if average and updates:
                average.add_state(alpha + [b])
            # Step 3: alpha_i <- alpha_i + eta, b <- b + eta y_i.
            alpha[i] = alpha[i] + eta
            b = b + eta * y[i]
            sums = _add_scaled_vector(sums, eta * y[i], gram[i])
        except OverflowError:
            raise ValueError(_UPDATE_OVERFLOW)
        last, updates = i, updates + 1
        if on_step is not None:
            on_step(updates, i, list(alpha), b)

    # Training has also converged if the last permitted update removed every mistake.
    if updates and updates == max_updates:
        recompute_sums()
    mistake_count = _count_mistakes(margin, sample_count) if updates == max_updates else 0
    if mistake_count and average and updates:
        alpha, b = average.compute_mean(alpha + [b])
    model = _build_dual_model(x, y, alpha, b, kernel, classes)
    _check_convergence(model, updates, mistake_count, sample_count, best_effort)
    return model


# ---- Other choosers


def first(margin: "MarginFunction", count: int, last: int) -> "int | None":
    """Return the lowest i in range(count) with margin(i) <= 0, or None. This is a chooser."""
    return cyclic(margin, count, -1)


def worst(margin: "MarginFunction", count: int, last: int) -> "int | None":
    """Return the i in range(count) that minimizes margin(i), or None if that margin is positive.

    This is a chooser. On a tie, return the lowest index.
    """
    i = min(range(count), key=margin)
    return i if margin(i) <= 0 else None


class seeded:
    """seeded(seed) is a chooser that selects a mistake uniformly at random.

    seed is a non-negative integer, and gives the same sequence on every platform. Raise TypeError
    or ValueError for any other seed, and NotImplementedError on an interpreter without long ints.
    """

    def __init__(self, seed: int) -> None:
        self.argument = _validate_non_negative_int(seed, "seed")  # _validate_options reads this.
        try:
            self.modulus = pow(2, 31) - 1
        except OverflowError:
            raise NotImplementedError("seeded requires an interpreter with long ints")
        self.order: list[int] = []

    def __call__(self, margin: "MarginFunction", count: int, last: int) -> "int | None":
        """Return the index of a random mistake, or None. last=-1 resets the generator."""
        # The generator is MINSTD. Its products need 47 bits.
        multiplier, modulus, order = 48271, self.modulus, self.order
        if last == -1 or len(order) != count:
            order[:] = list(range(count))
            self.state = self.argument % (modulus - 1)
            for _ in range(4):  # Hash the seed, so that seeds 1 and 2 give uncorrelated sequences.
                self.state = (self.state ^ (self.state >> 16)) * multiplier % (modulus - 1) + 1
        # A Fisher-Yates shuffle that stops at the first mistake. The next call reuses the order.
        for k in range(count):
            self.state = self.state * multiplier % modulus
            j = k + self.state % (count - k)
            order[j], order[k] = order[k], order[j]
            if margin(order[k]) <= 0:
                return order[k]
        return None


class scripted:
    """scripted(indices) is a chooser that selects the given indices in order, to replay a run.

    Raise TypeError if indices is not a sequence. Training raises ValueError if a selected point is
    not a mistake, or if mistakes remain after the last index.
    """

    def __init__(self, indices: "ArrayLike") -> None:
        self.argument: list[int] = list(_validate_iterable(indices, "indices"))
        self.index = -1

    def __call__(self, margin: "MarginFunction", count: int, last: int) -> "int | None":
        """Return the next index, or None after the final one. last=-1 restarts the sequence."""
        self.index = 0 if last == -1 else self.index + 1
        return self.argument[self.index] if self.index < len(self.argument) else None


# ---- Models


class _Classifier:
    """The base class of Model and DualModel."""

    decision: "Callable[..., float]"

    def __init__(self, bias: "Number", classes: "ArrayLike") -> None:
        self.updates, self.converged = 0, False
        self.bias = _validate_number(bias, "bias")
        labels = [_restore_tuples(label) for label in _validate_iterable(classes, "classes", 2)]
        self.classes = _find_classes(labels, "classes")
        if list(self.classes) != labels:
            raise ValueError(_format_error("classes", "be two labels in ascending order", labels))

    def predict(self, point: "ArrayLike") -> "Any":
        """Return the larger class if decision(point) >= 0, and otherwise the smaller class.

        Raise TypeError or ValueError under the same conditions as decision.
        """
        return self.classes[1 if self.decision(point) >= 0 else 0]


class Model(_Classifier):
    """The linear classifier sign(w.x + b). To save one, store its repr or these four attributes.

    weights    w, with one number per feature
    bias       b
    classes    the two labels, in ascending order
    scales     None, or one (center, spread) per feature, which learn uses to standardize a point
               as (x - center) / spread. A feature whose spread is 0 is standardized to 0.

    Raise TypeError or ValueError if an argument is invalid. Training sets two more attributes:

    updates    the number of updates so far
    converged  True only if the model is known to give every training point a positive margin
    """

    scales: "Scales | Any" = None  # Any replaces None, so that callers need not narrow the type.

    def __init__(
        self,
        weights: "ArrayLike",
        bias: "Number",
        classes: "ArrayLike" = (-1, 1),
        scales: "ArrayLike | None" = None,
    ) -> None:
        self.weights = list(_validate_vector(weights, "weights"))
        super().__init__(bias, classes)
        if scales is not None:
            self.scales = _validate_scales(scales, len(self.weights))

    def decision(self, point: "ArrayLike") -> float:
        """Return w.x + b for one point x: its signed distance from the hyperplane, times |w|.

        Raise TypeError or ValueError unless point has one finite number per weight, and ValueError
        if the result overflows.
        """
        x = _validate_vector(point, "point", len(self.weights))
        return _compute_affine(self.weights, x, self.bias)

    def learn(self, point: "ArrayLike", label: object, eta: "Number" = 1) -> bool:
        """Update the model once if point is a mistake (margin <= 0), and return whether it was.

        Without scales, this is the update of Algorithm 2.1 with learning rate eta. It suits
        features that are centered near 0 and have similar magnitudes.

        With scales, it is the update of fit, which is adapted from AROW and suits raw features. An
        outlier has little effect, and label noise does not shrink the weights. A larger eta, such
        as 10 or 100, tracks concept drift faster but is more sensitive to label noise. One update
        may leave the point misclassified, but it does not overshoot at any eta.

        Raise TypeError or ValueError, and leave the model unchanged, for a point that decision
        rejects, a label that is not in classes, an eta that is not positive, or an overflow. Raise
        NotImplementedError if the model has scales and this file's last section has been deleted.
        """
        w, b, scales = self.weights, self.bias, self.scales
        if scales is not None and not _scaled_update_hook:
            raise NotImplementedError("learn with scales requires perceptron.py's last section")
        x = _validate_vector(point, "point", len(w))
        y, eta = _encode_label(label, self.classes, "label"), _validate_eta(eta)
        margin = y * _compute_affine(w, x, b)
        if margin > 0:
            return False
        try:
            if scales is None:
                w, b = _add_scaled_vector(w, eta * y, x), b + eta * y
            else:
                w, b = _scaled_update_hook(w, b, scales, x, y, eta, margin)
        except OverflowError:
            raise ValueError(_UPDATE_OVERFLOW)
        _compute_affine(w, x, b)  # Raises on overflow, before the model is modified.
        self.weights, self.bias, self.converged = w, b, False
        self.updates += 1
        return True

    def __repr__(self) -> str:
        arguments = self.weights, self.bias, self.classes
        return "Model" + repr(arguments if self.scales is None else arguments + (self.scales,))


# The optional last section sets this to the function that Model.learn calls if it has scales.
_scaled_update_hook: "Callable[..., Hyperplane] | Any" = None


class DualModel(_Classifier):
    """The classifier sign(f(x)), where f(x) is the sum of alpha_j y_j kernel(x_j, x), plus b.

    To save one, store these five attributes, or its repr, which refers to kernel by name. To modify
    one, construct a new one.

    support       the training points x_j with alpha_j > 0, stored as a tuple of tuples
    coefficients  alpha_j y_j for each support point, stored as a tuple
    bias          b
    kernel        the function of two points that was used in training
    classes       the two labels, in ascending order

    Raise TypeError or ValueError if an argument is invalid. If kernel is dot, the constructor also
    computes the attribute weights, which is the sum of alpha_j y_j x_j. An assignment that would
    make weights stale raises AttributeError, except on MicroPython builds that ignore __setattr__.

    Training sets updates and converged, as in Model, and alpha, with one value per training point.
    """

    weights: "list[float]"
    support: "tuple[tuple[float, ...], ...]" = ()  # It is empty only during construction.
    _w: "Vector" = ()  # The value of weights. It is empty unless kernel is dot.

    def __init__(
        self,
        support: "ArrayLike",
        coefficients: "ArrayLike",
        bias: "Number",
        kernel: "Kernel",
        classes: "ArrayLike" = (-1, 1),
    ) -> None:
        _check_callable(kernel, "kernel")
        self.kernel = kernel
        self.support = tuple(map(tuple, _validate_matrix(support, "support")))
        self.coefficients = tuple(_validate_vector(coefficients, "coefficients", len(self.support)))
        self.alpha: list[float] = []
        super().__init__(bias, classes)
        if kernel is dot:
            self._w = [_compute_affine(self.coefficients, values) for values in zip(*self.support)]

    # These methods replace a read-only property, which minimal MicroPython builds lack. They are
    # hidden from type checkers, which would otherwise accept any misspelled attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> "list[float]":
            if name == "weights" and self._w:
                return list(self._w)
            raise AttributeError(
                "weights requires kernel=dot" if name == "weights" else "DualModel has no " + name
            )

        def __setattr__(self, name: str, value: object) -> None:
            if name == "weights" or (
                (self._w or (value is dot and self.support))
                and name in ("support", "coefficients", "kernel")
            ):
                raise AttributeError("%s cannot be set; construct a new DualModel" % name)
            object.__setattr__(self, name, value)

    def decision(self, point: "ArrayLike") -> float:
        """Return the sum of alpha_j y_j kernel(x_j, x), plus b, for one point x.

        Raise TypeError or ValueError unless point has one finite number per feature, and ValueError
        if the result overflows or a kernel value is not finite.
        """
        w = self._w
        if w:
            return _compute_affine(w, _validate_vector(point, "point", len(w)), self.bias)
        x, kernel = _validate_vector(point, "point", len(self.support[0])), self.kernel
        kernel_values = [_call_kernel(kernel, xj, x) for xj in self.support]
        return _compute_affine(self.coefficients, kernel_values, self.bias)

    def __repr__(self) -> str:
        kernel_name = getattr(self.kernel, "__name__", repr(self.kernel))
        support = list(map(list, self.support))
        arguments = support, list(self.coefficients), self.bias, kernel_name, self.classes
        return "DualModel(%r, %r, %r, %s, %r)" % arguments


# ---- Training helpers


class NotConverged(RuntimeError):
    """Raised by train_primal and train_dual if mistakes remain after max_updates.

    The attribute model is the model after the last update. If it has weights, pass it as start to
    train_primal to resume. The data may still be linearly separable, and need more updates.
    """

    model: "Model | DualModel"


def _check_convergence(
    model: "Model | DualModel",
    updates: int,
    mistake_count: int,
    sample_count: int,
    best_effort: bool,
) -> None:
    """Set model.updates and model.converged, and raise NotConverged if that is required."""
    model.updates, model.converged = updates, mistake_count == 0
    if mistake_count and not best_effort:
        message = (
            "%d of %d points have margin <= 0 after %d updates; increase max_updates, pass "
            "best_effort=True, or try train_dual with another kernel."
        )
        if hasattr(model, "weights"):
            message += " To resume, pass start=error.model to train_primal."
            message += " For noisy or unscaled data, use fit." if "fit" in __all__ else ""
        error = NotConverged(message % (mistake_count, sample_count, updates))
        error.model = model
        raise error


def _select_mistake(
    choose: "Chooser",
    margin: "MarginFunction",
    sample_count: int,
    last: int,
    average: "_StateAverage | None",
    recompute_sums: "Callable[[], None] | None" = None,
) -> "int | None":
    """Call choose, and return the index of a mistake, or None if no mistake remains.

    Raise ValueError if choose returns anything else. The dual form passes recompute_sums, which is
    called before concluding that a margin is positive, since that may be only rounding error.
    """
    chooser_margin = margin
    if average:  # Record the correctly classified indices, for the state's survival count.
        chooser_margin, average.correct_indices = average.record_margin, set()
    i = choose(chooser_margin, sample_count, last)
    if recompute_sums is None and choose in _TRUSTED_CHOOSERS:
        return i

    if i is None:
        if recompute_sums:
            recompute_sums()
        if _count_mistakes(margin, sample_count) == 0:
            return None
        if recompute_sums:  # Rounding error had hidden a mistake.
            i = choose(chooser_margin, sample_count, last)
        if i is None:
            raise ValueError("choose must return an index while mistakes remain, got None")

    i = _validate_index(i, sample_count)
    if _check_finite(margin(i)) > 0:
        if recompute_sums:
            recompute_sums()
        if _check_finite(margin(i)) > 0:
            raise ValueError("choose must return the index of a point with margin <= 0, got %d" % i)
    return i


_TRUSTED_CHOOSERS = cyclic, first, worst  # Validating their result would only cost time.


def _count_mistakes(margin: "MarginFunction", sample_count: int) -> int:
    """Return the number of points whose margin is <= 0."""
    return sum(1 for i in range(sample_count) if _check_finite(margin(i)) <= 0)


class _StateAverage:
    """The accumulator of the averaged perceptron.

    It is from Freund and Schapire, "Large Margin Classification Using the Perceptron Algorithm"
    (Machine Learning 37, 1999).

    A state is w + [b], or alpha + [b]. Its weight is its survival count: 1, plus the number of
    distinct points that the chooser found to have a positive margin in that state.
    """

    def __init__(self, margin: "MarginFunction") -> None:
        self.margin = margin
        self.correct_indices: set[int] = set()
        self.totals: list[float] = []  # The weighted sum of the states, then the sum of weights.

    def record_margin(self, i: int) -> float:
        """Return margin(i), and add i to correct_indices if that is positive."""
        value = self.margin(i)
        if value > 0:
            self.correct_indices.add(i)
        return value

    def add_state(self, state: "list[float]", weight: "float | None" = None) -> None:
        """Add weight times state to the totals. The default weight is the survival count."""
        weight = weight or 1 + len(self.correct_indices)
        self.totals = _add_scaled_vector(self.totals or [0] * (len(state) + 1), weight, state + [1])

    def compute_mean(self, final_state: "list[float]") -> "Hyperplane":
        """Add final_state with weight 1, and return the mean w (or alpha) and the mean b."""
        # The weight has the margin's type, so a mean of Fractions is exact. Any other is a float.
        number_type: Any = type(self.margin(0))
        try:
            self.add_state(final_state, 1.0 if number_type is int else number_type(1))
        except OverflowError:
            raise ValueError(_UPDATE_OVERFLOW)
        mean = [_check_finite(total) / self.totals[-1] for total in self.totals[:-1]]
        return mean[:-1], mean[-1]


class _LazyGramMatrix:
    """A Gram matrix that computes its rows on demand, since all of them may not fit in memory.

    It caches one row on MicroPython, and about 2 million entries (70 MB) elsewhere.
    """

    # MicroPython and its forks are detected by their lack of docstrings.
    max_cached_entries = 2_000_000 if hasattr(dot, "__doc__") else 0

    def __init__(self, x: "Matrix", kernel: "Kernel") -> None:
        self.x, self.kernel = x, kernel
        self.rows: dict[int, list[float]] = {}

    def __getitem__(self, i: int) -> "list[float]":
        rows = self.rows
        if i not in rows:
            if len(rows) * len(self.x) > self.max_cached_entries:
                # Evict an arbitrary row. FIFO would often evict the row that cyclic needs next.
                del rows[list(rows)[i % len(rows)]]
            rows[i] = _compute_gram_row(self.x[i], self.x, self.kernel)
        return rows[i]


def _build_dual_model(
    x: "Matrix", y: "Vector", alpha: "list[float]", b: float, kernel: "Kernel", classes: "Classes"
) -> DualModel:
    """Return the DualModel for alpha and b."""
    # If alpha is all 0, keep one point, from which the model gets the feature count.
    support_indices = [j for j in range(len(x)) if alpha[j] > 0] or [0]
    coefficients = [_check_finite(alpha[j]) * y[j] for j in support_indices]
    model = DualModel([x[j] for j in support_indices], coefficients, b, kernel, classes)
    model.alpha = alpha
    return model


# ---- Validation

# Each _validate_... function returns its argument as built-in types, or raises an error that
# refers to the argument as name, or as name[i] if i is given.

# The tuples are named because a formatter that targets Python 3.14 removes the parentheses from
# `except (A, B):`, which is a syntax error in older versions.
_COMPARISON_ERRORS = ValueError, TypeError, ArithmeticError  # The last is from a Decimal NaN.
_OVERFLOW_OR_VALUE_ERRORS = OverflowError, ValueError

_BUILTIN_TYPES = {int, float, bool, str, list, tuple}
# Points of these types use less memory than lists. MicroPython's array.array is named "array".
_COMPACT_TYPES = "bytes", "bytearray", "array", "array.array"
_NUMPY_TIME_KINDS, _NUMPY_RECORD_KIND = ("M", "m"), "V"  # Values of dtype.kind.


def validate_dataset(points: "ArrayLike", labels: "ArrayLike") -> "tuple[Matrix, list[Any]]":
    """Return points and labels as sequences of equal length, both indexed by position.

    points   an iterable of vectors of equal length, a 2-D array or a data frame
    labels   one per point; values that sort, of any number of classes

    Each returned point is a list, tuple, bytes, bytearray or array.array of finite numbers. Points
    that are already of such a type may be returned without a copy. Raise TypeError or ValueError,
    with the index, for an invalid point or for a label that is missing, a list, or does not sort.

    >>> validate_dataset(zip([3, 4, 1], [3, 3, 1]), iter("abc"))
    ([[3, 3], [4, 3], [1, 1]], ['a', 'b', 'c'])
    """
    x, labels = _validate_samples(points, labels, _COMPACT_TYPES)
    reference = _convert_to_builtin(labels[0])
    return x, [_validate_label(label, reference, "labels", i) for i, label in enumerate(labels)]


def _validate_binary_dataset(
    points: "ArrayLike",
    labels: "ArrayLike",
    start: object = None,
    uncopied_types: "Sequence[str]" = (),
) -> "tuple[Matrix, list[int], Classes]":
    """Return x, y and the classes. If start is not None, the classes are start.classes."""
    x, labels = _validate_samples(points, labels, uncopied_types)
    if start is None:
        classes = _find_classes(labels, "labels")
        hint = "; for more classes, see examples/multiclass.py in the project's repository"
    elif not isinstance(start, _Classifier):
        raise TypeError(_format_error("start", "be a Model or a DualModel", start))
    elif not hasattr(start, "weights"):
        raise ValueError("start has no weights, because its kernel is not dot")
    else:
        classes, hint = start.classes, ""
        _validate_vector(getattr(start, "weights", ()), "start.weights", len(x[0]))
    y = [_encode_label(label, classes, "labels", i, hint) for i, label in enumerate(labels)]
    return x, y, classes


def _validate_samples(
    points: "ArrayLike", labels: "ArrayLike", uncopied_types: "Sequence[str]"
) -> "tuple[Matrix, Sequence[Any]]":
    """Return the validated points, and a sequence of as many labels, which are not validated."""
    # Either argument may be an infinite iterator, so the length of the other one bounds it.
    labels = _convert_to_builtin(labels)
    label_count = len(labels) if isinstance(labels, (list, tuple)) else None
    x = _validate_matrix(points, "points", label_count, uncopied_types)
    if not isinstance(labels, (list, tuple)):
        labels = list(_validate_iterable(labels, "labels", len(x)))
    if len(labels) != len(x):
        raise ValueError("labels must have %d items, one per point, got %d" % (len(x), len(labels)))
    return x, labels


def _validate_options(
    choose: "Any", eta: "Number", max_updates: int, on_step: "StepCallback | None"
) -> "tuple[Chooser, float, int]":
    """Return choose, eta and max_updates for one training run."""
    _check_callable(choose, "choose")
    if isinstance(choose, type):
        raise TypeError(_format_error("choose", "be an instance, such as seeded(1)", choose))
    if on_step is not None:
        _check_callable(on_step, "on_step")
    # These choosers are stateful. Each run uses a copy, so that concurrent runs can share one.
    if type(choose) in (seeded, scripted):
        chooser_type: Any = type(choose)
        choose = chooser_type(choose.argument)
    return choose, _validate_eta(eta), _validate_non_negative_int(max_updates, "max_updates")


def _find_classes(labels: "Sequence[Any]", name: str) -> "Classes":
    """Return the first two distinct labels, in ascending order."""
    reference = _convert_to_builtin(labels[0]) if labels else None
    for i, label in enumerate(labels):
        label = _validate_label(label, reference, name, i)
        if label != reference:
            return (label, reference) if label < reference else (reference, label)
    raise ValueError(_format_error(name, "contain two classes", labels))


def _validate_label(label: "Any", reference: "Any", name: str, i: int) -> "Any":
    """Return a label that is not missing, is not a list, and sorts together with reference."""
    label = _convert_to_builtin(label)
    if isinstance(label, list):  # The labels are a column vector, or are one-hot encoded.
        raise TypeError(_format_error(name, "be a single value", label, i))
    try:
        if label < reference or reference < label or label == reference:
            return label
    except _COMPARISON_ERRORS:
        pass
    raise _make_label_error(name, "sort together with %.60r" % (reference,), label, i)


def _encode_label(
    label: object, classes: "Classes", name: str, i: "int | None" = None, hint: str = ""
) -> int:
    """Return y for label: +1 if it is classes[1], and -1 if it is classes[0]."""
    try:
        return 1 if classes.index(label) == 1 else -1
    except _COMPARISON_ERRORS:
        raise _make_label_error(name, "be one of the classes (%r, %r)" % classes, label, i, hint)


def _make_label_error(
    name: str, requirement: str, label: object, i: "int | None", hint: str = ""
) -> ValueError:
    """Return the error for a label that violates requirement, or for a missing label."""
    try:
        is_missing = label is None or _convert_to_builtin(label == label) is not True
    except ArithmeticError:  # A signaling NaN raises. A quiet NaN, NaT and pandas.NA are unequal.
        is_missing = True
    if is_missing:
        requirement, hint = "not be a missing value", ""
    return ValueError(_format_error(name, requirement, _convert_to_builtin(label), i) + hint)


def _restore_tuples(label: "Any") -> "Any":
    """Return label with its lists converted to tuples, which reverses a JSON round trip."""
    return tuple(map(_restore_tuples, label)) if isinstance(label, list) else label


def _validate_matrix(
    values: "ArrayLike",
    name: str,
    max_count: "int | None" = None,
    uncopied_types: "Sequence[str]" = (),
) -> "Matrix":
    """Return one or more vectors of equal length. max_count limits only an iterator.

    Each vector is a list, a tuple, or of a type whose name is in uncopied_types.
    """
    source: Any = _validate_iterable(values, name, max_count)
    is_iterator = not isinstance(source, (list, tuple))
    # To save memory, the caller's sequence is copied only if one of its rows must be converted.
    rows: list[Vector] | Any = [] if is_iterator else source
    for i, source_row in enumerate(source):
        row = _validate_vector(source_row, name, len(rows[0]) if i else None, i)
        if rows is source:
            # A type's repr is "<class 'name'>". Minimal MicroPython builds have no __name__.
            if row is source_row or repr(type(source_row))[8:-2] in uncopied_types:
                continue
            rows = list(rows[:i])
        rows.append(list(row) if is_iterator else row)  # An iterator may reuse one buffer.
    if not rows:
        raise ValueError(name + " must not be empty")
    return rows


def _validate_vector(
    values: "Any", name: str, length: "int | None" = None, i: "int | None" = None
) -> "Vector":
    """Return a non-empty list or tuple of finite numbers, which is values itself if possible."""
    vector: Vector = values
    if type(vector) is not list and type(vector) is not tuple:
        vector = list(_validate_iterable(vector, _format_name(name, i), length))
    try:  # Fast path: the sum is a finite float only if every element is a finite number.
        total = sum(vector, 0.0)
    except Exception:
        total = None
    if type(total) is not float or total - total != 0.0:
        if name == "point" and isinstance(_convert_to_builtin(vector[0]), (list, tuple)):
            raise TypeError(
                "point must be one point, got a matrix; "
                "loop over its rows, as in [model.predict(point) for point in points]"
            )
        vector_name = _format_name(name, i)
        vector = [_validate_number(value, vector_name, k) for k, value in enumerate(vector)]
    if not vector or (length and len(vector) != length):
        requirement = "have length %s" % (length or "1 or more")
        raise ValueError(_format_error(name, requirement, len(vector), i))
    return vector


def _validate_scales(scales: "ArrayLike", feature_count: int) -> "Scales":
    """Return one (center, spread) tuple per feature."""
    rows = _validate_matrix(scales, "scales", feature_count)
    if len(rows) != feature_count:
        raise ValueError(_format_error("scales", "have length %d" % feature_count, len(rows)))
    for k, row in enumerate(rows):
        if len(row) != 2 or row[1] < 0:
            raise ValueError(_format_error("scales", "be (center, spread), spread >= 0", row, k))
    return [(center, spread) for center, spread in rows]


def _validate_iterable(values: "Any", name: str, max_count: "int | None" = None) -> "ArrayLike":
    """Return a list, a tuple, or an iterator that raises ValueError after max_count items."""
    values = _convert_to_builtin(values)
    if isinstance(values, (list, tuple)):
        return values
    # Strings, mappings (which have get) and sets (which have isdisjoint) are rejected.
    if not (isinstance(values, str) or hasattr(values, "get") or hasattr(values, "isdisjoint")):
        try:
            return _limit_iterator(iter(values), name, max_count)
        except TypeError:
            pass
    raise TypeError(_format_error(name, "be a sequence or an iterator", values))


def _limit_iterator(values: "ArrayLike", name: str, max_count: "int | None") -> "ArrayLike":
    """Yield the values, and raise ValueError if there are more than max_count."""
    for i, value in enumerate(values):
        if i == max_count:
            raise ValueError("%s must have at most %s items, got more" % (name, max_count))
        yield value


def _convert_to_builtin(value: "Any") -> "Any":
    """Return an array, data frame or NumPy scalar as built-in lists and numbers; else value."""
    if type(value) in _BUILTIN_TYPES:  # This is a fast path.
        return value
    if hasattr(value, "tolist") and callable(value.tolist):  # It may be a data frame's column.
        kind = _get_numpy_kind(value)
        if kind not in _NUMPY_TIME_KINDS and kind != _NUMPY_RECORD_KIND:
            return value.tolist()
        # tolist would convert nanosecond times to ints, which would then pass validation.
        return list(value) if value.shape or kind == _NUMPY_RECORD_KIND else value
    if not hasattr(value, "__array__"):
        return value
    if hasattr(value, "itertuples"):  # pandas.DataFrame
        return list(map(list, value.itertuples(index=False, name=None)))
    if hasattr(value, "iter_rows"):  # polars.DataFrame
        return list(map(list, value.iter_rows()))
    if hasattr(value, "num_columns"):  # pyarrow.Table
        return list(map(list, zip(*map(_convert_to_builtin, value.columns))))
    # These methods are those of polars.Series and pyarrow.ChunkedArray. __array__ is the fallback,
    # because it can drop a time zone, or convert a missing value or a date to a number.
    to_list = getattr(value, "to_list", None) or getattr(value, "to_pylist", None)
    return to_list() if to_list else _convert_to_builtin(value.__array__())


def _get_numpy_kind(value: object) -> object:
    """Return value.dtype.kind, or None."""
    return getattr(getattr(value, "dtype", None), "kind", None)


def _validate_number(
    value: object,
    name: str,
    i: "int | None" = None,
    requirement: str = "be an int, float or Fraction",
) -> float:
    """Return a finite int, float or Fraction. Report another type as violating requirement."""
    number: float = _convert_to_builtin(value)
    if not isinstance(number, (int, float, bool)):  # On MicroPython, bool is not an int.
        # A numpy.timedelta64 has a denominator too.
        if not hasattr(number, "denominator") or _get_numpy_kind(number) in _NUMPY_TIME_KINDS:
            raise TypeError(_format_error(name, requirement, number, i))
    if number - number:  # See _check_finite.
        raise ValueError(_format_error(name, "be finite", number, i))
    return number


def _validate_non_negative_int(value: int, name: str) -> int:
    """Return value as an int. A float with an integer value is accepted."""
    requirement = "be a non-negative integer"
    if _validate_number(value, name, None, requirement) % 1 or value < 0:
        raise ValueError(_format_error(name, requirement, value))
    return int(value)


def _validate_index(i: int, sample_count: int) -> int:
    """Return a chooser's result as an int in range(sample_count)."""
    is_integer = type(i) is int or _validate_number(i, "choose", None, "return an index") % 1 == 0
    if not (is_integer and 0 <= i < sample_count):
        raise ValueError("choose must return an index from 0 to %d, got %r" % (sample_count - 1, i))
    return int(i)


def _validate_eta(eta: "Number") -> float:
    """Return a positive, finite learning rate."""
    eta = _validate_number(eta, "eta")
    if eta <= 0:
        raise ValueError(_format_error("eta", "be positive", eta))
    return eta


def _call_kernel(kernel: "Kernel", u: "Vector", v: "Vector") -> float:
    """Return kernel(u, v) as a finite built-in number."""
    try:
        value = kernel(u, v)
        if type(value) is int or (type(value) is float and value - value == 0.0):
            return value  # This is a fast path.
        return _validate_number(value, "kernel(u, v)")
    except _OVERFLOW_OR_VALUE_ERRORS as error:
        raise ValueError("overflow or error in kernel (%s); check kernel and points" % error)


def _check_finite(value: float) -> float:
    """Return a computed value. Raise ValueError if it is infinite or NaN."""
    if value - value:  # The difference is 0 for a finite value. Otherwise it is NaN, which is true.
        raise ValueError(_UPDATE_OVERFLOW)
    return value


def _check_callable(value: object, name: str) -> None:
    """Raise TypeError unless value is callable."""
    if not callable(value):
        raise TypeError(_format_error(name, "be callable", value))


def _format_name(name: str, i: "int | None") -> str:
    """Return "name[i]", or name if i is None."""
    return name if i is None else "%s[%d]" % (name, i)


def _format_error(name: str, requirement: str, value: object, i: "int | None" = None) -> str:
    """Return a message such as "eta must be positive, got 0". A long value is truncated."""
    return "%s must %s, got %.60r" % (_format_name(name, i), requirement, value)


# ---- fit: a second-order perceptron for noisy, raw data

# This section is not in the textbook, and is optional. Deleting it, from the heading to the end of
# the file, removes fit and disables learn on a Model with scales. Such a model still predicts.

__all__ += ["fit"]

# fit has three stages:
#
#   1. Estimate a center and a spread for each feature. The standardized point is
#      z = (1, (x - center) / spread, ...), of dimension d. v is (b, w) in those coordinates.
#   2. Run epochs until a work budget is spent, and update v on each point with a margin below 1.
#   3. If mistakes remain, possibly refit with different scales or a larger initial covariance.
#
# The update is that of AROW, from Crammer, Kulesza and Dredze, "Adaptive Regularization of Weight
# Vectors" (NIPS 2009). AROW maintains a Gaussian over the weights, with mean v and a covariance
# matrix that acts as a learning rate per direction:
#
#     hinge_loss      = 1 - y v.z
#     direction       = covariance z
#     margin_variance = z.direction
#     damping         = 1 / (1 + hinge_loss^2 + margin_variance)
#     v              <- v + damping hinge_loss y direction
#
# The term hinge_loss^2 is not in AROW. It makes the update robust: an outlier in an informative
# feature has a huge loss, and therefore a tiny step. A sentinel value, such as -9999 for a missing
# value, in an uninformative feature has a still larger margin_variance, so its step only cancels
# that feature's weight. _BlockCovariance describes the other differences from AROW.
#
# The constants are empirical. They were tuned on public datasets.

# Stage 1.
_SUBSAMPLE_SIZE = 200  # The scales are estimated from this many points.

# Stage 2. The unit of work is one margin evaluation.
_SAMPLES_PER_WEIGHT = 5  # initial_std is about 1 at this many points per weight.
_MAX_BLOCK_SIZE = 64  # Bounding the covariance blocks keeps the time linear in d.
_DOWNDATE_THRESHOLD = 0.25  # The O(d^2) downdate is deferred until pending_downdate exceeds this.
_INFLATION_FACTOR = 2  # Inflation adds (this * v[k])^2 to the variance of v[k].
_UPDATE_COST = 30  # The approximate work of one update.
_BUDGET_PER_SAMPLE = 15  # This allows about one epoch on noisy data, and up to 15 on clean data.
_BASE_BUDGET = 6000  # This is added to the budget, since a small dataset needs many epochs.
_NORM_PER_WEIGHT = 10  # v is rescaled to an L1 norm of this * d, so that learn's steps are small.

# Stage 3.
_MIN_REFIT_STD = 0.25  # The minimum initial_std of a refit.
_TOLERANCE_DIVISOR = 20  # Up to min(sample_count, d) / this mistakes are attributed to chance.
_MIN_SPREAD_RATIO = 8  # A refit changes a spread only to one this many times smaller.
_MAX_SPREAD_RATIO = 1e12  # Above this ratio, learn could overflow in float32.


def fit(points: "ArrayLike", labels: "ArrayLike") -> Model:
    """Return a Model for data that may be unscaled, sorted by class, noisy or not separable.

    points   an iterable of vectors of equal length, a 2-D array or a data frame
    labels   one per point, with exactly two distinct values; the larger is the positive class

    This is not the textbook's algorithm. It is a second-order perceptron, adapted from AROW
    (Adaptive Regularization of Weight Vectors), that standardizes the features internally.

    On linearly separable data, the result separates the classes or nearly does. On other data, it
    is about as accurate as logistic regression. It is robust to a few outliers, and to sentinel
    values such as -9999 for a missing value. A constant feature gets a weight of 0.

    The model takes raw points, and has the scales that Model.learn needs to continue training. fit
    never raises NotConverged; the model's converged attribute reports separation instead. Raise
    TypeError or ValueError for invalid input, a feature that cannot be scaled, or an overflow.

    >>> fit([[990, 0.2], [1010, 0.1], [1030, 0.3]], ["rain", "sun", "sun"]).predict([995, 0.2])
    'rain'
    """
    x, y, classes = _validate_binary_dataset(points, labels, uncopied_types=_COMPACT_TYPES)
    subsample = [x[i] for _, i in zip(range(_SUBSAMPLE_SIZE), _permute_indices(len(x)))]
    initial_std = (1 + len(x) / _SAMPLES_PER_WEIGHT) / (len(x[0]) + 1)
    overflow_message = "overflow in fit; rescale points"
    try:
        scales = [_estimate_scale(k, subsample, x) for k in range(len(x[0]))]
    except OverflowError:
        raise ValueError(overflow_message)
    try:
        model = _fit_with_scales(x, y, classes, scales, initial_std)
    except _OVERFLOW_OR_VALUE_ERRORS:
        raise ValueError(overflow_message)
    try:
        return model if model.converged else _refit_if_better(model, x, y, subsample, initial_std)
    except _OVERFLOW_OR_VALUE_ERRORS:
        return model


def _fit_with_scales(
    x: "Matrix", y: "Vector", classes: "Classes", scales: "Scales", initial_std: float
) -> Model:
    """Return the Model of one training run with the given scales and initial_std."""
    v, updates = _train_second_order(x, y, scales, initial_std)
    w, b = _unstandardize_weights(v, scales)
    w, b = _rescale_weights(w, b, _compute_l1_norm(v), _NORM_PER_WEIGHT * len(v))
    model = Model(w, b, classes, scales)
    model.updates = updates
    model.converged = all(y[i] * _compute_affine(w, x[i], b) > 0 for i in range(len(x)))
    return model


def _refit_if_better(
    model: Model, x: "Matrix", y: "Vector", subsample: "Matrix", initial_std: float
) -> Model:
    """Return a refitted model if it makes far fewer training mistakes, and otherwise model.

    A refit addresses two failures. If a sentinel value such as 65535 is 25% or more of a
    feature's values, it determines the spread, and the valid ones standardize to nearly 0. And with
    few points per weight, initial_std is so small that the budget may end before convergence.
    """

    def count_training_mistakes(candidate: Model) -> int:
        w, b = candidate.weights, candidate.bias
        return _count_mistakes(lambda i: y[i] * _compute_affine(w, x[i], b), len(x))

    scales, d = model.scales, len(model.weights) + 1
    refit_scales = [
        _estimate_sentinel_robust_scale(k, subsample, scale) for k, scale in enumerate(scales)
    ]
    changed_count = sum(1 for new, default in zip(refit_scales, scales) if new != default)
    if changed_count == 0 and initial_std >= _MIN_REFIT_STD:
        return model
    mistake_count = count_training_mistakes(model)
    error_tolerance = min(len(x), d) / _TOLERANCE_DIVISOR
    if mistake_count <= error_tolerance:
        return model

    refit = _fit_with_scales(x, y, model.classes, refit_scales, max(initial_std, _MIN_REFIT_STD))
    # Under label noise a refit often wins by chance, and more often with each changed scale.
    if mistake_count <= 2 * count_training_mistakes(refit) + error_tolerance + changed_count / 2:
        return model
    refit.scales = [
        _select_stored_scale(scales[k], refit_scales[k], wk, _NORM_PER_WEIGHT * d)
        for k, wk in enumerate(refit.weights)
    ]
    return refit


def _train_second_order(
    x: "Matrix", y: "Vector", scales: "Scales", initial_std: float
) -> "tuple[list[float], int]":
    """Return the standardized weights v, and the number of updates."""
    sample_count, feature_indices, d = len(x), list(range(len(scales))), len(scales) + 1
    v = [0.0] * d
    w, b = _unstandardize_weights(v, scales)  # With these, a margin needs no standardized point.
    covariance = _BlockCovariance(d, initial_std * initial_std)

    epochs, updates, next_inflation_epoch = 0, 0, 1
    budget = _BUDGET_PER_SAMPLE * sample_count + _BASE_BUDGET
    while epochs * sample_count + _UPDATE_COST * updates < budget:
        if epochs == next_inflation_epoch:  # Inflating after every epoch would prevent convergence.
            covariance.inflate_diagonal(v)
            next_inflation_epoch *= 2
        previous_updates = updates
        for i in _permute_indices(sample_count):
            hinge_loss = 1 - y[i] * _compute_affine(w, x[i], b, feature_indices)
            if hinge_loss <= 0:
                continue
            z = _standardize_point(x[i], scales)
            direction = covariance.multiply_vector(z)
            margin_variance = _compute_affine(z, direction)
            if margin_variance > 0:  # Rounding error can make the covariance indefinite.
                damping = _compute_damping(hinge_loss, margin_variance)
                v = _add_scaled_vector(v, damping * hinge_loss * y[i], direction)
                w, b = _unstandardize_weights(v, scales)
                covariance.downdate_rank_one(direction, damping, margin_variance)
                updates += 1
        epochs += 1
        if updates == previous_updates:
            break
    return v, updates


def _compute_scaled_update(
    w: "Vector", b: float, scales: "Scales", x: "Vector", y: int, eta: float, margin: float
) -> "Hyperplane":
    """Return w and b after fit's update on x, with eta times the identity as the covariance."""
    z = _standardize_point(x, scales)
    old_norm = _compute_l1_norm(_standardize_weights(w, b, scales))
    target_norm = _NORM_PER_WEIGHT * len(z)
    norm_ratio = max(1, old_norm / target_norm)  # Makes the update scale-invariant at large norms.
    hinge_loss = 1 - margin / norm_ratio
    margin_variance = _check_finite(eta * _compute_affine(z, z, 0, None, _UPDATE_OVERFLOW))
    damping = _compute_damping(hinge_loss, margin_variance)
    step = damping * hinge_loss * eta * y * norm_ratio
    w_direction, b_direction = _unstandardize_weights(z, scales)
    w, b = _add_scaled_vector(w, step, w_direction), b + step * b_direction

    # An update on a mistake tends to reduce the norm, so label noise would drive it to 0. The norm
    # is therefore never allowed to decrease, and may increase only up to target_norm.
    new_norm = _compute_l1_norm(_standardize_weights(w, b, scales))
    return _rescale_weights(w, b, new_norm, max(old_norm, min(new_norm, target_norm)))


_scaled_update_hook = _compute_scaled_update


def _compute_damping(hinge_loss: float, margin_variance: float) -> float:
    """Return the factor in [0, 1] that limits the step size of an update."""
    return 1 / (1 + hinge_loss * hinge_loss + margin_variance)


class _BlockCovariance:
    """A block-diagonal d by d covariance matrix, initially variance times the identity.

    Unlike AROW's, it has diagonal blocks, a halved and deferred downdate, and inflation.
    """

    def __init__(self, d: int, variance: float) -> None:
        block_count = (d + _MAX_BLOCK_SIZE - 1) // _MAX_BLOCK_SIZE
        self.blocks: list[tuple[int, int, list[list[float]]]] = []
        for n in range(block_count):
            start, end = n * d // block_count, (n + 1) * d // block_count
            indices = range(end - start)
            rows = [[variance if j == k else 0.0 for j in indices] for k in indices]
            self.blocks.append((start, end, rows))
        self.pending_downdate = 0.0

    def multiply_vector(self, z: "list[float]") -> "list[float]":
        """Return the matrix times z. The caller detects an overflow in margin_variance."""
        product = []
        for start, end, rows in self.blocks:
            z_block = z[start:end]
            nonzero_indices = [j for j, value in enumerate(z_block) if value]
            for row in rows:
                total = 0.0
                for j in nonzero_indices:
                    total += row[j] * z_block[j]
                product.append(total)
        return product

    def downdate_rank_one(
        self, direction: "Vector", damping: float, margin_variance: float
    ) -> None:
        """Accumulate one update's downdate, and apply the total along direction once it is large.

        pending_downdate is the fraction of margin_variance to remove. For one update, AROW's is
        damping * margin_variance, which is below 1. Halving that keeps the total below 0.75, and so
        keeps the matrix positive definite although the downdates are deferred.
        """
        self.pending_downdate += damping * margin_variance / 2
        if self.pending_downdate > _DOWNDATE_THRESHOLD:
            factor, self.pending_downdate = self.pending_downdate / margin_variance, 0.0
            for start, end, rows in self.blocks:  # Subtract factor * outer(direction, direction).
                direction_block = direction[start:end]
                for k, row in enumerate(rows):
                    row_factor = factor * direction_block[k]
                    for j in range(k + 1):  # The matrix is symmetric, so compute one triangle.
                        rows[j][k] = row[j] = row[j] - row_factor * direction_block[j]

    def inflate_diagonal(self, v: "Vector") -> None:
        """Increase the variance of the large weights, which downdates alone would freeze."""
        for start, _, rows in self.blocks:
            for k, row in enumerate(rows):
                added_std = _INFLATION_FACTOR * v[start + k]
                row[k] += added_std * added_std


# Conversion between raw and standardized coordinates. Element 0 of z and v is for the bias.


def _standardize_point(x: "Vector", scales: "Scales") -> "list[float]":
    """Return z = (1, (x - center) / spread, ...). A feature whose spread is 0 gives 0."""
    z = [1.0]
    for k, (center, spread) in enumerate(scales):
        z.append((x[k] - center) / spread if spread else 0.0)
    return z


def _standardize_weights(w: "Vector", b: float, scales: "Scales") -> "list[float]":
    """Return v = (w.centers + b, w spread, ...), for which v.z = w.x + b."""
    centers, spreads = zip(*scales)
    return [_compute_affine(w, centers, b)] + [wk * spread for wk, spread in zip(w, spreads)]


def _unstandardize_weights(v: "Vector", scales: "Scales") -> "Hyperplane":
    """Return the w and b for which w.x + b = v.z."""
    w, center_offset = [], 0.0
    for k, (center, spread) in enumerate(scales):
        w.append(v[k + 1] / spread if spread else 0.0)
        center_offset += w[k] * center
    return w, v[0] - center_offset


def _compute_l1_norm(v: "Vector") -> float:
    """Return the sum of the absolute values of v."""
    norm = 0.0
    for vk in v:
        norm += abs(vk)
    return _check_finite(norm)


def _rescale_weights(w: "Vector", b: float, norm: float, new_norm: float) -> "Hyperplane":
    """Return w and b times new_norm / norm, which is the same decision boundary."""
    factor = new_norm / norm if norm else 1
    return [_check_finite(factor * wk) for wk in w], _check_finite(factor * b)


# The order of the points, and the estimation of the scales.


def _permute_indices(count: int) -> "Iterable[int]":
    """Yield range(count) in a deterministic order that interleaves data sorted by class.

    Consecutive Fibonacci numbers are coprime, so stepping by the smaller modulo the larger visits
    every index once. Their ratio approaches the golden ratio, which spaces the steps most evenly.
    """
    stride, modulus = 1, 2
    while modulus < count:
        stride, modulus = modulus, stride + modulus
    i = 0
    for _ in range(modulus):
        if i < count:
            yield i
        i = (i + stride) % modulus


def _compute_quantile(values: "Vector", fraction: float) -> float:
    """Return the element at the given fraction of the sorted values, without interpolation."""
    return sorted(values)[int(fraction * len(values))]


def _compute_deviations(values: "Iterable[float]", center: float) -> "list[float]":
    """Return the absolute deviations of values from center that exceed the rounding tolerance."""
    deviations, magnitude = [], abs(center)
    for value in values:
        deviation = abs(value - center)
        if magnitude + deviation / 16 > magnitude:  # It is above about 8 ulps of center.
            deviations.append(deviation)
    return deviations


def _estimate_scale(k: int, subsample: "Matrix", x: "Matrix") -> "Scale":
    """Return feature k's default scale: its median, and the upper quartile of its deviations."""
    center = float(_compute_quantile([point[k] for point in subsample], 0.5))
    for points in subsample, x:  # A sparse binary feature may be constant in the subsample.
        deviations = _compute_deviations((point[k] for point in points), center)
        if deviations:
            spread = _compute_quantile(deviations, 0.75)
            is_scalable = 0 < 1 / spread < float("inf")
            break
    else:
        # A feature that is constant up to rounding error, as 0.1 + 0.2 and 0.3 are, is ignored. One
        # that varies, but by less than floats of its magnitude can resolve, is an error.
        values = {point[k] for point in x}
        spread, value_range = 0.0, max(values) - min(values)
        is_rounding_error = type(value_range) is float and value_range < min(1, abs(center))
        is_scalable = value_range == 0 or is_rounding_error
    if not is_scalable:
        raise ValueError("feature %d is too large or small to scale; change its unit or origin" % k)
    return center, spread


def _estimate_sentinel_robust_scale(k: int, subsample: "Matrix", default_scale: "Scale") -> "Scale":
    """Return a scale from feature k's distinct values, among which a frequent sentinel counts once.

    Return default_scale instead, unless its spread is at least _MIN_SPREAD_RATIO times larger.
    """
    values = sorted({float(point[k]) for point in subsample})
    center = values[(len(values) - 1) // 2]  # The lower median.
    deviations = _compute_deviations(values, center)
    if not deviations:
        return default_scale
    # The second term applies if there are so few values that the sentinel is the upper quartile.
    spread = min(
        _compute_quantile(deviations, 0.75), _MIN_SPREAD_RATIO * _compute_quantile(deviations, 0.25)
    )
    is_much_smaller = _MIN_SPREAD_RATIO * spread <= default_scale[1] <= _MAX_SPREAD_RATIO * spread
    return (center, spread) if is_much_smaller else default_scale


def _select_stored_scale(
    default_scale: "Scale", refit_scale: "Scale", weight: float, target_norm: float
) -> "Scale":
    """Return the scale that learn will use for a feature with the given weight in a refit."""
    (center, spread), (_, default_spread) = refit_scale, default_scale
    if abs(weight) * default_spread <= target_norm:  # The refit did not rely on its own scale.
        return default_scale
    # With the refit's spread, learn would treat later, larger values as outliers. So approximate
    # the spreads' geometric mean. A square root would not be bit-identical across platforms.
    while 2 * spread < default_spread:
        spread, default_spread = 2 * spread, default_spread / 2
    return center, spread
