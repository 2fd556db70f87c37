// One reviewer's line to the server, and their corner of this browser's storage.

import { appAddress, inStorage } from "../dom.js";
import { t } from "../words.js";

// The server has answered, and its answer is no.
export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.endsAccess = status === 403;
  }
}

export function troubleOf(error) {
  return error instanceof Refusal ? t(error.message) : t("No connection to miyar.");
}

export class Session {
  constructor({ project, reviewer }) {
    Object.assign(this, { project, reviewer });
  }

  async ask(route, body, options = { signal: AbortSignal.timeout(70_000) }) {
    const response = await fetch(appAddress(`_card/${route}`), {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify({ project: this.project, reviewer: this.reviewer, ...body }),
      ...options,
    });
    if (response.ok) return response.json();
    // A proxy says so when it cannot reach the server.
    if (response.status >= 502) throw new Error(response.statusText);
    const { error } = await response.json().catch(() => ({}));
    throw new Refusal(error ?? `HTTP ${response.status}.`, response.status);
  }

  storageKey(name) {
    return `miyar:${this.project}:${name}:${this.reviewer}`;
  }

  remember(name, value) {
    const key = this.storageKey(name);
    inStorage((storage) => (value === null ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(value))));
  }

  recall(name) {
    return inStorage((storage) => JSON.parse(storage.getItem(this.storageKey(name))));
  }
}
