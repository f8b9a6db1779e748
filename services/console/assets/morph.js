// @ts-check
// Brings a page in line with a newer copy, and keeps every node that it can. So what is typed,
// focused, folded or scrolled stays as it is.

/**
 * @param {Node} node
 * @returns {string} What a node is matched by. Equal ones pair up in order.
 */
function keyOf(node) {
  if (!(node instanceof HTMLElement)) return node.nodeName;
  return `${node.nodeName} ${node.dataset.key ?? node.getAttribute("id") ?? ""}`;
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function copyAttributes(shown, fresh) {
  const names = new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()]);
  for (const name of names) {
    // What is folded is the reader's to say.
    if (name === "open") continue;
    const value = fresh.getAttribute(name);
    if (value === null) shown.removeAttribute(name);
    else if (value !== shown.getAttribute(name)) shown.setAttribute(name, value);
  }
}

/**
 * @param {Node} shown
 * @param {Node} fresh Its new children are moved out of it.
 */
export function morph(shown, fresh) {
  if (!(shown instanceof Element && fresh instanceof Element)) {
    if (shown.nodeValue !== fresh.nodeValue) shown.nodeValue = fresh.nodeValue;
    return;
  }
  copyAttributes(shown, fresh);
  const spare = Map.groupBy(shown.childNodes, keyOf);
  const wanted = [...fresh.childNodes].map((child) => {
    const kept = spare.get(keyOf(child))?.shift();
    if (kept) morph(kept, child);
    return kept ?? child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  // To move an element is to reset it, so the space between two gives way first.
  let next = shown.firstChild;
  for (const child of wanted) {
    while (child instanceof Element && next instanceof Text && child.parentNode === shown) {
      const text = next;
      next = text.nextSibling;
      text.remove();
    }
    if (child === next) next = child.nextSibling;
    else shown.insertBefore(child, next);
  }
}
