// Streamlit opens a dialog when it loses the server. That would cover the card, which works on without one.

export function closeFrameDialogs(signal) {
  const close = () => document.querySelector("[data-testid=stDialog] button[aria-label=Close]")?.click();
  const observer = new MutationObserver(close);
  observer.observe(document.body, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
  close();
}
