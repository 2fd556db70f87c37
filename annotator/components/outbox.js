// Labels wait in localStorage until the server says that they are on disk.

class Refusal extends Error {}

async function post(route, body, options = { signal: AbortSignal.timeout(70_000) }) {
  const headers = { "Content-Type": "application/json" };
  const response = await fetch(`/_card/${route}`, { method: "POST", headers, body: JSON.stringify(body), ...options });
  if (response.ok) return response.json();
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(error ?? `The server answered ${response.status}.`);
}

// A browser may refuse storage, or have none left. The label then waits in memory alone.
function inStorage(action) {
  try {
    return action(window.localStorage);
  } catch {
    return null;
  }
}

function randomId() {
  return Array.from(crypto.getRandomValues(new Uint32Array(4)), (part) => part.toString(36)).join("");
}

class Outbox {
  constructor(project) {
    this.project = project;
    this.prefix = `miyar:${project}:outbox:`;
    // A key for each entry, so that two tabs never write over each other's.
    const keys = inStorage((storage) => Object.keys(storage).filter((key) => key.startsWith(this.prefix))) ?? [];
    const stored = keys.sort().map((key) => [key, inStorage((storage) => JSON.parse(storage.getItem(key)))]);
    this.entries = new Map(stored.filter(([, entry]) => entry));
    this.clock = 0;
  }

  add(route, body) {
    this.clock = Math.max(this.clock + 1, Date.now());
    const key = `${this.prefix}${this.clock}:${randomId()}`;
    this.entries.set(key, { route, body });
    inStorage((storage) => storage.setItem(key, JSON.stringify({ route, body })));
  }

  get labels() {
    return [...this.entries.values()].filter((entry) => entry.route === "save").map((entry) => entry.body.label);
  }

  // Sends the entries in order, and returns the first refusal. A refused label stays, and holds back only
  // its own undo. With no connection, this throws.
  async flush() {
    const refused = new Map();
    for (const [key, { route, body }] of this.entries) {
      const event = body.event ?? body.label.event;
      if (refused.has(event)) continue;
      try {
        await post(route, { project: this.project, ...body });
        this.entries.delete(key);
        inStorage((storage) => storage.removeItem(key));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refused.set(event, error);
      }
    }
    return refused.values().next().value;
  }
}
