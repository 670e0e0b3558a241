// One metaphor's row in the editor: two spans, and the concepts of each.

import { Picker } from "./picker.js";

export const SIDES = ["source", "target"];
export const otherSide = (side) => SIDES[1 - SIDES.indexOf(side)];

export class Metaphor {
  constructor(editor, value = {}) {
    this.element = document.getElementById("metaphor").content.firstElementChild.cloneNode(true);
    this.literal = value.is_metaphor === false;
    this.stored = value.stored ?? "source_span" in value; // imported ones may lack a span
    this.spans = {};
    this.buttons = {};
    this.pickers = {};
    for (const side of SIDES) {
      const slot = this.element.querySelector(`.${side}`);
      this.spans[side] = value[`${side}_span`] ?? null;
      this.buttons[side] = slot.querySelector(".words");
      this.buttons[side].addEventListener("click", () => editor.aim(this, side));
      this.pickers[side] = new Picker(slot.querySelector(".picker"), editor.concepts[side], {
        chosen: value[`${side}_concepts`] ?? null,
        onChange: () => editor.changed(this),
        onDone: () => editor.goOn(this),
      });
      this.pickers[side].input.addEventListener("focus", () => editor.turnTo(this));
    }
    this.roles = this.element.querySelector(".roles");
    this.roles.value = (value.target_roles ?? []).join(", ");
    this.roles.addEventListener("input", () => editor.changed());
    this.element.querySelector(".remove").addEventListener("click", () => editor.remove(this));
  }

  get value() {
    return {
      source_span: this.spans.source,
      target_span: this.spans.target,
      source_concepts: this.pickers.source.chosen,
      target_concepts: this.pickers.target.chosen,
      target_roles: this.roles.value.split(/[,،]/).filter((name) => name.trim()),
      is_metaphor: !this.literal,
    };
  }

  get draft() {
    return { ...this.value, stored: this.stored };
  }

  get isEmpty() {
    return !this.stored && SIDES.every((side) => !this.spans[side] && !this.pickers[side].chosen);
  }

  get sideWithoutWords() {
    return SIDES.find((side) => !this.spans[side]);
  }

  // Typed letters that became no concept count as undecided too.
  get sideWithoutConcepts() {
    return SIDES.find((side) => !this.pickers[side].chosen || this.pickers[side].input.value.trim());
  }

  draw(sentence, number, isCurrent, wanted) {
    this.element.setAttribute("aria-label", `Metaphor ${number}`);
    this.element.classList.toggle("current", isCurrent);
    this.element.classList.toggle("literal", this.literal);
    for (const side of SIDES) {
      const span = this.spans[side];
      this.buttons[side].lastElementChild.textContent = span ? sentence.slice(span) : "…";
      this.buttons[side].setAttribute("aria-pressed", isCurrent && side === wanted);
    }
  }
}
