// The words beneath the head. They scroll by whole lines.

export class Captions {
  #box;
  #take = null;
  #current = null;

  constructor(box) {
    this.#box = box;
  }

  /** Show a take, which may have grown since the last call. */
  show(take) {
    const box = this.#box;
    if (take !== this.#take) {
      box.replaceChildren();
      [this.#take, box.scrollTop] = [take, 0];
    }
    for (const { text } of take.words.slice(box.children.length)) {
      box.append(Object.assign(document.createElement("span"), { textContent: text }), " ");
    }
    for (const { word } of take.gestures) box.children[word]?.classList.add("moved");
  }

  light(index) {
    const [box, span] = [this.#box, this.#box.children[index]];
    if (span === this.#current) return;
    this.#current?.classList.remove("current");
    this.#current = span;
    if (!span) return;
    span.classList.add("current");
    const height = parseFloat(getComputedStyle(box).lineHeight);
    box.scrollTop = height * Math.round(span.offsetTop / height);
  }
}
