// Streamlit opens a dialog when it loses the server. That would cover the card, which works on without one.

const DIALOG = "[data-testid=stDialog]";
// The dialog moves the focus as it opens, and again some frames after it has closed.
const UNSETTLED_MS = 1500;

export function closeFrameDialogs(signal) {
  let typingIn = null;
  let unsettledUntil = 0;
  const listen = (type, listener) => document.addEventListener(type, listener, { signal, capture: true });
  const isUnsettled = () => Boolean(document.querySelector(DIALOG)) || performance.now() < unsettledUntil;
  const close = () => {
    const button = document.querySelector(`${DIALOG} button[aria-label=Close]`);
    if (!button) return;
    unsettledUntil = performance.now() + UNSETTLED_MS;
    button.click();
    keepFocus();
  };
  const keepFocus = () => {
    if (!isUnsettled() || !typingIn) return;
    typingIn.focus();
    requestAnimationFrame(keepFocus);
  };

  const noteTyping = (event) => {
    const [target] = event.composedPath();
    if (target.matches?.("textarea, input[type=search]")) typingIn = target;
  };
  listen("focusin", noteTyping);
  listen("input", noteTyping);
  listen("pointerdown", () => (typingIn = null));
  // The rest of a note must not run as shortcuts, and change the label.
  listen("keydown", (event) => {
    if (event.key === "Escape" || event.ctrlKey || event.metaKey) typingIn = null;
    if (!typingIn || event.composedPath()[0] === typingIn) return;
    if (!isUnsettled()) return (typingIn = null);
    typingIn.focus();
    event.stopImmediatePropagation();
  });
  const observer = new MutationObserver(close);
  observer.observe(document.body, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
  close();
}
