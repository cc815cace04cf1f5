"""The npm package, its three-vrm helper, and the page that docs/avatar.md builds with them."""

import json
import struct
import subprocess
import tomllib

import numpy as np
import pytest
import soundfile

from ..adapters import rigs
from .pages import NODE_MODULES, ROOT, WEB, bridge_to, snippets

TYPED = """
import type { VRM } from "@pixiv/three-vrm";
import { NodLink, NodPlayer, type Pose } from "agent-nod";
import { driveHead as driveTalkingHead } from "agent-nod/talkinghead";
import { driveHead } from "agent-nod/three-vrm";

declare const vrm: VRM, audio: AudioBuffer;
const player = new NodPlayer({ ambient: 0 });
const link = new NodLink(player, { agent: "ada" });
const undo: (() => void)[] = [driveHead(vrm, player, { neck: 0.3 }), driveTalkingHead({}, player)];
const { id, gestures } = await link.speak({ text: "Yes.", audio, hold: true });
player.play(id, gestures[0].stroke);
const pose: Pose = player.pose();
const styles: string[] = (await link.request({ type: "ping" })).styles;
// @ts-expect-error
await link.request({ type: "state", state: "asleep" });
// @ts-expect-error
await link.speak({ text: 3 });
"""
# Where the nose and the crown point for each pose, with the avatar turned to face +z.
POINT = """async ([file, poses]) => {
  const { Quaternion, Vector3 } = await import("three");
  const { GLTFLoader } = await import("three/addons/loaders/GLTFLoader.js");
  const { VRMLoaderPlugin, VRMUtils } = await import("@pixiv/three-vrm");
  const { driveHead } = await import("agent-nod/three-vrm");
  const loader = new GLTFLoader().register((parser) => new VRMLoaderPlugin(parser));
  const { vrm } = (await loader.loadAsync(file)).userData;
  VRMUtils.rotateVRM0(vrm);
  const turnOf = (name) => vrm.humanoid.getRawBoneNode(name).getWorldQuaternion(new Quaternion());
  const [head, neck] = [turnOf("head"), turnOf("neck")];
  let pose;
  driveHead(vrm, { pose: () => pose });
  return poses.map(([pitch, yaw, roll]) => {
    pose = { pitch, yaw, roll };
    for (let frame = 0; frame < 3; frame++) vrm.update(0.02);
    const turn = turnOf("head").multiply(head.clone().invert());
    const point = (...axis) => new Vector3(...axis).applyQuaternion(turn).toArray();
    const share = turnOf("neck").angleTo(neck) / turnOf("head").angleTo(head);
    return [vrm.meta.metaVersion, point(0, 0, 1), point(0, 1, 0), share];
  });
}"""


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    """A `node_modules` with what `npm pack` builds, beside three-vrm."""
    rigs.require(NODE_MODULES.is_dir(), "three-vrm")
    folder = tmp_path_factory.mktemp("app")
    (folder / "package.json").write_text('{"type": "module"}')
    subprocess.run(["npm", "pack", WEB], cwd=folder, check=True)
    install = "npm", "install", "--offline", "--no-audit", *folder.glob("*.tgz")
    subprocess.run(install, cwd=folder, check=True)
    for name in ("three", "@pixiv", "@types"):
        (folder / "node_modules" / name).symlink_to(NODE_MODULES / name)
    return folder / "node_modules"


def test_the_package_is_the_library_alone(modules):
    parts, package = ("agent-nod", "talkinghead", "three-vrm"), modules / "agent-nod"
    wanted = {part + suffix for part in parts for suffix in (".js", ".d.ts")}
    assert {file.name for file in package.iterdir()} == wanted | {
        "LICENSE",
        "README.md",
        "package.json",
    }
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert json.loads((package / "package.json").read_bytes())["version"] == project["version"]


def test_its_types_pass_strict_typescript(modules):
    (modules.parent / "app.ts").write_text(TYPED)
    flags = "--strict --noEmit --target es2022 --module esnext --moduleResolution bundler".split()
    subprocess.run([NODE_MODULES / ".bin/tsc", *flags, "app.ts"], cwd=modules.parent, check=True)


def as_vrm0(vrm1):
    """The same skeleton in the older format, which faces the other way."""
    size = struct.unpack_from("<I", vrm1, 12)[0]
    gltf = json.loads(vrm1[20 : 20 + size])
    bones = gltf["extensions"]["VRMC_vrm"]["humanoid"]["humanBones"]
    humanoid = {"humanBones": [{"bone": name, **bone} for name, bone in bones.items()]}
    gltf["extensions"] = {"VRM": {"specVersion": "0.0", "meta": {}, "humanoid": humanoid}}
    gltf["extensionsUsed"] = ["VRM"]
    gltf["nodes"].append({"children": gltf["scenes"][0]["nodes"], "rotation": [0, 1, 0, 0]})
    gltf["scenes"][0]["nodes"] = [len(gltf["nodes"]) - 1]
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    body = struct.pack("<I4s", len(text), b"JSON") + text + vrm1[20 + size :]
    return struct.pack("<4sII", b"glTF", 2, 12 + len(body)) + body


def test_the_manuals_avatar_speaks_and_nods(page, site, modules, server, voice, data, tmp_path):
    soundfile.write(tmp_path / "reply.wav", voice.samples, voice.rate)
    skeleton = data / "avatar/skeleton.vrm"
    (tmp_path / "old.vrm").write_bytes(as_vrm0(skeleton.read_bytes()))
    with bridge_to(server) as bridge:
        (html,) = snippets("avatar.md", "html")
        html = html.replace("NodLink(player", f"NodLink(player, {{ url: 'ws://{bridge.address}' }}")
        html = html.replace("</script>\n</html>", "window.seen = { vrm, player }</script>")
        files = {"index.html": html, "reply.txt": voice.text, "avatar.vrm": skeleton}
        page.set_viewport_size({"width": 200, "height": 150})
        page.goto(site(files | {"node_modules": modules}))
        page.wait_for_function("() => window.seen")
        page.click("button")
        page.wait_for_function("() => seen.vrm.humanoid.getRawBoneNode('head').rotation.x > 0.04")
        page.wait_for_function("() => seen.player.time() > 0")
        voice.check(*page.evaluate("[seen.player.speech.words, seen.player.speech.gestures]"))

    sine = np.sin(np.radians(10))
    for version, file in enumerate(["old.vrm", "avatar.vrm"]):
        nod, turn, tilt = page.evaluate(POINT, [file, (10 * np.eye(3)).tolist()])
        assert nod[0] == str(version)
        # The avatar's own left is +x.
        assert [-nod[1][1], turn[1][0], tilt[2][0]] == pytest.approx([sine] * 3, abs=1e-4)
        assert [nod[3], turn[3], tilt[3]] == pytest.approx([0.4] * 3, abs=1e-3)
