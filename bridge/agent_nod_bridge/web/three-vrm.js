// Moves the head of a VRM avatar (npm @pixiv/three-vrm) as a NodPlayer says.

const RADIANS = Math.PI / 180;

/**
 * Add the player's pose to whatever else moves the avatar, in each `vrm.update()`. The neck takes
 * the share `neck` of the turn, and the head the rest. Returns a function that undoes this.
 */
export function driveHead(vrm, player, { neck = 0.4 } = {}) {
  const [neckBone, headBone] = ["neck", "head"].map((name) =>
    vrm.humanoid.getNormalizedBoneNode(name),
  );
  const bones = neckBone ? [neckBone, headBone] : [headBone];
  const shares = neckBone ? [neck, 1 - neck] : [1];
  const forward = vrm.meta.metaVersion === "0" ? -1 : 1; // along z
  // Cloned, so that this file need not import three.
  const [angles, turn, part] = [headBone.rotation, headBone.quaternion, headBone.quaternion].map(
    (each) => each.clone(),
  );
  const { update } = vrm;
  vrm.update = (seconds) => {
    const { pitch, yaw, roll } = player.pose();
    angles.set(forward * pitch * RADIANS, yaw * RADIANS, -forward * roll * RADIANS, "YXZ");
    turn.setFromEuler(angles);
    const before = bones.map((bone) => bone.quaternion.clone());
    bones.forEach((bone, at) => bone.quaternion.multiply(part.identity().slerp(turn, shares[at])));
    update.call(vrm, seconds); // copies these bones to the ones that are drawn
    bones.forEach((bone, at) => bone.quaternion.copy(before[at])); // or the turns would add up
  };
  return () => void (vrm.update = update);
}
