"""The baseline of command.py: from_csv.py's job and folds, with pandas and scikit-learn.

The arguments are a CSV file of one recording, and its label column.
"""

import pickle
import sys
from importlib import import_module
from pathlib import Path

FOLD_COUNT = 5


def main(csv_path: str, label_column: str) -> None:
    """Print logistic regression's held-out accuracy, and save its model of all the rows."""
    selection = import_module("sklearn.model_selection")
    pipeline = import_module("sklearn.pipeline").make_pipeline(
        import_module("sklearn.preprocessing").StandardScaler(),
        import_module("sklearn.linear_model").LogisticRegression(),
    )
    points = import_module("pandas").read_csv(csv_path)
    labels = points.pop(label_column)
    classes = labels.groupby(labels)  # Each class is split into blocks of consecutive rows.
    folds = selection.PredefinedSplit(FOLD_COUNT * classes.cumcount() // classes.transform("size"))
    predictions = selection.cross_val_predict(pipeline, points, labels, cv=folds)
    print(f"Held-out accuracy: {(predictions == labels).mean():.1%}")
    Path("model.pickle").write_bytes(pickle.dumps(pipeline.fit(points, labels)))


if __name__ == "__main__":
    main(*sys.argv[1:])
