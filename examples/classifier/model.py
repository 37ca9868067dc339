"""A classifier that is trained, and asked about one more row."""

import numpy as np
from sklearn.naive_bayes import GaussianNB


def predict(rows: np.ndarray, labels: np.ndarray, query: np.ndarray) -> int:
    return int(GaussianNB().fit(rows, labels).predict([query])[0])
