"""Interoperation with NumPy, pandas, Polars, Arrow and scikit-learn. Skipped without them."""

import random
import re
from datetime import datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pytest

from iris_data import SPECIES, load_iris
from multiclass import OneVsOne
from perceptron import Model, fit, train_dual, train_primal
from plot import frames, svg
from tests.programs import EXAMPLES_DIRECTORY, read_code_blocks

np, pd, pl, pa, sklearn = map(
    pytest.importorskip, ["numpy", "pandas", "polars", "pyarrow", "sklearn"]
)

from sklearn.exceptions import NotFittedError
from sklearn.linear_model import Perceptron
from sklearn.model_selection import KFold, cross_val_score
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import PolynomialFeatures

POINTS, LABELS = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
FRAME_TYPES = {"pandas": pd.DataFrame, "Polars": pl.DataFrame, "Arrow": pa.table}
SERIES_TYPES = {"NumPy": np.array, "pandas": pd.Series, "Polars": pl.Series, "Arrow": pa.array}


def parametrize_by_name(parameter, cases):
    """Return a mark that runs a test with each value of cases, and uses its key as the id."""
    return pytest.mark.parametrize(parameter, cases.values(), ids=cases)


each_form = pytest.mark.parametrize("train", [train_primal, train_dual])
each_frame_type = parametrize_by_name("make_frame", FRAME_TYPES)
each_series_type = parametrize_by_name("make_series", SERIES_TYPES)


# ---- Arrays and data frames as points

# These tests compare reprs, which distinguish NumPy scalars from built-in numbers.


@each_form
@each_frame_type
@each_series_type
def test_training_reads_a_square_frame_by_rows(train, make_frame, make_series):
    model = train(make_frame({"a": [3, 1], "b": [0, 1]}), make_series(["yes", "no"]))
    assert repr((model.weights, model.bias, model.classes)) == "([1, -2], -1, ('no', 'yes'))"
    assert repr(model.decision(make_series([5, 1]))) == "2"


@each_form
@pytest.mark.parametrize(
    "convert", [np.array, list, pd.DataFrame, np.rec.fromrecords, partial(map, list)]
)
def test_training_on_uint8_does_not_wrap_around(train, convert):
    model = train(convert(np.array([[200, 100], [100, 200]], np.uint8)), [1, -1])
    assert repr((model.weights, model.bias)) == "([100, -100], 0)"


@each_frame_type
def test_fit_gives_the_same_model_for_a_frame_and_for_lists(make_frame):
    frame = make_frame({"a": [3, 4, 1], "b": [3.0, 3.0, 1.0]})
    assert repr(fit(frame, LABELS)) == repr(fit(POINTS, LABELS))


def test_training_accepts_a_pandas_column_named_tolist():
    model = train_primal(pd.DataFrame(POINTS, columns=["tolist", "b"]), LABELS)
    assert repr((model.weights, model.bias)) == "([1, 1], -3)"


@each_frame_type
@each_series_type
def test_one_vs_one_gives_the_same_models_for_a_frame_and_for_lists(make_frame, make_series):
    points, labels = load_iris(*SPECIES)
    frame = make_frame(dict(zip("abcd", zip(*points, strict=True), strict=True)))
    assert repr(OneVsOne(frame, make_series(labels))) == repr(OneVsOne(points, labels))


def test_one_vs_one_reads_a_shuffled_frame_by_position():
    frame = pd.read_csv(EXAMPLES_DIRECTORY / "iris.csv").sample(frac=1, random_state=0)
    labels = frame.pop("species")
    expected = repr(OneVsOne(frame.to_numpy().tolist(), list(labels)))
    assert repr(OneVsOne(frame, labels)) == expected
    assert repr(OneVsOne(frame.to_numpy(), labels)) == expected


@each_frame_type
@each_series_type
def test_plot_gives_the_same_pictures_for_a_frame_and_for_lists(make_frame, make_series):
    frame, labels = make_frame({"a": [3, 4, 1], "b": [3, 3, 1]}), make_series(LABELS)
    steps, limits = [(1, 0, [3, 3], 1), (2, 2, [2, 2], 0)], ((0, 5), (0, 5))
    assert svg(frame, labels) == svg(POINTS, LABELS)
    assert frames(frame, labels, steps, limits) == frames(POINTS, LABELS, steps, limits)


POINTS_WITH_MISSING_VALUE = {
    **{name: make_frame({"a": [10, None, 30]}) for name, make_frame in FRAME_TYPES.items()},
    "masked array": np.ma.masked_equal([[10], [20], [30]], 20),
    "pandas nullable": pd.DataFrame({"a": [10, None, 30]}, dtype="Int64"),
    "pandas categorical": pd.DataFrame({"a": pd.Categorical([10, None, 30])}),
    "Arrow dictionary": pa.table({"a": pa.array([10, None, 30]).dictionary_encode()}),
}


@parametrize_by_name("points", POINTS_WITH_MISSING_VALUE)
def test_fit_reports_the_index_of_a_missing_value(points):
    with pytest.raises((TypeError, ValueError), match=r"points\[1\]\[0\] .*got (None|nan|<NA>)"):
        fit(points, LABELS)


TIME_CONVERTERS = {
    **{
        name: lambda times, make_frame=make_frame: make_frame({"t": times})
        for name, make_frame in FRAME_TYPES.items()
    },
    "array": lambda times: times.reshape(-1, 1),
    "list of arrays": lambda times: list(times.reshape(-1, 1)),
    "lists of scalars": lambda times: [[time] for time in times],
    "pandas values": lambda times: pd.DataFrame({"t": times}).values,
    "records": lambda times: np.rec.fromarrays([times, [1, 2, 3]]),
    "list of Polars series": lambda times: [pl.Series(times[i : i + 1]) for i in range(3)],
}


@parametrize_by_name("convert", TIME_CONVERTERS)
@pytest.mark.parametrize("time_type", ["datetime64", "timedelta64"])
@pytest.mark.parametrize("unit", ["ms", "ns"])  # NumPy's tolist converts nanoseconds to ints.
def test_fit_rejects_a_datetime_or_timedelta_feature(convert, time_type, unit):
    times = np.array([3000, 4000, 1000]).astype(f"{time_type}[{unit}]")
    with pytest.raises(TypeError, match=r"points\[0\]\[0\] must be an int, float or Fraction"):
        fit(convert(times), LABELS)


@pytest.mark.parametrize(
    "name, call",
    [
        ("point[0]", lambda value: Model([1], 0).predict(np.array([value]))),
        ("bias", lambda value: Model([1], value)),
        ("eta", lambda value: train_primal(POINTS, LABELS, eta=value)),
    ],
)
def test_numeric_parameter_rejects_a_timedelta(name, call):
    with pytest.raises(TypeError, match=re.escape(f"{name} must be an int, float or Fraction")):
        call(np.timedelta64(10**9, "ns"))


# ---- Arrays and series as labels


@pytest.mark.parametrize("train", [fit, OneVsOne])
@parametrize_by_name(
    "make_series", {**SERIES_TYPES, "pandas nullable": partial(pd.Series, dtype="Int64")}
)
def test_training_reports_the_index_of_a_missing_label(train, make_series):
    with pytest.raises(ValueError, match=r"labels\[1\] must not be a missing value"):
        train(POINTS, make_series([1, None, -1]))


@each_frame_type
def test_fit_rejects_a_frame_as_labels(make_frame):
    with pytest.raises(TypeError, match=r"labels\[0\] must be a single value"):
        fit(POINTS, make_frame({"label": LABELS}))


@each_series_type
def test_training_accepts_datetime_labels(make_series):
    early = datetime(2026, 5, 1)
    late = early + timedelta(days=1)
    assert train_primal(POINTS, make_series([late, late, early])).predict([5, 2]) == late


def test_training_preserves_the_time_zone_of_polars_labels():
    early, late = (datetime(2026, 5, day, tzinfo=ZoneInfo("Asia/Tokyo")) for day in (1, 2))
    classes = train_primal(POINTS, pl.Series([late, late, early])).classes
    # Aware datetimes compare equal across time zones, so compare their text.
    assert [label.isoformat() for label in classes] == [early.isoformat(), late.isoformat()]


def test_training_preserves_polars_int128_labels():
    small, large = 2**100, 2**100 + 1
    labels = pl.Series([large, large, small], dtype=pl.Int128)
    assert train_primal(POINTS, labels).classes == (small, large)


# ---- The scikit-learn recipe


@pytest.fixture
def adapter():
    """Return an instance of the adapter class, whose source is taken from recipes.md."""
    [source] = read_code_blocks(EXAMPLES_DIRECTORY / "recipes.md", "python")
    namespace = {"__name__": "recipe"}
    exec(source, namespace)
    return namespace["PerceptronClassifier"]()


def test_adapter_in_a_pipeline_separates_xor_with_polynomial_features(adapter):
    points, labels = [[0, 0], [0, 1], [1, 0], [1, 1]], ["even", "odd", "odd", "even"]
    pipeline = Pipeline([("features", PolynomialFeatures()), ("classifier", adapter)])
    pipeline.fit(points, labels)
    assert pipeline.classes_.tolist() == ["even", "odd"]
    assert pipeline.predict(points).tolist() == labels
    assert np.sign(pipeline.decision_function(points)).tolist() == [-1, 1, 1, -1]
    assert pipeline.score(points, labels) == 1


@pytest.mark.parametrize("convert", [list, np.array, pd.DataFrame])
def test_adapter_in_cross_val_score_gives_the_held_out_accuracy_of_fit(convert, adapter):
    points, labels = load_iris("versicolor", "virginica")
    folds, expected = KFold(5, shuffle=True, random_state=0), []
    for training_indices, test_indices in folds.split(points):
        model = fit([points[i] for i in training_indices], [labels[i] for i in training_indices])
        expected.append(np.mean([model.predict(points[i]) == labels[i] for i in test_indices]))
    assert cross_val_score(adapter, convert(points), labels, cv=folds).tolist() == expected


@pytest.mark.parametrize("method", ["predict", "decision_function"])
def test_adapter_rejects_reordered_columns_and_use_before_fit(method, adapter):
    frame = pd.DataFrame(POINTS, columns=["t", "rh"])
    with pytest.raises(NotFittedError):
        getattr(adapter, method)(frame)
    with pytest.raises(ValueError, match="same order"):
        getattr(adapter.fit(frame, LABELS), method)(frame[["rh", "t"]])


def test_adapter_supports_a_scorer_that_uses_decision_values(adapter):
    dataset = load_iris("setosa", "versicolor")  # These are linearly separable, by a wide margin.
    assert cross_val_score(adapter, *dataset, scoring="roc_auc").tolist() == [1] * 5


def test_adapter_in_one_vs_one_classifier_handles_three_classes(adapter):
    assert cross_val_score(OneVsOneClassifier(adapter), *load_iris(*SPECIES)).mean() > 0.9


def test_train_primal_matches_scikit_learn_except_on_the_boundary():
    model = train_primal(POINTS, LABELS)
    reference = Perceptron(shuffle=False, tol=None).fit(POINTS, LABELS)
    assert (model.weights, model.bias) == (reference.coef_[0].tolist(), reference.intercept_[0])
    assert list(model.classes) == reference.classes_.tolist()
    assert list(map(model.decision, POINTS)) == reference.decision_function(POINTS).tolist()
    assert list(map(model.predict, POINTS)) == reference.predict(POINTS).tolist()
    assert (model.predict([1, 2]), reference.predict([[1, 2]])[0]) == (1, -1)  # w.x + b = 0


def test_learn_makes_the_same_updates_as_partial_fit():
    rng, classes = random.Random(0), ["no", "yes"]
    model, reference = Model([0] * 3, 0, classes), Perceptron()
    for _ in range(40):
        point, label = [rng.randint(-3, 3) for _ in range(3)], rng.choice(classes)
        model.learn(point, label)
        reference.partial_fit([point], [label], classes)
        assert (model.weights, model.bias) == (reference.coef_[0].tolist(), reference.intercept_[0])
