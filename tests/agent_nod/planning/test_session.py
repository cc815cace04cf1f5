from itertools import pairwise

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
        session.state("thinking", ambient=2),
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
        assert [unnumbered(events.receive(20)) for _ in range(6)] == list(map(unnumbered, local))


def test_a_seed_makes_a_plan_depend_on_its_request_alone(planner):
    text = "The train leaves at nine, and follows the river."
    ada, bob = planner.session("ada"), planner.session("bob")
    assert ada.speak(text).moves != bob.speak(text).moves != planner.plan(text).moves
    assert ada.speak(text, seed=0).moves == planner.plan(text).moves
    assert ada.speak(text, seed=-5).moves == bob.speak(text, seed=-5).moves
    twin = planner.session("ada")
    twin.speak(text)
    assert ada.speak(text).moves == twin.speak(text).moves


def test_between_utterances_the_head_moves_as_it_was_last_told(planner):
    events = []
    session = planner.session("ada", events.append)
    session.speak("Fine.", ambient=0)
    session.state("thinking")
    session.speak("Fine.")
    session.state("idle", gain=0.5)
    session.speak("Fine.")
    session.speak("Fine.", gain=1.0)
    session.listen(ambient=3)
    with pytest.raises(ServiceError, match="style"):
        session.state("idle", style="nobody", gain=2)
    session.state("idle")
    assert [event.idle[0] for event in events] == [0, 0, 1, 0.5, 0.5, 1, 1.5, 1.5]
    assert session.state("idle", style="calm").idle < (1.5, 1.5, 1.5)


def test_a_state_gives_engines_a_loop_to_play(planner):
    loop = planner.session().state("listening", fps=30).angles
    for axis in (loop.pitch, loop.yaw, loop.roll):
        assert max(axis) - min(axis) > 2
        assert max(abs(a - b) for a, b in pairwise([*axis, axis[0]])) < 1


def test_a_partners_first_sound_sets_players_listening(planner):
    events = []
    session = planner.session("ada", events.append)
    for _ in range(3):
        session.listen(audio=bytes(3200), sample_rate=16_000, id="turn", final=False)
    assert [event.now for event in events] == [0.1]
