import numpy as np
import pytest
import stoker as sk
from numpy.testing import assert_array_equal

HOST = np.arange(60, dtype=np.int32).reshape(3, 4, 5)
S = np.s_
VIEWS = [1, -1, S[1, 2, 3], S[1:, ::2], S[::-1, :, 3:0:-2], S[..., 1], S[None, 1, ..., None], ()]
VIEWS += [S[...], S[5:], S[:, -(10**30) : 10**30], S[np.int8(1), :, np.uint64(2)], S[:, 2:1, None]]
MASKS = [HOST % 7 == 0, S[[True, False, True]], S[:, HOST[0] % 3 == 0], HOST < 0, S[True]]
MASKS += [S[0, :, np.arange(5) > 2]]
LISTS = [[2, 0, -1], S[:, [[0, 1], [3, 3]]], S[1, :, [0, 4]], S[:, 1, [0, 4]], []]
LISTS += [np.array(1), S[::-1, [1, 1, -3]]]


@pytest.mark.parametrize("key", VIEWS + MASKS + LISTS)
def test_reading_is_numpys(key):
    assert_array_equal(sk.asarray(HOST)[key].numpy(), HOST[key], strict=True)


@pytest.mark.parametrize("key", VIEWS + MASKS + LISTS)
def test_writing_is_numpys(key):
    a, expected = sk.asarray(HOST), HOST.copy()
    a[key] = expected[key] = -2.7
    assert_array_equal(a, expected)
    a[key] = expected[key] = 100 + HOST[key]
    assert_array_equal(a, expected)


def test_views_share_and_overlaps_read_first():
    a, expected = sk.arange(8, dtype="int32"), np.arange(8, dtype=np.int32)
    for array in (a, expected):
        array[1:] += array[:-1]
        view = array[2:6]
        view[:] = np.array([[9.9]])
        array[array == 9] += 1
        array[[1, 0, 7]] = array[:3]
    assert_array_equal(a, expected)


@pytest.mark.parametrize(
    ("key", "saying"),
    [
        (3, "out of range"),
        (10**30, "index-sized"),
        (S[0, 0, 0, 0], "4 axes"),
        (S[..., ...], "ellipses"),
        (1.5, "float64"),
        ("x", "not str"),
        ([True, False], r"\(2,\).*\(3,\)"),
        (S[[0], [1]], "several arrays"),
        ([3], "3"),
    ],
)
def test_a_bad_index_is_an_index_error(key, saying):
    with pytest.raises(IndexError, match=saying):
        sk.asarray(HOST)[key].numpy()


def test_a_bad_assignment_changes_nothing():
    a = sk.asarray(HOST)
    with pytest.raises(ValueError, match="does not broadcast"):
        a[0] = [1, 2]
    with pytest.raises(ValueError, match="does not broadcast"):
        a[HOST < 3] = [1, 2]
    with pytest.raises(ValueError, match="step"):
        a[::0] = 1
    with pytest.raises(ValueError, match="does not broadcast"):
        a[[0, 1]] = [1, 2]
    with pytest.raises(OverflowError, match="int32"):
        a[0, 0, :2] = [1, 2**40]
    assert_array_equal(a, HOST)


def test_nonzero_as_an_index_never_picks_other_elements():
    values = np.arange(16).reshape(4, 4)
    a = sk.asarray(values)
    assert a[3][(a[3] > 13).nonzero()].tolist() == [14, 15]
    assert values[sk.nonzero(a > 13)].tolist() == [14, 15]
    with pytest.raises(IndexError, match="several arrays"):
        a[sk.nonzero(a > 13)]
