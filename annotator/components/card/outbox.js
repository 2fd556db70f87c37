// Labels wait in localStorage until the server says that they are on disk. With no storage, they wait in memory.

import { inStorage } from "../dom.js";
import { Refusal } from "./session.js";

export function randomId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

export class Outbox {
  // What someone else left in this browser is sent too, unless only they may send it. `onSaved` is told of each
  // label that the server has answered.
  constructor(session, isSignedIn, onSaved) {
    this.onSaved = onSaved;
    this.session = session;
    this.prefix = `miyar:${session.project}:outbox:`;
    this.isSignedIn = isSignedIn;
    this.entries = new Map();
    this.clock = 0;
    this.takeInStored();
  }

  // A key for each entry, so that two tabs never write over each other's. Keys sort by time, so that what a closed
  // tab left is sent before any newer label on its item.
  takeInStored() {
    const keys = inStorage((storage) => Object.keys(storage).filter((key) => key.startsWith(this.prefix))) ?? [];
    const stored = keys.map((key) => [key, inStorage((storage) => JSON.parse(storage.getItem(key)))]);
    const isOwn = ({ body }) => body.reviewer.toLowerCase() === this.session.reviewer.toLowerCase();
    const all = [...stored.filter(([, entry]) => entry && (!this.isSignedIn || isOwn(entry))), ...this.entries];
    this.entries = new Map(all.sort(([one], [other]) => (one < other ? -1 : 1)));
  }

  add(route, item, body) {
    this.clock = Math.max(this.clock + 1, Date.now());
    const key = `${this.prefix}${this.clock}:${randomId()}`;
    const entry = { route, item, body: { reviewer: this.session.reviewer, ...body } };
    this.entries.set(key, entry);
    inStorage((storage) => storage.setItem(key, JSON.stringify(entry)));
  }

  holds(item) {
    return [...this.entries.values()].some((entry) => entry.item === item);
  }

  get labels() {
    return [...this.entries.values()].filter((entry) => entry.route === "save").map((entry) => entry.body.label);
  }

  // Sends the entries in order, and returns the first refusal. A refused label stays, and holds back only
  // what came later for its own item. With no connection, this throws.
  async flush() {
    const refused = new Map();
    this.takeInStored();
    for (const [key, { route, item, body }] of this.entries) {
      if (refused.has(item)) continue;
      try {
        const receipt = await this.session.ask(route, body);
        if (route === "save") this.onSaved(body, receipt);
        this.entries.delete(key);
        inStorage((storage) => storage.removeItem(key));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refused.set(item, error);
      }
    }
    return refused.values().next().value;
  }
}
