// The demo's timeline: each word with its score, and the head's angles beneath.

const MARGIN = 20;
const MIN_PIXELS_PER_SECOND = 190;
const ROWS = { scores: 54, words: 58, rest: 114, labels: 176, bottom: 184 };
const BAR_HEIGHT = 36;
const CURVE_HEIGHT = 46;

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

/** Draw a take into `box`. Returns an element for each word, and a way to move the playhead. */
export function drawTimeline(box, take) {
  const scale = Math.max((box.clientWidth - 2 * MARGIN) / (take.end || 1), MIN_PIXELS_PER_SECOND);
  const x = (time) => MARGIN + time * scale;
  box.replaceChildren();
  const svg = add(box, "svg", { width: Math.floor(x(take.end) + MARGIN), height: ROWS.bottom });
  const words = drawWords(svg, take, x);
  drawAngles(svg, take, x);
  const playhead = add(svg, "line", { class: "playhead", y1: 6, y2: ROWS.labels - 12 });
  const follow = (time) => {
    playhead.setAttribute("transform", `translate(${time === null ? -10 : x(time)})`);
    if (time !== null) box.scrollLeft = x(time) - box.clientWidth / 2;
  };
  return { words, follow };
}

function drawWords(svg, { words }, x) {
  const highest = words.reduce((most, { score = 0 }) => Math.max(most, score), 0.1);
  return words.map(({ text, start, end, score }) => {
    const group = add(svg, "g", {});
    const span = { x: x(start) + 1, width: Math.max(x(end) - x(start) - 2, 1), rx: 3 };
    const middle = x((start + end) / 2);
    add(group, "rect", { class: "word", ...span, y: ROWS.words, height: 24 });
    add(group, "text", { class: "label", x: middle, y: ROWS.words + 16.5 }, text);
    if (score !== undefined) {
      const height = 1 + (BAR_HEIGHT * score) / highest;
      const y = ROWS.scores - height;
      add(group, "rect", { class: "score", ...span, y, height });
      add(group, "text", { class: "note", x: middle, y: y - 4 }, `${Math.round(100 * score)}%`);
    }
    return group;
  });
}

function drawAngles(svg, take, x) {
  const times = Array.from({ length: Math.ceil(take.end * 60) + 1 }, (_, frame) => frame / 60);
  const poses = times.map((time) => take.at(time));
  const range = poses.reduce(
    (most, { pitch, yaw }) => Math.max(most, pitch, 1.5 * Math.abs(yaw)),
    10,
  );
  for (const axis of ["roll", "yaw", "pitch"]) {
    const y = (frame) => ROWS.rest + (CURVE_HEIGHT * poses[frame][axis]) / range;
    add(svg, "polyline", { class: axis, points: times.map((time, frame) => [x(time), y(frame)]) });
  }
  for (const { function: purpose, stroke, amplitude } of take.gestures) {
    const place = { class: "note", x: Math.max(x(stroke), 44), y: ROWS.labels };
    add(svg, "text", place, `${purpose} ${amplitude.toFixed(1)}°`);
  }
}
