"""The paper's classifier, as a scikit-learn estimator.

Lu Mei and Ye Cheng-qing, "Anti-spam technique with SVM and K-NN cooperation method",
Computer Engineering and Applications 44(4), 2008, 135-137.
"""

import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import check_scalar
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, validate_data

from imapksvm.model.pruning import near_zone
from imapksvm.model.rows import Flags, Floats, Indices
from imapksvm.model.trees import PrunedSet
from imapksvm.model.votes import spam_share


class CooperativeClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """An RBF SVM whose close calls go to a vote of nearest neighbours. Two classes only.

    `C` and `sigma` are the SVM's; its kernel is exp(-|x - x'|^2 / sigma^2). Where |f(x)| is
    below `zone`, `n_neighbors` support vectors and as many samples vote. The support vectors
    have `feature_weight` of the say: 0.5 is the paper's M1, and 1 its baseline M2.

    >>> points, labels = [[0.0], [0.2], [0.8], [1.0]], ["ham", "ham", "spam", "spam"]
    >>> CooperativeClassifier().fit(points, labels).predict([[0.1], [0.9]]).tolist()
    ['ham', 'spam']
    """

    def __init__(
        self,
        C: float = 100.0,
        sigma: float = 0.75,
        zone: float = 0.3,
        n_neighbors: int = 7,
        feature_weight: float = 0.5,
        prune: bool = True,
    ) -> None:
        self.C = C
        self.sigma = sigma
        self.zone = zone
        self.n_neighbors = n_neighbors
        self.feature_weight = feature_weight
        self.prune = prune

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self._check_parameters()
        points, labels = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(labels)
        if (kind := type_of_target(labels)) != "binary":
            raise ValueError(f"Only binary classification is supported. The target is {kind}.")
        self.classes_, codes = np.unique(labels, return_inverse=True)
        self.svm_ = SVC(C=self.C, gamma=self.sigma**-2).fit(points, codes)
        in_zone = np.abs(self.svm_.decision_function(points)) < self.zone
        self._is_positive = codes == 1
        self.feature_set_ = self._pruned(
            points, self.svm_.support_, in_zone, self._plain_distance(self.zone)
        )
        self.sample_set_ = self._pruned(points, np.arange(len(points)), in_zone, 2 * self.zone)
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """f(x) outside the zone. Inside it, the vote (eq. 12), scaled to the zone's width."""
        check_is_fitted(self)
        points = validate_data(self, X, reset=False, dtype=np.float64)
        margins: Floats = self.svm_.decision_function(points)
        in_zone = np.abs(margins) < self.zone
        if in_zone.any():
            margins[in_zone] = (2 * self._vote(points[in_zone]) - 1) * self.zone
        return margins

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        is_positive = self.decision_function(X) > 0
        return np.asarray(self.classes_[is_positive.astype(int)])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags

    def _check_parameters(self) -> None:
        check_scalar(self.sigma, "sigma", Real, min_val=0, include_boundaries="neither")
        check_scalar(self.zone, "zone", Real, min_val=0)
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=1)
        check_scalar(self.feature_weight, "feature_weight", Real, min_val=0, max_val=1)

    def _pruned(self, points: Floats, members: Indices, in_zone: Flags, radius: float) -> PrunedSet:
        if self.prune:
            kept = members[near_zone(points[members], in_zone[members], radius)]
            # A large C leaves few samples in the zone, and a vote needs both sides.
            if np.bincount(self._is_positive[kept], minlength=2).min() >= self.n_neighbors:
                members = kept
        return PrunedSet(members, points[members], self._is_positive[members])

    def _vote(self, points: Floats) -> Floats:
        # Kernel distance grows with plain distance, so a plain Kd-tree finds kernel neighbours.
        count = self.n_neighbors
        support, distances = self.feature_set_.nearest(points, count)
        by_support = spam_share(self._kernel_distance(distances), self._is_positive[support], count)
        samples, distances = self.sample_set_.nearest(points, count)
        by_samples = spam_share(distances, self._is_positive[samples], count)
        return self.feature_weight * by_support + (1 - self.feature_weight) * by_samples

    def _kernel_distance(self, plain: Floats) -> Floats:
        distances: Floats = np.sqrt(2 - 2 * np.exp(-((plain / self.sigma) ** 2)))
        return distances

    def _plain_distance(self, kernel: float) -> float:
        return self.sigma * math.sqrt(-math.log1p(-(kernel**2) / 2)) if kernel**2 < 2 else math.inf
