from concurrent.futures import ThreadPoolExecutor

from agent_nod import NodPlanner, cache


def test_it_keeps_only_the_latest_short_keys(monkeypatch):
    monkeypatch.setattr(cache, "MOST_KEYS", 2)
    computed, long = [], "x" * (cache.LONGEST_KEY + 1)
    upper = cache.cached(lambda key: computed.append(key) or key.upper())
    keys = ["a", "b", "a", long, long, "c", "b", "a"]
    assert list(map(upper, keys)) == [key.upper() for key in keys]
    assert computed == ["a", "b", long, long, "c", "a"]


def test_threads_that_overflow_it_get_the_same_plans(planner, monkeypatch):
    texts = [f"Yes, the order{n} for Zorb{'a' * n}t can't wait {n} days." for n in range(40)] * 5
    expected, fresh = list(map(planner.plan, texts)), NodPlanner()
    monkeypatch.setattr(cache, "MOST_KEYS", 5)
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(fresh.plan, texts)) == expected
