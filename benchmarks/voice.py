"""Plans from text and audio, over ZeroMQ: `voice.py [REPLIES]`. It downloads Piper's `cori`."""

import random
import sys
import time
from collections import defaultdict
from itertools import count, cycle

import msgspec
import numpy as np
import psutil
import zmq
from alignment import TUNING_TURNS, is_on, people
from rig import SERVE, assistant_turns, dealer, request, round_trip, running, web_sentences

from agent_nod.training.audio.teacher import Teacher, teachers_pcm
from agent_nod.training.audio.voices import synthesise
from agent_nod_bridge import Client
from agent_nod_bridge.protocol.audio import to_pcm

CHUNK = 0.1  # seconds
OFTEN = 3  # the `rate`, which gives more strokes to count


def chunks_of(speech):
    pcm, size = to_pcm(speech.samples), 2 * round(CHUNK * speech.rate)
    return [pcm[at : at + size] for at in range(0, len(pcm), size)]


def streamed(client, text, speech, **options):
    """Each gesture, and whether it came before its start, with audio at three times real time."""
    client.speak(text, id="u", timed=True, flush=True, final=False, **options)
    chunks = chunks_of(speech)
    for number, chunk in enumerate(chunks):
        final = number == len(chunks) - 1
        plan = client.speak(id="u", audio=chunk, sample_rate=speech.rate, final=final)
        yield from ((g, number * CHUNK / 3 - 0.2 <= g.start) for g in plan.gestures)


def is_loud(moment, speech):
    def level(at):
        first = int(max(at - 0.02, 0) * speech.rate)
        return np.square(speech.samples[first : first + speech.rate // 25]).sum()

    spoken = [level(at) for span in speech.spans if span for at in np.arange(*span, 0.02)]
    return level(moment) > np.median(spoken)


def accuracy(name, replies, client):
    seen = defaultdict(list)
    for text, speech in replies:
        sound = {"audio": speech.samples, "sample_rate": speech.rate, "rate": OFTEN}
        if len((plan := client.speak(text, **sound)).words) != len(speech.spans):
            continue
        for key, each in ("with audio", plan), ("text alone", client.speak(text, rate=OFTEN)):
            known = [g for g in each.gestures if speech.spans[g.word]]
            seen[key] += [is_on(g.stroke, speech.spans[g.word]) for g in known]
        for gesture, in_time in streamed(client, text, speech, rate=OFTEN):
            if span := speech.spans[gesture.word]:
                seen["streamed, and in time"].append(in_time and is_on(gesture.stroke, span))
        alone = client.speak(**sound).gestures
        seen["audio alone, and loud"] += [is_loud(g.stroke, speech) for g in alone]
    for key, right in seen.items():
        print(f"{name}, {key}: {np.mean(right):.1%} of {len(right)} strokes")


def speed(replies, socket):
    teacher, ours, theirs = Teacher(), 0.0, 0.0
    for text, speech in replies:
        if teacher.knows(text):
            pcm = teachers_pcm(speech.samples, speech.rate)
            started = time.perf_counter()
            teacher.words(text, pcm)
            theirs += 1000 * (time.perf_counter() - started)
            message = request(text=text, audio=to_pcm(speech.samples), sample_rate=speech.rate)
            ours += round_trip(socket, message)
    print(f"a whole request: {theirs / ours:.1f} times as fast as PocketSphinx's alignment")


def messages_of(agent, replies):
    """One agent's requests for ever, one for each CHUNK of its speech."""
    for number in count(agent):
        text, rate, chunks = replies[number % len(replies)]
        for place, chunk in enumerate(chunks):
            first = {"text": text + " ", "sample_rate": rate} if not place else {}
            final = place == len(chunks) - 1
            yield request(agent=f"a{agent}", id="u", audio=chunk, final=final, **first)


def crowd(agents, replies, server, seconds=20):
    """Agents stream at real time, while another sends a sentence of text 50 times a second."""
    talkers, writer = dealer(server), dealer(server)
    cut = [(text, speech.rate, chunks_of(speech)) for text, speech in replies]
    streams = [messages_of(agent, cut) for agent in range(agents)]
    sentences, waits = cycle(web_sentences(8, 25)), []
    cpu = psutil.Process(server.pid).cpu_times
    before, began, sent, answered, asked = sum(cpu()[:2]), time.perf_counter(), 0, 0, None
    while (now := time.perf_counter() - began) < seconds:
        while sent < now / CHUNK * agents:
            talkers.send(next(streams[sent % agents]))
            sent += 1
        if asked is None and len(waits) < 50 * now:
            writer.send(request(agent="writer", text=next(sentences)))
            asked = time.perf_counter()
        for socket, _ in zmq.zmq_poll([(talkers, zmq.POLLIN), (writer, zmq.POLLIN)], 1):
            assert msgspec.msgpack.decode(socket.recv())["type"] == "plan"
            answered += socket is talkers
            if socket is writer:
                waits.append(1000 * (time.perf_counter() - asked))
                asked = None
    print(
        f"{agents} agents: {(sum(cpu()[:2]) - before) / seconds:.0%} of a core, "
        f"{(sent - answered) / agents * CHUNK:.2f} s behind; text answered in "
        f"{np.median(waits):.1f} ms, and {np.percentile(waits, 99):.1f} ms at the 99th percentile"
    )


def main(replies="50"):
    longer = [turn for turn in assistant_turns()[TUNING_TURNS:] if len(turn.split()) >= 8]
    texts = random.Random(1).sample(longer, int(replies))
    spoken = [(text, synthesise("piper:en_GB-cori-high", text)) for text in texts]
    with running(*SERVE) as server, Client(server.endpoints[0]) as client:
        accuracy("Piper's cori", spoken, client)
        accuracy("a person", list(people()), client)
        speed(spoken, dealer(server))
    for agents in (100, 150, 200):
        with running(*SERVE) as server:
            crowd(agents, spoken, server)


if __name__ == "__main__":
    main(*sys.argv[1:])
