// The researcher's page for one sentence: take an annotator's answer, correct it, or write one.

import { Editor, byId } from "./editor.js";

const { api, then, task } = byId("settle").dataset;

const editor = new Editor({
  // Never resolves, so the editor stays busy until the next page is there.
  onSaved: () => new Promise(() => location.assign(then)),
});
editor.open(JSON.parse(task), api);
addEventListener("pageshow", (event) => event.persisted && location.reload());

// On the same two spans, the concepts are put together.
function joined(metaphors, added) {
  const place = (one) => `${one.source_span} ${one.target_span}`;
  const twin = metaphors.find((one) => place(one) === place(added));
  if (!twin) return [...metaphors, added];
  for (const field of ["source_concepts", "target_concepts"]) {
    twin[field] = [...new Set([...(twin[field] ?? []), ...added[field]])];
  }
  return metaphors;
}

for (const button of document.querySelectorAll("[data-take], [data-add]")) {
  button.addEventListener("click", () => {
    const { take, add } = button.dataset;
    editor.fill(take ? JSON.parse(take) : JSON.parse(add).reduce(joined, editor.filled.map((row) => row.draft)));
    editor.changed();
    byId(editor.filled.length ? "save" : "no-metaphor").focus();
  });
}
