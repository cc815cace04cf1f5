// Head angles for a browser, from agent-nod's events over any transport. It needs no build step.
// Times are seconds. Angles are degrees: positive pitch is chin down, and positive yaw and roll
// go toward the agent's own left.

const AXES = ["pitch", "yaw", "roll"];
const EASE_SECONDS = 0.3;
const STATE_SECONDS = 0.9; // to change state
const TURNING_SPEED = 13; // degrees a second
const HELD_SECONDS = 0.4; // after the last word, before the head starts to idle
const MAX_KEPT = 256; // utterances; the oldest is forgotten
const DRIFT_SECONDS = 0.25; // a smaller correction changes the clock's speed instead of its reading
const TRUSTED_SECONDS = 0.5; // for this long, a `play` outweighs a lack of words
const EARLY_SECONDS = 5; // by which a `play` may precede its utterance
const LONGEST_LEAD_IN = 20; // seconds; a later first word continues a stream that the server lost
const RECONNECT_MS = 500;
const WAIT_MS = 5000; // for a connection, as long as the bridge waits for the service
const LOCAL_BRIDGE = "ws://127.0.0.1:5872";
const HIGHEST_RATE = 48000; // of audio
const CHUNK_BYTES = 2 ** 19; // of audio in one request
const MEDIA_EVENTS = ["playing", "timeupdate", "seeking", "seeked", "pause", "waiting", "emptied"];

// The head between utterances: one recording, looped at two speeds at once so that it never repeats.
// Each state has a pace, a size and a posture. All of it is as in animation/idle.py.
const LOOKS = {
  idle: [0.75, [1.2, 2.2, 1.1], [0, 0, 0]],
  listening: [1.7, [1.4, 1.5, 1.4], [0.5, 0, 3]],
  thinking: [1, [1.4, 1.7, 1.5], [-3.5, 5, -2.5]],
};
const LOOP = { fps: 10, frames: 600, units: 32, slower: 0.6180339887 };
const RECORDING = new Int8Array([...atob(`
/Pz9/f3+//359PHx8fX6AAEBAP77+fj07+vr7PMAEiAiGhUVFhohJignJCIgIB8eHBoYFhMREA4MCQcIDBAVGRsdHiAiIR4bGhse
JSorKywtLS0rJyMgICAiJCYlIyIjJCMhGxUSEhAOCwoJCQgFAwIFCAkIBQL+9uvi4OHh4uPt9vj49/Xy8vT4+/4CBgkMDg4NDAoJ
CQkJCQoJBwQA+/bx7eno5uXl5urv9f0FCgwMDAoIBgUFBQL9+/wABQgIBwgHAvrx6OHc2trZ1dDKxsTExMPCwb/AwsTHyszQ1Nnd
3t7c2tjX19rj7/sGDA0KBP78AAUJDhQbICIbExMTEQ8LBwQECA0SFRcXEwwHBwcIDA4PERcbGxsZFxUXHCEjIh0aGBgYGBgXGh4h
IyUnKi0wMjQzLyklIh4bFxQVFxgZGxwfIyUmJiYnJiYnJyQgHiIlJykpKSksMDQ2NTUyMC4tKyklIiAcGRcWFxgZGx0fISMrMzY1
Kh0XFBUbICIgHyAkKCkrLC4xMzU2NC4mHxsZFxQSEA8TGyQoKiknJBgK/vr9/fvx5NrU09XZ29za1s/DurW3u72+wcTFw7+6t7m7
vb/BwsPI0trc29nY2t/m7fP5/P8CBAMBAgYGBAMB//7+/vv07ejo6ers7u/u7ezs7e/3AgwK/+7k4+Le19HNzMzR2+To6enn497b
293j5+fl39XMyMbEwcDAw8fLy8rIx8bGys/V3OTr8/wDBwgHA/78+vTs5N7d3N7h4+Le2dXV3uru8PL09/fz7ers7/T5/P39/fz8
+fn6/P37+fbz8O7t7e3s6+rp6O31+vnz7Ojp6+zo39XS1trc3uPq8PDt6OPh4+nw+P3/AAICAQABAwQHCw0NCwT68Ono6e3w8fPy
6+Tj4+jx+Pr6+ff2+PwCCQ4NCQHy5N7c3+Pm5+ry/AMFBgYFBAQEAwMDAP35+wAEAwH+/f0HEBEQDw8PDxAOCgYEBQQDAgIC/vn2
9/wHEhkbGA0DAwQNGiMjIiEfHRwaFhELBgQFBwsQFhocHRkRDQ4RFBcYGhsWC/zt4Nra29va1tHLxsK9ure1tLKwr7Cztra1tLOy
s7a6wMbM0tbZ29/j5+/08Orl4N3d3+Di5eXe19fd6PT7/f8AAQH++vXw7evq6uns8vX19fb39vXx6+bo8wAQHSQnJiMeGhkbIyor
KisrKiklHhcWHCUsMjg9Pz04MCUdGRcWFhcZGRcUEQ4NDQwKCgwPFh4hIiUrMjk+QD83LCYkIyUoKSMaDgT8+vr8/gECAwP/+/n7
AwwODgb039TT09TU1tja3d/i5Obp6enn5uTk4+Pi4uHh4eHh39bLzN/9HDE2NjMqHRQNBwH/AgkRGB4gHx0gJCYmJCMjIh8bGRgY
GR0hJCQjHxsYFhYVERIWHCImJyQfHB4gKTc+QEE/PTs7Ozw9Pj9APjs4NTMwLCknJScuNjwvD+nS0NLV2t7i4+Tj4d7a1tLQzs7O
zsvFwMDCyNr0DR8mIyIiHxoXFhcYGx4gIB4eHRkRBvv08O7u6eHc3eHo7/Pz8/b6AQgKBgUIEhsdGA4E/vz8/f38+vf29vf39/j4
/f8GDRERDw0MCwoJCQX/+vf4+gIOFRYUEhAQDgf55NDFw8LBwMDBxMfLzM7U4fD/DBQWGBodIicqLC0uLy4rJiEcFxMQDg0MDREX
HyQkJCEaFhUSDAUBAQEEBwoMDQ8SFRcXFhUWFQ3/8OXj5e33/v////789u7n8w0lMDg9PTw1LSsrLDAzNTQyMC4rKicjICAfHh0b
GxwfJCYjFgLv5uTm6Onq7O3t7Onm5OPj5Obo6+zu8PT5/wD//wMJDxMTEQv/9Ovk4ODi5OPj4+Lh3dfJvLa0tLa5vsbP2ODk5OLf
3d3c3NvZ19rj8PwEBwP+/v//AAD++vLr6Obl5OTn7PH09PX8CBUgJSkwOkRMTU1NTk5NSUI9Ozs7PT48NS0lHxwbGxscHBwbEQYC
AQgQEQ0IAPn3/QUQHCQnIBUNCQYDAf//AAMGBwX/9/Hw7/YDCQYC9ejj5Ojw+gQKDAwMDAwNDAkFAv/47uHX0dDS19ze3NrW0tHR
1tze3+b7ER4fIB8fICEjJSUlJicoKisrKyopKCYlJCMjIyMjIiAdHB8nMTo+Pj06NzY5Ojo5NjEsKB4H7+Xj3d3m9wIB+uze0szI
xMLAv76/xMjM1eby9/v9/f7+/Pbu6Ojo7PL19fX19PT08/b8AwYGBAH++/jz7Obj4uHj5+vx+Pr49vX08vHv7u3r5+Lf29jW1NPT
1NXZ3eHl6Obj4ubv+fn17eTb1tPS1NbZ3eHj5+vw9fr+//778+nk5Oju8/f4+ff08vL4BAwODxAQDwsHBgcICQoJBgP//v7+/f39
`)].map((letter) => letter.charCodeAt()));

const followers = new WeakMap(); // of media elements

const poseOf = (angle) =>
  Object.fromEntries(AXES.map((axis, index) => [axis, angle(axis, index)]));
const REST = Object.freeze(poseOf(() => 0));
const clamp = (value, a, b) => Math.min(Math.max(value, Math.min(a, b)), Math.max(a, b));
const speechOf = ({ words, heard }) => (words.length ? [words[0].start, words.at(-1).end] : heard);
const ease = (progress) => 0.5 - 0.5 * Math.cos(Math.PI * clamp(progress, 0, 1));

/** The pose in a state. `place`, from 0 to 1, is what makes one head unlike another. */
function idlePose(state, size, place, time) {
  const [[pace, spread, posture], { fps, frames }] = [LOOKS[state], LOOP];
  const side = (1009 * place) % 1 < 0.5 ? 1 : -1;
  return poseOf((_, axis) => {
    const sample = (frame) => RECORDING[frames * axis + (((frame % frames) + frames) % frames)];
    const loop = (speed, phase) => {
      const position = fps * speed * pace * time + frames * phase;
      const frame = Math.floor(position);
      return sample(frame) + (sample(frame + 1) - sample(frame)) * (position - frame);
    };
    const motion = (loop(1, place) + loop(LOOP.slower, (97 * place) % 1)) / LOOP.units / Math.SQRT2;
    return size[axis] * (axis ? side : 1) * (posture[axis] + spread[axis] * motion);
  });
}

/** An utterance's samples as far as they have arrived, and its clock. */
class Playback {
  words = [];
  gestures = [];
  lastWord = null; // when it ends
  spokenUntil = 0; // when the words and their gestures are over
  end = 0; // when the samples are over too
  final = true;
  zero = null; // the clock's reading at the utterance's time 0; null unless playing
  earlyUntil = -Infinity; // till then, its last `play` may be meant for the id's next use
  #corrected = -Infinity; // when the clock was last set
  #drift = 0; // by how much it was ahead then
  #fps = 1;
  #samples = poseOf(() => []);

  constructor(id) {
    this.id = id;
  }

  add(plan, now) {
    const [{ words, gestures, angles, final = true }, speech] = [plan, speechOf(plan)];
    if (speech && this.lastWord !== null && now - this.#corrected > TRUSTED_SECONDS) {
      const first = Math.min(speech[0], gestures[0]?.start ?? Infinity);
      // A clock that ran out of words goes back, since the voice has had to wait for them too.
      if (this.time(now) > Math.max(this.lastWord, first)) this.zero = now - first;
    }
    this.lastWord = speech?.[1] ?? this.lastWord;
    this.words = this.words.concat(words);
    this.gestures = this.gestures.concat(gestures);
    this.final = final;
    this.spokenUntil = Math.max(this.spokenUntil, this.lastWord ?? 0, gestures.at(-1)?.end ?? 0);
    this.end = Math.max(this.end, this.spokenUntil);
    if (angles?.pitch.length) {
      this.#fps = angles.fps;
      const first = Math.round(angles.start * angles.fps);
      for (const axis of AXES) {
        angles[axis].forEach((angle, index) => (this.#samples[axis][first + index] = angle));
      }
      this.end = Math.max(this.end, (first + angles.pitch.length - 2) / angles.fps);
    }
  }

  /** End a partner's turn, which lasts until now even if its words stopped long ago. */
  finish(now) {
    [this.final, this.spokenUntil] = [true, Math.max(this.spokenUntil, this.time(now))];
  }

  seek(at, now) {
    const drift = this.time(now) - at;
    this.#drift = Math.abs(drift) < DRIFT_SECONDS ? drift : 0;
    [this.zero, this.#corrected] = [now - at, now];
  }

  time(now) {
    if (this.zero === null) return -Infinity;
    const left = Math.max(Math.abs(this.#drift) - (now - this.#corrected) / 2, 0);
    return now - this.zero + Math.sign(this.#drift) * left;
  }

  moving(now) {
    return this.zero !== null && this.time(now) < this.spokenUntil;
  }

  /** The pose at `time` in the utterance. */
  at(time) {
    const position = Math.max(time, 0) * this.#fps;
    const frame = Math.floor(position);
    return poseOf((axis) => {
      const samples = this.#samples[axis];
      // Past the last sample, hold it: the utterance is at rest, or its next chunk is late.
      const from = samples[Math.min(frame, samples.length - 1)] ?? 0;
      return from + ((samples[frame + 1] ?? from) - from) * (position - frame);
    });
  }
}

/** One agent's events to its head's pose. Whatever an event changes, the head never jumps. */
export class NodPlayer {
  /** The utterance that started last, or null: its `id`, `words`, `gestures` and `at(time)`. */
  speech = null;
  #listening = null;
  #kept = new Map();
  #run = null;
  #state = "idle"; // once any speech or listening is over
  #size;
  #place;
  #glide = { since: -Infinity, seconds: EASE_SECONDS, shown: REST, wanted: REST };

  /**
   * `clock` gives seconds. To follow Web Audio, pass `() => audioContext.currentTime`.
   * Until its first event it idles, by `ambient` times the usual amount. `seed` makes that repeatable.
   */
  constructor({ clock = () => performance.now() / 1000, ambient = 1, seed } = {}) {
    this.clock = clock;
    this.#size = [ambient, ambient, ambient];
    this.#place = seed === undefined ? Math.random() : ((seed % 1000003) * LOOP.slower) % 1;
  }

  /** Take an event, or a whole plan with `angles`. Anything else is ignored. */
  feed(message) {
    const now = this.clock();
    const [shown, planned, speaking] = [this.pose(now), this.#planned(now), this.speech?.moving(now)];
    const { type = "plan", id = null } = message ?? {};
    if (type === "plan" && Array.isArray(message?.words) && Array.isArray(message.gestures)) {
      this.#size = message.idle ?? [1, 1, 1];
      if (typeof message.now === "number") this.#listen(id, message, now);
      else this.#speak(id, message, now);
    } else if (type === "state" && Object.hasOwn(LOOKS, message.state)) {
      [this.#state, this.#size] = [message.state, message.idle ?? this.#size];
      if (this.#listening?.final === false && message.state !== "listening") {
        this.#listening.finish(now);
      }
    } else if (type === "play") {
      this.#play(id, message.at ?? 0, now);
    } else if (type === "pause") {
      this.#pause(id);
    } else if (type === "cancel") {
      this.#cancel(id);
    } else if (type === "welcome") {
      if (this.#run !== null && this.#run !== message.run) this.#cancel(null);
      this.#run = message.run;
    }
    const wanted = this.#planned(now);
    if (Math.hypot(...AXES.map((axis) => wanted[axis] - planned[axis])) > 0.01) {
      // From a far posture, such as thinking's, the head comes to its speech more slowly.
      const distance = Math.hypot(...AXES.map((axis) => wanted[axis] - shown[axis]));
      const far = clamp(distance / TURNING_SPEED, EASE_SECONDS, STATE_SECONDS);
      const seconds = speaking ? EASE_SECONDS : this.speech?.moving(now) ? far : STATE_SECONDS;
      this.#glide = { since: now, seconds, shown, wanted };
    }
  }

  /** Say that `at` seconds of an utterance's audio have been played. Repeat it to correct drift. */
  play(id = null, at = 0) {
    this.feed({ type: "play", id, at });
  }

  /** Ease out of an utterance, and keep it for `play` to resume. */
  pause(id = null) {
    this.feed({ type: "pause", id });
  }

  /** Ease out of one utterance or, with no `id`, all, and forget them. */
  cancel(id = null) {
    this.feed({ type: "cancel", id });
  }

  /** Between utterances, be "idle", "listening" or "thinking". */
  setState(state) {
    this.feed({ type: "state", state });
  }

  /** Keep an utterance in step with an <audio> or <video> element, until it follows another. */
  follow(media, id = null) {
    const update = () => {
      const sounding = !media.paused && !media.seeking && media.readyState > 2;
      if (sounding) this.play(id, media.currentTime);
      else if (!media.ended) this.pause(id); // at the end, the last gesture may finish
    };
    followers.get(media)?.abort();
    const { signal } = followers.set(media, new AbortController()).get(media);
    for (const type of MEDIA_EVENTS) media.addEventListener(type, update, { signal });
    update();
  }

  /** `{pitch, yaw, roll}` at a reading of the clock. */
  pose(now = this.clock()) {
    const [planned, { since, seconds, shown, wanted }] = [this.#planned(now), this.#glide];
    const left = 1 - ease((now - since) / seconds);
    // The head stays between where it was and where it should be, so a glide adds no motion.
    return poseOf((axis) =>
      clamp(planned[axis] + left * (shown[axis] - wanted[axis]), shown[axis], planned[axis]),
    );
  }

  /** How far into `speech` the clock is, or null if nothing is being said. */
  time(now = this.clock()) {
    return this.speech?.moving(now) ? this.speech.time(now) : null;
  }

  #planned(now) {
    const playback = this.#listening ?? this.speech;
    const resting = idlePose(this.#state, this.#size, this.#place, now);
    if (!playback || playback.zero === null) return resting;
    const [time, listening] = [playback.time(now), playback === this.#listening];
    const waited = time - playback.spokenUntil - HELD_SECONDS;
    const over = listening && !playback.final ? 0 : ease(waited / STATE_SECONDS);
    const own = playback.at(time);
    const beneath = listening ? idlePose("listening", this.#size, this.#place, now) : REST;
    return poseOf((axis) => (1 - over) * (own[axis] + beneath[axis]) + over * resting[axis] + 0);
  }

  #speak(id, plan, now) {
    const last = this.#kept.get(id);
    const playback = !last || last.final ? this.#keep(id) : last;
    if (playback !== last && plan.hold && now < last?.earlyUntil) playback.zero = last.zero;
    const first = speechOf(plan)?.[0];
    const opening = first !== undefined && playback.lastWord === null;
    if (opening && !plan.hold) {
      playback.zero = now - (first > LONGEST_LEAD_IN ? first - EASE_SECONDS : 0);
    }
    playback.add(plan, now);
    if (playback.zero !== null && (opening || (first !== undefined && playback === this.speech))) {
      [this.speech, this.#listening, this.#state] = [playback, null, "idle"];
    }
  }

  #play(id, at, now) {
    const paused = id === null && this.speech?.zero === null ? this.speech : null;
    const playback = this.#kept.get(id) ?? paused ?? this.#keep(id);
    if (!playback.end || playback.time(now) >= playback.spokenUntil) {
      playback.earlyUntil = now + EARLY_SECONDS;
    }
    const wasSpeaking = playback === this.speech && playback.moving(now);
    playback.seek(at, now);
    if (playback.end) [this.speech, this.#listening] = [playback, null];
    if (playback.moving(now) && !wasSpeaking) this.#state = "idle";
  }

  #pause(id) {
    for (const playback of [this.speech, this.#kept.get(id)]) {
      if (playback && (id === null || playback.id === id)) playback.zero = null;
    }
  }

  #listen(id, plan, now) {
    if (this.speech?.moving(now)) return;
    if (this.#listening?.id !== id || this.#listening.final) this.#listening = new Playback(id);
    this.#listening.seek(plan.now, now);
    this.#listening.add(plan, now);
    this.#state = "idle";
    if (this.#listening.final) this.#listening.finish(now);
  }

  #cancel(id) {
    if (id === null || this.speech?.id === id) this.speech = null;
    if (id === null || this.#listening?.id === id) this.#listening = null;
    if (id === null) this.#kept.clear();
    else this.#kept.delete(id);
  }

  #keep(id) {
    this.#kept.delete(id);
    if (this.#kept.size >= MAX_KEPT) this.#kept.delete(this.#kept.keys().next().value);
    return this.#kept.set(id, new Playback(id)).get(id);
  }
}

/** 16-bit mono PCM and its rate, from an AudioBuffer, from samples, or from such bytes. */
function toPcm(audio, rate) {
  if (audio instanceof Int16Array || audio instanceof Uint8Array) {
    return [new Uint8Array(audio.buffer, audio.byteOffset, audio.byteLength), rate];
  }
  if (audio instanceof ArrayBuffer) return [new Uint8Array(audio), rate];
  if (!(audio instanceof Float32Array || audio.getChannelData)) {
    throw new TypeError("`audio` is an AudioBuffer, a Float32Array or 16-bit PCM");
  }
  const channels = audio.getChannelData
    ? Array.from({ length: audio.numberOfChannels }, (_, index) => audio.getChannelData(index))
    : [audio];
  rate = audio.sampleRate ?? rate;
  const step = rate > HIGHEST_RATE ? Math.ceil(rate / HIGHEST_RATE) : 1; // as on a 96 kHz sound card
  const samples = new Int16Array(audio.length / step).map((_, index) => {
    let sum = 0;
    for (const channel of channels) {
      for (let offset = 0; offset < step; offset++) sum += channel[index * step + offset];
    }
    return Math.round(32767 * clamp(sum / step / channels.length, -1, 1));
  });
  return [new Uint8Array(samples.buffer), rate && Math.round(rate / step)];
}

function toJson({ audio, sample_rate, ...fields }) {
  if (audio && typeof audio !== "string") {
    [audio, sample_rate] = toPcm(audio, sample_rate);
    let letters = "";
    for (let at = 0; at < audio.length; at += 8192) {
      letters += String.fromCharCode.apply(null, audio.subarray(at, at + 8192));
    }
    audio = btoa(letters);
  }
  return JSON.stringify({ v: 1, ...fields, audio, sample_rate });
}

/** An utterance's plan so far, with the plan of its next chunk added. */
function joinPlans(plan, next) {
  const joined = { ...plan, ...next };
  for (const key of ["words", "gestures", "moves"]) {
    joined[key] = (plan[key] ?? []).concat(next[key] ?? []);
  }
  if (plan.heard && next.heard) joined.heard = [plan.heard[0], next.heard[1]];
  if (plan.angles && next.angles) {
    const samples = poseOf((axis) => plan.angles[axis].concat(next.angles[axis]));
    joined.angles = { ...plan.angles, ...samples };
  }
  return joined;
}

/** The bridge that served this file or, if it was copied or bundled, the usual one. Null if unsure. */
async function defaultBridge() {
  const source = import.meta.url ?? "";
  if (!/^http.*\/agent-nod\.js(\?|$)/.test(source)) return LOCAL_BRIDGE;
  const response = await fetch(source).catch(() => null);
  if (!response?.ok) return null;
  return response.headers.has("Agent-Nod") ? new URL(".", source.replace("http", "ws")) : LOCAL_BRIDGE;
}

/** A WebSocket to `agent-nod bridge websocket` that feeds `player` and reconnects by itself. */
export class NodLink extends EventTarget {
  /** Resolves once the bridge and the service are up, however long that takes. */
  ready = this.#nextOpen();
  #url;
  #socket;
  #unsent = new Set(); // requests that wait for a connection
  #pending = []; // replies come in the order of their requests
  #closed = false;

  /** Dispatches `open` once no event can be missed, and `close` whenever the bridge is lost. */
  constructor(player, { url, agent = "default" } = {}) {
    super();
    this.#url = url && new URL(url);
    this.#connect(player, agent);
  }

  /** Send a request of the wire protocol. Resolves to its reply; an `error` rejects. */
  request(message) {
    return new Promise((resolve, reject) => {
      if (this.#closed) throw new Error("this link to agent-nod is closed");
      const request = { text: toJson(message), resolve, reject };
      if (this.#socket?.readyState === WebSocket.OPEN) return this.#send(request);
      this.#unsent.add(request);
      setTimeout(() => {
        if (!this.#unsent.delete(request)) return;
        const error = new Error(`not connected to agent-nod at ${this.#url ?? LOCAL_BRIDGE}`);
        reject(Object.assign(error, { code: "busy" }));
      }, WAIT_MS);
    });
  }

  /** Send a `speak` with `audio` of any length. Resolves to its plan, which always has an `id`. */
  async speak({ audio, sample_rate, id, final = true, ...fields }) {
    id ??= Math.random().toString(36).slice(2);
    const send = (chunk) => this.request({ type: "speak", id, agent: fields.agent, ...chunk });
    if (!audio || typeof audio === "string") return send({ ...fields, audio, sample_rate, final });
    const [bytes, rate] = toPcm(audio, sample_rate);
    const chunkAt = (at) => ({
      audio: bytes.subarray(at, at + CHUNK_BYTES),
      sample_rate: rate,
      final: final && at + CHUNK_BYTES >= bytes.length,
    });
    let plan = await send({ ...fields, ...chunkAt(0) });
    for (let at = CHUNK_BYTES; at < bytes.length; at += CHUNK_BYTES) {
      plan = joinPlans(plan, await send(chunkAt(at)));
    }
    return plan;
  }

  close() {
    this.#closed = true;
    this.#socket?.close();
  }

  #nextOpen() {
    return new Promise((resolve) => this.addEventListener("open", () => resolve(), { once: true }));
  }

  #send(request) {
    this.#unsent.delete(request);
    this.#pending.push(request);
    this.#socket.send(request.text);
  }

  async #connect(player, agent) {
    this.#url ??= await defaultBridge();
    if (this.#closed) return;
    const address = new URL(this.#url ?? LOCAL_BRIDGE);
    address.searchParams.set("agent", agent);
    let welcomed = false;
    this.#socket = new WebSocket(address);
    this.#socket.onopen = () => this.#unsent.forEach((request) => this.#send(request));
    this.#socket.onmessage = ({ data }) => {
      const message = JSON.parse(data);
      welcomed ||= message.type === "welcome";
      this.#receive(message, player);
    };
    this.#socket.onclose = () => {
      for (const { reject } of this.#pending.splice(0)) reject(new Error("lost agent-nod"));
      if (welcomed) {
        this.ready = this.#nextOpen();
        player.cancel();
      }
      this.dispatchEvent(new Event("close"));
      setTimeout(() => this.#connect(player, agent), RECONNECT_MS);
    };
  }

  #receive(message, player) {
    if (message.type === "welcome" || "seq" in message) {
      player.feed(message);
      if (message.type === "welcome") this.dispatchEvent(new Event("open"));
    } else if (message.type === "error") {
      const error = Object.assign(new Error(message.message), { code: message.code });
      this.#pending.shift().reject(error);
    } else {
      this.#pending.shift().resolve(message);
    }
  }
}
