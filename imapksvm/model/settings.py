"""The model's constants. The filter always uses the defaults; benchmarks switch parts off."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # The SVM's C.
    cost: float = 8.0
    # For each view, the power of a column's importance that is its squared scale. A high one keeps
    # a few telling words from drowning among unknown ones, and a low one is steadier.
    sharpness: tuple[int, ...] = (3, 1, 1, 2, 3)
    uses_counts: bool = True
    # The critical zone: neighbours are asked when the SVMs' log-odds lie between these.
    zone: tuple[float, float] = (-5.0, 12.0)
    # Feature space keeps examples whose margin is below the first, and sample space the second.
    support_margin: float = 1.0
    sample_margin: float = 1.1
    max_kept_per_class: int = 1500
    # Candidates that each Kd-tree offers for exact comparison.
    shortlist: int = 2
