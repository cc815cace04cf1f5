// The demo's two heads. The second plays the first's events, less their ambient motion.

import { NodPlayer } from "../agent-nod.js";
import { drawHead } from "./head.js";

const AXES = ["pitch", "yaw", "roll"];
const BRAKING = 0.08; // seconds
const BLINKS = [0.9, 4.1, 6.3, 10.8, 11.2, 15.1]; // seconds into a cycle
const BLINK_CYCLE = 18;
const BLINK_SECONDS = 0.16;

/** Seconds that can run slow, and stop short of a `limit`, so that a head can wait for a voice. */
class Clock {
  speed = 1;
  limit = Infinity;
  #reading = 0;
  #then = performance.now();

  read() {
    const [now, room] = [performance.now(), Math.max(this.limit - this.#reading, 0)];
    const step = (this.speed * (now - this.#then)) / 1000;
    this.#then = now;
    return (this.#reading += room > BRAKING + step ? step : -room * Math.expm1(-step / BRAKING));
  }

  release() {
    this.read();
    [this.speed, this.limit] = [1, Infinity];
  }
}

/** `angles` less the ambient `moves`, each of which turns the head along half a cosine. */
export function without(moves, angles) {
  const [{ start, fps }, count] = [angles, angles.pitch.length];
  const frameAt = (time) => Math.min(Math.max(Math.ceil((time - start) * fps), 0), count);
  const axes = AXES.map((axis, index) => {
    const [left, finished] = [[...angles[axis]], new Float64Array(count + 1)];
    for (const [from, to, ...turn] of moves) {
      for (let frame = frameAt(from); frame < frameAt(to); frame++) {
        const progress = (start + frame / fps - from) / (to - from);
        left[frame] -= turn[index] * (0.5 - 0.5 * Math.cos(Math.PI * progress));
      }
      finished[frameAt(to)] += turn[index];
    }
    let sum = 0;
    return [axis, left.map((angle, frame) => angle - (sum += finished[frame]))];
  });
  return { ...angles, ...Object.fromEntries(axes) };
}

export class Stage {
  clock = new Clock();
  player = new NodPlayer({ clock: () => this.clock.read() });
  #alone = new NodPlayer({ clock: () => this.clock.read(), ambient: 0 });
  #moves = new Map(); // of each open utterance
  #heads;
  #away = 0; // how far the eyes have left the viewer

  constructor(drawing, living, alone) {
    const head = () => new DOMParser().parseFromString(drawing, "image/svg+xml").documentElement;
    // A shadow root keeps the second drawing's ids apart from the first's.
    this.#heads = [living, alone.attachShadow({ mode: "open" })].map((box) =>
      box.appendChild(head()),
    );
  }

  feed(message) {
    this.player.feed(message);
    let { type, id, angles, final } = message;
    if (type === "plan" && angles) {
      const moves = (this.#moves.get(id) ?? []).concat(message.moves ?? []);
      this.#moves.set(id, moves);
      angles = without(moves, angles);
    }
    if (type === "cancel" && !id) this.#moves.clear();
    if (type === "cancel" || final) this.#moves.delete(id);
    this.#alone.feed({ ...message, angles, idle: [0, 0, 0] });
  }

  draw({ mouth, thinking, both }) {
    this.#away += 0.15 * (thinking - this.#away);
    const cycle = (performance.now() / 1000) % BLINK_CYCLE;
    const since = cycle - (BLINKS.findLast((time) => time <= cycle) ?? -1);
    const face = {
      mouth,
      away: this.#away,
      blink: since < BLINK_SECONDS ? Math.sin((Math.PI * since) / BLINK_SECONDS) : 0,
    };
    drawHead(this.#heads[0], this.player.pose(), face);
    if (both) drawHead(this.#heads[1], this.#alone.pose(), face);
  }
}
