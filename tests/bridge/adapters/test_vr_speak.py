from xml.etree.ElementTree import fromstring
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod_bridge import InputError
from agent_nod_bridge.adapters.marked_speech import MAX_WORDS
from agent_nod_bridge.adapters.vr_speak import vr_speak

EVENT = "bml/{http://ict.usc.edu}event"


def act(speech, rest=""):
    return f"<act><bml><speech>{speech}</speech>{rest}</bml></act>"


@pytest.fixture(scope="module")
def answer(planner):
    return lambda xml: vr_speak("Brad", "user", "7", xml, planner.plan)


def test_a_toolkit_request_gets_marks_events_and_a_nod(answer):
    reply = fromstring(
        answer("""<?xml version="1.0" encoding="utf-16"?>
        <act><participant id="Brad" role="actor"/><fml><turn start="take"/></fml>
        <bml><speech ref="yes" type="text/plain"> Yes, — café. </speech></bml></act>""")
    )
    assert [child.tag for child in reply] == ["participant", "bml"]
    speech = reply.find("bml/speech")
    assert speech.attrib == {"ref": "yes", "type": "application/ssml+xml", "id": "sp1"}
    assert [(mark.get("name"), mark.tail) for mark in speech] == [
        ("T0", "Yes,"),
        ("T1", " — "),
        ("T2", "café."),
        ("T3", " "),
    ]
    assert [(event.get("message"), event.get("stroke")) for event in reply.findall(EVENT)] == [
        ("vrAgentSpeech partial 7 T1 Yes, ", "sp1:T1"),
        ("vrAgentSpeech partial 7 T3 Yes, café. ", "sp1:T3"),
        ("vrSpoke Brad user 7 Yes, — café.", "sp1:relax"),
    ]
    nod = reply.find("bml/head")
    assert nod.get("type") == "NOD"
    assert nod.get("stroke").startswith("sp1:T0")


def test_behaviours_keep_their_spelling(answer):
    own = '<sbm:panimation/><head type="TOSS"/><gaze sbm:joint-range="EYES" start="sp1:here"/>'
    reply = answer(act('Look <mark name="here"/>here.', own))
    assert own in reply
    assert '<mark name="here"/><mark name="T2"/>here.' in reply


def test_a_request_without_speech_passes_through(answer):
    xml = '<act><bml><gaze target="user"/></bml></act>'
    assert answer(xml).endswith(xml)


def test_ssml_is_kept_and_stays_valid(answer):
    reply = answer(act("Go<break/><emphasis>now</emphasis>, <say-as>A 1</say-as>"))
    assert (
        '<mark name="T0"/>Go<mark name="T1"/><break/>'
        '<mark name="T2"/><emphasis>now</emphasis><mark name="T3"/>, '
        '<mark name="T4"/><say-as>A 1</say-as><mark name="T5"/>'
    ) in reply
    assert "vrSpoke Brad user 7 Go now, A 1" in reply


def test_marked_speech_is_not_marked_twice(answer):
    once = answer(act("Yes, of course."))
    assert answer(once).count("<mark ") == once.count("<mark ") == 6


def test_a_gesture_finds_its_word_after_text_that_the_planner_drops(answer):
    reply = fromstring(answer(act(escape('<break time="1s"/> **Yes,** of course.'))))
    mark = reply.find("bml/head").get("stroke")[4:6]
    assert reply.find(f"bml/speech/mark[@name='{mark}']").tail == "**Yes,**"


def test_sentences_become_pauses_and_a_timed_stretch_stays_whole(answer):
    timed = '<prosody duration="2s">a <mark name="m"/>b</prosody>'
    reply = answer(
        act(f'<speak xml:lang="en"><s>Hi</s><s><voice name="x">{timed}</voice></s></speak>')
    )
    assert (
        '<speech xml:lang="en" id="sp1" type="application/ssml+xml">'
        '<mark name="T0"/>Hi<mark name="T1"/><mark name="m"/><break strength="medium"/>'
        '<mark name="T2"/><voice name="x"><prosody duration="2s">a b</prosody></voice>'
        '<mark name="T3"/></speech>'
    ) in reply


def test_speeches_are_joined_and_behaviours_keep_their_places(answer):
    times = ["sp1:start", "sp1:end", "sp1:m", "b:start+0.5", "b:m", "b:T1 - 1", "b:end", "g:end"]
    gazes = "".join(f'<gaze start="{time}"/>' for time in times)
    second = f'</bml><bml><speech id="b"><mark name="m"/>No.</speech>{gazes}'
    reply = fromstring(answer(act('<mark name="m"/>Yes.', second)))
    (speech,) = reply.iter("speech")
    assert "".join(speech.itertext()) == "Yes. No."
    assert [gaze.get("start") for gaze in reply.find("bml").iter("gaze")] == [
        *("sp1:start", "sp1:T1", "sp1:m"),
        *("sp1:T2+0.5", "sp1:b_m", "sp1:T3 - 1", "sp1:end", "g:end"),
    ]
    heads = [(head.get("type"), head.get("stroke")[:6]) for head in reply.iter("head")]
    assert heads == [("NOD", "sp1:T0"), ("SHAKE", "sp1:T2")]
    assert reply.findall(EVENT)[-1].attrib == {
        "message": "vrSpoke Brad user 7 Yes. No.",
        "stroke": "sp1:relax",
    }


def wrapped(inner):
    tags = st.sampled_from(["speak", "p", "s", "emphasis", "prosody", "voice", "say-as", "audio"])
    return st.builds(lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag}>", tags, st.lists(inner))


SSML = st.recursive(st.sampled_from(["Yes, ", "no ", "<break/>", '<mark name="m"/>']), wrapped)


@given(st.lists(SSML, min_size=1, max_size=3))
def test_smartbody_can_find_every_mark(answer, speeches):
    request = act("</speech><speech>".join(speeches))
    reply = fromstring(answer(request))
    (speech,) = reply.iter("speech")
    assert list(speech.iter("mark")) == speech.findall("mark")
    seen = {f"sp1:{mark.get('name')}" for mark in speech.findall("mark")} | {"sp1:relax"}
    assert {each.get("stroke").split("+")[0] for each in reply.findall("bml/*[@stroke]")} <= seen
    assert "".join(speech.itertext()).split() == "".join(fromstring(request).itertext()).split()


@given(st.lists(st.sampled_from(["yes", " ", "<head/>", "&", '"', "]]>", "é", ".", "\n", "*"])))
def test_text_stays_text(answer, pieces):
    speech = fromstring(answer(act(escape("".join(pieces))))).find("bml/speech")
    assert "".join(speech.itertext()) == "".join(pieces)
    assert {child.tag for child in speech} <= {"mark"}


@pytest.mark.parametrize(
    ("xml", "complaint"),
    [
        pytest.param('<!DOCTYPE act [<!ENTITY a "b">]>' + act("&a;"), "DTD", id="entity"),
        pytest.param('<!DOCTYPE act SYSTEM "act.dtd">' + act("a"), "DTD", id="file"),
        pytest.param(act("fish & chips"), "malformed", id="malformed"),
        pytest.param("<bml/>", "root", id="root"),
        pytest.param(act("<s>" * 5000 + "</s>" * 5000), "nested", id="deep"),
        pytest.param(act("a " * (MAX_WORDS + 1)), "words", id="wordy"),
        pytest.param(act(f"<b c='{'d' * 9000}'>{'a ' * 900}</b>"), "SSML", id="repeated"),
        pytest.param(act("a" * 300_000), "characters", id="long"),
    ],
)
def test_bad_xml_is_refused(answer, xml, complaint):
    with pytest.raises(InputError, match=complaint):
        answer(xml)
