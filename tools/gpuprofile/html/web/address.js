// The page's address holds what it shows, so that reloading and Back work, and a view can be shared.
import { h } from "./dom.js";

/** Browsers refuse to change the address many times a second. */
const pauseMs = 200;

const parsed = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
const known = (state) => Object.entries(state).filter(([, value]) => value != null && value !== "");
const hashOf = (state) => `#${new URLSearchParams(known(state))}`;

class Address extends EventTarget {
  /** Texts, by the keys that docs/page.md lists. */
  state = parsed();
  #entrances = new Map();
  /** By the number of an entry in the history: the link by which it was left. */
  #exits = new Map();
  #pause = null;
  #isWritten = true;

  constructor() {
    super();
    addEventListener("popstate", () => {
      this.#isWritten = true;
      this.#take(parsed());
      // An address that was typed has no number yet.
      if (history.state === null) this.arrive();
      else this.#exits.get(history.state)?.focus({ preventScroll: true });
    });
  }

  /** Calls `listener` with the state, now and whenever it changes. */
  onChange(listener, signal) {
    this.addEventListener("change", () => listener(this.state), { signal });
    listener(this.state);
  }

  /** A step that Back undoes. A key that is null is dropped. With `at`, it goes to that section. */
  go(change) {
    this.#write();
    this.#exits.set(history.state, document.activeElement);
    history.pushState(history.state + 1, "", hashOf({ ...this.state, ...change }));
    this.#take(parsed());
    if (change.at) this.arrive();
  }

  /** A change that is no step of its own, such as panning or typing. */
  amend(change) {
    this.#take(Object.fromEntries(new URLSearchParams(known({ ...this.state, ...change }))));
    this.#isWritten = false;
    if (this.#pause === null) this.#writeAndPause();
  }

  /** `find` gives what to bring into view in that section, and what to focus. */
  setEntrance(id, find) {
    this.#entrances.set(id, find);
  }

  arrive() {
    if (history.state === null) history.replaceState(0, "");
    const section = document.getElementById(this.state.at);
    if (!section) return;
    const { shown = section, focused = section } = this.#entrances.get(section.id)?.() ?? {};
    shown.scrollIntoView();
    focused.focus({ preventScroll: true });
  }

  #take(state) {
    this.state = state;
    this.dispatchEvent(new Event("change"));
  }

  #write() {
    if (!this.#isWritten) history.replaceState(history.state, "", hashOf(this.state));
    this.#isWritten = true;
  }

  #writeAndPause() {
    this.#pause = this.#isWritten ? null : setTimeout(() => this.#writeAndPause(), pauseMs);
    this.#write();
  }
}

export const address = new Address();

/** `change` is for `go`, or is a function that gives that. With none, there is only the text. */
export function link(text, change, properties = {}) {
  if (!change) return h("span", {}, text);
  const changeNow = () => (typeof change === "function" ? change() : change);
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    address.go(changeNow());
  };
  return h("a", { href: hashOf(changeNow()), onclick, ...properties }, text);
}
