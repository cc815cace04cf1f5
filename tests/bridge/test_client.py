import asyncio
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from agent_nod.service.server import Server
from agent_nod_bridge import AsyncClient, Client, ServiceError, ServiceTimeoutError, Subscriber


@pytest.fixture
def endpoints(planner):
    """Where a server was, and none is now."""
    with Server(planner, "tcp://127.0.0.1:*", "tcp://127.0.0.1:*").running() as server:
        return server.endpoint, server.events_endpoint


def test_a_client_gets_the_planners_plan_or_the_servers_error(planner, server):
    with Client(server.endpoint) as client:
        assert (
            client.plan("Yes, do.", gain=2, seed=0).gestures
            == planner.plan("Yes, do.", gain=2).gestures
        )
        with pytest.raises(ServiceError, match="rate") as raised:
            client.speak("Yes.", rate=5)
    assert raised.value.code == "bad_request"


def test_numpy_times_and_engines_own_records_are_accepted(planner, server):
    words = [SimpleNamespace(text="Yes.", start=np.float64(1), end=np.float32(1.5))]
    with Client(server.endpoint) as client:
        for plan in (client.plan(words=words), planner.plan(words=words)):
            assert (plan.words[0].start, plan.words[0].end) == (1, 1.5)


def test_a_request_may_start_before_the_server(planner, endpoints):
    replies = []
    with Client(endpoints[0], timeout=20) as client:
        asking = threading.Thread(target=lambda: replies.append(client.speak("Yes.")))
        asking.start()
        with Server(planner, *endpoints).running():
            asking.join()
    assert replies[0].gestures


def test_clients_survive_a_restart_and_resend_nothing(planner, endpoints):
    runs = set()
    with Client(endpoints[0], timeout=1) as client, Subscriber(endpoints[1]) as events:
        for _ in range(2):
            with pytest.raises(ServiceTimeoutError):
                client.speak("Lost.", id="lost")
            with Server(planner, *endpoints).running():
                runs.add(events.receive(20).run)
                assert client.speak("Yes.", id="kept").id == "kept"
                assert events.receive(20).id == "kept"
    assert len(runs) == 2


def test_another_subscribers_welcome_is_not_taken_for_a_restart(server):
    with Subscriber(server.events_endpoint) as first, Client(server.endpoint) as client:
        assert first.receive(20).run
        with Subscriber(server.events_endpoint) as second:
            assert second.receive(20).run
        client.speak("Yes.", id="u")
        assert first.receive(20).id == "u"


def test_the_async_client_keeps_the_order_of_its_calls(server):
    async def speak():
        async with AsyncClient(server.endpoint, agent="ada") as client:
            chunks = [client.speak(f"{word} ", id="u", final=False) for word in "a b c".split()]
            return await asyncio.gather(*chunks, client.speak(id="u"), client.cancel("u"))

    *_, plan, ok = asyncio.run(speak())
    assert [word.text for word in plan.words] == ["a", "b", "c"]
    assert ok.agent == "ada"
