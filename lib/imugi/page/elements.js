// Small parts of the page. The program's text only ever becomes text nodes.

const byId = id => document.getElementById(id);

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.filter(child => child));
  return made;
}

const WIDE = new RegExp(
    "([\\u1100-\\u115f\\u2e80-\\u303e\\u3041-\\u3098\\u309b-\\ua4cf\\uac00-\\ud7a3\\uf900-\\ufaff\\ufe30-\\ufe6f" +
    "\\uff01-\\uff60\\uffe0-\\uffe6\\u{20000}-\\u{3fffd}\\p{Emoji_Presentation}][\\u1160-\\u11ff\\p{Mark}]*)", "u");

// Text on a terminal's grid. Fonts disagree about the width of Hangul, so each wide character gets two cells.
function onGrid(text) {
  const fragment = document.createDocumentFragment();
  text.split(WIDE).forEach((part, index) => fragment.append(index % 2 ? element("span", "wide", part) : part));
  return fragment;
}

const MARKS = {
  singleton: ["singleton", "There is only ever one of these."],
  cached: ["cached", "Made once and shared, like every int from -5 to 256."],
  interned: ["interned", "The one shared copy of this string."],
  constant: ["constant", "Made by the compiler. Its code holds a reference for as long as that code lives."],
  garbage: ["unreachable", "No name leads here. Only a cycle keeps it alive, until the collector runs."],
  born: ["new", "Made since the previous step."],
  died: ["freed", "Its last reference has gone."],
};

function tag(mark) {
  const made = element("span", `tag ${mark}`, MARKS[mark][0]);
  made.title = MARKS[mark][1];
  return made;
}

function label(serial, picture) {
  return element("span", "label", element("span", "serial", `#${serial}`), " ", element("span", "type", picture.type),
                 " ", picture.text && element("span", "value", picture.text));
}

// Scrolls one panel, and never the page.
function reveal(panel, target, margin = 28) {
  if (!target) return;
  const outer = panel.getBoundingClientRect();
  const inner = target.getBoundingClientRect();
  panel.scrollTop += Math.min(inner.top - outer.top - margin, Math.max(inner.bottom - outer.bottom + margin, 0));
}
