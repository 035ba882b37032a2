"""Every hand-set constant between a message's features and its verdict, with its reason.

The filter always uses these values. Benchmarks and tests change them to switch a part off.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    # --- The SVMs
    # C. Sparse mail is nearly separable, but with more, wrong labels among copies unsettle it.
    cost: float = 3.0
    # The bias is the weight of a constant feature this large: about that of a few common words.
    bias_feature: float = 0.2
    # Passes of the solver over a block. More no longer changes the ranking.
    sweeps: int = 3
    # A feature's squared scale is its importance to this power, so that a few telling features do
    # not drown among unknown ones.
    sharpness: int = 3
    # Imaginary sightings of every feature, and the least say that one has: one sighting is chance.
    smoothing: float = 0.3
    # Labels in memory at a time. The first block, a fair sample, also calibrates.
    block: int = 4000

    # --- The neighbours
    # The critical zone: outside these log-odds, a closer look changes next to no verdict. A lower
    # top is quicker, and loses newsletters of a new kind.
    zone_from: float = -6.0
    zone_to: float = 10.0
    # Sample space keeps the support vectors and what lies just beyond them.
    sample_margin: float = 1.1
    # Bounds the size of a model. Keeping more finds no better neighbours.
    max_kept_per_class: int = 1500
    # Of the Kd-trees' projection. With more, a tree is no quicker than a scan.
    dimensions: int = 16
    # Candidates of each class from each tree. The index of rare features offers one for each voter.
    from_trees: int = 4
    # A feature of more exemplars than this is common. With less, the index misses more neighbours.
    max_sharing: int = 60
    # Of each class. One neighbour may be a wrong label.
    voters: int = 3
    # Similarity that votes for neither side, so that far neighbours say little.
    abstaining: float = 0.05
    # The cosine of words and word pairs from which one message is a reworded copy of another.
    near_copy: float = 0.5

    # --- The fusion
    # For held-out opinions. More folds cost time and calibrate no better.
    folds: int = 3
    # What each opinion is worth until the user's mail says otherwise.
    opinion_weight: float = 2.0
    # How hard the weights are held to their priors. The facts' prior rests on more senders than a
    # short history has, and a narrow history would teach that all unlike it is spam.
    opinion_pull: float = 0.15
    intercept_pull: float = 0.7
    fact_pull: float = 20.0
    # The least and the most of each class that may carry the other's label.
    least_noise: float = 0.001
    most_noise: float = 0.15
    # The score assumes these odds of spam. Those of a history show how often Junk is emptied.
    assumed_odds: float = 0.5
    # The content can add at most the log-odds that `content_limit` makes of these. Among few known
    # senders, a new kind of mail may look like anything, unless it is close to known mail.
    limit_per_breadth: float = 2.0
    limit_per_likeness: float = 15.0
    limit_offset: float = -3.0
    # The log-odds of a sender whose many labels all agree.
    history_weight: float = 4.0

    # --- The verdict
    # Moving pays when the odds of spam exceed this. The config can change it.
    lost_ham_cost: float = 25.0
    # The threshold also lies above this share of held-out ham,
    ham_tail: float = 0.9975
    # and this much higher over the root of the number of ham, since a short history hides kinds.
    few_ham_caution: float = 14.0
    # With less, the threshold has not been checked at all.
    min_ham: int = 20
    # Mail is unfamiliar if it is further from known spam than typical held-out ham, and than
    # all but this share of held-out spam.
    unfamiliar_share: float = 0.03
    # Mail is ham below these odds of spam. A glance at unsure mail costs little.
    unsure_odds: float = 1 / 3

    # --- Learning
    # Lessons between batch fits. Fewer would write much, and every command repeats the pending.
    refit_after: int = 100


DEFAULT = Settings()
