import random

import numpy as np

from imapksvm.model.roll import Roll

KIND = [("key", "i8"), ("value", "i2")]


def test_a_roll_follows_a_dict_and_leaves_the_fitted_records_alone():
    rng, expected = random.Random(0), {key: key for key in range(20)}
    fitted = np.array(list(expected.items()), KIND)
    fitted.flags.writeable = False
    roll = Roll.of(fitted)
    for value in range(200):
        key = rng.randrange(30)
        old = [(key, expected.pop(key))] if key in expected else []
        assert roll.pop(key).tolist() == old
        if rng.random() < 0.6:
            roll.add(np.array([(key, value)], KIND))
            expected[key] = value
        assert roll.column("value").tolist() == list(expected.values())
        assert roll.where(roll.keys % 2 == 0).tolist() == [
            x for x in expected.items() if not x[0] % 2
        ]
    assert roll.fitted is fitted
    assert roll.merged().fitted.tolist() == list(expected.items())
