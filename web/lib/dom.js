// Views describe their elements with `h`, and `draw` changes only what differs. That is what lets
// scroll, focus and typing survive an update. Strings always become text, never markup.

/**
 * @typedef {VNode | string | number | null | undefined | false} Leaf
 * @typedef {Leaf | Children} Child
 * @typedef {Child[]} Children
 * @typedef {Record<string, any>} Props
 *   Props are attributes, except for `key` (identity among siblings), `on…` (handlers), `style` (an object),
 *   `created` (called with a new element), `sanitisedHtml` (from the server's sanitiser only).
 */

export class VNode {
  /** @param {string} name @param {Props} props @param {(VNode | string)[]} children */
  constructor(name, props, children) {
    this.name = name;
    this.props = props;
    this.children = children;
  }
}

const SVG = new Set(["svg", "path", "circle", "rect", "g"]);
const EMPTY = new VNode("", {}, []);
/** @type {WeakMap<Node, VNode>} */
const drawn = new WeakMap();

/**
 * @param {string} selector It is a tag name and classes, such as `li.card.small`.
 * @param {Props | Child} [first]
 * @param {Children} rest
 */
export function h(selector, first, ...rest) {
  const [name, ...classes] = selector.split(".");
  const hasProps = Object.getPrototypeOf(first ?? 0) === Object.prototype;
  const props = hasProps ? { .../** @type {Props} */ (first) } : {};
  props.class = [...classes, props.class].filter(Boolean).join(" ") || null;
  return new VNode(name, props, flatten(hasProps ? rest : [/** @type {Child} */ (first), rest]));
}

/** @param {Element} parent @param {Children} children */
export function draw(parent, ...children) {
  const focused = document.activeElement;
  patchChildren(parent, flatten(children));
  if (focused instanceof HTMLElement && focused !== document.body && document.activeElement === document.body) {
    // The browser drops the focus of an element that moved, or that was made anew elsewhere.
    const successor = focused.isConnected ? focused : document.getElementById(focused.id);
    successor?.focus({ preventScroll: true });
  }
}

/** @param {string} id It must be an id in index.html. */
export function region(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Returns the text in the field that an event came from. @param {Event} event */
export function valueOf(event) {
  return /** @type {HTMLInputElement} */ (event.target).value;
}

/**
 * Returns a submit handler that passes `handle` the form's fields, trimmed.
 * @param {(fields: Record<string, string>, form: HTMLFormElement) => unknown} handle
 */
export function submitHandler(handle) {
  return (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    handle(Object.fromEntries(fields), form);
  };
}

/** @param {Children} children @param {(VNode | string)[]} into */
function flatten(children, into = []) {
  for (const child of children) {
    if (Array.isArray(child)) flatten(child, into);
    else if (child instanceof VNode) into.push(child);
    else if (child || child === 0) into.push(String(child));
  }
  return into;
}

/** Siblings without a key are matched in order, among those of one tag and first class. */
function matchKey(/** @type {VNode | string | undefined} */ tag) {
  if (!(tag instanceof VNode)) return "text";
  return `${tag.name} ${tag.props.key ?? tag.props.class?.split(" ", 1)}`;
}

/** @param {Element} parent @param {(VNode | string)[]} children */
function patchChildren(parent, children) {
  /** @type {Map<string, ChildNode[]>} */
  const reusable = new Map();
  for (const node of [...parent.childNodes]) {
    const key = matchKey(drawn.get(node));
    if (node instanceof Element && !drawn.has(node)) node.remove();
    else reusable.get(key)?.push(node) ?? reusable.set(key, [node]);
  }
  const nodes = children.map((child) => patch(reusable.get(matchKey(child))?.shift(), child));
  for (const unused of reusable.values()) unused.forEach((node) => node.remove());

  let next = parent.firstChild;
  nodes.forEach((node, index) => {
    // Step over one that moves down, so that the rest stay where they are.
    if (next && node === next.nextSibling && nodes[index + 1] !== next) next = node;
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
  });
}

/** @param {ChildNode | undefined} node @param {VNode | string} tag @returns {ChildNode} */
function patch(node, tag) {
  if (typeof tag === "string") {
    if (node && node.nodeValue !== tag) node.nodeValue = tag;
    return node ?? document.createTextNode(tag);
  }
  const element = /** @type {HTMLElement} */ (node ?? create(tag.name));
  const before = drawn.get(element) ?? EMPTY;
  if (before === tag) return element;
  drawn.set(element, tag);
  if (!areSameNodes(before.children, tag.children)) patchChildren(element, tag.children);
  for (const name in { ...before.props, ...tag.props }) {
    const value = tag.props[name];
    if (value !== before.props[name] || name === "checked") setProp(element, name, value);
  }
  if (!node) tag.props.created?.(element);
  return element;
}

/** @param {(VNode | string)[]} before @param {(VNode | string)[]} now */
function areSameNodes(before, now) {
  return before.length === now.length && now.every((child, index) => child instanceof VNode && child === before[index]);
}

/** @param {string} name */
function create(name) {
  return SVG.has(name)
    ? document.createElementNS("http://www.w3.org/2000/svg", name)
    : document.createElement(name);
}

/** @param {HTMLElement} element @param {string} name @param {any} value */
function setProp(element, name, value) {
  if (name === "key" || name === "created") return;
  if (name === "sanitisedHtml") {
    element.innerHTML = value ?? "";
  } else if (name === "style") {
    element.removeAttribute("style");
    for (const property in value) element.style.setProperty(property, value[property]);
  } else if (name.startsWith("on") || name === "checked" || name === "value") {
    Reflect.set(element, name, value ?? (name === "value" ? "" : null));
  } else if (name.startsWith("aria-") && typeof value === "boolean") {
    element.setAttribute(name, String(value));
  } else if (value === null || value === undefined || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value === true ? "" : value);
  }
}
