// The source, the story of each step, and the controls.

const trace = JSON.parse(byId("trace").textContent);
const timeline = new Timeline(trace);
const MOST_IN_STORY = 3;
let position = 0;

// One line's text, coloured, with the characters from `start` to `end` marked.
function lineText(number, start = 0, end = 0) {
  const characters = Array.from(trace.lines[number - 1]);
  const colours = trace.colours[number - 1];
  const cuts = [...new Set([0, start, end, characters.length, ...colours.flatMap(([from, to]) => [from, to])])];
  cuts.sort((a, b) => a - b);
  const text = element("code", "");
  cuts.slice(1).forEach((to, index) => {
    const from = cuts[index];
    const colour = colours.find(span => span[0] <= from && from < span[1])?.[2];
    text.append(element(start <= from && from < end ? "mark" : "span", colour,
                        onGrid(characters.slice(from, to).join(""))));
  });
  return text;
}

function drawSource(moment, isByLine) {
  const panel = byId("source");
  for (const line of panel.querySelectorAll(".next, .ran")) {
    line.className = "line";
    line.lastChild.replaceWith(lineText(Number(line.firstChild.textContent)));
  }
  const {row} = moment.step;
  const ran = position > 0 ? panel.children[moment.earlier.row.line - 1] : undefined;
  const next = panel.children[row?.line - 1];
  if (ran) ran.className = "line ran";
  if (next) next.className = "line next";
  if (next && !isByLine) next.lastChild.replaceWith(lineText(row.line, row.start, row.end));
  reveal(panel, next ?? ran);
}

function whatRan({step, earlier, raised}, isByLine) {
  const {row} = earlier;
  const subject = isByLine && row.line ? `Line ${row.line}` : `${row.name} ${row.operand}`.trim();
  if (raised) return `${subject} raised ${raised}.`;
  if (step.depth > earlier.depth) return `${subject} entered ${step.code.name}.`;
  if (step.depth < earlier.depth) return `${earlier.code.name} ${row.name === "YIELD_VALUE" ? "yielded" : "returned"}.`;
  return `${subject} ran.`;
}

function listObjects(mark, serials, moment) {
  if (serials.size === 0) return "";
  const shown = [...serials].slice(-MOST_IN_STORY).map(serial => label(serial, moment.pictures.get(serial)));
  return element("span", `events ${mark}`, tag(mark), ...shown,
                 serials.size > shown.length && `and ${serials.size - shown.length} more`);
}

function drawStory(moment, isByLine) {
  const ending = position === timeline.last && trace.clean ? ` ${trace.ending}` : "";
  const opening = "Press → for the next line, or Shift + → for the next instruction.";
  const told = position > 0 ? whatRan(moment, isByLine) + ending : timeline.last > 0 ? opening : trace.ending;
  byId("story").replaceChildren(element("strong", moment.raised && "raised", told),
                                listObjects("born", moment.born, moment), listObjects("died", moment.died, moment));
}

function show(index, isByLine) {
  position = Math.max(0, Math.min(index, timeline.last));
  const since = Math.max(isByLine ? timeline.stopFrom(position, -1) : position - 1, 0);
  const moment = timeline.moment(position, since);
  drawStory(moment, isByLine);
  drawSource(moment, isByLine);
  drawDiagram(byId("objects"), moment);
  drawInstructions(byId("code"), moment.step);
  drawStack(byId("stack"), moment);
  drawRegisters(byId("registers"), moment);
  byId("output").replaceChildren(onGrid(moment.output));
  byId("output").scrollTop = byId("output").scrollHeight;
  byId("slider").value = position;
  byId("counter").textContent = `${position + 1} of ${timeline.last + 1}`;
  // Not `disabled`, which would take the keyboard's focus away.
  for (const id of ["first", "back-line", "back-step"]) byId(id).ariaDisabled = position === 0;
  for (const id of ["last", "next-line", "next-step"]) byId(id).ariaDisabled = position === timeline.last;
}

const MOVES = {
  "first": () => show(0, true),
  "last": () => show(timeline.last, true),
  "back-line": () => show(timeline.stopFrom(position, -1), true),
  "next-line": () => show(timeline.stopFrom(position, 1), true),
  "back-step": () => show(position - 1, false),
  "next-step": () => show(position + 1, false),
};

function onKey(event) {
  const unit = event.shiftKey ? "step" : "line";
  const move = MOVES[{ArrowLeft: `back-${unit}`, ArrowRight: `next-${unit}`, Home: "first", End: "last"}[event.key]];
  if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  move();
}

function switchTheme() {
  const {style} = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
}

function showStepInAddress() {
  const index = (parseInt(location.hash.slice(1), 10) || 1) - 1;
  show(index, timeline.isStop(index));
}

function start() {
  document.title = `${trace.name} · Imugi trace`;
  byId("name").textContent = trace.name;
  byId("mode").textContent = trace.prompt ? "as at the prompt" : "as a file";
  Object.assign(byId("note"), {textContent: trace.ending, hidden: trace.clean});
  trace.lines.forEach((_, index) => {
    const number = element("span", "line-number", String(index + 1));
    byId("source").append(element("div", "line", number, lineText(index + 1)));
  });
  const marks = new Set(timeline.pictures.map(picture => picture.mark));
  const meanings = {cached: "made once", interned: "one shared copy", constant: "made by the compiler"};
  for (const mark of Object.keys(meanings).filter(name => marks.has(name))) {
    byId("legend").append(element("span", "", tag(mark), ` ${meanings[mark]}`));
  }
  if (timeline.last < 0) return byId("story").append("Nothing was recorded.");

  byId("slider").max = timeline.last;
  byId("slider").addEventListener("input", event => show(event.target.valueAsNumber, false));
  for (const [id, move] of Object.entries(MOVES)) byId(id).addEventListener("click", move);
  byId("theme").addEventListener("click", switchTheme);
  document.addEventListener("keydown", onKey);
  document.addEventListener("pointerover", followPointer);
  window.addEventListener("hashchange", showStepInAddress);
  showStepInAddress();
}

start();
