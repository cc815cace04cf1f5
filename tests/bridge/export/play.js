// node play.js CLIP FPS [AVATAR]: prints the validator's complaints, and each frame as three.js
// plays it: the neck's and the head's quaternions in the world.
import { readFileSync } from "node:fs";
import { VRMLoaderPlugin } from "@pixiv/three-vrm";
import { createVRMAnimationClip, VRMAnimationLoaderPlugin } from "@pixiv/three-vrm-animation";
import validator from "gltf-validator";
import { AnimationMixer, LoopOnce, Quaternion } from "three";
import { BVHLoader } from "three/addons/loaders/BVHLoader.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [path, fps, avatar] = process.argv.slice(2);
const bytes = (file) => new Uint8Array(readFileSync(file));
const loader = new GLTFLoader()
  .register(() => ({ name: "no pictures in Node", loadTexture: async () => null }))
  .register((parser) => new VRMLoaderPlugin(parser))
  .register((parser) => new VRMAnimationLoaderPlugin(parser));
const load = (file) => loader.parseAsync(bytes(file).buffer, "");

let root, clip, vrm, complaints = [];
if (path.endsWith(".bvh")) {
  const bvh = new BVHLoader().parse(readFileSync(path, "utf8"));
  [root, clip] = [bvh.skeleton.bones[0], bvh.clip];
} else {
  const { issues } = await validator.validateBytes(bytes(path));
  complaints = issues.messages.filter(({ severity }) => severity <= 1); // errors and warnings
  const gltf = await load(path);
  [root, clip] = [gltf.scene, gltf.animations[0]];
  if (avatar) {
    vrm = (await load(avatar)).userData.vrm;
    [root, clip] = [vrm.scene, createVRMAnimationClip(gltf.userData.vrmAnimations[0], vrm)];
  }
}

const mixer = new AnimationMixer(root);
Object.assign(mixer.clipAction(clip), { loop: LoopOnce, clampWhenFinished: true }).play();
const frames = Array.from({ length: Math.round(clip.duration * fps) + 1 }, (_, frame) => {
  mixer.update(frame && 1 / fps);
  vrm?.update(1 / fps);
  const bones = ["Neck", "Head"].map((name) => root.getObjectByName(name));
  return bones.map((bone) => bone.getWorldQuaternion(new Quaternion()).toArray());
});
console.log(JSON.stringify({ complaints, frames }));
