// The span editor. Unsaved work is kept in the browser until the server has confirmed it.

import { Metaphor, SIDES, otherSide } from "./metaphor.js";
import { call } from "./requests.js";
import { Sentence, cover, overlap } from "./sentence.js";

export const byId = (id) => document.getElementById(id);

// Storage may be switched off or full. The editor then works without drafts.
function stored(action) {
  try {
    return action(localStorage);
  } catch {
    return null;
  }
}

// The next sentence arrives between the two clicks of a double click.
function ignoreSecondClick(event) {
  if (event.detail < 2 || event.target.matches("input")) return;
  event.preventDefault();
  event.stopPropagation();
}

export class Editor {
  constructor({ onSaved, suggest }) {
    Object.assign(this, { onSaved, suggest, element: byId("editor"), rows: [] });
    const concepts = JSON.parse(this.element.dataset.concepts);
    this.concepts = Object.fromEntries(SIDES.map((side) => [side, concepts.filter((one) => one.side === side)]));
    this.sentence = new Sentence(byId("sentence"), (span, extend) => this.select(span, extend));
    byId("sentence").addEventListener("cursor", () => this.draw());
    byId("note").addEventListener("input", () => this.changed());
    byId("save").addEventListener("click", () => this.save());
    byId("no-metaphor").addEventListener("click", () => this.save({ none: true }));
    byId("another").addEventListener("click", () => this.aim(this.rows.find((row) => row.isEmpty) ?? this.add(), "source"));
    byId("overrule").addEventListener("click", () => this.save({ ...this.refused }));
    byId("discard").addEventListener("click", () => {
      this.forgetDraft();
      location.reload();
    });
    for (const type of ["mousedown", "click"]) this.element.querySelector(".actions").addEventListener(type, ignoreSecondClick, true);
    document.addEventListener("keydown", (event) => this.key(event));
  }

  // `url` is where the answer is put.
  open(task, url) {
    Object.assign(this, { task, url, draftKey: `metaeval ${this.element.dataset.user} ${url}` });
    this.element.hidden = false;
    if (!CSS.highlights || !Intl.Segmenter) return this.say("This browser is too old for the editor. Update it.");
    const draft = stored((storage) => JSON.parse(storage.getItem(this.draftKey)));
    const start = draft?.text === task.text ? draft : task;
    this.version = start.version;
    this.hasChanges = start === draft;
    this.sentence.show(task.text, task.lang);
    byId("note").value = start.note;
    this.fill(start.metaphors);
    this.say(start === draft ? "These are your unsaved changes." : "", { kind: "warning", discard: true });
    byId("sentence").focus({ preventScroll: true });
  }

  fill(values) {
    this.rows = [];
    byId("metaphors").replaceChildren();
    for (const value of values) this.add(value);
    this.turnTo(this.rows.at(-1) ?? this.add());
  }

  add(value) {
    const row = new Metaphor(this, value);
    this.rows.push(row);
    byId("metaphors").append(row.element);
    return row;
  }

  remove(row) {
    row.element.remove();
    this.rows = this.rows.filter((other) => other !== row);
    this.turnTo(this.rows.at(-1) ?? this.add());
    this.changed();
    byId("sentence").focus();
  }

  get filled() {
    return this.rows.filter((row) => !row.isEmpty);
  }

  // `aimed` is a side that the annotator asked to select next.
  turnTo(row, aimed = null) {
    Object.assign(this, { current: row, aimed });
    this.draw();
  }

  aim(row, side) {
    this.turnTo(row, side);
    byId("sentence").focus();
  }

  // Unless a side is aimed at, words over a span of this metaphor correct that span, and others
  // fill what is missing or start another metaphor.
  select(span, extend = false) {
    let row = this.current;
    let side = this.aimed ?? SIDES.find((one) => overlap(span, row.spans[one])) ?? row.sideWithoutWords;
    if (extend && row.spans[this.lastSide]) [side, span] = [this.lastSide, cover(row.spans[this.lastSide], span)];
    if (!side) [row, side] = [this.add(), "source"];
    if (overlap(span, row.spans[otherSide(side)])) return this.say("The source and the target may not overlap.");
    row.spans[side] = span;
    this.lastSide = side;
    this.turnTo(row);
    this.changed(row);
    this.goOn(row);
    if (this.suggest && !row.sideWithoutWords) this.offerSuggestion(row);
  }

  async offerSuggestion(row) {
    const { source, target } = row.spans;
    for (const side of SIDES) row.pickers[side].suggest([]);
    // Annotating goes on without a suggestion, and saving reports what is wrong with the spans.
    const offered = await this.suggest(source, target).catch(() => null);
    if (!offered || row.spans.source !== source || row.spans.target !== target) return;
    for (const side of SIDES) row.pickers[side].suggest(offered[`${side}_concepts`]);
  }

  // Moves the focus to the next thing that the metaphor needs.
  goOn(row) {
    if (row.sideWithoutWords && !row.stored) byId("sentence").focus();
    else (row.pickers[row.sideWithoutConcepts]?.input ?? byId("save")).focus();
  }

  changed(row) {
    if (row) row.literal = row.stored = false;
    this.hasChanges = true;
    const metaphors = this.filled.map((one) => one.draft);
    const draft = { text: this.task.text, version: this.version, note: byId("note").value, metaphors };
    stored((storage) => storage.setItem(this.draftKey, JSON.stringify(draft)));
    this.say("");
    this.draw();
  }

  forgetDraft() {
    stored((storage) => storage.removeItem(this.draftKey));
  }

  draw() {
    const { current, sentence } = this;
    const wanted = this.aimed ?? current.sideWithoutWords;
    this.rows.forEach((row, at) => row.draw(sentence, at + 1, row === current, wanted));
    for (const side of SIDES) {
      sentence.paint(side, [current.spans[side]], 1);
      sentence.paint(`other-${side}`, this.rows.filter((row) => row !== current).map((row) => row.spans[side]), 0);
    }
    let prompt = "Save, or select the source of another metaphor.";
    if (wanted && sentence.cursor) prompt = `Space takes “\u2068${sentence.slice(sentence.cursor)}\u2069” as the ${wanted}.`;
    else if (wanted) prompt = `Select the ${wanted} words: click, drag, or use the arrow keys.`;
    else if (current.sideWithoutConcepts) prompt = `Choose the ${current.sideWithoutConcepts} concept.`;
    byId("prompt").textContent = prompt;
    byId("no-metaphor").disabled = this.filled.length > 0;
  }

  say(text, { kind = "error", discard = false, overrule = false } = {}) {
    Object.assign(byId("message"), { hidden: !text, className: `notice ${kind}` });
    byId("message").firstElementChild.textContent = text;
    byId("discard").hidden = !discard;
    byId("overrule").hidden = !overrule;
  }

  // Says what is missing, and goes there.
  isIncomplete(none) {
    const row = this.filled.find((one) => (!one.stored && one.sideWithoutWords) || one.sideWithoutConcepts);
    if (row) {
      this.turnTo(row);
      this.goOn(row);
      const side = row.sideWithoutWords;
      this.say(side ? `Select the ${side} words.` : `Choose a ${row.sideWithoutConcepts} concept from the list, or “None fits”.`);
    } else if (!none && !this.filled.length) {
      this.say("Mark a metaphor, or choose “No metaphor”.");
    } else return false;
    return true;
  }

  // One request at a time, so that a second press cannot answer the next sentence unseen.
  async busy(work) {
    if (this.element.ariaBusy === "true") return;
    this.element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      this.say(error.message);
    } finally {
      this.element.ariaBusy = "false";
    }
  }

  save({ none = false, version = this.version } = {}) {
    if (this.isIncomplete(none)) return;
    this.busy(async () => {
      const answer = { metaphors: this.filled.map((row) => row.value), note: byId("note").value, version };
      try {
        this.version = (await call("PUT", this.url, answer)).version;
      } catch (error) {
        const stale = error.version !== undefined;
        this.refused = { none, version: error.version };
        return this.say(`Not saved. ${error.message}`, { discard: stale, overrule: stale });
      }
      this.forgetDraft();
      await this.onSaved();
    });
  }

  key(event) {
    if (this.element.hidden || event.isComposing || event.altKey) return;
    const isEnter = event.key === "Enter";
    if (this.element.ariaBusy === "true" || (event.repeat && isEnter)) {
      if (!event.ctrlKey && !event.metaKey) event.preventDefault();
      return;
    }
    // On a Persian or Russian layout, a key goes by its place on the keyboard.
    const key = /^[ -~]+$/.test(event.key) ? event.key.toLowerCase() : event.code.at(-1)?.toLowerCase();
    let action;
    if (event.ctrlKey || event.metaKey) action = isEnter && (() => this.save());
    else if (key === "escape") action = () => byId("sentence").focus();
    else if (!event.target.matches("input") && !event.repeat) action = this.shortcut(key, event.target === byId("sentence"));
    if (!action) return;
    event.preventDefault();
    action();
  }

  shortcut(key, inSentence) {
    const side = { s: "source", t: "target" }[key];
    const take = () => {
      const span = this.sentence.takeSelection() ?? (inSentence && this.sentence.cursor);
      if (span) this.select(span);
    };
    if (side) return () => (this.aim(this.current, side), take());
    if (inSentence && (key === " " || key === "enter")) return take;
    if (inSentence && key === "l") return () => this.sentence.switchSteps();
    if (inSentence && (key === "delete" || key === "backspace")) return () => this.remove(this.current);
    const button = [...document.querySelectorAll("[data-key]")].find((one) => one.dataset.key === key);
    return button && (() => button.click());
  }
}
