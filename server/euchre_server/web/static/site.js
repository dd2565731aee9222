// What the pages gain from a script: copy buttons, local times, and parts that stay current.

const REFRESH_MS = 3000;

/** @param {ParentNode} root */
function localiseTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    /** @type {Intl.DateTimeFormatOptions} */
    const style = { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" };
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, style);
  }
}

/**
 * Changes only what differs, so that focus, scroll and selection stay where they are.
 * @param {Node} shown
 * @param {Node} fresh
 */
function patch(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (shown.nodeName !== fresh.nodeName || !(shown instanceof Element)) {
    shown.parentNode?.replaceChild(fresh, shown);
    return;
  }
  const wanted = /** @type {Element} */ (fresh);
  for (const name of shown.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) shown.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const old = [...shown.childNodes];
  const children = [...wanted.childNodes];
  children.forEach((child, at) => {
    if (old[at]) patch(old[at], child);
    else shown.append(child);
  });
  for (const extra of old.slice(children.length)) extra.remove();
}

/**
 * Rows move as ratings do, so a part waits while text in it is selected.
 * @param {Element} part
 */
function isSelected(part) {
  const selection = getSelection();
  return selection !== null && !selection.isCollapsed && selection.containsNode(part, true);
}

async function refresh() {
  if (!document.hidden) {
    try {
      const response = await fetch(location.href, { signal: AbortSignal.timeout(10000) });
      if (!response.ok) throw new Error(response.statusText);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      localiseTimes(page);
      for (const part of document.querySelectorAll("[data-live]")) {
        const fresh = page.getElementById(part.id);
        if (fresh && !isSelected(part)) patch(part, fresh);
      }
      document.body.classList.remove("adrift");
    } catch {
      document.body.classList.add("adrift");
    }
  }
  setTimeout(refresh, REFRESH_MS);
}

/** @param {HTMLButtonElement} button */
async function copy(button) {
  const code = /** @type {Element} */ (button.previousElementSibling);
  let copied = true;
  try {
    await navigator.clipboard.writeText(code.textContent ?? "");
  } catch {
    // Plain HTTP, as on a club's network, has no clipboard API.
    getSelection()?.selectAllChildren(code);
    copied = document.execCommand("copy");
  }
  button.textContent = copied ? "Copied" : "Selected";
  setTimeout(() => {
    button.textContent = "Copy";
  }, 1500);
}

localiseTimes(document);
for (const button of document.querySelectorAll("button")) {
  if (button.classList.contains("copy")) {
    button.hidden = false;
    button.addEventListener("click", () => copy(button));
  }
}
if (document.querySelector("[data-live]")) setTimeout(refresh, REFRESH_MS);
