// Choosing concepts by typing. `chosen` is null until the annotator decides; [] says none fits.

const NONE = { name: "None fits", description: "" };
let made = 0;

const words = (text) => text.normalize("NFKC").toUpperCase().replace(/[يى]/g, "ی").replace(/ك/g, "ک").match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];

// Lower is better; -1 is no match.
function rank(concept, typed) {
  const [name, query] = [words(concept.name), words(typed)];
  const startsSomeWord = (all) => query.every((part) => all.some((word) => word.startsWith(part)));
  return [
    name.join("") === query.join(""),
    name.join("").startsWith(query.join("")),
    startsSomeWord(name),
    name.join("").includes(query.join("")),
    startsSomeWord(words(concept.description)),
  ].indexOf(true);
}

export class Picker {
  constructor(element, concepts, { chosen, onChange, onDone }) {
    Object.assign(this, { concepts, chosen, onChange, onDone, suggested: [], options: [], at: -1 });
    [this.chips, this.input, this.list] = element.children;
    this.list.id = `concepts-${++made}`;
    this.input.setAttribute("aria-controls", this.list.id);
    for (const type of ["focus", "input", "click"]) this.input.addEventListener(type, () => this.open());
    this.input.addEventListener("blur", () => this.setOpen(false));
    this.input.addEventListener("keydown", (event) => this.key(event));
    this.list.addEventListener("mousedown", (event) => event.preventDefault()); // keeps the focus
    this.drawChips();
  }

  suggest(names) {
    this.suggested = names;
    if (!this.list.hidden && !this.input.value && !this.browsing) this.open();
  }

  setOpen(open) {
    this.list.hidden = !open;
    this.input.setAttribute("aria-expanded", open);
  }

  open() {
    const typed = words(this.input.value).length ? this.input.value : "";
    const place = ({ name }) => (this.suggested.includes(name) ? this.suggested.indexOf(name) : 99);
    this.options = [...this.concepts, NONE]
      .filter((concept) => !this.chosen?.includes(concept.name))
      .map((concept) => [concept, typed ? rank(concept, typed) : 0])
      .filter(([, fit]) => fit >= 0)
      .sort(([a, aFit], [b, bFit]) => aFit - bFit || place(a) - place(b))
      .map(([concept]) => concept);
    this.list.replaceChildren(...this.options.map((concept, at) => this.option(concept, at)));
    this.setOpen(this.options.length > 0);
    this.browsing = false;
    this.point(typed || (!this.chosen && this.suggested.length) ? 0 : -1);
  }

  option(concept, at) {
    const item = Object.assign(document.createElement("li"), { id: `${this.list.id}-${at}`, role: "option" });
    const remarks = [this.suggested.includes(concept.name) && "suggested", concept.description];
    const small = Object.assign(document.createElement("small"), { textContent: remarks.filter(Boolean).join(" · ") });
    item.append(concept.name, small);
    item.addEventListener("click", () => {
      this.pick(concept);
      this.onDone();
    });
    return item;
  }

  point(at) {
    this.at = at;
    [...this.list.children].forEach((item, place) => item.setAttribute("aria-selected", place === at));
    this.input.setAttribute("aria-activedescendant", this.list.children[at]?.id ?? "");
    this.list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  key(event) {
    if (event.isComposing) return;
    const pointed = this.options[this.at];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      event.preventDefault();
      this.browsing = true;
      this.point(Math.max(0, Math.min(this.at + step, this.options.length - 1)));
    } else if (event.key === "Enter" || event.key === "," || event.key === "،") {
      event.preventDefault();
      if (event.repeat) return;
      if (pointed) this.pick(pointed);
      if (event.key === "Enter" && this.chosen && !this.input.value) this.onDone();
    } else if (event.key === "Tab" && pointed && this.input.value) {
      this.pick(pointed);
    } else if (event.key === "Backspace" && !this.input.value && this.chosen && !event.repeat) {
      this.drop(this.chosen.at(-1));
    }
  }

  pick(concept) {
    this.input.value = "";
    this.set(concept === NONE ? [] : [...(this.chosen ?? []), concept.name]);
  }

  drop(name) {
    const rest = this.chosen.filter((other) => other !== name);
    this.set(rest.length ? rest : null);
  }

  set(chosen) {
    this.chosen = chosen;
    this.drawChips();
    this.input.focus();
    this.open();
    this.onChange();
  }

  drawChips() {
    const names = this.chosen?.length === 0 ? [NONE.name] : (this.chosen ?? []);
    this.chips.replaceChildren(
      ...names.map((name) => {
        const chip = Object.assign(document.createElement("button"), { textContent: name, tabIndex: -1 });
        chip.setAttribute("aria-label", `Remove ${name}`);
        chip.addEventListener("click", () => this.drop(name));
        return chip;
      }),
    );
  }
}
