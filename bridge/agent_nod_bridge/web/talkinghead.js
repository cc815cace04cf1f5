// Moves the head of a TalkingHead avatar (npm @met4citizen/talkinghead) as a NodPlayer says.

const CHANNELS = { headRotateX: ["pitch", 1], headRotateY: ["yaw", 1], headRotateZ: ["roll", -1] };

/**
 * Take over from TalkingHead's own head motion, which is random or follows loudness. Its eyes,
 * lips and body go on as before, in streaming mode too. Returns a function that gives it back.
 */
export function driveHead(head, player) {
  const previous = head.opt.update;
  const set = (value) => {
    for (const [name, channel] of Object.entries(CHANNELS)) {
      Object.assign(head.mtAvatar[name], { realtime: value(...channel), needsUpdate: true });
    }
  };
  head.opt.update = (milliseconds) => {
    previous?.(milliseconds);
    // What is set now is drawn in the next frame.
    const pose = player.pose(player.clock() + milliseconds / 1000);
    set((axis, sign) => (sign * pose[axis] * Math.PI) / 180);
    head.volumeHeadCurrent = head.volumeHeadTarget = head.volumeMax = 0;
  };
  return () => {
    head.opt.update = previous;
    set(() => null);
  };
}
