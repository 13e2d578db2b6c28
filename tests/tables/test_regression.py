import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def guess(load, rng):
    def guess(target, name="outcome"):
        table = pd.DataFrame({"x": rng.normal(size=len(target)), name: target})
        dataset = load(table.to_csv(index=False), target=name, task=None)
        return dataset.task, "task_guessed" in [notice.code for notice in dataset.notices]

    return guess


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (lambda rng: rng.normal(size=200), ("regression", False)),
        (lambda rng: rng.integers(100, 500, 8000), ("regression", False)),
        (lambda rng: np.where(np.arange(300) < 12, rng.random(300), 0), ("regression", False)),
        (lambda rng: rng.poisson(30, 2000), ("regression", True)),
        (lambda rng: rng.integers(18, 66, 4000), ("regression", True)),
        (lambda rng: rng.integers(1, 6, 200), ("classification", True)),
        (lambda rng: rng.poisson(1.5, 200), ("classification", True)),
        (lambda rng: rng.integers(0, 26, 2000), ("classification", True)),
        (lambda rng: rng.choice(rng.integers(1000, 9999, 30), 2000), ("classification", True)),
        (lambda rng: rng.choice(60, 9000, p=rng.dirichlet(np.ones(60))), ("classification", True)),
        (lambda rng: rng.integers(0, 3, 200), ("classification", False)),
        (lambda rng: [f"c{code}" for code in rng.integers(0, 30, 900)], ("classification", False)),
    ],
)
def test_task_is_guessed_and_a_doubt_is_said(draw, expected, guess, rng):
    assert guess(draw(rng)) == expected


def test_the_name_settles_a_doubt(guess, rng):
    assert guess(rng.integers(0, 26, 2000), "price")[0] == "regression"
    assert guess(rng.integers(101, 130, 2000), "product_code")[0] == "classification"


@pytest.mark.parametrize("form", ["${:,}".format, "{}%".format, "{},0".format, "{} kg".format])
def test_written_amounts_are_in_the_users_units(form, frame, load, rng):
    amounts = rng.integers(100, 9000, 150)
    dataset = load(frame.assign(outcome=["?", *map(form, amounts[1:])]).to_csv(index=False), task=None)
    assert (dataset.task, dataset.labels.dtype, dataset.class_names) == ("regression", np.float64, ())
    assert dataset.labels.tolist() == amounts[1:].tolist()
    assert (dataset.class_counts.size, dataset.source_rows.tolist()) == (0, [*range(1, 150)])


def test_hash_covers_the_fractions_and_the_task(frame, load):
    codes = np.arange(150) % 3
    given = [(codes, "classification"), (codes, "regression"), (codes + 0.25, "regression")]
    assert len({load(frame.assign(outcome=y), task=task).content_hash() for y, task in given}) == 3


def test_unusable_amounts_are_refused(frame, refusal):
    assert refusal(frame.assign(outcome=2.5), task="regression").startswith("constant_target")
    assert refusal(frame, task="regression").startswith("target_not_numeric")
    assert refusal(frame, task="ranking").startswith("bad_option")


@pytest.mark.parametrize(
    ("draw", "codes"),
    [
        (lambda rng: rng.normal(size=3000), []),
        (lambda rng: rng.lognormal(0, 0.8, 3000), ["skewed_target"]),
        (lambda rng: rng.random(3000) * (rng.random(3000) < 0.2), ["mostly_zero_target"]),
        (lambda rng: np.append(rng.normal(size=2998), [1e4, -1e4]), ["target_outliers"]),
    ],
)
def test_shape_of_the_target_is_said(draw, codes, load, said, rng):
    assert list(said(load(rng.normal(size=(3000, 2)), draw(rng), task="regression"))) == codes


def test_a_transform_of_the_target_is_a_leak_and_a_strong_feature_is_not(frame, load, rng):
    price = rng.lognormal(size=150)
    table = frame.assign(outcome=price, tax=np.log(price), size=np.log(price) + rng.normal(0, 0.3, 150))
    (leak,) = [notice for notice in load(table, task=None).notices if notice.code == "possible_leak"]
    assert leak.column == "tax"
    assert "size" not in leak.message
