// The demo's timeline: each word with its score, and the head's angles beneath on a fixed scale.
// Only what is near the view is drawn, so a long take costs no more than a short one.

const MARGIN = 12;
const SECONDS_IN_VIEW = 6.5;
const MIN_PIXELS_PER_SECOND = 170;
const PIXELS_PER_DEGREE = 3.2;
const TICKS = [-10, 0, 10, 20];
const ROWS = { scores: 32, words: 34, rest: 98, bottom: 180 };
const BAR_HEIGHT = 19;
const FPS = 60;

const y = (degrees) => ROWS.rest + PIXELS_PER_DEGREE * degrees;

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

export class Timeline {
  #box;
  #take = null;
  #loudness;
  #scale = 1;
  #drawn = [0, 0]; // from and to, in pixels
  #words = []; // by index, where drawn
  #current = null;
  #playhead = null;

  constructor(box, axis) {
    this.#box = box;
    for (const tick of TICKS)
      add(axis, "text", { class: "note", x: 34, y: y(tick) + 4 }, `${tick}°`);
    box.addEventListener("scroll", () => this.#keepDrawn());
    addEventListener("resize", () => this.#take && this.#draw());
  }

  /** Show a take, which may have grown. `loudness(time)` stands in for words if it has none. */
  show(take, loudness) {
    if (take !== this.#take) this.#box.scrollLeft = 0;
    [this.#take, this.#loudness] = [take, loudness];
    this.#draw();
  }

  /** Move the playhead, which null hides, and light a word. */
  follow(time, index) {
    if (!this.#take) return;
    if (time !== null) {
      this.#box.scrollLeft = this.#x(time) - this.#box.clientWidth / 2;
      this.#keepDrawn();
    }
    this.#playhead.setAttribute("transform", `translate(${time === null ? -10 : this.#x(time)})`);
    if (this.#words[index] === this.#current) return;
    this.#current?.classList.remove("current");
    (this.#current = this.#words[index])?.classList.add("current");
  }

  #x(time) {
    return MARGIN + time * this.#scale;
  }

  #keepDrawn() {
    const [{ scrollLeft, clientWidth }, [from, to]] = [this.#box, this.#drawn];
    if (this.#take && (scrollLeft < from || scrollLeft + clientWidth > to)) this.#draw();
  }

  #draw() {
    const [take, { scrollLeft, clientWidth }] = [this.#take, this.#box];
    this.#scale = Math.max(clientWidth / SECONDS_IN_VIEW, MIN_PIXELS_PER_SECOND);
    this.#drawn = [scrollLeft - clientWidth / 2, scrollLeft + 2 * clientWidth];
    const [from, to] = this.#drawn.map((x) => Math.min(Math.max(x / this.#scale, 0), take.end));
    const width = Math.max(Math.floor(this.#x(take.end) + MARGIN), clientWidth);
    const svg = add(new DocumentFragment(), "svg", { width, height: ROWS.bottom });
    const [x1, x2] = this.#drawn;
    for (const tick of TICKS) add(svg, "line", { class: "grid", x1, x2, y1: y(tick), y2: y(tick) });
    if (take.words.length) this.#drawWords(svg, from, to);
    else this.#drawSound(svg, from, to);
    this.#drawAngles(svg, from, to);
    this.#playhead = add(svg, "line", {
      class: "playhead",
      y1: 4,
      y2: ROWS.bottom - 4,
      transform: "translate(-10)",
    });
    this.#box.replaceChildren(svg);
  }

  #drawWords(svg, from, to) {
    const { words, gestures } = this.#take;
    const highest = words.reduce((most, { score = 0 }) => Math.max(most, score), 0.1);
    const moved = new Set(gestures.map(({ word }) => word));
    this.#words = words.map(({ text, start, end, score }, index) => {
      if (end < from - 1 || start > to) return null;
      const group = add(svg, "g", { class: moved.has(index) ? "moved" : "" });
      const [left, right] = [this.#x(start), this.#x(end)];
      const [span, x] = [
        { x: left + 1, width: Math.max(right - left - 2, 1), rx: 3 },
        (left + right) / 2,
      ];
      add(group, "rect", { class: "word", ...span, y: ROWS.words, height: 22 });
      add(group, "text", { class: "label", x, y: ROWS.words + 15.5 }, text);
      if (score !== undefined) {
        const height = 1 + (BAR_HEIGHT * score) / highest;
        add(group, "rect", { class: "score", ...span, y: ROWS.scores - height, height });
        add(
          group,
          "text",
          { class: "note", x, y: ROWS.scores - height - 3 },
          `${Math.round(100 * score)}%`,
        );
      }
      return group;
    });
  }

  #drawSound(svg, from, to) {
    let d = "";
    for (let step = Math.floor(from * 40); step < to * 40; step++) {
      const reach = 0.5 + 20 * (this.#loudness?.(step / 40) ?? 0);
      d += `M${this.#x(step / 40)} ${ROWS.scores - reach}v${2 * reach}`;
    }
    add(svg, "path", { class: "sound", d });
  }

  #drawAngles(svg, from, to) {
    const first = Math.floor(from * FPS);
    const times = Array.from(
      { length: Math.ceil(to * FPS) - first + 1 },
      (_, at) => (first + at) / FPS,
    );
    const poses = times.map((time) => this.#take.at(time));
    for (const axis of ["roll", "yaw", "pitch"]) {
      const points = times.map((time, at) => [
        this.#x(time).toFixed(1),
        y(poses[at][axis]).toFixed(1),
      ]);
      add(svg, "polyline", { class: axis, points });
    }
    for (const { function: purpose, stroke, amplitude } of this.#take.gestures) {
      if (stroke < from - 1 || stroke > to) continue;
      const place = { class: "note gesture", x: Math.max(this.#x(stroke), 44), y: ROWS.bottom - 5 };
      add(svg, "text", place, `${purpose} ${amplitude.toFixed(1)}°`);
    }
  }
}
