// Moves the head of a TalkingHead avatar (npm @met4citizen/talkinghead) as a NodPlayer says.

const RADIANS = Math.PI / 180;
const OWN_CHANNELS = ["headRotateX", "headRotateY", "headRotateZ"];
const RESTING_PITCH = 0.07; // radians; a head that is quite upright looks haughty
const HEAD_ON_NECK = 0.2; // radians of pitch, at which TalkingHead's eye contact looks level
const WIDEST_TURN = 0.8; // radians toward the viewer
const WIDEST_TWIST = 0.9; // radians by which the neck makes up for the body
const HANDOVER_MS = 700;

/**
 * Take over from TalkingHead's own head motion, which is random or follows loudness. Its eyes,
 * lips and body go on as before, in streaming mode too. With `steady`, the neck keeps the head
 * toward the viewer as the body sways, except during a `lookAt` or an animation of yours.
 * Returns a function that gives the head back.
 */
export function driveHead(head, player, { steady = true } = {}) {
  const { updatePoseDelta, lookAtCamera } = head;
  const setOwnChannels = (realtime) => {
    for (const name of OWN_CHANNELS) {
      Object.assign(head.mtAvatar[name], { realtime, needsUpdate: true });
    }
  };
  let [hold, then] = [1, head.animClock];

  // Each utterance starts with this, and its turn of up to 30° would hide a first nod or shake.
  if (steady) head.lookAtCamera = (milliseconds) => head.makeEyeContact(milliseconds);
  // This runs once the body is posed, and before hair and clothes follow it.
  head.updatePoseDelta = () => {
    updatePoseDelta.call(head);
    setOwnChannels(0);
    head.volumeHeadCurrent = head.volumeHeadTarget = head.volumeMax = 0;
    const free = head.mixer || head.animQueue.some(({ template }) => template.name === "lookat");
    hold = clamp(hold + ((free ? -1 : 1) * (head.animClock - then)) / HANDOVER_MS, 0, 1);
    then = head.animClock;
    if (steady) faceViewer(head, 0.5 - 0.5 * Math.cos(Math.PI * hold));
    const { pitch, yaw, roll } = player.pose();
    head.objectHead.quaternion.multiply(
      turn(head, pitch * RADIANS, yaw * RADIANS, -roll * RADIANS),
    );
  };
  return () => {
    Object.assign(head, { updatePoseDelta, lookAtCamera });
    setOwnChannels(null);
  };
}

const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** A quaternion, made of clones so that this file need not import three. */
function turn({ armature }, x, y, z) {
  return armature.quaternion.clone().setFromEuler(armature.rotation.clone().set(x, y, z, "YXZ"));
}

/** Set the head upright and toward the viewer, by `amount` from 0 to 1. */
function faceViewer(head, amount) {
  const { armature, objectNeck: neck, objectHead: skull } = head;
  const inWorld = (bone) => bone.getWorldQuaternion(bone.quaternion.clone());
  const onNeck = turn(head, HEAD_ON_NECK, 0, 0);
  const wanted = inWorld(neck.parent)
    .invert()
    .multiply(inWorld(armature))
    .multiply(turn(head, RESTING_PITCH - HEAD_ON_NECK, bearing(head), 0));
  const twist = Math.min(neck.quaternion.angleTo(wanted), WIDEST_TWIST);
  neck.quaternion.rotateTowards(wanted, amount * twist);
  skull.quaternion.slerp(onNeck, amount);
}

/** The angle from straight ahead to whom the avatar speaks to, or else to the camera. */
function bearing({ armature, avatar, camera, opt, speakTo }) {
  const ignoresCamera = avatar.avatarIgnoreCamera ?? opt.avatarIgnoreCamera;
  const viewer = speakTo?.objectHead ?? speakTo ?? (ignoresCamera ? null : camera);
  if (!viewer) return 0;
  const place = armature.position.clone();
  const { x, z } = armature.worldToLocal(viewer.getWorldPosition?.(place) ?? place.copy(viewer));
  return clamp(Math.atan2(x, Math.abs(z)), -WIDEST_TURN, WIDEST_TURN);
}
