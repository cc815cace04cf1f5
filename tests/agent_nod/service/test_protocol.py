import msgpack
import msgspec
import pytest
import zmq
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from agent_nod.planning import registry
from agent_nod.service import backlog

TEXT = "Yes, that is a really good idea."


def texts(plan):
    return " ".join(word["text"] for word in plan["words"])


@pytest.mark.parametrize("kind", [zmq.DEALER, zmq.REQ])
def test_a_reply_and_its_event_hold_the_librarys_plan(planner, server, connect, events, kind):
    reply = connect(server.endpoint, kind).ask(text=TEXT, id="u", fps=30, seed=0)
    envelope = {"v": 1, "type": "plan", "agent": "default", "id": "u", "final": True}
    assert reply == envelope | msgspec.json.decode(msgspec.json.encode(planner.plan(TEXT, fps=30)))
    assert events.receive() == reply | {"seq": 1}


def test_each_subscriber_is_welcomed_and_hears_only_its_agent(server, connect, wire):
    run = wire.ask(type="ping")["run"]
    for _ in range(2):
        ada = connect(server.events_endpoint, zmq.SUB, b"ada/")
        topic, body = ada.socket.recv_multipart()
        assert (topic, msgpack.unpackb(body)) == (b"ada/", {"v": 1, "type": "welcome", "run": run})
    wire.ask(agent="adam", text="Yes.")
    wire.ask(agent="ada", type="play", id="u", at=0.5)
    assert ada.receive() == {"v": 1, "type": "play", "agent": "ada", "id": "u", "at": 0.5, "seq": 1}


def test_chunks_settle_in_order_and_empty_plans_are_not_published(wire, events):
    chunks = ["It is go", "od. We", " agree"]
    replies = [
        wire.ask(id="u", text=text, final=False, hold=not i) for i, text in enumerate(chunks)
    ]
    replies.append(wire.ask(id="u"))
    assert [texts(reply) for reply in replies] == ["", "It is good.", "", "We agree"]
    published = [events.receive() for _ in range(2)]
    assert [(e["seq"], e["final"], e["hold"]) for e in published] == [
        (1, False, True),
        (2, True, True),
    ]
    assert wire.ask(id="u", text="Again.")["words"][0]["start"] == 0


@pytest.mark.parametrize("which", [{"id": "u"}, {}])
def test_late_chunks_of_a_cancelled_utterance_are_swallowed(wire, events, which):
    wire.ask(id="u", text="We were", final=False)
    assert wire.ask(type="cancel", **which)["type"] == "ok"
    for final in (False, True):
        late = wire.ask(id="u", text=" saying. ", final=final)
        assert (late["words"], late["final"]) == ([], True)
    assert texts(wire.ask(id="u", text=TEXT)) == TEXT
    assert [events.receive()["type"] for _ in range(2)] == ["cancel", "plan"]


@pytest.mark.parametrize("name", [{"id": "u"}, {}])
def test_a_cancel_after_final_leaves_the_next_utterance_whole(wire, name):
    wire.ask(text="First.", **name)
    wire.ask(type="cancel", **name)
    assert texts(wire.ask(text=TEXT, **name)) == TEXT


def test_a_cancel_may_overtake_its_utterance_but_lapses(wire, monkeypatch):
    wire.ask(type="cancel", id="a")
    assert not wire.ask(id="a", text=TEXT)["words"]
    monkeypatch.setattr(registry, "CANCELLED_SECONDS", 0)
    wire.ask(type="cancel", id="b")
    assert wire.ask(id="b", text=TEXT)["words"]


def test_alignment_streams_with_words_split_across_chunks(wire):
    def chunk(text):
        starts = [100 * i for i in range(len(text))]
        return {
            "chars": list(text),
            "charStartTimesMs": starts,
            "charDurationsMs": [100] * len(text),
        }

    wire.ask(id="u", alignment=chunk("Of cou"), final=False)
    words = wire.ask(id="u", alignment=chunk("rse."))["words"]
    assert words == [
        {"text": "Of", "start": 0, "end": 0.2},
        {"text": "course.", "start": 0.3, "end": 0.9},
    ]


def test_listening(wire, events):
    words = [{"text": "I", "start": 0, "end": 0.2}, {"text": "see.", "start": 0.2, "end": 0.6}]
    reply = wire.ask(type="listen", words=words, now=0.9, final=False)
    (nod,) = reply["gestures"]
    assert (nod["function"], reply["now"]) == ("listen", 0.9)
    assert nod["start"] >= 0.9
    assert events.receive()["gestures"] == [nod]


@pytest.mark.parametrize(
    ("fields", "code", "named"),
    [
        ({"v": 2, "type": "sing"}, "unsupported_version", "v"),
        ({"v": 2, "text": "a"}, "unsupported_version", "v"),
        ({"v": "1"}, "bad_request", "v"),
        ({"type": "sing"}, "bad_request", "type"),
        ({}, "bad_request", "text"),
        ({"text": b"bytes"}, "bad_request", "text"),
        ({"text": "a", "rate": float("nan")}, "bad_request", "rate"),
        ({"text": "a", "act": "shout"}, "bad_request", "act"),
        ({"words": [{"text": "a", "start": float("inf")}]}, "bad_request", "start"),
        ({"words": [{"text": "a", "start": 2, "end": 1}]}, "bad_request", "end"),
        (
            {"alignment": {"time": float("nan"), "value": "a", "type": "word"}},
            "bad_request",
            "time",
        ),
        ({"type": "play", "at": -1}, "bad_request", "at"),
        ({"type": "listen", "scorer": "hmm"}, "bad_request", "scorer"),
        ({"type": "listen", "now": "soon"}, "bad_request", "now"),
        ({"text": "x" * 100_001}, "too_large", "text"),
        ({"text": "x" * (2**23 - 100)}, "too_large", "text"),
        ({"text": "x" * (2**23 + 100)}, "too_large", "bytes"),
        ({"alignment": [[]] * 2_000_000}, "too_large", "lists"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_an_error_that_names_the_field(wire, fields, code, named):
    reply = wire.ask(agent="ada", id="u", **fields)
    assert (reply["type"], reply["code"], reply["agent"], reply["id"]) == (
        "error",
        code,
        "ada",
        "u",
    )
    assert named in reply["message"]
    assert wire.ask(text=TEXT)["gestures"]


VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-9, 2**63) | st.text(max_size=5),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from("text start end words word chars pts".split()), inner)
    ),
    max_leaves=8,
)
FIELDS = st.sampled_from("agent id text words alignment rate fps final timed flush now at".split())
REQUESTS = st.builds(
    lambda kind, fields: msgpack.packb({"v": 1, "type": kind, **fields}),
    st.sampled_from(["speak", "listen", "play", "pause", "cancel", "ping"]),
    st.dictionaries(FIELDS, VALUES, max_size=3),
)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.binary(max_size=30) | REQUESTS | st.just(b"\x81\xa1x" + b"\x91" * 100_000))
def test_whatever_is_sent_gets_one_reply(wire, caplog, data):
    wire.socket.send(data)
    assert wire.receive()["type"] in ("plan", "ok", "pong", "error")
    assert all(record.levelname == "WARNING" for record in caplog.records)  # and none is a fault


def test_a_long_request_holds_up_only_its_own_agent(wire):
    wire.send(agent="slow", id="long", text="This is one of many sentences. " * 3000)
    wire.send(agent="slow", id="next", text="Yes.")
    wire.send(agent="quick", id="short", text="Yes.")
    assert [wire.receive()["id"] for _ in range(3)] == ["short", "long", "next"]


def test_requests_past_the_backlog_are_refused(wire, monkeypatch):
    monkeypatch.setattr(backlog, "MAX_BYTES_PER_AGENT", 1)
    wire.send(text="This is one of many sentences. " * 3000)
    assert wire.ask(text="Yes.")["code"] == "busy"


def test_an_agent_with_too_many_streams_is_refused_alone(wire, monkeypatch):
    monkeypatch.setattr(registry, "MAX_STREAMS_PER_AGENT", 2)
    replies = [wire.ask(id=name, text="so", final=False) for name in "abc"]
    assert [reply.get("code") for reply in replies] == [None, None, "busy"]
    assert wire.ask(agent="other", id="a", text="so", final=False)["type"] == "plan"
    assert wire.ask(id="whole", text=TEXT)["gestures"]


def test_an_idle_stream_is_dropped_only_if_it_has_no_id(wire, events, monkeypatch):
    monkeypatch.setattr(registry, "IDLE_SECONDS", 0.1)
    wire.ask(id="u", text="Let me", final=False)
    wire.ask(text="so", final=False)
    dropped = events.receive()
    assert (dropped["id"], dropped["final"]) == (None, True)
    assert texts(wire.ask(id="u", text=" see.")) == "Let me see."
    assert wire.ask(type="ping")["counts"]["open_streams"] == 0


def test_an_idle_stream_gives_up_its_room_and_its_sender_is_told(wire, monkeypatch):
    monkeypatch.setattr(registry, "IDLE_SECONDS", 0)
    monkeypatch.setattr(registry, "MAX_STREAMS_PER_AGENT", 1)
    for agent, id in [("other", "a"), ("default", "a"), ("default", "b")]:
        assert wire.ask(agent=agent, id=id, text="so", final=False)["type"] == "plan"
    assert [wire.ask(id="a", text=" on", final=final)["code"] for final in (False, True)] == [
        "expired"
    ] * 2
    assert texts(wire.ask(id="a", text=TEXT)) == TEXT
    assert texts(wire.ask(agent="other", id="a", text=" on")) == "so on"


def test_a_fault_of_our_own_is_not_blamed_on_the_request(wire, planner, monkeypatch, caplog):
    wire.ask(id="u", text="A secret", final=False)
    with monkeypatch.context() as broken:
        broken.setattr(planner.text_models, "acts", None)
        assert wire.ask(id="u", text=" plan. ", final=False)["code"] == "internal"
    assert "secret" not in caplog.text
    assert wire.ask(type="ping")["counts"]["open_streams"] == 0


def test_a_pause_is_published_and_keeps_the_stream(wire, events):
    wire.ask(id="u", text="We were", final=False)
    assert wire.ask(type="pause", id="u")["type"] == "ok"
    assert events.receive() == {"v": 1, "type": "pause", "agent": "default", "id": "u", "seq": 1}
    assert texts(wire.ask(id="u", text=" saying.")) == "We were saying."


@pytest.mark.parametrize("padding", [0, 20, 200])
def test_a_chunk_may_end_in_half_an_emoji(wire, padding):
    lead = "so " * padding
    for text, final in [(f"{lead}great\ud83d", False), ("\ude00 news.", True)]:
        fields = {"v": 1, "type": "speak", "id": "u", "text": text, "final": final}
        wire.socket.send(msgpack.packb(fields, unicode_errors="surrogatepass"))
        reply = wire.receive()
    assert texts(reply).endswith("great😀 news.")


def test_a_stream_that_outgrows_the_limit_is_ended(wire):
    wire.ask(id="u", text="x" * 100_000, final=False)
    assert wire.ask(id="u", text="x", final=False)["code"] == "too_large"
    assert wire.ask(id="u", text="more.")["words"] == []
    assert wire.ask(type="ping")["counts"] == {
        "requests": 3,
        "errors": 1,
        "events": 1,
        "open_streams": 0,
        "agents": 1,
    }


REFUSED = st.sampled_from(
    [
        {"rate": 9, "text": "No. "},
        {"alignment": {"what": 1}, "text": "No. ", "final": True},
        {"alignment": [{"word": "no", "start": 50, "end": 51}, {"word": 5}], "flush": True},
        {"words": [{"text": "no", "start": 50}, {"text": "way", "start": 40}]},
        {"words": [{"text": "no", "start": 50}], "alignment": []},
    ]
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(REFUSED, max_size=2), min_size=5, max_size=5))
def test_a_refusal_changes_nothing(wire, refusals):
    def converse(refusals):
        for second, (word, bad) in enumerate(
            zip("Yes, one two three four.".split(), refusals, strict=True)
        ):
            for fields in bad:
                assert wire.ask(**{"id": "u", "final": False} | fields)["code"] == "bad_request"
            timing = {"word": word, "start": second, "end": second + 0.5}
            yield wire.ask(id="u", alignment=timing, final=second == 4, seed=0)

    assert list(converse(refusals)) == list(converse([[]] * 5))
