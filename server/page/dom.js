// Builds elements. A string always becomes text, so no name from a file can become markup.

function fill(node, classes, children) {
  if (classes.length) node.classList.add(...classes);
  for (const child of children.flat(Infinity)) {
    if (child?.constructor === Object)
      for (const [name, value] of Object.entries(child)) {
        if (typeof value === "function") node.addEventListener(name, value);
        else if (name === "style")
          Object.entries(value).forEach((rule) => node.style.setProperty(...rule));
        else node.setAttribute(name, value);
      }
    else if (child !== null && child !== undefined && child !== false) node.append(child);
  }
  return node;
}

/** `kind` is "tag.class.class". A plain object among the children holds attributes and listeners. */
export function el(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  return fill(document.createElement(tag), classes, children);
}

export function svg(kind, ...children) {
  const [tag, ...classes] = kind.split(".");
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, children);
}

export function button(kind, label, click) {
  return el(`button.${kind}`, { type: "button", click }, label);
}

/** Replaces what a node holds. */
export function show(node, ...children) {
  node.replaceChildren();
  return fill(node, [], children);
}
