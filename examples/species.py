"""Classify all three iris species with multiclass.py. Runs on MicroPython too."""

import sys

sys.path.insert(1, (sys.path[0] or ".") + "/..")  # Use the checkout's perceptron.py.
from iris_data import SPECIES, load_iris
from multiclass import OneVsOne

points, labels = load_iris(*SPECIES)
training_indices, test_indices = range(0, len(points), 2), range(1, len(points), 2)
model = OneVsOne([points[i] for i in training_indices], [labels[i] for i in training_indices])
correct_count = sum(model.predict(points[i]) == labels[i] for i in test_indices)
print("Held-out samples classified correctly:", correct_count, "of", len(test_indices))
print("\nThe model's repr, which runs wherever OneVsOne and Model are imported:")
print(model)
