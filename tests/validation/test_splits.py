import numpy as np

from nearfield.models.features import Feature, FeatureSpace
from nearfield.validation.splits import clusters, samples, separate_folds


def test_folds_share_neither_a_source_nor_a_material():
    sources, material = np.repeat(np.arange(10), 6), np.arange(60)
    material[[7, 33, 58]] = 0
    folds = separate_folds(sources, material, 5, seed=0)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(60))
    for train, test in folds:
        assert not set(sources[train]) & set(sources[test])
        assert not set(material[train]) & set(material[test])


def test_a_round_robin_keeps_its_training_rows():
    folds = separate_folds(np.repeat(np.arange(4), 5), np.tile(np.arange(5), 4), 4, seed=0)
    assert [len(train) for train, _ in folds] == [15] * 4


def test_one_mixture_at_many_temperatures_stays_in_one_cluster():
    space = FeatureSpace([Feature("a", "fraction"), Feature("b", "fraction"), Feature("T")])
    a = np.repeat(np.linspace(0, 1, 30), 4)
    X = np.column_stack([a, 1 - a, np.tile([900, 1000, 1100, 1200], 30)])
    codes = clusters(space, X, samples(space, X), seed=0).reshape(30, 4)
    assert (codes == codes[:, :1]).all()
    assert len(np.unique(codes)) == 10
