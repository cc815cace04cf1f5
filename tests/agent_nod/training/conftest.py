import random

import pytest

NOUNS = "plan button colour budget remote design screen market".split()


@pytest.fixture(scope="session")
def annotated():
    """Rows of (tier, speaker, start, end, text) for people who nod on "banana" and nowhere else."""
    draw, rows = random.Random(0), []
    for speaker in ("Ana", "Bo"):
        time = 0.0
        for _ in range(60):
            nouns = draw.sample([*draw.sample(NOUNS, 3), "banana"], 4)
            for word in "We like the {} and the {} with a {} or some {} today.".format(
                *nouns
            ).split():
                start, time = time, round(time + 0.4, 2)
                rows.append(("words", speaker, start, time, word))
                if word == "banana":
                    rows.append(
                        ("head", speaker, round(start - 0.05, 2), round(time + 0.05, 2), "nod")
                    )
            time += 2
    return rows
