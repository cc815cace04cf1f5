// One saying of a line, which keeps the head in step with whatever sounds.

import { sayAloud } from "./voice.js";

const TICK_MS = 50;
const LEAD_SECONDS = 0.08; // before audio starts
const AHEAD_SECONDS = 20; // of audio that is made and planned before it is due
const PAGE = `demo-${Math.random().toString(36).slice(2)}-`;

let [count, sound] = [0, null];
export const newId = () => PAGE + count++;
export const isOurs = (id) => id?.startsWith(PAGE) ?? false;
const tick = () => new Promise((resolve) => setTimeout(resolve, TICK_MS));

/** Ask for the plan of a line's piece, or of all of a line with no audio. Resolves to the reply. */
export function planPiece(link, line, index, fields) {
  const first = { text: line.text, seed: line.seed, hold: true, explain: true };
  const final = index + 1 >= line.pieces;
  return link.speak({ ...fields, ...(index ? {} : first), audio: line.buffers[index], final });
}

export class Recital {
  id = newId();
  #link;
  #stage;
  #options;
  #stopper = new AbortController();
  #planning = Promise.resolve(); // one thing at a time
  #planned = 0; // pieces
  #slots = []; // for each piece, when it sounds and where in the line it is

  constructor(link, stage, line, options) {
    [this.#link, this.#stage, this.line, this.#options] = [link, stage, line, options];
  }

  get over() {
    return this.#stopper.signal.aborted;
  }

  get #hasHead() {
    return this.#stage.player.speech?.id === this.id;
  }

  /** Resolves once it is said or stopped. With no audio, `voice` is the browser's, or null. */
  async run(voice, tell) {
    try {
      if (this.line.pieces) {
        sound ??= new AudioContext();
        sound.resume();
        await Promise.all([this.#schedule(), this.#followAudio()]);
        if (!this.over && !this.#hasHead) tell("No speech was found in that.");
      } else {
        await this.#recite(voice, tell);
      }
    } catch (error) {
      if (this.over) return;
      this.stop();
      throw error;
    }
    this.#stopper.abort();
  }

  stop() {
    if (this.over) return;
    this.#stopper.abort();
    this.#announce({ type: "cancel", id: this.id });
  }

  /** Plan it again with other options, and carry on from the same moment. */
  change(options) {
    this.#options = options;
    return this.#inTurn(async () => {
      if (options !== this.#options || !this.#planned) return;
      let id = newId();
      for (let index = 0; index < this.#planned && !this.over; index++) {
        await planPiece(this.#link, this.line, index, { ...options, id });
      }
      if (!this.over) {
        const at = this.#hasHead ? this.#stage.player.time() : null;
        [id, this.id] = [this.id, id];
        if (at !== null) this.#play(at);
      }
      await this.#link.request({ type: "cancel", id });
    });
  }

  #inTurn(job) {
    const done = this.#planning.then(() => this.over || job());
    this.#planning = done.catch(() => {});
    return done;
  }

  #plan(index) {
    return this.#inTurn(() => {
      this.#planned = index + 1;
      return planPiece(this.#link, this.line, index, { ...this.#options, id: this.id });
    });
  }

  /** The heads here get it at once, and other clients through the service. */
  #announce(request) {
    this.#stage.feed(request);
    this.#link.request(request).catch(() => {}); // the page reports a lost link
  }

  #play(at) {
    this.#announce({ type: "play", id: this.id, at });
  }

  async #recite(voice, tell) {
    const [{ words }, { signal }] = [await this.#plan(0), this.#stopper];
    if (this.over) return;
    const play = (at) => this.#play(at);
    if (!(voice && (await sayAloud(voice, words, this.#stage, play, signal))) && !this.over) {
      if (voice) tell("That voice did not start, so these are captions only.");
      play(0);
    }
    do await tick();
    while (!this.over && (!this.#hasHead || this.#stage.player.time() !== null));
  }

  async #schedule() {
    let [end, offset] = [0, 0];
    for (let index = 0; index < this.line.pieces && !this.over; index++) {
      const buffer = await this.line.piece(index);
      await this.#plan(index);
      if (this.over) return;
      const start = Math.max(end, sound.currentTime + LEAD_SECONDS);
      const [source, { signal }] = [new AudioBufferSourceNode(sound, { buffer }), this.#stopper];
      const silence = () => source.stop();
      signal.addEventListener("abort", silence);
      source.onended = () => signal.removeEventListener("abort", silence);
      source.connect(sound.destination);
      source.start(start);
      this.#slots.push({ start, end: (end = start + buffer.duration), offset });
      offset += buffer.duration;
      while (!this.over && end - sound.currentTime > AHEAD_SECONDS) await tick();
    }
  }

  async #followAudio() {
    let announced = null;
    for (; !this.over; await tick()) {
      const heard = sound.currentTime - (sound.outputLatency ?? 0);
      const slot = this.#slots.find(({ end }) => heard < end);
      if (!slot && this.#slots.length === this.line.pieces) return;
      const at = slot ? slot.offset + heard - slot.start : null;
      if (!slot || heard < slot.start - LEAD_SECONDS) {
        this.#stage.feed({ type: "pause", id: this.id }); // the next piece is late
      } else if (announced === `${this.id} ${slot.offset}` || heard < slot.start) {
        this.#stage.feed({ type: "play", id: this.id, at });
      } else {
        announced = `${this.id} ${slot.offset}`;
        this.#play(at);
      }
    }
  }
}
