// Times are seconds from the start of an utterance's audio. docs/protocol.md defines each field.

/** Degrees. Positive pitch is chin down; positive yaw and roll go toward the agent's own left. */
export interface Pose {
  pitch: number;
  yaw: number;
  roll: number;
}

export type State = "idle" | "listening" | "thinking";

export interface Word {
  text: string;
  start: number;
  end: number;
  /** With `explain`, how likely a nod is here. */
  score?: number;
}

export interface Gesture {
  kind: "nod" | "shake";
  function: "agree" | "emphasis" | "negate" | "listen";
  /** An index into the utterance's words; null for a gesture made from audio alone. */
  word: number | null;
  start: number;
  /** The first peak, and the largest. */
  stroke: number;
  end: number;
  amplitude: number;
  repeats: number;
  confidence: number;
}

/** Sample `i` is at `start + i / fps`. */
export interface Angles extends Record<keyof Pose, number[]> {
  start: number;
  fps: number;
}

interface Addressed {
  agent?: string;
  id?: string | null;
}

/** An AudioBuffer, floats from -1 to 1, or 16-bit little-endian mono PCM (as a string, in base64). */
export type Audio = AudioBuffer | Float32Array | Int16Array | Uint8Array | ArrayBuffer | string;

export interface MotionOptions {
  rate?: number;
  gain?: number;
  ambient?: number;
  style?: string | null;
}

/** What `speak` and `listen` share. */
export interface Chunk extends Addressed, MotionOptions {
  words?: readonly { text: string; start: number; end?: number | null }[];
  audio?: Audio;
  /** Needed with any `audio` but an AudioBuffer. */
  sample_rate?: number;
  language?: string;
  seed?: number;
  final?: boolean;
}

export interface Utterance extends Chunk {
  text?: string;
  /** A speech engine's own timing message, or a list of them. */
  alignment?: unknown;
  engine?: string;
  act?: string;
  scorer?: "default" | "hmm";
  fps?: number;
  explain?: boolean;
  flush?: boolean;
  timed?: boolean;
  /** Wait for `play`. */
  hold?: boolean;
}

export type PlanRequest =
  ({ type: "speak" } & Utterance) | ({ type: "listen"; now?: number } & Chunk);

export type ControlRequest =
  | ({ type: "state"; state: State; fps?: number } & Addressed & MotionOptions)
  | ({ type: "play"; at?: number } & Addressed)
  | ({ type: "pause" | "cancel" } & Addressed);

export interface Plan extends Required<Addressed> {
  type: "plan";
  final: boolean;
  words: Word[];
  gestures: Gesture[];
  angles?: Angles;
  moves?: [start: number, end: number, pitch: number, yaw: number, roll: number][];
  heard?: [start: number, end: number];
  hold?: boolean;
  now?: number;
}

export interface Ok extends Required<Addressed> {
  type: "ok";
  angles?: Angles;
}

export interface Pong {
  type: "pong";
  run: string;
  versions: Record<string, string>;
  styles: string[];
  counts: Record<string, number>;
  latency_ms: Record<string, number>;
}

/** What a request rejects with. It has no `code` if the connection was lost. */
export interface NodError extends Error {
  code?:
    | "bad_request"
    | "too_large"
    | "busy"
    | "expired"
    | "internal"
    | "timeout"
    | "unsupported_version";
}

export interface Speech {
  readonly id: string | null;
  readonly words: readonly Word[];
  readonly gestures: readonly Gesture[];
  at(time: number): Pose;
}

/** One agent's events to its head's pose. Whatever an event changes, the head never jumps. */
export class NodPlayer {
  /** `clock` gives seconds. Until its first event the head idles, by `ambient` times the usual. */
  constructor(options?: { clock?: () => number; ambient?: number; seed?: number });
  clock: () => number;
  /** The utterance that started last. */
  readonly speech: Speech | null;
  /** Take an event, or a whole plan with `angles`. Anything else is ignored. */
  feed(message: unknown): void;
  /** Say that `at` seconds of an utterance's audio have been played. */
  play(id?: string | null, at?: number): void;
  /** Ease out of an utterance, and keep it for `play` to resume. */
  pause(id?: string | null): void;
  /** Ease out of one utterance or, with no `id`, all, and forget them. */
  cancel(id?: string | null): void;
  setState(state: State): void;
  /** Keep an utterance in step with an element, until it follows another. */
  follow(media: HTMLMediaElement, id?: string | null): void;
  pose(now?: number): Pose;
  /** How far into `speech` the clock is, or null if nothing is being said. */
  time(now?: number): number | null;
}

/** Feeds a player from `agent-nod bridge websocket`, and reconnects. Dispatches `open` and `close`. */
export class NodLink extends EventTarget {
  /** `url` defaults to the bridge that served the module, or else to ws://127.0.0.1:5872. */
  constructor(
    player: Pick<NodPlayer, "feed" | "cancel">,
    options?: { url?: string | URL; agent?: string },
  );
  /** Resolves once the bridge and the service are up, however long that takes. */
  readonly ready: Promise<void>;
  /** Rejects with a `NodError`. */
  request(message: PlanRequest): Promise<Plan>;
  request(message: ControlRequest): Promise<Ok>;
  request(message: { type: "ping" }): Promise<Pong>;
  request(message: PlanRequest | ControlRequest | { type: "ping" }): Promise<Plan | Ok | Pong>;
  /** A `speak` with `audio` of any length. */
  speak(utterance: Utterance): Promise<Plan & { id: string }>;
  close(): void;
}
