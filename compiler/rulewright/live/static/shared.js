// The address is the page's only state. These read it, write it, and redraw parts of the page from it.

export function situation() {
  return new URLSearchParams(location.search);
}

// Sets some keys of the address. An empty value removes its key.
export function setAddress(changes) {
  const query = situation();
  for (const [key, value] of Object.entries(changes)) {
    if (value) query.set(key, value);
    else query.delete(key);
  }
  const text = query.toString().replaceAll("%2C", ",");
  history.replaceState(null, "", location.pathname + (text && `?${text}`));
}

// This page as the server would draw it now. If the address moves on meanwhile, it is asked for again.
export async function fetchPage() {
  const address = location.href;
  const text = await (await fetch(address)).text();
  return address === location.href ? parse(text) : fetchPage();
}

export function parse(text) {
  return new DOMParser().parseFromString(text, "text/html");
}

// Swaps in some parts of another page, keeping the focus, the caret, what is unfolded and how far it is scrolled.
export function replaceParts(page, ...ids) {
  const { id, selectionStart, selectionEnd, value } = document.activeElement;
  for (const part of ids) {
    const old = document.getElementById(part);
    const fresh = page.getElementById(part);
    if (!old || !fresh) continue;
    for (const fold of old.querySelectorAll("details[id]")) page.getElementById(fold.id)?.toggleAttribute("open", fold.open);
    const scrolled = [...old.querySelectorAll("[id]")].filter((each) => each.matches(".pane") && each.scrollTop);
    const tops = scrolled.map((each) => [each.id, each.scrollTop]);
    old.replaceWith(fresh);
    for (const [pane, top] of tops) document.getElementById(pane)?.scrollTo(0, top);
  }
  const focused = id && document.getElementById(id);
  if (!focused || focused === document.activeElement) return;
  focused.focus({ preventScroll: true });
  if (selectionStart != null && focused.selectionStart != null) {
    focused.value = value;
    focused.setSelectionRange(selectionStart, selectionEnd);
  }
}

// Whether a text holds every word, whatever their case and accents.
export function matches(text, words) {
  const haystack = plain(text);
  return words.every((word) => haystack.includes(word));
}

export function wordsOf(text) {
  return plain(text).split(/\s+/).filter(Boolean);
}

function plain(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").replace(/[−–]/g, "-").replaceAll("_", " ").toLowerCase();
}
