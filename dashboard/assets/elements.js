// Making elements, for all our scripts.

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function toolButton(text, title, onclick) {
  return element("button", { type: "button", title, ariaLabel: title, onclick }, text);
}

function toggleFullScreen(root) {
  return root.matches(":fullscreen") ? document.exitFullscreen() : root.requestFullscreen();
}
