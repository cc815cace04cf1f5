// Head angles for a browser, from agent-nod's events over any transport. It needs no build step.
// Times are seconds. Angles are degrees: positive pitch is chin down, and positive yaw and roll
// go toward the agent's own left.

const AXES = ["pitch", "yaw", "roll"];
const EASE_SECONDS = 0.3;
const MAX_WAITING = 256; // held utterances; the oldest is forgotten
const RECONNECT_MS = 500;

const poseOf = (angle) => Object.fromEntries(AXES.map((axis) => [axis, angle(axis)]));
const REST = Object.freeze(poseOf(() => 0));
const ease = (progress) => 0.5 - 0.5 * Math.cos(Math.PI * Math.min(Math.max(progress, 0), 1));

/** An utterance as far as it has arrived. */
class Take {
  words = [];
  gestures = [];
  zero = null; // the clock's reading at the utterance's time 0
  end = 0;
  final = false;
  replaced = false;
  #fps = 1;
  #samples = poseOf(() => []);
  #skipped = [];

  constructor(id) {
    this.id = id;
  }

  add({ words, gestures, angles, final = true }, now) {
    this.words = this.words.concat(words);
    this.gestures = this.gestures.concat(gestures);
    this.final = final;
    this.end = Math.max(this.end, words.at(-1)?.end ?? 0);
    if (angles?.pitch.length) {
      this.#fps = angles.fps;
      const first = Math.round(angles.start * angles.fps);
      for (const axis of AXES) {
        angles[axis].forEach((angle, index) => (this.#samples[axis][first + index] = angle));
      }
      this.end = Math.max(this.end, (first + angles.pitch.length - 1) / angles.fps);
      this.#skipped = this.#skipped.filter(({ end }) => end > angles.start); // sent again just now
    }
    if (this.zero !== null) this.#skipPassed(gestures, now - this.zero);
  }

  seek(at, now) {
    if (this.zero === null) this.#skipPassed(this.gestures, at);
    this.zero = now - at;
  }

  moving(now) {
    return this.zero !== null && now - this.zero < this.end;
  }

  /** The pose at `time` in the utterance. */
  at(time) {
    const position = time * this.#fps;
    const frame = Math.floor(position);
    return poseOf((axis) => {
      const samples = this.#samples[axis];
      // Past the last sample, hold it: the utterance is at rest, or its next chunk is late.
      const from = samples[Math.min(frame, samples.length - 1)] ?? 0;
      return from + ((samples[frame + 1] ?? from) - from) * (position - frame);
    });
  }

  /** Bridge over each gesture whose stroke has passed, which keeps a style's sway. */
  #skipPassed(gestures, time) {
    this.#skipped = this.#skipped.concat(gestures.filter(({ stroke }) => stroke <= time));
    for (const { start, end } of this.#skipped) {
      const [first, last] = [Math.floor(start * this.#fps), Math.ceil(end * this.#fps)];
      for (const samples of Object.values(this.#samples)) {
        const [from, to] = [samples[first] ?? 0, samples[last] ?? 0];
        for (let frame = first; frame < Math.min(last, samples.length); frame++) {
          samples[frame] = from + ((to - from) * (frame - first)) / (last - first);
        }
      }
    }
  }
}

/** One agent's events to its head's pose. Whatever an event changes, the head never jumps. */
export class NodPlayer {
  /** The utterance that started last, or null: its `id`, `words`, `gestures` and `at(time)`. */
  speech = null;
  #listening = null;
  #waiting = new Map();
  #run = null;
  #lag = REST;
  #lagSince = 0;

  /** `clock` gives seconds. To follow Web Audio, pass `() => audioContext.currentTime`. */
  constructor({ clock = () => performance.now() / 1000 } = {}) {
    this.clock = clock;
  }

  /** Take an event, or a whole plan with `angles`. Anything else is ignored. */
  feed(message) {
    const now = this.clock();
    const before = this.pose(now);
    const { type = "plan", id = null } = message ?? {};
    if (type === "plan" && Array.isArray(message?.words) && Array.isArray(message.gestures)) {
      if (typeof message.now === "number") this.#listen(id, message, now);
      else this.#speak(id, message, now);
    } else if (type === "play") {
      this.#play(id, message.at ?? 0, now);
    } else if (type === "cancel") {
      this.#cancel(id);
    } else if (type === "welcome") {
      if (this.#run !== null && this.#run !== message.run) this.#cancel(null);
      this.#run = message.run;
    }
    const [after, planned] = [this.pose(now), this.#planned(now)];
    if (AXES.some((axis) => after[axis] !== before[axis])) {
      this.#lag = poseOf((axis) => before[axis] - planned[axis]);
      this.#lagSince = now;
    }
  }

  /** Say that `at` seconds of an utterance's audio have been played. Repeat it to correct drift. */
  play(id = null, at = 0) {
    this.feed({ type: "play", id, at });
  }

  /** Ease out of one utterance or, with no `id`, all. */
  cancel(id = null) {
    this.feed({ type: "cancel", id });
  }

  /** `{pitch, yaw, roll}` at a reading of the clock. */
  pose(now = this.clock()) {
    const [planned, left] = [this.#planned(now), 1 - ease((now - this.#lagSince) / EASE_SECONDS)];
    return poseOf((axis) => planned[axis] + left * this.#lag[axis]);
  }

  /** How far into `speech` the clock is, or null if nothing is being said. */
  time(now = this.clock()) {
    return this.speech?.moving(now) ? now - this.speech.zero : null;
  }

  #planned(now) {
    const take = this.#listening ?? this.speech;
    return take ? take.at(now - take.zero) : REST;
  }

  #speak(id, plan, now) {
    const spoken = plan.words.length > 0;
    if (this.speech?.id === id && !this.speech.final) {
      this.speech.add(plan, now);
      if (spoken) this.#listening = null;
      return;
    }
    let take = this.#waiting.get(id);
    if (!take || take.final) take = this.#wait(id);
    if (take.replaced) {
      take.final = plan.final;
      return;
    }
    if (spoken && !plan.hold && take.zero === null) take.seek(0, now);
    take.add(plan, now);
    if (spoken && take.zero !== null) this.#start(take);
    else if (take.final && !take.end) this.#waiting.delete(id);
  }

  #play(id, at, now) {
    let take = this.#waiting.get(id);
    if (take?.replaced && take.final) take = undefined;
    // Once an utterance is over, a `play` with its id is early for the next to use that id.
    const { speech } = this;
    if (speech?.id === id && (at > 0 || !speech.final || speech.moving(now))) take ??= speech;
    take ??= this.#wait(id);
    take.seek(at, now);
    if (take.end) this.#start(take);
  }

  #listen(id, plan, now) {
    if (this.speech?.moving(now)) return;
    if (this.#listening?.id !== id || this.#listening.final) this.#listening = new Take(id);
    this.#listening.seek(plan.now, now);
    this.#listening.add(plan, now);
  }

  #cancel(id) {
    if (id === null || this.speech?.id === id) this.speech = null;
    if (id === null || this.#listening?.id === id) this.#listening = null;
    if (id === null) this.#waiting.clear();
    else this.#waiting.delete(id);
  }

  #wait(id) {
    if (this.#waiting.size >= MAX_WAITING) this.#waiting.delete(this.#waiting.keys().next().value);
    return this.#waiting.set(id, new Take(id)).get(id);
  }

  #start(take) {
    this.#waiting.delete(take.id);
    const { speech } = this;
    // The late chunks of a replaced utterance must not be taken for the start of a new one.
    if (speech && speech !== take && !speech.final) this.#wait(speech.id).replaced = true;
    [this.speech, this.#listening] = [take, null];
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
