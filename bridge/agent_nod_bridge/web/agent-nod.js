// Head angles for a browser, from agent-nod's events over any transport. It needs no build step.
// Times are seconds. Angles are degrees: positive pitch is chin down, and positive yaw and roll
// go toward the agent's own left.

const AXES = ["pitch", "yaw", "roll"];
const EASE_SECONDS = 0.3;
const MAX_KEPT = 256; // utterances; the oldest is forgotten
const DRIFT_SECONDS = 0.25; // a smaller correction changes the clock's speed instead of its reading
const TRUSTED_SECONDS = 0.5; // for this long, a `play` outweighs a lack of words
const EARLY_SECONDS = 5; // by which a `play` may precede its utterance
const LONGEST_LEAD_IN = 20; // seconds; a later first word continues a stream that the server lost
const RECONNECT_MS = 500;
const MEDIA_EVENTS = ["playing", "timeupdate", "seeking", "seeked", "pause", "waiting", "emptied"];

const followers = new WeakMap(); // of media elements

const poseOf = (angle) => Object.fromEntries(AXES.map((axis) => [axis, angle(axis)]));
const REST = Object.freeze(poseOf(() => 0));
const clamp = (value, a, b) => Math.min(Math.max(value, Math.min(a, b)), Math.max(a, b));
const ease = (progress) => 0.5 - 0.5 * Math.cos(Math.PI * clamp(progress, 0, 1));

/** An utterance's samples as far as they have arrived, and its clock. */
class Playback {
  words = [];
  gestures = [];
  end = 0;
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

  add({ words, gestures, angles, final = true }, now) {
    if (words.length && this.words.length && now - this.#corrected > TRUSTED_SECONDS) {
      const first = Math.min(words[0].start, gestures[0]?.start ?? Infinity);
      // A clock that ran out of words goes back, since the voice has had to wait for them too.
      if (this.time(now) > Math.max(this.words.at(-1).end, first)) this.zero = now - first;
    }
    this.words = this.words.concat(words);
    this.gestures = this.gestures.concat(gestures);
    this.final = final;
    this.end = Math.max(this.end, words.at(-1)?.end ?? 0, gestures.at(-1)?.end ?? 0);
    if (angles?.pitch.length) {
      this.#fps = angles.fps;
      const first = Math.round(angles.start * angles.fps);
      for (const axis of AXES) {
        angles[axis].forEach((angle, index) => (this.#samples[axis][first + index] = angle));
      }
      this.end = Math.max(this.end, (first + angles.pitch.length - 2) / angles.fps);
    }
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
    return this.zero !== null && this.time(now) < this.end;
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
  #glide = { since: -Infinity, shown: REST, wanted: REST };

  /** `clock` gives seconds. To follow Web Audio, pass `() => audioContext.currentTime`. */
  constructor({ clock = () => performance.now() / 1000 } = {}) {
    this.clock = clock;
  }

  /** Take an event, or a whole plan with `angles`. Anything else is ignored. */
  feed(message) {
    const now = this.clock();
    const [shown, planned] = [this.pose(now), this.#planned(now)];
    const { type = "plan", id = null } = message ?? {};
    if (type === "plan" && Array.isArray(message?.words) && Array.isArray(message.gestures)) {
      if (typeof message.now === "number") this.#listen(id, message, now);
      else this.#speak(id, message, now);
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
      this.#glide = { since: now, shown, wanted };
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
    const [planned, { since, shown, wanted }] = [this.#planned(now), this.#glide];
    const left = 1 - ease((now - since) / EASE_SECONDS);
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
    return playback ? playback.at(playback.time(now)) : REST;
  }

  #speak(id, plan, now) {
    const last = this.#kept.get(id);
    const playback = !last || last.final ? this.#keep(id) : last;
    if (playback !== last && plan.hold && now < last?.earlyUntil) playback.zero = last.zero;
    const first = plan.words[0]?.start;
    const opening = first !== undefined && !playback.words.length;
    if (opening && !plan.hold) {
      playback.zero = now - (first > LONGEST_LEAD_IN ? first - EASE_SECONDS : 0);
    }
    playback.add(plan, now);
    if (playback.zero !== null && (opening || (first !== undefined && playback === this.speech))) {
      [this.speech, this.#listening] = [playback, null];
    }
  }

  #play(id, at, now) {
    const paused = id === null && this.speech?.zero === null ? this.speech : null;
    const playback = this.#kept.get(id) ?? paused ?? this.#keep(id);
    if (!playback.end || playback.time(now) >= playback.end) {
      playback.earlyUntil = now + EARLY_SECONDS;
    }
    playback.seek(at, now);
    if (playback.end) [this.speech, this.#listening] = [playback, null];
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

/** A WebSocket to `agent-nod bridge websocket` that feeds `player` and reconnects by itself. */
export class NodLink extends EventTarget {
  #socket;
  #pending = []; // replies come in the order of their requests
  #closed = false;

  /** Dispatches `open` once no event can be missed, and `close` whenever the bridge is lost. */
  constructor(player, { url = "ws://127.0.0.1:5872", agent = "default" } = {}) {
    super();
    const address = new URL(url);
    address.searchParams.set("agent", agent);
    this.#connect(address, player);
  }

  /** Send a request of the wire protocol. Resolves to its reply; an `error` rejects. */
  request(message) {
    return new Promise((resolve, reject) => {
      const [socket, text] = [this.#socket, JSON.stringify({ v: 1, ...message })];
      if (socket.readyState > WebSocket.OPEN) throw new Error("not connected to agent-nod");
      this.#pending.push({ resolve, reject });
      if (socket.readyState === WebSocket.OPEN) socket.send(text);
      else socket.addEventListener("open", () => socket.send(text));
    });
  }

  close() {
    this.#closed = true;
    this.#socket.close();
  }

  #connect(address, player) {
    if (this.#closed) return;
    this.#socket = new WebSocket(address);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data), player);
    this.#socket.onclose = () => {
      for (const { reject } of this.#pending.splice(0)) reject(new Error("lost agent-nod"));
      player.cancel();
      this.dispatchEvent(new Event("close"));
      setTimeout(() => this.#connect(address, player), RECONNECT_MS);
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
