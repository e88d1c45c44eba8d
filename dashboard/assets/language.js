// Streamlit has no catalogue, so its own words are replaced in the page. Only the text of a node is changed, which
// React does not mind, and only within `scopes`, which keeps users' text out of reach.
const ATTRIBUTES = ["aria-label", "placeholder", "title", "alt"];
const page = (globalThis.bayescapeLanguage ??= { scopes: [], written: new WeakMap(), waiting: false });

// An English template, with at most one field, as a function that gives its translation or nothing.
function rule([english, translated]) {
  const [before, after] = english.split("{value}");
  if (after === undefined) return (text) => (text === english ? translated : undefined);
  return (text) => {
    if (!text.startsWith(before) || !text.endsWith(after)) return undefined;
    return translated.replace("{value}", () => text.slice(before.length, text.length - after.length));
  };
}

// `node` is a text or an attribute. What it said in English is kept, for a switch back.
function reword(node, rules) {
  const earlier = page.written.get(node);
  const english = earlier?.shown === node.nodeValue ? earlier.english : node.nodeValue;
  const shown = rules.map((translate) => translate(english)).find(Boolean);
  if (shown && shown !== node.nodeValue) {
    page.written.set(node, { english, shown });
    node.nodeValue = shown;
  }
}

function rewordPage() {
  page.waiting = false;
  for (const { selector, texts, rules } of page.scopes) {
    for (const element of document.querySelectorAll(selector)) {
      for (const name of ATTRIBUTES) {
        if (element.hasAttribute(name)) reword(element.getAttributeNode(name), rules);
      }
      const walker = texts && document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
      while (walker && walker.nextNode()) reword(walker.currentNode, rules);
    }
  }
}

function rewordSoon() {
  if (!page.waiting) requestAnimationFrame(rewordPage);
  page.waiting = true;
}

export default ({ data }) => {
  document.documentElement.lang = data.language;
  page.scopes = data.scopes.map((scope) => ({ ...scope, rules: Object.entries(scope.words).map(rule) }));
  page.observer ??= new MutationObserver(rewordSoon);
  page.observer.observe(document.body, {
    subtree: true, childList: true, characterData: true, attributeFilter: ATTRIBUTES,
  });
  rewordSoon();
};
