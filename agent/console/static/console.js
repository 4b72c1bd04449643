// Keeps the page up to date. Everything works without this, by reloading.
const page = Math.random().toString(36).slice(2);
const { repository } = document.body.dataset;
let seen = document.body.dataset.version;
let began = 0;

const isInUse = (part) =>
  [...part.querySelectorAll("input:not([type=hidden]), textarea")].some(
    (field) => field === document.activeElement || field.value !== field.defaultValue,
  );

async function refresh() {
  const response = await fetch(location.href);
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  for (const part of document.querySelectorAll("[data-live]")) {
    const next = fresh.getElementById(part.id);
    const changed = next && next.innerHTML !== part.innerHTML;
    // What is being edited stays, unless it is about something that has gone.
    if (changed && !(isInUse(part) && next.dataset.live === part.dataset.live)) part.replaceWith(next);
  }
}

async function follow() {
  for (;;) {
    try {
      const response = await fetch(`/changes?${new URLSearchParams({ page, repository, seen })}`);
      const { version, go } = await response.json();
      seen = version;
      document.body.classList.remove("offline");
      if (go) return location.assign(go);
      await refresh();
      await new Promise((resume) => setTimeout(resume, 200));
    } catch {
      document.body.classList.add("offline");
      await new Promise((resume) => setTimeout(resume, 2000));
    }
  }
}

const ask = document.getElementById("ask");
ask.addEventListener("input", () => (began ||= performance.now()));
ask.addEventListener("submit", () => (ask.typing.value = began && (performance.now() - began) / 1000));
addEventListener("pagehide", () => navigator.sendBeacon(`/leave?page=${page}`));
if (document.body.dataset.every) setInterval(refresh, 1000 * document.body.dataset.every);
follow();
