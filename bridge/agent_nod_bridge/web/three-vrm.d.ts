import type { NodPlayer } from "./agent-nod.js";

/** What is used of three-vrm's `VRM`. */
export interface Vrm {
  meta: { metaVersion: string };
  humanoid: { getNormalizedBoneNode(name: "neck" | "head"): object | null };
  update(seconds: number): void;
}

/**
 * Add the player's pose to whatever else moves the avatar, in each `vrm.update()`. The neck takes
 * the share `neck` of the turn (0.4), and the head the rest. Returns a function that undoes this.
 */
export function driveHead(
  vrm: Vrm,
  player: Pick<NodPlayer, "pose">,
  options?: { neck?: number },
): () => void;
