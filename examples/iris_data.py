"""Load the iris dataset (credited in README.md). Runs on MicroPython, which has no csv module."""

SPECIES = "setosa", "versicolor", "virginica"


def load_iris(*species: str, feature_count: int = 4) -> "tuple[list[list[float]], list[str]]":
    """Return the points and labels of species. Features 0 and 1 are sepal length and width."""
    points, labels = [], []
    with open(__file__.rsplit("iris_data", 1)[0] + "iris.csv") as file:
        for line in file:
            cells = line.strip().split(",")
            if cells[-1] in species:
                points.append([float(cell) for cell in cells[:feature_count]])
                labels.append(cells[-1])
    return points, labels
