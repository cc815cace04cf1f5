// The demo's head: a small 3D model, turned about the top of the neck and drawn into head.svg.
// Its x runs to the viewer's right, y down and z toward the viewer, from between the ears.

const { PI, abs, cos, hypot, max, sin, sqrt, tanh } = Math;
const radians = (degrees) => (degrees * PI) / 180;
const steps = (from, to, count) =>
  Array.from({ length: count + 1 }, (_, index) => from + ((to - from) * index) / count);

const PIVOT = { y: 70, z: -26 };
const RESTING = { pitch: -1, yaw: 10, roll: -1 }; // a nod reads best from a little to one side
const WIDEST = { pitch: 50, yaw: 42, roll: 35 }; // past these, the drawing would come apart
const CAMERA = 1100;
const CROWN = -104;
const CHIN = 118;

/** The skull's level cut at `y`: an ellipse that narrows and moves forward toward the chin. */
function section(y) {
  const reach = y < 0 ? y / CROWN : y / CHIN;
  const fullness = sqrt(max(1 - reach ** (y < 0 ? 2 : 2.2), 1e-6));
  return { width: 90 * fullness, depth: 96 * fullness, centre: y < 0 ? 0 : 58 * reach ** 2 };
}

/** The point of the face at (x, y), lifted off the skin by `lift`. */
function onFace(x, y, lift = 0) {
  const { width, depth, centre } = section(y);
  return [x, y, centre + depth * sqrt(max(1 - (x / width) ** 2, 0)) + lift];
}

/** The point of the skull at height `y`, `degrees` round from the nose. */
function onSkull(degrees, y, scale = 1) {
  const { width, depth, centre } = section(y);
  const point = [width * sin(radians(degrees)), y, centre + depth * cos(radians(degrees))];
  return point.map((value) => value * scale);
}

/** Points along a chain of cubic Bézier curves, given as x0, y0, x1, y1, ... */
function bezier(...numbers) {
  const points = [];
  for (let first = 0; first + 7 < numbers.length; first += 6) {
    for (const t of steps(0, 1, 14)) {
      const weights = [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3];
      const blend = (axis) =>
        weights.reduce((sum, w, i) => sum + w * numbers[first + 2 * i + axis], 0);
      points.push([blend(0), blend(1)]);
    }
  }
  return points;
}

const oval = (x, y, width, height = width) =>
  steps(0, 2 * PI, 36).map((angle) => [x + width * cos(angle), y + height * sin(angle)]);
const painted = (points, lift = 0) => points.map(([x, y]) => onFace(x, y, lift));

/** Points on the skull down to `bottom`, less the middle ones, which never reach its outline. */
function shell(bottom, scaleAt) {
  const levels = steps(0, PI, 32).map((turn) => CROWN + ((bottom - CROWN) * (1 - cos(turn))) / 2);
  return levels
    .flatMap((y) => steps(-180, 170, 35).map((degrees) => onSkull(degrees, y, scaleAt(y))))
    .filter(([x, y]) => hypot(x, y) > 72);
}

const SKULL = shell(CHIN, () => 1);
const HAIR = shell(36, (y) => 1.15 - 0.16 * (max(y + 40, 0) / 76) ** 3);
// In (degrees round the skull, y): from the nape, over the ear, up to the parting and down again.
const HAIRLINE = bezier(
  ...[-130, 40, -110, 36, -90, 30, -78, 32],
  ...[-72, 16, -68, 0, -62, -16],
  ...[-36, -18, 4, -34, 22, -68],
  ...[30, -46, 46, -24, 64, -10],
  ...[76, 4, 100, 14, 130, 20],
);
const STRANDS = [
  bezier(20, -80, -4, -62, -36, -46, -70, -38),
  bezier(10, -93, -20, -86, -50, -74, -84, -60),
  bezier(34, -78, 44, -64, 52, -52, 62, -42),
].map((strand) => strand.map(([degrees, y]) => onSkull(degrees, y, 1.08)));
const NOSE = bezier(7, 22, 8, 32, 13, 40, 11, 47, 10, 52, 2, 54, -6, 52).map(([x, y]) =>
  onFace(x - 3, y, max(17 - abs(y - 45) * 0.75 - max(6 - x, 0), 0)),
);

/** The degrees that are drawn for a pose: true while they are small, and never too wide. */
function viewOf(pose) {
  const drawn = (axis) => WIDEST[axis] * tanh((pose[axis] + RESTING[axis]) / WIDEST[axis]);
  const [pitch, yaw, roll] = ["pitch", "yaw", "roll"].map(drawn);
  return { pitch, yaw, roll, lean: 0.8 * roll }; // the neck bends, and carries the head sideways
}

/** The function from a point of the head to the picture. */
function projection(view) {
  const [pitch, yaw, roll] = [view.pitch, view.yaw, view.roll].map(radians);
  const turning =
    (angle, c = cos(angle), s = sin(angle)) =>
    (a, b) => [a * c + b * s, b * c - a * s];
  const [nod, turn, tilt] = [turning(pitch), turning(yaw), turning(-roll)];
  return ([x, y, z]) => {
    [y, z] = nod(y - PIVOT.y, z - PIVOT.z);
    [x, z] = turn(x, z);
    [x, y] = tilt(x, y);
    const scale = CAMERA / (CAMERA - z - PIVOT.z);
    return [x * scale + view.lean, (y + PIVOT.y) * scale];
  };
}

/** The convex outline of points in the picture, by Andrew's monotone chain. */
function outline(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const turnsLeft = (a, b, c) => (b[0] - a[0]) * (c[1] - a[1]) > (b[1] - a[1]) * (c[0] - a[0]);
  const half = (run) => {
    const chain = [];
    for (const point of run) {
      while (chain.length > 1 && !turnsLeft(chain.at(-2), chain.at(-1), point)) chain.pop();
      chain.push(point);
    }
    return chain;
  };
  return [...half(sorted), ...half(sorted.reverse())];
}

const nearSide = (yaw) => (yaw < 0 ? 1 : -1);

/** The head's larger shapes, as lines in the picture. */
function masses({ yaw, lean }, project) {
  const facing = HAIRLINE.filter(([degrees]) => abs(degrees + yaw) < 92);
  const hairline = facing.map(([degrees, y]) => project(onSkull(degrees, y, 1.02)));
  const [[, left], [, right]] = [hairline[0], hairline.at(-1)];
  const earring = (side) => {
    const [x, y] = project([side * 92, 45, -2]);
    return oval(x, y + 11, 7, 11);
  };
  const neck = [
    ...bezier(-40 + 1.6 * lean, 50, -40, 125, -36, 143, -64, 150),
    [-40, 200],
    [40, 200],
    ...bezier(60, 150, 32, 143, 36, 125, 36 + 1.6 * lean, 50),
  ];
  return {
    face: [outline(SKULL.map(project))],
    hair: [outline(HAIR.map(project))],
    fringe: [[...hairline, [200, right], [200, -250], [-200, -250], [-200, left]]],
    bun: [oval(...project([0, -120, -54]), 48, 44)],
    neck: [neck],
    earring: [earring(nearSide(yaw))],
    "far-earring": [earring(-nearSide(yaw))],
  };
}

/** The head's features, as lines in its own space. */
function features({ pitch, yaw }, { mouth = 0, blink = 0, away = 0 }) {
  const pair = (draw) => [-1, 1].map(draw);
  const mirrored = (side, points) => points.map(([x, y]) => [side * x, y]);
  const lid = (side, bulge) => mirrored(side, bezier(18, 16, 22, bulge, 46, bulge, 52, 13));
  const upperLid = (side) => lid(side, -3 + 29 * blink);
  // The eyes turn against the head to stay on the viewer, or with it to look away.
  const gazeX = -0.2 * yaw + away * 8 * tanh((yaw - RESTING.yaw) / 4);
  const gazeY = 12.4 - 0.12 * pitch - away * 4;
  const inEyes = (x, y, radius) =>
    pair((side) => painted(oval(side * 34.5 + gazeX + x, gazeY + y, radius)));
  const ear = (side, size) =>
    oval(0, 0, 13 * size, 20 * size).map(([out, y]) => {
      return [side * (94 + out * 0.8 - y * 0.15), 28 + y, -4 - out * 0.7];
    });
  const [corner, top, bottom] = [24 - 4 * mouth, 78 - 6 * mouth, 78.5 + 19 * mouth];
  const lip = (y) => bezier(-corner, 69, -13, y, 13, y, corner, 69);
  return {
    strands: STRANDS,
    "near-ear": [ear(nearSide(yaw), 1)],
    "ear-fold": [ear(nearSide(yaw), 0.5)],
    "far-ear": [ear(-nearSide(yaw), 1)],
    "far-fold": [ear(-nearSide(yaw), 0.5)],
    cheeks: pair((side) => painted(oval(side * 49, 48, 17, 11))),
    brows: pair((side) => painted(mirrored(side, bezier(20, -13, 29, -19, 42, -19, 52, -11)), 2)),
    eyes: pair((side) => painted([...upperLid(side), ...lid(side, 26).reverse()])),
    lashes: pair((side) => painted([...upperLid(side), [side * 56, 10]])),
    irises: inEyes(0, 0, 10.6),
    pupils: inEyes(0, 0, 5.8),
    glints: inEyes(3.4, -3.8, 2.6),
    nose: [NOSE],
    mouth: [painted([...lip(top), ...lip(bottom).reverse()], 2)],
    teeth: [painted(oval(0, 68, 22, 9 * mouth ** 0.2), 2)],
    tongue: [painted(oval(0, 94, 13, 10))],
  };
}

/** Draw into head.svg's root. From 0 to 1, `mouth` opens, `blink` shuts and `away` looks off. */
export function drawHead(svg, pose, face = {}) {
  const view = viewOf(pose);
  const project = projection(view);
  // Both ears are behind the face, and the nearer one comes over it as the head turns.
  svg
    .getElementById("near-side")
    .setAttribute("opacity", Math.min(abs(view.yaw) / 6, 1).toFixed(2));
  const draw = (id, lines) => {
    const path = lines.map((line) => `M${line.flat().map((value) => value.toFixed(2))}`);
    svg.getElementById(id).setAttribute("d", path.join(""));
  };
  for (const [id, lines] of Object.entries(masses(view, project))) draw(id, lines);
  for (const [id, lines] of Object.entries(features(view, face))) {
    draw(
      id,
      lines.map((line) => line.map(project)),
    );
  }
}
