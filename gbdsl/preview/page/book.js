// The rulebook, which stays at the passage that the author was reading.

import { byId, loadFrame, memory, showWaiting } from "./dom.js";

const frame = byId("book");
// The section at the top of the view and how far into it, which edits above do not shift.
let place = memory.get("book", null);
let isLoading = false;

const isOnShow = () => !isLoading && frame.offsetParent !== null && frame.contentDocument;

function notePlace() {
  if (!isOnShow()) return;
  const sections = [...frame.contentDocument.querySelectorAll("section[id]")];
  // A page that only tells of a fault has no place worth keeping.
  if (sections.length === 0) return;
  const top = (section) => section.getBoundingClientRect().top;
  const section = sections.findLast((each) => top(each) <= 1) ?? sections[0];
  place = { id: section.id, offset: -top(section), scroll: frame.contentWindow.scrollY };
  memory.set("book", place);
}

/** A browser forgets where a frame was scrolled to when it is hidden or loaded again. */
export function returnToPlace() {
  if (!place || !isOnShow()) return;
  const view = frame.contentWindow;
  const section = frame.contentDocument.getElementById(place.id);
  const top = section
    ? view.scrollY + section.getBoundingClientRect().top + place.offset
    : place.scroll;
  view.scrollTo({ top, behavior: "instant" });
}

export function turnTo(stage) {
  place = { id: stage.anchor, offset: 0, scroll: 0 };
  returnToPlace();
}

export async function drawBook(state) {
  if (!frame.contentDocument?.body?.firstChild) showWaiting("book", "Setting the rulebook…");
  isLoading = true;
  await loadFrame(frame, `book?${state.book}`);
  isLoading = false;
  showWaiting("book");
  returnToPlace();
  frame.contentWindow.addEventListener("scroll", notePlace);
}
