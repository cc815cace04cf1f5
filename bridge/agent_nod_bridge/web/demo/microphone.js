// The visitor's turn. It is also a take for the timeline: what the head did as they spoke.

import { loudness, monoBuffer } from "./lines.js";
import { newId } from "./recital.js";

const FPS = 60;

export class Hearing {
  words = [];
  gestures = [];
  end = 0;
  over = false;
  #link;
  #options;
  #onStop;
  #id = newId();
  #sent = 0; // seconds of audio
  #began = null;
  #levels = []; // ten a second
  #poses = [];
  #sound = new AudioContext();
  #stream = null;

  constructor(link, options, onStop) {
    [this.#link, this.#options, this.#onStop] = [link, options, onStop];
  }

  /** Rejects if there is no microphone, and calls `onError` if something fails later. */
  async start(onError) {
    await this.#sound.audioWorklet.addModule("demo/capture.js");
    const stream = await navigator.mediaDevices.getUserMedia({ audio: true }).catch((error) => {
      const refused = error.name === "NotAllowedError";
      throw new Error(
        refused ? "Allow this page to use the microphone." : "No microphone was found.",
      );
    });
    this.#stream = stream;
    if (this.over) return this.stop(); // while the browser was asking
    stream.getTracks()[0].onended = () => onError(new Error("The microphone has gone."));
    const mono = { numberOfOutputs: 0, channelCount: 1, channelCountMode: "explicit" };
    const capture = new AudioWorkletNode(this.#sound, "capture", mono);
    capture.port.onmessage = ({ data }) => this.over || this.#hear(data).catch(onError);
    this.#sound.createMediaStreamSource(stream).connect(capture);
  }

  stop() {
    this.#stream?.getTracks().forEach((track) => track.stop());
    if (this.over) return;
    this.over = true;
    this.#sound.close();
    this.#endTurn();
    this.#onStop();
  }

  /** Options are read at the start of a turn, so begin another. */
  change(options) {
    this.#endTurn();
    [this.#id, this.#options, this.#sent] = [newId(), options, 0];
  }

  /** Note the head's pose now. */
  record(pose) {
    if (this.#began === null) return;
    this.end = performance.now() / 1000 - this.#began;
    while (this.#poses.length <= this.end * FPS) {
      // Frames may come slower than this, so fill in toward the pose.
      const [last, left] = [this.#poses.at(-1) ?? pose, this.end * FPS - this.#poses.length + 1];
      const toward = ([axis, angle]) => [axis, angle + (pose[axis] - angle) / left];
      this.#poses.push(Object.fromEntries(Object.entries(last).map(toward)));
    }
  }

  at(time) {
    return (
      this.#poses[Math.round(time * FPS)] ?? this.#poses.at(-1) ?? { pitch: 0, yaw: 0, roll: 0 }
    );
  }

  loudness(time) {
    return this.#levels[Math.floor(time * 10)] ?? 0;
  }

  #endTurn() {
    if (this.#sent) this.#link.request({ type: "cancel", id: this.#id }).catch(() => {});
  }

  async #hear(samples) {
    const audio = monoBuffer(samples, this.#sound.sampleRate);
    this.#began ??= performance.now() / 1000 - audio.duration;
    const now = performance.now() / 1000 - this.#began;
    while (this.#levels.length < 10 * now) this.#levels.push(loudness(samples));
    const zero = now - (this.#sent += audio.duration);
    const { scorer, ...options } = this.#options;
    const plan = await this.#link.request({
      type: "listen",
      id: this.#id,
      audio,
      final: false,
      ...options,
    });
    this.gestures.push(...plan.gestures.map((nod) => ({ ...nod, stroke: zero + nod.stroke })));
  }
}
