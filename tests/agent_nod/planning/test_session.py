import msgspec
import pytest

from agent_nod_bridge import Client, ServiceError, Subscriber


def converse(session):
    heard = [{"text": "Fine.", "start": 0, "end": 0.4}]
    replies = [
        session.speak("Yes, it is. It ope", id="a", final=False, hold=True, fps=10),
        session.play("a", 0.2),
        session.pause("a"),
        session.cancel("a"),
        session.speak("ns at nine.", id="a"),
        session.listen(heard, now=0.5),
    ]
    with pytest.raises(ServiceError, match="rate"):
        session.speak("No.", rate=9)
    return [unnumbered(reply) for reply in replies]


def unnumbered(message):
    return msgspec.to_builtins(message) | {"seq": None}


def test_a_session_is_the_same_in_this_process_and_on_the_service(planner, server):
    local = []
    with (
        Client(server.endpoint, agent="ada") as client,
        Subscriber(server.events_endpoint) as events,
    ):
        events.receive(20)
        assert converse(planner.session("ada", local.append)) == converse(client)
        assert [unnumbered(events.receive(20)) for _ in range(5)] == list(map(unnumbered, local))
