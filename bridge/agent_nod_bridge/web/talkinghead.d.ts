import type { NodPlayer } from "./agent-nod.js";

/**
 * Take over the head of a `TalkingHead` that shows its avatar. Unless `steady` is false, the head
 * stays toward the viewer as the body sways. Returns a function that gives it back.
 */
export function driveHead(
  head: object,
  player: Pick<NodPlayer, "pose">,
  options?: { steady?: boolean },
): () => void;
