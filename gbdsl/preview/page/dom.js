// Small helpers that all parts of the preview share.

export const byId = (id) => document.getElementById(id);

export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** A message with its `quoted names` set as code. */
export function withCode(text) {
  return text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? element("code", "", part) : part));
}

export function stageName({ name, title, number }) {
  const printed = number && number !== name ? ` (§${number})` : "";
  return `${title ? `${name}: ${title}` : name}${printed}`;
}

/** Say what a view is waiting for, or with no words, that it has come. */
export function showWaiting(view, words = "") {
  byId(`${view}-waiting`).textContent = words;
  byId(`${view}-waiting`).hidden = !words;
}

/** What this tab remembers through a reload. Storage may be switched off or full. */
export const memory = {
  get(key, otherwise) {
    try {
      return JSON.parse(sessionStorage.getItem(`preview:${key}`)) ?? otherwise;
    } catch {
      return otherwise;
    }
  },
  set(key, value) {
    try {
      sessionStorage.setItem(`preview:${key}`, JSON.stringify(value));
    } catch {
      // The preview works without it.
    }
  },
};

/** Load a page into a frame. Fails if the server has gone, which leaves the browser's own page. */
export function loadFrame(frame, address) {
  return new Promise((done, fail) => {
    frame.onload = () => (frame.contentDocument ? done() : fail(new TypeError("No answer")));
    frame.contentWindow.location.replace(new URL(address, location.href));
  });
}
