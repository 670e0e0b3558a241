// The sentence on screen. It stays one text node, coloured with CSS highlights, so that marking
// never reorders right-to-left words or parts joined letters. Spans are [start, end) in code
// points; the DOM counts UTF-16 units, and only this file converts.

const BLANK = /^[\s\p{Cf}]+$/u;
const RIGHT_TO_LEFT = /[\p{Script=Arabic}\p{Script=Hebrew}]/u;

export const overlap = (a, b) => Boolean(a && b && a[0] < b[1] && b[0] < a[1]);
export const cover = (a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])];

export class Sentence {
  // onSelect gets a span, and whether it extends the last one.
  constructor(element, onSelect) {
    this.element = element;
    let pressed = false;
    element.addEventListener("mousedown", (event) => {
      pressed = event.button === 0 && event.detail < 2; // the first click has taken the word
      if (event.shiftKey || event.detail > 1) event.preventDefault();
    });
    document.addEventListener("mouseup", (event) => {
      if (!pressed) return;
      pressed = false;
      const span = this.takeSelection() ?? this.wordAt(event.clientX, event.clientY);
      if (span) onSelect(span, event.shiftKey);
    });
    element.addEventListener("keydown", (event) => this.move(event));
  }

  show(text, lang) {
    this.text = text;
    this.units = [0]; // where each code point starts
    for (const point of text) this.units.push(this.units.at(-1) + point.length);
    this.points = new Map(this.units.map((unit, point) => [unit, point]));
    this.letters = this.segments("grapheme", ({ segment }) => !BLANK.test(segment));
    this.words = this.segments("word", (one) => one.isWordLike || /\p{S}/u.test(one.segment));
    const leftward = this.words.filter((word) => RIGHT_TO_LEFT.test(this.slice(word))).length;
    this.element.dir = leftward && 2 * leftward >= this.words.length ? "rtl" : "ltr";
    this.element.lang = lang;
    this.element.textContent = text;
    this.steps = this.words;
    this.anchor = this.head = null;
    this.paint("cursor", []);
  }

  segments(granularity, wanted) {
    return [...new Intl.Segmenter(undefined, { granularity }).segment(this.text)]
      .filter(wanted)
      .map(({ index, segment }) => [index, index + segment.length].map((at) => this.points.get(at)));
  }

  slice([start, end]) {
    return this.text.slice(this.units[start], this.units[end]);
  }

  range([start, end]) {
    const range = new Range();
    range.setStart(this.element.firstChild, this.units[start]);
    range.setEnd(this.element.firstChild, this.units[end]);
    return range;
  }

  paint(name, spans, priority = 9) {
    const highlight = new Highlight(...spans.filter(Boolean).map((span) => this.range(span)));
    highlight.priority = priority;
    CSS.highlights.set(name, highlight);
  }

  // The browser's selection as whole letters with no blank at either end. A drag may end outside.
  takeSelection() {
    const selection = getSelection();
    if (selection.isCollapsed || !selection.containsNode(this.element.firstChild, true)) return null;
    const { startContainer, startOffset, endContainer, endOffset } = selection.getRangeAt(0);
    const node = this.element.firstChild;
    const start = startContainer === node ? startOffset : 0;
    const end = endContainer === node ? endOffset : this.text.length;
    selection.removeAllRanges();
    const touched = this.letters.filter(([from, to]) => this.units[to] > start && this.units[from] < end);
    return touched.length ? cover(touched[0], touched.at(-1)) : null;
  }

  wordAt(x, y) {
    const holds = (box) => box.left <= x && x <= box.right && box.top - 8 <= y && y <= box.bottom + 8;
    return this.words.find((word) => [...this.range(word).getClientRects()].some(holds));
  }

  // What the keyboard has selected, if anything.
  get cursor() {
    return this.head && cover(this.anchor, this.head);
  }

  move(event) {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const [back, forward] = this.element.dir === "rtl" ? ["ArrowRight", "ArrowLeft"] : ["ArrowLeft", "ArrowRight"];
    const { head, steps } = this;
    const to = {
      [forward]: () => steps.find((step) => !head || step[0] >= head[1]),
      [back]: () => steps.findLast((step) => !head || step[1] <= head[0]),
      ArrowDown: () => this.onNextLine(1),
      ArrowUp: () => this.onNextLine(-1),
      Home: () => steps[0],
      End: () => steps.at(-1),
    }[event.key];
    if (!to) return;
    event.preventDefault();
    this.moveTo(to() ?? head, event.shiftKey);
  }

  onNextLine(sign) {
    if (!this.head) return this.steps[0];
    const box = (span) => this.range(span).getBoundingClientRect();
    const here = box(this.head);
    const distance = (there) => 1000 * Math.abs(there.top - here.top) + Math.abs(there.left - here.left);
    return this.steps
      .map((step) => [step, box(step)])
      .filter(([, there]) => sign * (there.top - here.top) > here.height / 2)
      .sort((a, b) => distance(a[1]) - distance(b[1]))[0]?.[0];
  }

  moveTo(step, extend = false) {
    if (!step) return;
    this.anchor = extend && this.anchor ? this.anchor : step;
    this.head = step;
    this.paint("cursor", [this.cursor]);
    this.element.dispatchEvent(new Event("cursor"));
  }

  switchSteps() {
    this.steps = this.steps === this.words ? this.letters : this.words;
    this.moveTo(this.steps.find((step) => !this.head || step[1] > this.head[0]));
  }
}
